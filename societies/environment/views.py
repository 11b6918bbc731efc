"""The part of an ontology that one agent has."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.cards import Cards
from ...ontologies.index import Bits, Column, Ids, Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import Concept
from ...ontologies.model.plain import from_plain, to_plain
from ...ontologies.vocabulary import Vocabulary
from .features import features_of


@dataclass(frozen=True, eq=False)
class IndividualScope:
    """An index in which only some individuals have names, and so can be spoken of.

    The rest stay as anonymous fillers, with all their facts. That is how held-out individuals are kept out of every
    message: no agent has a name for them.
    """

    index: Index
    origins: Ids
    """For each individual here, its id in the whole index."""
    names: tuple[str, ...]
    """The public name of each named individual."""
    ids: Mapping[str, int]
    topics: Bits
    """Which of the named individuals games are about."""


def scope_of(index: Index, names: Mapping[int, tuple[str, ...]], topics: Bits) -> IndividualScope:
    """`names` holds the individuals that keep their names, by their ids in `index`."""
    named = np.array(sorted(names), dtype=np.int64)
    origins = np.concatenate([named, np.setdiff1d(np.arange(index.size), named)])
    places = np.argsort(origins)
    anonymous = (f"_:b{number}" for number in range(index.size - len(named)))
    narrowed = replace(
        index,
        individuals=(*(index.individuals[origin] for origin in named.tolist()), *anonymous),
        named_count=len(named),
        types=csr_array(index.types[:, origins]).sorted_indices(),
        roles={iri: csr_array(links[origins][:, origins]).sorted_indices() for iri, links in index.roles.items()},
        columns={iri: tuple(_moved(column, places) for column in each) for iri, each in index.columns.items()},
        aliases={iri: int(places[origin]) for iri, origin in index.aliases.items() if origin in names},
    )
    spellings = [names[origin] for origin in named.tolist()]
    ids = {name: place for place, each in enumerate(spellings) for name in each}
    return IndividualScope(narrowed, origins, tuple(each[0] for each in spellings), ids, topics[named])


def _moved(column: Column, places: Ids) -> Column:
    subjects = places[column.subjects]
    order = np.lexsort((subjects, column.ranks))
    return replace(column, subjects=subjects[order], ranks=column.ranks[order])


def renamed(index: Index, terms: Mapping[str, str]) -> Index:
    """With only the classes and properties in `terms`, each under its new IRI."""
    classes = sorted((iri for iri in index.classes if iri in terms), key=terms.__getitem__)

    def above(hierarchy: Mapping[str, frozenset[str]]) -> dict[str, frozenset[str]]:
        return {
            terms[iri]: frozenset(terms[parent] for parent in parents if parent in terms)
            for iri, parents in hierarchy.items()
            if iri in terms
        }

    return Index(
        individuals=index.individuals,
        named_count=index.named_count,
        classes=tuple(terms[iri] for iri in classes),
        types=csr_array(index.types[[index.class_rows[iri] for iri in classes]]),
        roles=dict(sorted((terms[iri], links) for iri, links in index.roles.items() if iri in terms)),
        columns=dict(sorted((terms[iri], each) for iri, each in index.columns.items() if iri in terms)),
        superclasses=above(index.superclasses),
        superproperties=above(index.superproperties),
        aliases=index.aliases,
        closed_classes=frozenset(terms[iri] for iri in index.closed_classes if iri in terms),
        deprecated=frozenset(terms.get(iri, iri) for iri in index.deprecated),
    )


def private_terms(vocabulary: Vocabulary, iris: Collection[str], agent: str) -> dict[str, str]:
    """For each IRI, one that no other agent has. `Milk` becomes `Milk_a3`, so that people can still read it."""
    terms: dict[str, str] = {}
    taken: set[str] = set()
    for iri in sorted(iris):
        name = re.sub(r"\W+", "_", vocabulary.short(iri)).strip("_")
        while name in taken:
            name += "_"
        taken.add(name)
        terms[iri] = f"urn:ostend:agent:{agent}#{name}_{agent}"
    return terms


@dataclass(frozen=True, eq=False)
class AgentView:
    scope: IndividualScope
    vocabulary: Vocabulary
    terms: Mapping[str, str]
    """The agent's own IRI for each class and property that it has of its source."""

    def extension(self, concept: Concept) -> Bits:
        """Over the individuals of the whole source, held-out ones included."""
        return self.lifted(extension(self.vocabulary.index, concept))

    def lifted(self, own: Bits) -> Bits:
        """Bits over the agent's own ids, as bits over its source's."""
        bits = np.empty(len(self.scope.origins), dtype=np.bool_)
        bits[self.scope.origins] = own
        return bits

    @cached_property
    def features(self) -> list[frozenset[str]]:
        return features_of(self.vocabulary)

    @cached_property
    def cards(self) -> Cards:
        return Cards(self.vocabulary)

    def in_source_terms(self, concept: Concept) -> Concept:
        """The same definition, with the source's IRIs in place of the agent's own."""
        originals = {own: iri for iri, own in self.terms.items()}

        def restored(part: Any) -> Any:
            return [restored(each) for each in part] if isinstance(part, list) else originals.get(part, part)

        return from_plain(restored(to_plain(concept)))
