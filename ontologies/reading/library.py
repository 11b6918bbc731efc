"""The files of one knowledge base, each parsed at most once, and not at all if its header is cached."""

import atexit
import hashlib
import json
import shutil
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from ...base.errors import InputError
from ...base.files import Source, checksum, reading, write_atomically
from ..index.cache import Cache, digest
from ..model.iris import OWL, is_blank
from .downloads import download
from .limits import MAX_FILE_BYTES
from .syntaxes import ParsedFile, parse_document
from .triples import Triples

_ACCEPTED = "application/rdf+xml, text/turtle;q=0.9, application/owl+xml;q=0.8, */*;q=0.1"
_UNNAMED = "http://anonymous"
"""The empty ontology that every owlready2 World starts with."""


@dataclass(frozen=True)
class Header:
    identity: str
    """A digest of all that the file's triples depend on."""
    iris: list[str]
    """The ontology's IRI, if it has one, then its other names."""
    imports: list[str]
    prefixes: dict[str, str]
    notes: list[str]


class Library:
    def __init__(self, cache: Cache, fetch: bool) -> None:
        self.fetch, self._cache = fetch, cache
        self._sources: dict[Path, Source] = {}
        self._headers: dict[Source, Header] = {}
        self._documents: dict[Source, ParsedFile] = {}

    def source(self, path: Path) -> Source:
        with reading(path, MAX_FILE_BYTES):
            resolved = path.resolve()
        if resolved not in self._sources:
            self._sources[resolved] = Source(resolved, checksum(path, MAX_FILE_BYTES))
        return self._sources[resolved]

    def fetched(self, address: str) -> Source:
        content = download(address, _ACCEPTED)
        sha256 = hashlib.sha256(content).hexdigest()
        if not (path := self._cache.write_file(f"{sha256}.owl", content)):
            folder = tempfile.mkdtemp(prefix="ostend-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            write_atomically(path := Path(folder, f"{sha256}.owl"), content)
        return Source(path, sha256, address)

    def header(self, source: Source) -> Header:
        if source not in self._headers:
            # Relative IRIs depend on where the file is, so then its location is part of the key.
            anywhere, here = digest(source.sha256), digest(source.sha256, source.base)
            if stored := self._cache.read(here) or self._cache.read(anywhere):
                self._headers[source] = Header(**json.loads(stored))
            else:
                document = self._documents[source] = self.take(source)
                datatypes = {literal.datatype for literal in document.triples.literals}
                texts = (*document.triples.names, *datatypes, *document.prefixes.values())
                key = here if source.address or any(text.startswith("file:") for text in texts) else anywhere
                identity = digest(key, *(hashlib.sha256(context).hexdigest() for context in document.contexts))
                header = Header(identity, *ontology_header(document.triples), document.prefixes, [*document.notes])
                self._headers[source] = header
                if not document.contexts:
                    self._cache.write(key, json.dumps(asdict(header)).encode())
        return self._headers[source]

    def take(self, source: Source) -> ParsedFile:
        """The parsed file. The library forgets it, to save memory."""
        if source in self._documents:
            return self._documents.pop(source)
        with reading(source.path, MAX_FILE_BYTES):
            content = source.path.read_bytes()
        if hashlib.sha256(content).hexdigest() != source.sha256:
            raise InputError(f"{source.path} changed while it was in use")
        name = Path(source.address) if source.address else source.path
        document = parse_document(content, name, source.base, self.fetch)
        if not document.triples:
            raise InputError(f"{source.address or source.path} holds no statements")
        return document

    def release(self) -> None:
        self._documents.clear()


def ontology_header(triples: Triples) -> tuple[list[str], list[str]]:
    """The ontology's names, and what it imports."""
    names = triples.names
    imports = triples.linked(OWL + "imports")
    # OWL 1 files also declare their imports and prior versions as owl:Ontology.
    others = triples.mask(imports[:, 1], triples.linked(OWL + "priorVersion")[:, 1]) & ~triples.mask(imports[:, 0])
    own = [node for node in triples.typed(OWL + "Ontology").tolist() if not others[node]]
    own += [version for node, version in triples.linked(OWL + "versionIRI").tolist() if node in own]
    iris = [names[node] for node in own if not is_blank(names[node]) and names[node] != _UNNAMED]
    return iris, sorted({names[node] for node in imports[:, 1].tolist() if not is_blank(names[node])})
