"""An agent's ontology: its owlready2 World, and the index compiled from that."""

import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from html import escape
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from ..base.collector import without_garbage_collection
from ..base.errors import InputError
from ..base.files import Source
from ..base.options import option
from ..base.wording import counted
from ..tables.sources import is_table
from .index import Index
from .index.cache import Cache, digest
from .index.compilation import Compiled, Options, compile_triples
from .index.definitions import with_definitions
from .index.extensions import extension
from .index.stored_form import from_bytes, to_bytes
from .model.concepts import Concept, Named, class_names, substituted
from .model.iris import OWL, TYPE
from .model.tbox import Definition
from .reading.imports import CATALOG_NAMESPACE, ImportClosure
from .reading.library import Library, ontology_header
from .reading.triples import Triples, from_graph
from .vocabulary import Vocabulary, local_name
from .world import AgentWorld
from .writing.owl import definition_statements, definitions_turtle
from .writing.revisions import retired, without_definition
from .writing.turtle import turtle

if TYPE_CHECKING:
    import owlready2
    from owlready2 import World
    from pandas import DataFrame
    from rdflib import Graph
    from sqlalchemy import Engine

    from ..tables.model import Table

    Tables = str | PathLike[str] | DataFrame | Engine
    Loadable = Tables | Sequence[Tables] | World | owlready2.Ontology | Graph

Ontology: TypeAlias = "KnowledgeBase | Loadable"

