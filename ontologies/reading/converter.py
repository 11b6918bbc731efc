"""A script that turns one document on standard input into RDF on standard output, after a line of prefixes.

The native parsers for these syntaxes recurse, so a hostile file can overflow the stack. Here that ends only a child
process. It imports nothing of ostend, so that it starts in a few hundredths of a second.
"""

import io
import json
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import urljoin

REFUSED = 3


def convert(syntax: str, base: str, content: bytes) -> tuple[dict[str, str], bytes]:
    """OWL syntaxes and OBO become RDF/XML, and RDF syntaxes become N-Triples."""
    if syntax == "obo":
        return {"obo": "http://purl.obolibrary.org/obo/"}, _from_obo(content, base)
    if syntax in ("ofn", "owx"):
        import pyhornedowl

        ontology = pyhornedowl.open_ontology_from_string(content.decode(), syntax)
        return dict(iter(ontology.prefix_mapping)), ontology.save_to_string("rdf").encode()
    import pyoxigraph as ox

    parser = ox.parse(content, ox.RdfFormat.from_extension(syntax), base_iri=base, lenient=True)
    triples = (quad.triple for quad in parser if not isinstance(quad.object, ox.Triple))
    converted = ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES)
    return parser.prefixes, converted or b""


def _from_obo(content: bytes, base: str) -> bytes:
    fastobo: Any = import_module("fastobo")  # It has no type annotations.
    clauses = fastobo.header
    try:
        document = fastobo.load(io.BytesIO(content), threads=1)
    except SyntaxError as error:
        place = f"line {error.lineno}, at {(error.text or '').strip()[:60]!r}"
        advice = "rewrite the line as OBO 1.4 or delete it, or use the ontology's OWL release"
        raise SyntaxError(f"{place}: {error.msg}; {advice}") from error
    for place, clause in enumerate(document.header):
        # An import with a dot is a file; one without is a name in the OBO Library.
        if isinstance(clause, clauses.ImportClause) and "." in clause.reference:
            document.header[place] = clauses.ImportClause(urljoin(base, clause.reference))
    # OBO may leave these out, and the conversion needs them.
    kinds = set(map(type, document.header))
    if clauses.OntologyClause not in kinds:
        document.header.append(clauses.OntologyClause(base.rpartition("/")[2].partition(".")[0]))
    if clauses.DefaultNamespaceClause not in kinds:
        document.header.append(clauses.DefaultNamespaceClause(fastobo.id.UnprefixedIdent("default")))
    fastobo.dump_owl(document, stream := io.BytesIO(), format="rdf")
    return stream.getvalue()


def main() -> int:
    content = sys.stdin.buffer.read()
    with suppress(ImportError, ValueError, OSError):  # Not every system has these limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        memory = 2**29 + 200 * len(content)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    try:
        prefixes, converted = convert(sys.argv[1], sys.argv[2], content)
    except (SyntaxError, ValueError) as error:
        sys.stdout.buffer.write(str(error).encode())
        return REFUSED
    sys.stdout.buffer.write(json.dumps(prefixes).encode() + b"\n" + converted)
    return 0


if __name__ == "__main__":
    sys.exit(main())
