"""Properties that do the work of rdf:type and rdfs:subClassOf, as Wikidata's and a thesaurus's do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ..spelling import excerpt, near_names, suggestion
from ..vocabulary import local_name
from .terms import OWL, RDFS, SKOS, TYPE, is_reserved
from .triples import Triples

_WIKIDATA = "http://www.wikidata.org/prop/direct/"
_KNOWN_PREFIXES = {"skos": SKOS, "wdt": _WIKIDATA, "dct": "http://purl.org/dc/terms/"}


@dataclass(frozen=True)
class Typing:
    type_properties: tuple[str, ...] = ()
    subclass_properties: tuple[str, ...] = ()
    own_members: frozenset[str] = frozenset()

    @property
    def properties(self) -> tuple[str, ...]:
        return self.type_properties + self.subclass_properties

    @property
    def notes(self) -> list[str]:
        readings = (("rdf:type", self.type_properties), ("rdfs:subClassOf", self.subclass_properties))
        found = " and ".join(f"{', '.join(iris)} as {standard}" for standard, iris in readings if iris)
        return [f"classes were found by reading {found}, which an OWL reasoner does not do"] if found else []


def with_typing(
    triples: Triples, types: Sequence[str], subclasses: Sequence[str], prefixes: Mapping[str, str]
) -> tuple[Triples, Typing]:
    """The graph with the rdf:type and rdfs:subClassOf statements that such properties stand for."""

    def used(default: str, names: Sequence[str]) -> tuple[str, ...]:
        iris = {_WIKIDATA + default, *(_property(triples, name, prefixes) for name in names)}
        return tuple(sorted(iri for iri in iris if len(triples.linked(iri)) and not is_reserved(iri)))

    def pairs(iris: Sequence[str]) -> np.ndarray:
        rows = np.vstack([triples.links[:0, :2], *map(triples.linked, iris)])
        return rows[~triples.blanks[rows[:, 1]]]

    typing = Typing(used("P31", types), used("P279", subclasses))
    if not typing.properties:
        return triples, typing
    typed, below = pairs(typing.type_properties), pairs(typing.subclass_properties)
    below = below[~triples.blanks[below[:, 0]]]
    if subclasses and not np.isin(np.vstack([typed, triples.linked(TYPE)])[:, 1], below).any():
        # A hierarchy in which nothing has a type is one of topics, and a topic falls under itself.
        topics = np.unique(below)
        typed = np.vstack([typed, np.column_stack([topics, topics])])
        own = frozenset(triples.names[node] for node in topics.tolist())
        typing = Typing(typing.type_properties, typing.subclass_properties, own)
    # What these properties join are individuals, with facts of their own, although some now are classes too.
    triples += Triples.of([(OWL + "NamedIndividual", TYPE, OWL + "Class")])
    individual, ends = triples.nodes[OWL + "NamedIndividual"], np.unique(np.vstack([typed, below]))
    triples = triples.with_rows(TYPE, np.vstack([typed, np.column_stack([ends, np.full(len(ends), individual)])]))
    return triples.with_rows(RDFS + "subClassOf", below), typing


def _property(triples: Triples, name: str, prefixes: Mapping[str, str]) -> str:
    """The property that an IRI, a prefixed name or a local name means."""
    prefix, _, rest = name.partition(":")
    spellings = {
        name.strip("<>"),
        *(known[prefix] + rest for known in (prefixes, _KNOWN_PREFIXES) if prefix in known),
    }
    found = [iri for iri in triples.links_by_predicate if iri in spellings or local_name(iri) == name]
    if len(found) > 1:
        raise InputError(f"{excerpt(name)} is ambiguous; write one of {', '.join(found)}")
    if not found:
        near = near_names(local_name(name), map(local_name, triples.links_by_predicate))
        raise InputError(f"no statement links two things with {excerpt(name)}{suggestion(near)}")
    return found[0]
