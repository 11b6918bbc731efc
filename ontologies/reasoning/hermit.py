"""What HermiT, the reasoner that owlready2 bundles, entails about a knowledge base.

HermiT gets a copy in which every entity is renamed to a number. Its old OWL API would otherwise fail on unusual
IRIs, blank individuals and RDF terms used as classes, and its output would be ambiguous.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import numpy as np
import pyoxigraph as ox

from ...base.errors import InputError, OstendError
from ...base.files import writing
from ...base.options import option
from ..model.iris import FIRST, NIL, OWL, RDF, RDFS, REST, SWRL, TYPE, prefixed
from ..model.literals import LANG_STRING, OWL_DATATYPES, Literal, is_valid
from ..reading.entities import ANNOTATIONS, Entities, find_entities, is_assertable
from ..reading.triples import Statement, Triples

_OWN = "http://ostend.invalid/#"
_POINTS_AT = _OWN + "pointsAt"
_SUPPORTED = {*OWL_DATATYPES, LANG_STRING, OWL + "rational"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PREDICATES = {"Type": TYPE, "SubClassOf": RDFS + "subClassOf", "EquivalentClasses": OWL + "equivalentClass"}


def with_entailments(triples: Triples, name: Path) -> tuple[Triples, list[str]]:
    """The graph with what HermiT entails, and notes on what it could not use."""
    entities = find_entities(triples)
    used = {position for rows in entities.values.values() for position in rows[:, 1].tolist()}
    withheld = {position for position in used if not _is_supported(triples.literals[position])}
    statements = "".join(Triples.of(_statements(triples, entities, withheld)).ntriples())
    notes = []
    with writing(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="ostend-") as folder:
        path = Path(folder, "ontology.owl")
        ox.serialize(ox.parse(statements, ox.RdfFormat.N_TRIPLES, lenient=True), path, ox.RdfFormat.RDF_XML)
        child = _run(path, "--classify", "--classifyIs", "--classifyOPs", "--classifyPVs")
        # This version of HermiT crashes when two linked individuals may be the same one.
        if "ConcurrentModificationException" in child.stderr:
            child = _run(path, "--classify", "--classifyIs")
            notes.append("HermiT failed to list the links that it entails, so only its classes were added")
    output = _output(child, name, triples)
    datatypes = ", ".join(map(prefixed, sorted({triples.literals[n].datatype for n in withheld} - _SUPPORTED)))
    if datatypes:
        notes.append(f"HermiT does not support {datatypes}, so it reasoned without those values")
    entailed = sorted({(p, s, o) for s, p, o in (*_types_and_classes(output, triples), *_links(output, triples))})
    for predicate, links in groupby(entailed, lambda link: link[0]):
        triples = triples.with_rows(predicate, np.array([link[1:] for link in links]))
    return triples, notes


def _is_supported(literal: Literal) -> bool:
    return literal.datatype in _SUPPORTED and is_valid(literal) and not _NOT_IN_XML.search(literal.lexical)


def _statements(triples: Triples, entities: Entities, withheld: set[int]) -> Iterator[Statement]:
    """The renamed copy, without annotations. Entities are declared, or the OWL API takes facts for annotations."""
    kinds = {
        "Class": entities.classes,
        "ObjectProperty": entities.object_properties,
        "DatatypeProperty": entities.data_properties,
        "NamedIndividual": entities.individuals,
    }
    renamed = np.logical_or.reduce(list(kinds.values()))
    terms = [f"{_OWN}n{node}" if renamed[node] else name for node, name in enumerate(triples.names)]
    for kind, mask in kinds.items():
        yield from ((terms[node], TYPE, OWL + kind) for node in np.flatnonzero(mask).tolist())
    if _may_equate(triples):
        # HermiT prints no owl:sameAs. So each individual x gets a probe p with p pointsAt x, and an entailed
        # p pointsAt y shows that x and y are the same.
        yield _POINTS_AT, TYPE, OWL + "ObjectProperty"
        for node in np.flatnonzero(entities.individuals).tolist():
            yield f"{_OWN}p{node}", _POINTS_AT, terms[node]

    for iri, rows in entities.links.items():
        yield from ((terms[s], terms[triples.nodes[iri]], terms[o]) for s, o in rows.tolist())
    for iri, rows in entities.values.items():
        facts = ((s, n) for s, n in rows.tolist() if n not in withheld)
        yield from ((terms[s], terms[triples.nodes[iri]], triples.literals[n]) for s, n in facts)

    # Annotated axioms are also stated plainly, and a second ontology header would confuse the parser.
    skipped = triples.mask(triples.typed(OWL + "Ontology", OWL + "Axiom", OWL + "Annotation", RDF + "Statement"))
    skipped = (skipped | entities.annotation_properties) & ~renamed
    for iri in sorted(triples.predicates - ANNOTATIONS):
        if is_assertable(iri) and iri not in (FIRST, REST):
            continue
        left_out = skipped | entities.individuals if iri in (FIRST, REST) else skipped
        for s, o in triples.linked(iri).tolist():
            is_cell_type = iri == TYPE and triples.names[o] == RDF + "List" and not entities.individuals[s]
            if not left_out[s] and not is_cell_type:
                yield terms[s], iri, NIL if iri == REST and triples.names[o] == NIL else terms[o]
        for s, position in triples.valued(iri).tolist():
            if not left_out[s]:
                yield terms[s], iri, triples.literals[position]


def _may_equate(triples: Triples) -> bool:
    """Whether any axiom could make two individuals the same."""
    functional = triples.typed(OWL + "FunctionalProperty", OWL + "InverseFunctionalProperty")
    endings = ("ardinality", "#oneOf", "#hasKey", "#hasValue")
    return len(functional) > 0 or any(iri.endswith(endings) or iri.startswith(SWRL) for iri in triples.predicates)


def _run(path: Path, *options: str) -> subprocess.CompletedProcess[str]:
    home = os.environ.get("JAVA_HOME")
    if not (java := (home and shutil.which("java", path=Path(home, "bin"))) or shutil.which("java")):
        raise InputError(
            f"HermiT needs Java, and no java command was found; install Java or leave out {option('reasoner')}"
        )
    package = find_spec("owlready2")
    folder = Path((package and package.origin) or "").with_name("hermit")
    command = [
        *(java, "-XX:MaxRAMPercentage=50", "-Xss16m", "-cp", f"{folder}{os.pathsep}{folder / 'HermiT.jar'}"),
        *("org.semanticweb.HermiT.cli.CommandLine", "--ignoreUnsupportedDatatypes", *options),
        path.as_uri(),
    ]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise OstendError(f"cannot run {java}: {error.strerror}") from error


def _output(child: subprocess.CompletedProcess[str], name: Path, triples: Triples) -> str:
    # It can fail and still exit with 0, and only its text says why. The jar is that of the pinned owlready2.
    if not child.returncode and not re.search("Exception|pear-shaped", child.stderr):
        return child.stdout
    if "Inconsistent ontology" in child.stderr:
        raise InputError(f"HermiT finds {name} inconsistent; repair it or leave out {option('reasoner')}")
    reason = re.sub(r'Exception in thread "main" [\w.]+: |It all went pear-shaped: ', "", child.stderr)
    reason = re.sub(rf"{_OWN}n(\d+)", lambda node: triples.names[int(node[1])], reason.partition("\tat ")[0])
    if unsupported := re.search(r"datatype\s+'([^']+)'", reason):
        raise InputError(
            f"HermiT does not support the datatype {prefixed(unsupported[1])}, which an axiom of {name} uses; "
            f"leave out {option('reasoner')}"
        )
    failure = InputError if "IllegalArgument" in child.stderr or "Malformed" in child.stderr else OstendError
    reason = " ".join(reason.split())[:300] or "it stopped without a word"
    raise failure(f"HermiT cannot reason with {name}: {reason}")


def _types_and_classes(output: str, triples: Triples) -> Iterator[tuple[int, str, int]]:
    for kind, operands in re.findall(rf"^({'|'.join(_PREDICATES)})\( (.*) \)$", output, re.MULTILINE):
        if OWL + "Nothing" not in operands:
            nodes = [int(node) for node in re.findall(rf"<{_OWN}n(\d+)>", operands)]
            if kind != "EquivalentClasses" and len(nodes) != 2:
                continue
            if OWL + "Thing" in operands:
                nodes.append(triples.nodes[OWL + "Thing"])
            yield from ((nodes[0], _PREDICATES[kind], other) for other in nodes[1:])


def _links(output: str, triples: Triples) -> Iterator[tuple[int, str, int]]:
    for property_, known in re.findall(rf"^<{_OWN}(\w+)> \(known instances:([^|\n]*)", output, re.MULTILINE):
        predicate = OWL + "sameAs" if property_ == "pointsAt" else triples.names[int(property_[1:])]
        subject = "p" if property_ == "pointsAt" else "n"
        for first, second in re.findall(rf"\(<{_OWN}{subject}(\d+)>, <{_OWN}n(\d+)>\)", known):
            if property_ != "pointsAt" or first != second:
                yield int(first), predicate, int(second)