__all__ = ["Definition", "KnowledgeBase", "catalog", "load", "ontology_turtle"]


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeBase:
    """Made by `load`. Its index never changes: `define` gives another knowledge base."""

    vocabulary: Vocabulary
    sources: tuple[Source, ...]
    """The given files, then the imported ones. An ontology given in memory has one, whose path is a description."""
    ontology_iris: tuple[str, ...]
    """One for each given file."""
    options: Options
    notes: tuple[str, ...]
    seconds: float
    _compiled: Compiled
    _world: AgentWorld
    _files: ImportClosure | None = None
    """The files that an export can import. None unless they hold everything except the learned classes."""
    _missing_imports: tuple[str, ...] = ()
    learned: Mapping[str, Definition] = field(default_factory=dict)
    """The classes that `define` added."""

    def __repr__(self) -> str:
        index = self.index
        classes = counted(len(index.classes), "class", "classes")
        properties = counted(len(index.roles) + len(index.columns), "property", "properties")
        return f"<KnowledgeBase: {classes}, {properties}, {counted(index.named_count, 'individual')}>"

    @property
    def index(self) -> Index:
        return self.vocabulary.index

    @property
    def world(self) -> "World":
        """The agent's World, with the classes that it has learned. After a cache hit, first use reads the files."""
        return self._world.world()

    @property
    def reasoner(self) -> str | None:
        return self.options.reasoner

    @property
    def unused_axioms(self) -> tuple[str, ...]:
        return self._compiled.unused_axioms

    @property
    def annotations(self) -> Mapping[str, Mapping[str, tuple[str, ...]]]:
        """For each class that has any, the annotations of its `Definition`, with the texts of each sorted."""
        return self._compiled.annotations | {
            iri: {name: tuple(sorted(set(texts))) for name, texts in learned.annotations.items() if texts}
            for iri, learned in self.learned.items()
            if any(learned.annotations.values())
        }

    @property
    def digest(self) -> str:
        """A checksum of the files and the learned classes. It does not change between versions of ostend."""
        learned = sorted((iri, repr(definition.concept)) for iri, definition in self.learned.items())
        return sha256(repr(([source.sha256 for source in self.sources], learned)).encode()).hexdigest()

    def definition(self, iri: str) -> Concept | None:
        """The class's stated equivalent. An expression is preferred to another named class."""
        if iri in self.learned:
            return self.learned[iri].concept
        return min(self._equivalents(iri), key=lambda concept: isinstance(concept, Named), default=None)

    def define(self, definitions: Mapping[str, Definition | Concept]) -> "KnowledgeBase":
        """A knowledge base in which each of these classes has the members that its expression has here.

        New classes, and new definitions for them, also go to the agent's World, which both knowledge bases share.
        A class of the user's own is revised in a copy, with a World of its own. Replacements are made in order.
        """
        given = {iri: d if isinstance(d, Definition) else Definition(d) for iri, d in definitions.items()}
        fresh = {iri: given.pop(iri) for iri in list(given) if iri not in self.index.class_rows}
        kb = self._with_learned(fresh) if fresh else self
        for iri, definition in given.items():
            if iri in kb.learned:
                concept, label = kb._unfolded(definition.concept, iri), definition.label or kb.learned[iri].label
                kb = kb._with_learned({iri: replace(definition, concept=concept, label=label)})
            else:
                kb = kb._revised(iri, definition)
        return kb

    def without_column(self, iri: str) -> "KnowledgeBase":
        """Of tables: as if they had been loaded with that column ignored."""
        assert self.index.tabular
        own, field = self.index.tabular.fields[iri]
        tables = dict(self.index.tabular.tables)
        kinds = {**dict(self.options.columns), f"{tables[own].name}.{field.name}": "ignore"}
        tables[own] = tables[own].without(field.name)
        options = replace(self.options, columns=tuple(kinds.items()))
        return _compiled_tables(list(tables.values()), self.sources, options, time.perf_counter() - self.seconds)

    def standalone(self) -> "KnowledgeBase":
        """A copy whose exported ontology holds its files' content, for use where the files cannot be imported."""
        return replace(self, _files=None)

    def _with_learned(self, definitions: Mapping[str, Definition]) -> "KnowledgeBase":
        learned = {**self.learned, **definitions}
        index, added = self.index, definitions
        if not self.learned.keys().isdisjoint(definitions):  # Classes that use a replaced one change with it.
            index, added = self._compiled.index, learned
        index = with_definitions(index, {iri: definition.concept for iri, definition in added.items()})
        labels = {iri: (definition.label,) for iri, definition in definitions.items() if definition.label}
        vocabulary = self.vocabulary.with_classes(index, labels)
        for iri, definition in definitions.items():
            self._world.define(iri, partial(definition_statements, {iri: definition}, vocabulary))
        return replace(self, vocabulary=vocabulary, learned=learned)

    def _unfolded(self, concept: Concept, iri: str) -> Concept:
        """The same expression without the class `iri`, or any learned class that depends on it."""
        replacements = {}
        for name in class_names(concept) & {iri, *self.learned}:
            if (own := self.definition(name)) is not None:
                unfolded = own if name == iri else self._unfolded(own, iri)
                if name == iri or unfolded != own:
                    replacements[name] = unfolded
        return substituted(concept, replacements)

    def _equivalents(self, iri: str) -> list[Concept]:
        inclusions, named = self.index.tbox.inclusions, Named(iri)
        sufficient = {sub for sub, sup in inclusions if sup == named}
        return [sup for sub, sup in inclusions if sub == named != sup and sup in sufficient]

    def _revised(self, iri: str, definition: Definition) -> "KnowledgeBase":
        """A copy with a new definition for a class that was loaded, and not added by `define`."""

        def copy(triples: Triples, concept: Concept, *notes: str) -> KnowledgeBase:
            triples += Triples.of(
                definition_statements({iri: replace(definition, concept=concept)}, self.vocabulary)
            )
            kb = _from_triples(triples, "revised ontology", self.options, self.vocabulary.prefixes)
            notes = tuple(dict.fromkeys((*self.notes, *kb._compiled.notes, *notes)))
            return replace(kb, ontology_iris=self.ontology_iris[:1], notes=notes)

        triples, relabelled = self._triples(), bool(definition.label)
        concept = self._unfolded(definition.concept, iri)
        kb = copy(without_definition(triples, iri, relabelled=relabelled), concept)
        expected = {iri: definition.concept} | {c.iri: c for c in self._equivalents(iri) if isinstance(c, Named)}
        if all(np.array_equal(kb.index.instances(name), extension(self.index, c)) for name, c in expected.items()):
            if not self._world.has_learned(iri):
                return kb
            # It was learned in an earlier lesson, so the user's World may get the new definition too.
            label = next(iter(kb.vocabulary.labels.get(iri, ())), "")
            revised = {iri: replace(definition, concept=concept, label=label)}
            self._world.define(iri, partial(definition_statements, revised, kb.vocabulary))
            return replace(kb, _world=self._world.including(self.learned))
        # Facts or other axioms give the class members too, and the new definition may rest on those.
        former = next(name for n in count(1) if (name := f"{iri}_former{n if n > 1 else ''}") not in triples.nodes)
        return copy(
            retired(triples, iri, former, relabelled=relabelled),
            substituted(definition.concept, {iri: Named(former)}),
            f"the old members and axioms of {iri} are kept under {former}, which is deprecated",
        )

    def _triples(self) -> Triples:
        """As one ontology, which imports only what was not found."""
        triples = self._world.triples() + Triples.of(definition_statements(self.learned, self.vocabulary))
        own = self.ontology_iris[0]
        headers = triples.mask(triples.typed(OWL + "Ontology")) & ~triples.named(own)
        header = [(own, TYPE, OWL + "Ontology"), *((own, OWL + "imports", iri) for iri in self._missing_imports)]
        return triples.without_subjects(headers).without_predicates(OWL + "imports") + Triples.of(header)


