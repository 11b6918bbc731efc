"""The learners of object properties and of data properties."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from itertools import zip_longest

import numpy as np
from scipy.sparse import csr_array

from ...base.errors import InputError
from ...ontologies.index import Ids, Index, pack, unpack
from ...ontologies.index.extensions import extension, pairs, relation_matrix
from ...ontologies.model.concepts import Concept, Role
from ...ontologies.model.iris import OWL
from ...ontologies.model.literals import Literal
from ...ontologies.model.relations import (
    Chain,
    Computed,
    DataProperty,
    Relation,
    Restricted,
    Union,
    expression_length,
    relates_values,
)
from ..clock import Clock
from ..features.atoms import MANY
from ..features.bitsets import spaced
from ..fits import NO_ITEMS, Examples, Fit, Language, Learner
from ..scoring.luck import FEW_LABELS
from ..scoring.score import Scoring, cost
from .pair_search import MAX_LENGTH, PairCandidate, PairSearch
from .paths import Paths, Property, Steps, role_steps

_TIES_COMPARED = 6
_RIVALS = 6
_PAIRS_TRACED = 2000
# With more examples than this, a chain that fits as well as a property is rarely a different relation.
_FEW_EXAMPLES = 200


class PairLearner(ABC):
    """A `Learner[Relation]`, whatever the second of a pair is."""

    nothing: Relation
    """The relation with no pairs, for when no path joins a positive."""

    def __init__(self, index: Index, classes: Learner[Concept], *, language: Language = "full") -> None:
        self.index = index
        self._inverses = language == "full"
        self._classes = classes
        self._sizes: dict[Relation, int] = {}

    @cached_property
    def paths(self) -> Paths:
        return self._build_paths()

    @abstractmethod
    def _build_paths(self) -> Paths: ...

    @abstractmethod
    def members(self, definition: Relation) -> Ids: ...

    @abstractmethod
    def named(self) -> list[Relation]: ...

    def fit(
        self,
        examples: Examples,
        rng: np.random.Generator,
        clock: Clock,
        *,
        start: Relation | None = None,
        exact: bool = False,
        tentative: bool = False,
    ) -> Fit[Relation]:
        ranges = not relates_values(self.nothing)
        search = PairSearch(self.index, self.paths, examples, clock, exact=exact, ranges=ranges)
        search.run(thorough=len(search.pairs) <= _FEW_EXAMPLES)
        search.add("nothing", self.nothing, np.zeros(len(search.pairs), np.bool_))
        if start is not None:
            search.add("tune", start, np.isin(search.pairs, self.members(start)))
        search.learn_ends(self._classes, rng, start)
        ranked = search.ranked()
        supported = ranked if tentative else _beyond_slips(ranked, len(examples.positives))
        best = self._select(supported, search.scoring, examples.complete, clock)
        rivals = [other.relation for other in ranked if other is not best and other.errors <= best.errors]
        rivals = list(dict.fromkeys(rivals[:_RIVALS] + search.tightened(best)))
        return Fit(best.relation, best.errors, best.steps, tuple(rivals), best.score)

    def _select(self, ranked: list[PairCandidate], scoring: Scoring, complete: bool, clock: Clock) -> PairCandidate:
        """Prefers the best score, and then the fewest pairs.

        A chain through a hub may cover a million pairs, of which only a few are labelled. So its unlabelled pairs
        are taken to be wrong as often as its labelled ones. That needs the positives to be `complete`. Otherwise
        the pairs that a definition misses are not counted, and counting only its excess would favour narrow
        definitions.
        """
        scores: dict[PairCandidate, int] = {}
        for each in ranked:
            if scores and (each.score > min(scores.values()) or clock.tick()):
                break
            scale = self._size(each) / np.count_nonzero(each.covered) if complete and each.intrusions else 1
            scores[each] = int(scoring.score(each.misses + int(scale * each.intrusions), cost(each.relation)))
        tied = [each for each, score in scores.items() if score == min(scores.values())]
        tied = [each for each in tied[:_TIES_COMPARED] if each.relation != self.nothing] or tied
        return tied[0] if len(tied) == 1 or clock.tick() else min(tied, key=self._size)

    def _size(self, candidate: PairCandidate) -> int:
        if candidate.relation not in self._sizes:
            self._sizes[candidate.relation] = len(self.members(candidate.relation))
        return self._sizes[candidate.relation]

    def questions(
        self,
        fit: Fit[Relation],
        examples: Examples,
        unknown: Ids,
        count: int,
        rng: np.random.Generator,
        clock: Clock,
    ) -> Ids:
        """Pairs that the definition has and a rival lacks, or the reverse; each such dispute gets its turn."""
        own, asked = self.members(fit.definition), np.concatenate([examples.positives, examples.negatives, unknown])
        disputes: list[list[int]] = []
        for rival in fit.rivals:
            if clock.tick():
                break
            theirs = self.members(rival)
            for claimed, denied in ((own, theirs), (theirs, own)):
                open_ = claimed[~np.isin(claimed, denied, assume_unique=True) & ~np.isin(claimed, asked)]
                disputes.append(rng.choice(open_, min(count, len(open_)), replace=False).tolist())
        in_turns = dict.fromkeys(pair for turn in zip_longest(*disputes) for pair in turn if pair is not None)
        return np.array(sorted(list(in_turns)[:count]), dtype=np.int64)

    def lookalikes(self, examples: Examples, clock: Clock) -> list[Examples]:
        """Pairs that no path joins, so that no definition covers any of them. Only a sample is searched."""
        samples = (spaced(side, _PAIRS_TRACED) for side in (examples.positives, examples.negatives))
        positives, negatives = (sample[~self.paths.joins(sample)] for sample in samples)
        return [Examples(positives, negatives)] if len(positives) and len(negatives) else []


def _beyond_slips(ranked: list[PairCandidate], positives: int) -> list[PairCandidate]:
    """Drops a candidate if it fixes so few of a shorter one's errors that those may just be wrong labels."""
    least = min(MANY, math.ceil(positives / FEW_LABELS))
    fewest = np.full(MAX_LENGTH + 1, np.inf)
    lengths = {candidate: expression_length(candidate.relation) for candidate in ranked}
    for candidate, length in lengths.items():
        fewest[length + 1 :] = np.minimum(fewest[length + 1 :], candidate.errors)
    return [candidate for candidate, length in lengths.items() if candidate.errors + least <= fewest[length]]


