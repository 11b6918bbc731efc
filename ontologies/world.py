"""An agent's owlready2 World: an ontology for each of its files, and one for each class that it has learned."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import Context
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .model.iris import OWL, TYPE, legal_iri
from .reading import quadstore
from .reading.triples import Statement, Triples

if TYPE_CHECKING:
    from owlready2 import World

OntologyFiles = Iterable[tuple[str, Triples, Sequence[str]]]
"""Each ontology's IRI, its statements, and the IRIs of the others that it imports."""

_DIRECTIVES = "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#"
"""owlready2 obeys these annotations. One makes it import a Python module."""


class AgentWorld:
    """The World is filled on first use, so that a cache hit reads no file."""

    def __init__(self, files: Callable[[], OntologyFiles]) -> None:
        self._files = files
        self._world: Any = None
        self._loaded: list[str] = []
        """The base IRIs of the ontologies that the index is compiled from."""
        self._pending: dict[str, Callable[[], list[Statement]]] = {}
        """The learned classes that will be added to the World when it is first used."""
        self._users_own = self._handed_out = False

    @classmethod
    def around(cls, given: Any) -> "AgentWorld":
        """A user's World, or one of its ontologies with what that imports."""
        around, world = cls(list), given.world
        around._world, around._users_own, around._handed_out = world, True, True
        ontologies = world.ontologies.values() if given is world else given.indirectly_imported_ontologies()
        around._loaded = [ontology.base_iri for ontology in ontologies]
        return around

    @property
    def writable(self) -> bool:
        return not quadstore.is_read_only(self._filled())

    def world(self) -> "World":
        world = self._filled()
        if not self._handed_out:
            self._handed_out = True
            _offer_properties(world)
        for iri in list(self._pending):
            _apart(self._add_learned, iri, self._pending.pop(iri)())
        return world

    def define(self, iri: str, statements: Callable[[], list[Statement]]) -> None:
        """Give a learned class an ontology of its own, in place of any earlier one."""
        self._pending[iri] = statements
        if self._handed_out:
            self.world()

    def has_learned(self, iri: str) -> bool:
        """Whether a user's World was loaded with this class from an earlier lesson."""
        return self._users_own and _own_ontology(iri) in self._loaded

    def including(self, learned: Iterable[str]) -> "AgentWorld":
        """On the same World, with these learned classes counted as loaded."""
        other = copy(self)
        other._loaded = [*self._loaded, *map(_own_ontology, learned)]
        return other

    def triples(self) -> Triples:
        """What was loaded, without the classes learned since."""
        world = self._filled()
        triples = quadstore.read(world, map(world.get_ontology, self._loaded))
        return replace(triples, names=list(map(legal_iri, triples.names))) if self._users_own else triples

    def prefixes(self) -> dict[str, str]:
        return {self._world.get_ontology(iri).name: iri for iri in reversed(self._loaded)}

    def _filled(self) -> Any:
        if self._world is None:
            self._world, self._loaded = _apart(_new_world, self._files())
        return self._world

    def _add_learned(self, iri: str, statements: list[Statement]) -> None:
        world, own = self._world, _own_ontology(iri)
        if own in world.ontologies:
            world.get_ontology(own).destroy()
        # owlready2 would list a class or property once for each ontology that declares it.
        loaded = [world.get_ontology(other) for other in self._loaded if other != own]
        new = [(s, p, o) for s, p, o in statements if p != TYPE or not quadstore.has_type(world, loaded, s, str(o))]
        _offer_properties(_add_ontology(world, own, Triples.of(new)))


def _apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it outside any `with ontology:` block of the user's, within which owlready2 makes no new ontology."""
    return Context().run(function, *arguments)


def _own_ontology(learned: str) -> str:
    """The base IRI of a learned class's ontology."""
    return uuid.uuid5(uuid.NAMESPACE_URL, learned).urn + "#"


def _new_world(files: OntologyFiles) -> tuple["World", list[str]]:
    """A World, and the base IRIs of its ontologies."""
    from owlready2 import World

    world, ontologies, imports = World(), {}, []
    for iri, triples, imported in files:
        ontologies[iri] = _add_ontology(world, iri, triples)
        imports += ((iri, other) for other in imported)
    for iri, other in dict.fromkeys(imports):
        ontologies[iri].imported_ontologies.append(ontologies[other])
    return world, [ontology.base_iri for ontology in ontologies.values()]


def _offer_properties(holder: Any) -> None:
    """owlready2 offers a property as an attribute only after making its object. `holder` is a World or ontology."""
    for declared in (holder.object_properties, holder.data_properties, holder.annotation_properties):
        with suppress(TypeError):  # It has no object for a property that is also a class.
            list(declared())


def _add_ontology(world: Any, iri: str, triples: Triples) -> Any:
    # owlready2 would download the imports, and obey its directives.
    triples = triples.without_predicates(
        OWL + "imports", *(p for p in triples.predicates if p.startswith(_DIRECTIVES))
    )
    # owlready2 reads `ontology.Name` as the base IRI plus the name, so the base must end in the right / or #.
    slashed = not iri.endswith(("/", "#")) and any(name.startswith(iri + "/") for name in triples.names)
    hashed = slashed and any(name.startswith(iri + "#") for name in triples.names)
    ontology = world.get_ontology(iri + "/" * (slashed and not hashed))
    quadstore.insert(ontology, triples)
    return ontology