@without_garbage_collection()
def load(
    paths: "Loadable",
    *,
    reasoner: Literal["hermit"] | None = None,
    fetch_imports: bool = False,
    cache: bool = True,
    type_properties: Sequence[str] = (),
    subclass_properties: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    lenient_names: bool = False,
) -> KnowledgeBase:
    """Read one side's files and their imports, or an owlready2 World or ontology, an rdflib graph, or tables.

    [Tables](tables.md) are CSV, Excel, Parquet or SQLite files, DataFrames, or a database's URL or engine.
    `notes` says what each column was taken for, and `columns` corrects that, as in `{"zip": "text"}`.

    An ontology opens no connection unless `fetch_imports` is set. `type_properties` and `subclass_properties`
    name properties to read as rdf:type and rdfs:subClassOf too. One that the files do not use is an error, or
    only a note with `lenient_names`, for callers that give both sides the same names.

    >>> kb = ostend.load("shop.ttl")
    >>> kb
    <KnowledgeBase: 5 classes, 2 properties, 32 individuals>
    >>> ostend.learn(kb, ["lamia", "underwoods"], ["emma", "descent-of-man", "keats"]).definition
    'shelf some VerseShelf'
    """
    named = ((each,) if isinstance(each, str) else tuple(each) for each in (type_properties, subclass_properties))
    kinds = tuple(dict(columns or {}).items())
    options = Options(reasoner, *named, lenient_names=lenient_names, columns=kinds, encoding=encoding)
    if isinstance(paths, str | PathLike) or is_table(paths):
        paths = [paths]  # pyright: ignore[reportAssignmentType]
    if not isinstance(paths, Iterable) or isinstance(paths, bytes) or hasattr(paths, "triples"):
        return _from_memory(paths, options)
    given: list[Any] = list(paths)
    if not given:
        raise InputError("no ontology file was given")
    if any(map(is_table, given)):
        if not all(map(is_table, given)):
            raise InputError("one side is either tables or ontologies, and cannot mix the two")
        return _from_tables(given, options)
    if kinds and not lenient_names:
        raise InputError(f"{option('columns')} is for tables, and this is an ontology")
    if not all(isinstance(path, str | PathLike) for path in given):
        raise InputError("several ontologies must all be files; give one World or graph that holds them instead")
    return _from_files(list(map(Path, given)), options, fetch_imports, Cache(cache))


def loaded(ontology: Ontology, **loading: Any) -> KnowledgeBase:
    return ontology if isinstance(ontology, KnowledgeBase) else load(ontology, **loading)


def _from_files(paths: Sequence[Path], options: Options, fetch_imports: bool, cache: Cache) -> KnowledgeBase:
    start = time.perf_counter()
    library = Library(cache, fetch_imports)
    files = ImportClosure(paths, library)
    headers = {source: library.header(source) for source in files.sources}
    world = AgentWorld(
        lambda: ((files.iri(s), library.take(s).triples, files.imported_by(s)) for s in files.sources)
    )
    prefixes = {prefix: iri for header in reversed(headers.values()) for prefix, iri in header.prefixes.items()}
    key = digest("index", repr(options), *(header.identity for header in headers.values()))
    if stored := cache.read(key):
        compiled = from_bytes(stored)
    else:
        compiled = compile_triples(world.triples(), options, files.sources[0].path, prefixes)
        if cache.enabled:
            cache.write(key, to_bytes(compiled))
            cache.trim()
    library.release()
    notes = [f"{source.path.name}: {note}" for source, header in headers.items() for note in header.notes]
    return KnowledgeBase(
        Vocabulary(compiled.index, compiled.labels, dict(sorted(prefixes.items())), compiled.descriptions),
        tuple(files.sources),
        tuple(map(files.iri, files.given)),
        options,
        (*notes, *files.missing.values(), *compiled.notes),
        time.perf_counter() - start,
        compiled,
        world,
        files,
        tuple(files.missing),
    )


