"""What the shared individuals say of a pair."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ....ontologies.index import Bits, Floats, Ids, pack, unpack
from ....ontologies.model.concepts import Named
from .. import weights
from ..entity_tables import KINDS, EntityTable
from ..extents import Extents
from ..noise import Noise
from ..sparse import best_in_rows, entries, places
from . import Evidence, Pairs
from .names import Names

_EQUAL_NAMES = 0.9
_BY_OVERLAP = 12
"""How many of its most overlapping targets each source is compared with."""
_IN_A_CROWD = 2.0
"""The most log odds for members that more targets than that fit as well. Any choice among them is a guess."""
_FEW_ERRORS = 3
"""This many counterexamples may be wrong links, so they only count against a pair."""


class Members(Evidence):
    name, weights = "members", weights.MEMBERS

    def __init__(
        self, teacher: EntityTable, learner: EntityTable, extents: Extents, names: Names, threshold: float | None
    ) -> None:
        super().__init__(teacher, learner)
        self.extents, self._names = extents, names
        self.overlaps = teacher.overlaps(learner)
        self._dice = self.overlaps.copy()
        rows, columns = places(self.overlaps)
        self._dice.data = (
            2 * self.overlaps.data / (teacher.sizes[rows] + learner.sizes_up_to(columns, teacher.cuts[rows]))
        )
        self._counts: dict[int, tuple[int, int, int]] = {}
        index = extents.learner.index
        totals = dict(zip(map(Named, index.classes), np.diff(index.types.indptr).tolist(), strict=True))
        self._totals = np.array([totals[each] if isinstance(each, Named) else 0 for each in learner.entities])
        """Each of the learner's classes' members, shared or not."""
        self.noise = self._estimate_noise(threshold)
        sources, targets = best_in_rows(self._dice, _BY_OVERLAP + 1)
        self._crowded = np.zeros(len(teacher))
        """For each source, the overlap from which down there are too many targets to compare."""
        lasts = np.flatnonzero(sources[_BY_OVERLAP:] == sources[:-_BY_OVERLAP]) + _BY_OVERLAP
        self._crowded[sources[lasts]] = entries(self._dice, sources[lasts], targets[lasts])
        self._candidates = sources, targets

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return self._candidates

    def measures(self, pairs: Pairs) -> Mapping[str, ArrayLike]:
        teacher, learner, sources, targets = self.teacher, self.learner, pairs.sources, pairs.targets
        if not len(self.extents.survey.shared):
            return {}
        both, first, second = self.counts(sources, targets)
        overlap, one_empty = np.zeros(len(sources)), _is_one_empty(both, first, second)
        # A sample stands for all the members. Otherwise a longer sample would outweigh its rivals.
        common = both / teacher.sampled_shares[sources]
        for kind, noise in enumerate(self.noise):
            own = (teacher.kinds[sources] == kind) & ~one_empty
            overlap[own] = noise.agreement(common[own]) + noise.disagreement(both[own], first[own] + second[own])
        is_crowded = entries(self._dice, sources, targets) <= self._crowded[sources]
        overlap[is_crowded] = np.minimum(overlap[is_crowded], _IN_A_CROWD)
        by_holders = self.by_holders(sources)
        outranked = 1.0 * teacher.outranked[sources] + learner.outranked[targets]
        return {
            "overlap": overlap * ~by_holders,
            "holders": overlap * by_holders,
            "unpopulated": one_empty * np.log1p(first + second),
            "inverse": 1.0 * learner.inverted[targets],
            # One member fits every class above it, so it says little of a class that has others.
            "lone member": 1.0 * (both == 1) * (self._totals[targets] > learner.sizes[targets]),
            "outranked": outranked * (both > 0) * (self._names.likeness(sources, targets) < _EQUAL_NAMES),
        }

    def by_holders(self, sources: Ids) -> Bits:
        """Whether only the individuals that have a value are known, and not the values."""
        return (self.teacher.kinds[sources] == KINDS.index("data-property")) & (not self.extents.has_values)

    def refuted(self, sources: Ids, targets: Ids) -> Bits:
        """Whether the two disagree on more members than the noise explains."""
        both, first, second = self.counts(sources, targets)
        refuted, is_telling = np.zeros(len(sources), np.bool_), first + second > _FEW_ERRORS
        is_telling &= ~_is_one_empty(both, first, second)
        for kind, noise in enumerate(self.noise):
            own = (self.teacher.kinds[sources] == kind) & ~self.by_holders(sources)
            beyond = ~(noise.allows(both[own], first[own]) & noise.allows(both[own], second[own]))
            refuted[own] = beyond & (is_telling[own] | (noise.threshold is not None))
        if self.extents.made_from and self.noise[0].threshold is None:
            # The facts that made links all agree, so what is left without them overstates the errors.
            refuted &= (both == entries(self.overlaps, sources, targets)) | (both < first + second)
        return refuted

    def counts(self, sources: Ids, targets: Ids) -> Floats:
        """Three rows: the members of both, of the source only, and of the target only."""
        teacher, learner, extents = self.teacher, self.learner, self.extents
        both = entries(self.overlaps, sources, targets)
        claimed = learner.sizes_up_to(targets, teacher.cuts[sources])
        counts = np.array([both, teacher.sizes[sources] - both, claimed - both])
        if special := extents.made_from.keys() | extents.survey.withheld:
            ours, theirs = (
                np.array([e.iri in special for e in side.entities], np.bool_) for side in (teacher, learner)
            )
            for at in np.flatnonzero(ours[sources] | theirs[targets]):
                source, target = sources[at], targets[at]
                if (key := int(source << 32 | target)) not in self._counts:
                    ends = teacher.entities[source], learner.entities[target]
                    self._counts[key] = extents.overlap(*ends, learner.members[target]).counts
                counts[:, at] = self._counts[key]
        return counts

    def _estimate_noise(self, threshold: float | None) -> list[Noise]:
        best = np.intersect1d(
            pack(*best_in_rows(self._dice, 1)), pack(*best_in_rows(csr_array(self._dice.T), 1)[::-1])
        )
        sources, targets = unpack(best[entries(self._dice, *unpack(best)) >= 0.5])
        counts, kinds = self.counts(sources, targets), self.teacher.kinds[sources]
        twins = np.concatenate(
            [side.has_twin[(side.sizes > 0) & ~side.inverted] for side in (self.teacher, self.learner)]
        )
        coincidence = float(twins.sum() / (len(twins) + 1))
        return [Noise.estimate(counts[:, kinds == kind], threshold, coincidence) for kind in range(len(KINDS))]


def _is_one_empty(both: Floats, first: Floats, second: Floats) -> Bits:
    """An entity with no shared members may just be unpopulated, which refutes nothing."""
    return (both == 0) & ((first == 0) | (second == 0))
