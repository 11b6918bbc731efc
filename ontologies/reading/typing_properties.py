"""Properties that do the work of rdf:type and rdfs:subClassOf, as Wikidata's and a thesaurus's do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.errors import InputError
from ...base.wording import excerpt, near_names, suggestion
from ..model.iris import OWL, RDFS, SKOS, TYPE, is_reserved
from ..vocabulary import local_name
from .triples import Triples

_WIKIDATA = "http://www.wikidata.org/prop/direct/"
_KNOWN_PREFIXES = {"skos": SKOS, "wdt": _WIKIDATA, "dct": "http://purl.org/dc/terms/"}


@dataclass(frozen=True)
class Typing:
    type_properties: tuple[str, ...] = ()
    subclass_properties: tuple[str, ...] = ()
    own_members: frozenset[str] = frozenset()
    unused: tuple[str, ...] = ()
    """A message for each given name that is no property of this graph."""

    @property
    def properties(self) -> tuple[str, ...]:
        return self.type_properties + self.subclass_properties

    @property
    def notes(self) -> list[str]:
        readings = (("rdf:type", self.type_properties), ("rdfs:subClassOf", self.subclass_properties))
        found = " and ".join(f"{', '.join(iris)} as {standard}" for standard, iris in readings if iris)
        note = f"classes were found by reading {found}, which an OWL reasoner does not do"
        return [*self.unused, note] if found else list(self.unused)


def with_typing(
    triples: Triples, types: Sequence[str], subclasses: Sequence[str], prefixes: Mapping[str, str], lenient: bool
) -> tuple[Triples, Typing]:
    """The graph with the rdf:type and rdfs:subClassOf statements that such properties stand for."""
    meanings = {name: _properties(triples, name, prefixes) for name in (*types, *subclasses)}
    known = [local_name(iri) for iri in triples.links_by_predicate]
    unused = tuple(
        f"no statement links two things with {excerpt(name)}{suggestion(near_names(local_name(name), known))}"
        for name, iris in meanings.items()
        if not iris
    )
    if unused and not lenient:
        raise InputError(unused[0])

    def used(default: str, names: Sequence[str]) -> tuple[str, ...]:
        iris = {_WIKIDATA + default, *(iri for name in names for iri in meanings[name])}
        return tuple(sorted(iri for iri in iris if len(triples.linked(iri)) and not is_reserved(iri)))

    def pairs(iris: Sequence[str]) -> np.ndarray:
        rows = np.vstack([triples.links[:0, :2], *map(triples.linked, iris)])
        return rows[~triples.blanks[rows[:, 1]]]

    typing = Typing(used("P31", types), used("P279", subclasses), unused=unused)
    if not typing.properties:
        return triples, typing
    typed, below = pairs(typing.type_properties), pairs(typing.subclass_properties)
    below = below[~triples.blanks[below[:, 0]]]
    has_instances = np.isin(np.vstack([typed, triples.linked(TYPE)])[:, 1], below).any()
    if any(map(meanings.get, subclasses)) and not has_instances:
        # A hierarchy with no instances is a thesaurus. Each topic counts as an instance of itself.
        topics = np.unique(below)
        typed = np.vstack([typed, np.column_stack([topics, topics])])
        own = frozenset(triples.names[node] for node in topics.tolist())
        typing = replace(typing, own_members=own)
    # Both ends stay individuals, so that their other facts are kept although some are now classes too.
    triples = triples.with_rows(TYPE, typed).with_type(
        np.unique(np.vstack([typed, below])), OWL + "NamedIndividual"
    )
    return triples.with_rows(RDFS + "subClassOf", below), typing


def _properties(triples: Triples, name: str, prefixes: Mapping[str, str]) -> list[str]:
    """The property that an IRI, a prefixed name or a local name means, if any."""
    prefix, _, rest = name.partition(":")
    spellings = {known[prefix] + rest for known in (prefixes, _KNOWN_PREFIXES) if prefix in known}
    spellings.add(name.strip("<>"))
    found = [iri for iri in triples.links_by_predicate if iri in spellings or local_name(iri) == name]
    if len(found) > 1:
        raise InputError(f"{excerpt(name)} is ambiguous; write one of {', '.join(found)}")
    return found
