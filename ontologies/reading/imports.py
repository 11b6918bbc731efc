"""Finding the files that an ontology imports."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urljoin
from xml.etree import ElementTree

from ...base.errors import InputError
from ...base.files import Source, local_path, read_bytes
from ...base.options import option
from .checked_xml import checked_xml
from .library import Library
from .limits import MAX_FILES

CATALOG = "catalog-v001.xml"
CATALOG_NAMESPACE = "urn:oasis:names:tc:entity:xmlns:xml:catalog"

_EXTENSION = re.compile(
    r"(\.(owl|rdf|rdfs|xml|owx|ofn|omn|ttl|n3|nt|nq|trig|jsonld|json|obo))?(\.(gz|bz2|xz|zip))?$", re.IGNORECASE
)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_HEAD_BYTES = 2**16


class ImportClosure:
    """The given files, then what they import, each once."""

    def __init__(self, paths: Sequence[Path], library: Library) -> None:
        self._library = library
        self.given = list(dict.fromkeys(map(library.source, paths)))
        self.sources = list(self.given)
        self.resolved: dict[str, Source] = {}
        self.missing: dict[str, str] = {}
        """Each import that was not found, with a note."""
        self._catalogs: dict[Path, dict[str, str]] = {}
        for source in self.sources:  # It grows as imports are found.
            for iri in library.header(source).imports:
                if iri not in self.resolved:
                    self._follow(iri, source)
            if len(self.sources) > MAX_FILES:
                raise InputError(f"{paths[0]} imports more files than the limit of {MAX_FILES:,}")

    def iri(self, source: Source) -> str:
        return next(iter(self._library.header(source).iris), source.base)

    def imported_by(self, source: Source) -> list[str]:
        """The IRIs of the files that were found for its imports."""
        return [
            self.iri(self.resolved[iri]) for iri in self._library.header(source).imports if iri in self.resolved
        ]

    def by_name(self) -> dict[str, Source]:
        """The files, under every name that they go by."""
        return {self.iri(s): s for s in self.sources} | self.resolved | {s.base: s for s in self.given}

    def _follow(self, iri: str, importer: Source) -> None:
        found = next((source for source in self.sources if iri.rstrip("#/") in self._declared(source)), None)
        if not found and not importer.address:  # A download may not import local files.
            found = self._on_disk(iri, importer)
        if not found and self._library.fetch and _is_remote(iri):
            found = self._library.fetched(iri)
        if found:
            self.resolved[iri] = found
            if found not in self.sources:
                self.sources.append(found)
            return
        fetch = f" or pass {option('fetch_imports', True)}" * _is_remote(iri)
        remedy = f"put its file beside {importer.path.name}{fetch}"
        self.missing.setdefault(iri, f"the import {iri} was not found, so its axioms are missing; {remedy}")

    def _on_disk(self, iri: str, importer: Source) -> Source | None:
        local = [source for source in (importer, *self.given) if not source.address]
        folders = list(dict.fromkeys(source.path.parent for source in local))
        for target in (*(self._catalog(folder).get(iri.rstrip("#/"), "") for folder in folders), iri):
            if (path := local_path(target)) and _is_file(path):
                return self._library.source(path)
        name = unquote(iri.rstrip("#/").rpartition("/")[2])
        if iri.startswith("file:"):  # It has moved, perhaps to another machine.
            nearby = [*(source.path for source in self.given), importer.path.parent / name]
            path = next((p for p in nearby if p.name == name and p != importer.path and _is_file(p)), None)
            return self._library.source(path) if path else None
        return self._alongside(iri, _bare(name), importer)

    def _alongside(self, iri: str, name: str, importer: Source) -> Source | None:
        """A file in the same folder that declares the IRI, or else one of that name that declares none."""
        nameless = None
        for path in _ontology_files(importer.path.parent):
            same_name = _bare(path.name) == name
            if path != importer.path and (same_name or _mentions(path, iri)):
                try:
                    source = self._library.source(path)
                    declared = self._declared(source)
                except InputError:
                    if same_name and path.suffix not in ("", ".json", ".xml"):  # Those need not be RDF.
                        raise
                    continue
                if _bare(iri) in map(_bare, declared):
                    return source
                if same_name and all(own.startswith("file:") for own in declared):
                    nameless = nameless or source
        return nameless

    def _declared(self, source: Source) -> list[str]:
        return [iri.rstrip("#/") for iri in self._library.header(source).iris]

    def _catalog(self, folder: Path) -> dict[str, str]:
        if folder not in self._catalogs:
            self._catalogs[folder] = {}
            if _is_file(path := folder / CATALOG):
                try:
                    root = ElementTree.fromstring(checked_xml(read_bytes(path)).utf8())
                    self._catalogs[folder] = dict(_catalog_entries(root, path.as_uri()))
                except (SyntaxError, ValueError, InputError) as error:
                    raise InputError(f"cannot read the catalog {path}: {error}") from error
        return self._catalogs[folder]


def _catalog_entries(root: ElementTree.Element, base: str) -> Iterator[tuple[str, str]]:
    """Last to first, so that in a dict the first entry for a name wins."""
    pending = [(root, base)]
    while pending:
        element, base = pending.pop()
        base = urljoin(base, element.get(_XML_BASE, ""))
        if element.tag.rpartition("}")[2] == "uri":
            yield element.get("name", "").rstrip("#/"), urljoin(base, element.get("uri", ""))
        pending += ((child, base) for child in element)


def _is_remote(iri: str) -> bool:
    return iri.startswith(("http://", "https://"))


def _is_file(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file()
    return False


def _bare(name: str) -> str:
    """Without the scheme, extension and letter case, in which an import and its file often differ."""
    return _EXTENSION.sub("", re.sub("^https?://", "", name.rstrip("#/")), count=1).lower()


def _ontology_files(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if path.name != CATALOG and _is_file(path))
    return []


def _mentions(path: Path, iri: str) -> bool:
    """Whether the file looks like an ontology, and has the IRI near its start, as a header would."""
    if _bare(path.name) == path.name.lower():
        return False
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        return iri.rstrip("#/").encode() in head and b"Ontology" in head
    return False