class RelationLearner(PairLearner):
    """An item is `pack(first, second)`."""

    nothing = Role(OWL + "bottomObjectProperty")

    def _build_paths(self) -> Paths:
        steps = role_steps(self.index, inverses=self._inverses)
        return Paths(steps, steps)

    def members(self, definition: Relation) -> Ids:
        return pairs(self.index, definition)

    def named(self) -> list[Relation]:
        return [Role(iri) for iri in self.index.roles]


class ValueLearner(PairLearner):
    """An item is `pack(individual, code(value))`. A code has 32 bits, and is the same whenever it is asked for."""

    nothing = DataProperty(OWL + "bottomDataProperty")

    def __init__(
        self,
        index: Index,
        classes: Learner[Concept],
        code: Callable[[Literal], int],
        *,
        language: Language = "full",
    ) -> None:
        super().__init__(index, classes, language=language)
        self._code = code

    @cached_property
    def _facts(self) -> dict[Property, Ids]:
        facts: dict[Property, Ids] = {}
        for iri, columns in self.index.columns.items():
            coded = [pack(c.subjects, np.fromiter(map(self._code, c.literals), np.int64)[c.ranks]) for c in columns]
            facts[DataProperty(iri)] = np.unique(np.concatenate([NO_ITEMS, *coded]))
        return facts

    def _build_paths(self) -> Paths:
        return Paths(role_steps(self.index, inverses=self._inverses), Steps(self.index, self._facts))

    def members(self, definition: Relation) -> Ids:
        items = self._items(definition)
        return items[unpack(items)[0] < self.index.named_count]

    def _items(self, relation: Relation) -> Ids:
        match relation:
            case DataProperty() | Role():
                return self._facts.get(relation, NO_ITEMS)
            case Union(operands):
                return np.unique(np.concatenate([self._items(operand) for operand in operands]))
            case Restricted(inner, domain):
                items = self._items(inner)
                return items[extension(self.index, domain)[unpack(items)[0]]]
            case Chain(steps):
                holders, codes = unpack(self._items(steps[-1]))
                codes, columns = np.unique(codes, return_inverse=True)
                ones = np.ones(len(holders), np.float32)
                reached = csr_array((ones, (holders, columns)), shape=(self.index.size, len(codes)))
                for step in reversed(steps[:-1]):
                    reached = relation_matrix(self.index, step) @ reached
                firsts, columns = reached.nonzero()
                return np.sort(pack(firsts, codes[columns]))
            case Computed():
                raise InputError("a formula cannot be taught as a property; align the two sides to learn one")

    def named(self) -> list[Relation]:
        return [DataProperty(iri) for iri in self.index.columns]
