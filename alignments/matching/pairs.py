"""The probability that two named entities are equivalent, from all the parts of the evidence.

Each part adds to a pair's log odds. An entity has at most one counterpart, so rivals share the probability.
Matches then support their neighbours in the outlines, and this repeats.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from ...base.errors import InputError
from ...linking.one_to_one import one_to_one
from ...ontologies.index import Bits, Floats, Ids, pack, unpack
from ..entities import imported, main_namespace, namespace
from . import weights
from .entity_tables import EntityTable
from .evidence import Evidence, Pairs, weighted
from .evidence.definitions import Definitions
from .evidence.expectations import Expectations
from .evidence.members import Members
from .evidence.names import ALIKE, Names
from .evidence.outlines import Outlines
from .extents import Extents

MakePart = Callable[[Names], Evidence]
"""Makes a further part of the evidence. The names hold both sides, and some parts build on them."""
NOTABLE = 0.6
"""The log odds from which a row is said to rest on a part."""
_ROUNDS = 5
_PROPAGATION_PASSES = 20
_DECISIVE = 25.0
_UNCONFIRMED = -1.0
"""The highest log odds of a pair whose names differ, until more than a parent supports it. A review may ask."""
_UNEXPLAINED = 0.2
"""The same, where one name only adds a word. On OAEI's tracks, little more than half of those are right."""
_MOSTLY = 0.6
_NEGLIGIBLE = 0.02


@dataclass(frozen=True, eq=False)
class ScoredPairs:
    """Parallel arrays, sorted by source."""

    sources: Ids
    targets: Ids
    both: Floats
    teacher_only: Floats
    learner_only: Floats
    names: Floats
    """Their likeness, from 0 to 1."""
    measures: Mapping[str, Mapping[str, Floats]]
    odds: Mapping[str, Floats]
    """The log odds that each part adds."""
    refuted: Bits
    ceiling: Floats
    """The most that the log odds may come to. It is very low for a groundless or refuted pair."""
    has_own_name: Bits
    """Whether the two have a name that no other entity has."""
    probability: Floats