def _from_tables(given: Sequence[Any], options: Options) -> KnowledgeBase:
    from ..tables.reading import read_tables  # Arrow is slow to import, and an ontology needs none of it.

    start = time.perf_counter()
    tables, sources = read_tables(given, dict(options.columns), options.encoding, options.lenient_names)
    return _compiled_tables(tables, sources, options, start)


def _compiled_tables(
    tables: Sequence["Table"], sources: Sequence[Source], options: Options, start: float
) -> KnowledgeBase:
    from .index.tabular import compile_tables, statements

    compiled = compile_tables(tables)
    assert compiled.index.tabular
    prefixes = {local_name(iri): f"{iri}#" for iri in compiled.index.tabular.tables}
    iri = next(iter(prefixes.values()))
    return KnowledgeBase(
        Vocabulary(compiled.index, compiled.labels, prefixes),
        tuple(sources),
        (iri,) * len(sources),
        options,
        compiled.notes,
        time.perf_counter() - start,
        compiled,
        AgentWorld(lambda: [(iri, Triples.of(statements(compiled)), ())]),
    )


def _from_memory(given: object, options: Options) -> KnowledgeBase:
    from owlready2 import Ontology, World
    from rdflib import Graph

    if isinstance(given, Graph):
        prefixes = {prefix: str(iri) for prefix, iri in given.namespaces()}
        return _from_triples(from_graph(given), "rdflib graph", options, prefixes)
    if isinstance(given, World | Ontology):
        world = AgentWorld.around(given)
        name = f"owlready2 {'World' if isinstance(given, World) else 'ontology'}"
        kb = _from_triples(world.triples(), name, options, world.prefixes(), world if world.writable else None)
        return kb if isinstance(given, World) else replace(kb, ontology_iris=(given.base_iri.rstrip("#"),))
    raise InputError(
        "an ontology is a file, an owlready2 World or ontology, an rdflib graph, a DataFrame or a database, "
        f"not {type(given).__name__}"
    )


def _from_triples(
    triples: Triples,
    description: str,
    options: Options,
    prefixes: Mapping[str, str],
    world: AgentWorld | None = None,
) -> KnowledgeBase:
    start = time.perf_counter()
    if not triples.without_subjects(triples.mask(triples.typed(OWL + "Ontology"))):
        raise InputError(f"the {description} holds no statements; was it loaded?")
    source = Source(Path(f"<{description}>"), triples.checksum())
    iris, imports = ontology_header(triples)
    iri = iris[0] if iris else uuid.uuid5(uuid.NAMESPACE_URL, source.sha256).urn
    declared = {triples.names[node].rstrip("#/") for node in triples.typed(OWL + "Ontology")}
    missing = tuple(name for name in imports if name.rstrip("#/") not in declared)
    compiled = compile_triples(triples, options, source.path, prefixes)
    notes = (f"the import {name} is not in the {description}, so its axioms are missing" for name in missing)
    return KnowledgeBase(
        Vocabulary(compiled.index, compiled.labels, prefixes, compiled.descriptions),
        (source,),
        (iri,),
        options,
        (*notes, *compiled.notes),
        time.perf_counter() - start,
        compiled,
        world or AgentWorld(lambda: [(iri, triples, ())]),
        _missing_imports=missing,
    )


def ontology_turtle(kb: KnowledgeBase) -> str:
    """The learned classes, with imports of the files; or a whole copy, if imports would not give the rest."""
    if kb.index.tabular:  # The rows stay in their tables, of which a copy could take gigabytes.
        return definitions_turtle(
            kb.learned, kb.vocabulary, ontology_iri=uuid.uuid5(uuid.NAMESPACE_URL, kb.digest).urn
        )
    if not kb._files:
        return turtle(kb._triples().statements(), kb.vocabulary.namespaces, kb.ontology_iris[0])
    # Imports name the files, because a tool would look for an ontology's own IRI on the network.
    imports = [source.base for source in kb._files.given]
    iri = uuid.uuid5(uuid.NAMESPACE_URL, kb.digest).urn
    return definitions_turtle(kb.learned, kb.vocabulary, imports=imports, ontology_iri=iri)


def catalog(kb: KnowledgeBase) -> str:
    """A catalog-v001.xml that leads Protégé to the files of the knowledge base, by every name that they go by."""
    files = kb._files.by_name() if kb._files else {}
    entries = (f'  <uri name="{escape(iri)}" uri="{escape(files[iri].path.as_uri())}"/>\n' for iri in sorted(files))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<catalog prefer="public" xmlns="{CATALOG_NAMESPACE}">\n{"".join(entries)}</catalog>\n'
    )
