"""An agent's ontology: its files, its owlready2 World, and the index compiled from that."""

import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..base.errors import InputError
from ..base.files import Source
from .index.cache import Cache, digest
from .index.compilation import Compiled, compile_triples
from .index.stored_form import from_bytes, to_bytes
from .model.concepts import Concept
from .reading.imports import CATALOG_NAMESPACE, ImportClosure
from .reading.library import Library
from .reading.syntaxes import parse_document
from .reasoning.hermit import entailments
from .vocabulary import Vocabulary
from .world import add_links, add_ontology, load_properties, new_world, stored_triples

if TYPE_CHECKING:
    from owlready2 import World

__all__ = ["KnowledgeBase", "Source", "catalog", "load", "with_classes"]

_ENTAILMENTS = "urn:ostend:entailments"


class KnowledgeBase:
    """Made by `load`. All learning runs on `index`, which never changes."""

    def __init__(self, paths: Sequence[Path], reasoner: str | None, fetch_imports: bool, cache: Cache) -> None:
        start = time.perf_counter()
        self.reasoner = reasoner
        self._library = Library(cache, fetch_imports)
        self._files = ImportClosure(paths, self._library)
        self._world: World | None = None
        self._reasoner_notes: tuple[str, ...] = ()
        self._additions: list[tuple[str, str]] = []
        self.sources: tuple[Source, ...] = tuple(self._files.sources)
        """The given files, then the imported ones."""
        self.ontology_iris = tuple(map(self._ontology_iri, self._files.given))
        headers = [self._library.header(source) for source in self.sources]

        key = digest("index", reasoner or "", *(header.identity for header in headers))
        if stored := cache.read_sealed(key):
            compiled = from_bytes(stored)
        else:
            compiled = self._compile()
            if cache.enabled:
                cache.write_sealed(key, to_bytes(compiled))
                cache.trim()
        self._library.release()

        self.index = compiled.index
        prefixes = {prefix: iri for header in reversed(headers) for prefix, iri in header.prefixes.items()}
        self.vocabulary = Vocabulary(self.index, compiled.labels, dict(sorted(prefixes.items())))
        reading_notes = (
            f"{s.path.name}: {note}" for s, h in zip(self.sources, headers, strict=True) for note in h.notes
        )
        self.notes = (*reading_notes, *self._files.notes, *compiled.notes)
        self.unused_axioms = compiled.unused_axioms
        self.seconds = time.perf_counter() - start

    @property
    def world(self) -> "World":
        """This agent's World, with the classes that it learned. After a cache hit, first use reads the files."""
        world = self._filled_world()
        while self._additions:
            iri, turtle = self._additions.pop(0)
            add_ontology(world, iri, parse_document(turtle.encode(), Path("ontology.ttl"), iri).triples)
        load_properties(world)
        return world

    def _ontology_iri(self, source: Source) -> str:
        return next(iter(self._library.header(source).iris), source.base)

    def _filled_world(self) -> "World":
        if self._world is None:
            world = new_world()
            for source in self.sources:
                add_ontology(world, self._ontology_iri(source), self._library.take(source).triples)
            if self.reasoner:
                entailed = entailments(stored_triples(world), self.sources[0].path)
                add_links(world, _ENTAILMENTS, entailed.links)
                self._reasoner_notes = entailed.notes
            self._world = world
        return self._world

    def _compile(self) -> Compiled:
        triples = stored_triples(self._filled_world())
        try:
            compiled = compile_triples(triples)
        except InputError as error:
            raise InputError(f"cannot use {self.sources[0].path}: {error}") from error
        if not self.reasoner:
            return compiled
        return replace(
            compiled,
            notes=compiled.notes + self._reasoner_notes,
            unused_axioms=tuple(
                kind for kind in compiled.unused_axioms if kind.startswith(("SWRL", "malformed", "statements"))
            ),
        )


def load(
    paths: Sequence[Path] | Path,
    *,
    reasoner: Literal["hermit"] | None = None,
    fetch_imports: bool = False,
    cache: bool = True,
) -> KnowledgeBase:
    """Read one side's files and their imports. No connection is opened unless `fetch_imports` is set."""
    files = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
    if not files:
        raise InputError("no ontology file was given")
    if reasoner not in (None, "hermit"):
        raise InputError(f"unknown reasoner {reasoner!r}; the only one is hermit")
    return KnowledgeBase(files, reasoner, fetch_imports, Cache(cache))


def with_classes(kb: KnowledgeBase, definitions: Mapping[str, Concept], labels: Mapping[str, str] = {}) -> str:
    """Add classes to the World, and return Turtle that imports the original files and defines them."""
    from .owl import definitions_turtle

    seed = repr(([source.sha256 for source in kb.sources], sorted(definitions.items())))
    iri = uuid.uuid5(uuid.NAMESPACE_URL, seed).urn
    # By location, which any tool can follow from anywhere. An ontology's own IRI would send it to the network.
    imports = [source.base for source in kb._files.given]
    turtle = definitions_turtle(definitions, kb.vocabulary, labels=labels, imports=imports, ontology_iri=iri)
    kb._additions.append((iri, turtle))
    return turtle


def catalog(kb: KnowledgeBase) -> str:
    """A catalog-v001.xml that leads Protégé to the files of the knowledge base, by every name that they go by."""
    files = {kb._ontology_iri(source): source for source in kb.sources} | kb._files.resolved
    files |= {source.base: source for source in kb._files.given}
    entries = (f'  <uri name="{escape(iri)}" uri="{escape(files[iri].path.as_uri())}"/>\n' for iri in sorted(files))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<catalog prefer="public" xmlns="{CATALOG_NAMESPACE}">\n{"".join(entries)}</catalog>\n'
    )