class PairScorer:
    def __init__(
        self,
        extents: Extents,
        teacher: EntityTable,
        learner: EntityTable,
        threshold: float | None = None,
        further: Sequence[MakePart] = (),
    ) -> None:
        self.extents, self.teacher, self.learner = extents, teacher, learner
        self.names = Names(teacher, learner)
        self.members = Members(teacher, learner, extents, self.names, threshold)
        self.expectations = Expectations(teacher, learner, self.names, self.members)
        self.grounds = [
            Outlines(teacher, learner),
            Definitions(teacher, learner),
            *(make(self.names) for make in further),
        ]
        """The parts that may justify a row with no like names and no common members."""
        self.parts: list[Evidence] = [self.expectations, self.names, self.members, *self.grounds]
        if len({part.name for part in self.parts}) < len(self.parts):
            raise InputError("each part of the evidence needs a name of its own")
        self._is_excluded = _excluded(teacher, learner), _excluded(learner, teacher)
        self._is_mentioned = _mentioned(teacher), _mentioned(learner)

    def score(self) -> ScoredPairs:
        matched = csr_array((len(self.teacher), len(self.learner)))
        pairs = self._scored(matched)
        for _ in range(_ROUNDS):
            kept = pairs.probability > _NEGLIGIBLE
            matched = csr_array(
                (pairs.probability[kept], (pairs.sources[kept], pairs.targets[kept])), matched.shape
            )
            pairs = self._scored(matched)
        return pairs

    def _ceilings_by_names(
        self, pairs: Pairs, measures: Mapping[str, Mapping[str, Floats]], odds: Mapping[str, Floats]
    ) -> Floats:
        """Low where the names differ, in ontologies whose names mostly agree, and the two only stand in one place.

        Left and right have one parent and much of a name in common too, and birthPlace has the ends of deathPlace.
        """
        below = {name: measures[Outlines.name][name] for name in ("children", "uses")}
        outline = weighted(below, Outlines.weights, len(pairs.sources))
        others = [odds[part.name] for part in self.grounds if part.name != Outlines.name]
        is_confirmed = np.any([outline > 2 * NOTABLE, *(each > NOTABLE for each in others)], axis=0)
        is_free = is_confirmed | (self.expectations.overall_share <= _MOSTLY)
        differ = self.names.differ(pairs.sources, pairs.targets)
        is_longer = self.names.adds_a_word(measures[Names.name], pairs.sources, pairs.targets)
        return np.select([is_free, differ, is_longer], [_DECISIVE, _UNCONFIRMED, _UNEXPLAINED], _DECISIVE)

    def _scored(self, matched: csr_array) -> ScoredPairs:
        teacher, learner = self.teacher, self.learner
        proposed = [matched.tocoo().coords, *(part.candidates(matched) for part in self.parts)]
        sources, targets = unpack(np.unique(np.concatenate([pack(*each) for each in proposed])))
        is_open = ~self._is_excluded[0][sources] & ~self._is_excluded[1][targets]
        is_open &= teacher.kinds[sources] == learner.kinds[targets]
        pairs = Pairs(sources := sources[is_open], targets := targets[is_open], matched)
        measures = {
            part.name: {k: np.asarray(v, np.float64) for k, v in part.measures(pairs).items()}
            for part in self.parts
        }
        odds = {part.name: weighted(measures[part.name], part.weights, len(sources)) for part in self.parts}
        both, first, second = self.members.counts(sources, targets)
        names, refuted = self.names.likeness(sources, targets), self.members.refuted(sources, targets)
        has_grounds = (names > ALIKE) | np.any([odds[part.name] > NOTABLE for part in self.grounds], axis=0)
        # Only members show that a property runs the other way, or that two terms which are merely used agree.
        has_grounds &= ~learner.inverted[targets] & ~(
            self._is_mentioned[0][sources] & self._is_mentioned[1][targets]
        )
        is_possible = (has_grounds | (both > 0) & ~self.members.by_holders(sources)) & ~refuted
        has_own_name = self.names.share_a_synonym(sources, targets) & (both + first + second == 0)
        ceiling = np.where(both > 0, _DECISIVE, self._ceilings_by_names(pairs, measures, odds))
        ceiling[~is_possible] = -_DECISIVE
        total = np.minimum(np.sum(list(odds.values()), axis=0), ceiling)
        probability = expit(among_rivals(pack(sources, targets), total, has_own_name, weights.FURTHER_COUNTERPART))
        return ScoredPairs(
            sources,
            targets,
            both,
            first,
            second,
            names,
            measures,
            odds,
            refuted,
            ceiling,
            has_own_name,
            probability,
        )


def among_rivals(
    pairs: Ids, odds: Floats, has_own_name: Bits, further: float, passes: int = _PROPAGATION_PASSES
) -> Floats:
    """Each pair's log odds, given that an entity has one counterpart.

    The exception is an entity with several labels, each of which is the label of another entity on the other side.
    """
    shared = one_to_one(pairs, odds, passes)
    return np.where(has_own_name, np.maximum(shared, odds + further), shared)


def _excluded(side: EntityTable, other: EntityTable) -> Bits:
    """The deprecated entities, and those that a side imports from the other and gives no members."""
    taken = imported(side.entities, other.entities)
    is_unused = np.array([entity.iri in taken for entity in side.entities], np.bool_) & (side.sizes == 0)
    return is_unused | np.array([entry.is_deprecated for entry in side.entries], np.bool_)


def _mentioned(side: EntityTable) -> Bits:
    """The terms that a side uses from other vocabularies and does not declare, such as skos:note."""
    declared = [entry.entity for entry in side.entries if not entry.is_mentioned]
    own = main_namespace(declared or side.entities)
    return np.array([entry.is_mentioned and namespace(entry.iri) != own for entry in side.entries], np.bool_)
