"""For an entity with no equivalent: the tightest expression that holds it, and the widest within it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...ontologies.index import Bits, Ids, unpack
from ...ontologies.index.matrices import row
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.relations import Expression, Restricted, expression_length
from ..correspondences import Comparison
from ..entities import iri_of
from ..overlap import Overlap
from .candidates import LIKELY, CandidateRow
from .expressions import BOUND_CEILING, Expressions, independent_cases
from .named import NamedMatches
from .noise import HANDFUL

_MOST_TIED = 6
_LONGEST = 7
_LOPSIDED = 0.1
"""The difference between the two sides' exceptions, as a share of the support, that shows a direction."""
_MOST_OPERANDS = 6
_LEAST_PART = 0.02
"""The share of the entity that each further operand of a union must add."""
_LOOSEST = 0.4
"""An expression or a property is too wide a bound if the entity fills less than this share of it."""
_LUCK = 0.001
_INCOMPLETE = 0.05
"""From this much noise, a fact that one graph lacks is taken as unknown, not as false."""
_UNTESTED = 0.6
"""The confidence of another matcher's bound that too few members can test."""


class Bounds:
    def __init__(self, named: NamedMatches, expressions: Expressions) -> None:
        self._named, self._expressions, self._extents = named, expressions, named.extents
        self._teacher, self._learner = named.teacher, named.learner

    def union_within(self, source: int) -> Expression:
        """The union of a few of the learner's entities that lie within the source, chosen greedily to cover it."""
        targets, both, first, second = self._overlapping(source)
        left, chosen = self._teacher.members[source], []
        against = second.copy()
        for at in np.flatnonzero((second > 0) & (second <= both)) if self._has_gaps(source) else ():
            against[at] = self._against(source, self._overlap(source, self._learner.entities[targets[at]]))
        holds, fills = self._inclusions(source, targets, both, first, against)
        inside = fills & ~holds
        least = max(HANDFUL, _LEAST_PART * len(left))
        order = np.lexsort((self._learner.inverted[targets], second - both))
        for at in order[inside[order]][: 4 * _MOST_OPERANDS].tolist():
            rest = np.setdiff1d(left, self._learner.members[int(targets[at])], assume_unique=True)
            if not chosen or (len(left) - len(rest) > max(least, both[at] / 4) and len(chosen) < _MOST_OPERANDS):
                left = rest
                chosen.append(int(targets[at]))
        return self._learner.union(chosen)

    def tightest(self, source: int, union: Expression, tried: dict[Expression, Overlap]) -> Iterator[CandidateRow]:
        """An upper and a lower bound. One of the `tried` expressions is used only where no name will do."""
        targets, both, first, second = self._overlapping(source)
        holds, fills = self._inclusions(source, targets, both, first, second)
        if (holds & fills).any():
            yield from self._by_outline(source, targets, holds & fills)
            return
        closest = targets[holds][second[holds] == second[holds].min(initial=2**62)][:_MOST_TIED]
        names = {
            Comparison.NARROWER: [self._learner.entities[target] for target in closest],
            Comparison.BROADER: [union] if self._learner.parts(union) else [],
        }
        for comparison, plain in names.items():
            options = [self._bound(source, comparison, target, self._overlap(source, target)) for target in plain]
            if all(option.rejected for option in options):
                options += [
                    self._bound(source, comparison, target, overlap)
                    for target, overlap in tried.items()
                    if expression_length(target) <= _LONGEST and len(overlap.both) > overlap.errors
                    if self._is_only(source, comparison, overlap)
                ]
            if options:
                yield max(options, key=lambda option: (not option.rejected, option.confidence))

    def unrestricted(self, equal: CandidateRow) -> list[CandidateRow]:
        """From `p ≡ r from A to B`, the bound `p ⊑ r`, which formats that hold only names can state."""
        if equal.rejected or not isinstance(equal.target, Restricted) or not iri_of(equal.target.relation):
            return []
        both, _, second = self._extents.overlap(equal.source, equal.target.relation).counts
        confidence = BOUND_CEILING * equal.confidence
        if both <= HANDFUL or both < _LOOSEST * (both + second) or confidence < LIKELY:
            return []
        reason = "the equivalent is this property with its ends restricted"
        return [
            CandidateRow(
                equal.source, Comparison.NARROWER, equal.target.relation, confidence, equal.evidence, reason=reason
            )
        ]

    def suggested(self, source: int, comparison: Comparison, target: Expression) -> CandidateRow:
        """Another matcher's inclusion, which stands unless the individuals refute it."""
        both, first, second = (0, 0, 0) if self._named.by_holders(source) else self._overlap(source, target).counts
        against = first if comparison is Comparison.NARROWER else second
        evidence = (self._named.member_evidence(source), "matchers") if both else ("matchers",)
        confidence = BOUND_CEILING if both > HANDFUL else _UNTESTED
        bound = CandidateRow(self._teacher.entities[source], comparison, target, confidence, evidence)
        if both + first and both + second and not self._named.noise(source).allows(both, against):
            return replace(bound, confidence=0.0, rejected=True, reason=f"{against:,} shared members contradict it")
        return bound

    def _inclusions(self, source: int, targets: Ids, both: Ids, first: Ids, second: Ids) -> tuple[Bits, Bits]:
        """Which targets hold the source, and which lie within it."""
        noise, owners = self._named.noise(source), self._named.owners
        holds, fills = noise.contains(both, first), noise.contains(both, second)
        # Under heavy noise, another source's match may pass both tests. The one with fewer exceptions is kept.
        is_taken = np.array([owners.get(target, source) != source for target in targets.tolist()], np.bool_)
        is_loose = holds & fills & is_taken & (np.abs(first - second) > _LOPSIDED * both)
        return holds & ~(is_loose & (first > second)), fills & ~(is_loose & (second > first))

    def _by_outline(self, source: int, targets: Ids, is_same: Bits) -> Iterator[CandidateRow]:
        """A target with the same members is a bound if it matches the source's ancestor or descendant."""
        named, teacher = self._named, self._teacher
        for target in targets[is_same].tolist():
            owner = named.owners.get(target, -1)
            is_below = owner in teacher.ancestors(source)
            if owner >= 0 and (is_below or source in teacher.ancestors(owner)) and teacher.sizes[source] > HANDFUL:
                probability = named.noise(owner).tempered(
                    float(named.pairs.probability[named.chosen[owner]]), LIKELY
                )
                yield CandidateRow(
                    teacher.entities[source],
                    Comparison.NARROWER if is_below else Comparison.BROADER,
                    self._learner.entities[target],
                    max(BOUND_CEILING * probability, LIKELY),
                    (named.member_evidence(source), "outline"),
                    reason=f"the members are the same, but {teacher.name(owner)} is the equivalent",
                )
                return

    def _bound(self, source: int, comparison: Comparison, target: Expression, overlap: Overlap) -> CandidateRow:
        both, first, second = overlap.counts
        is_upper = comparison is Comparison.NARROWER
        against = first if is_upper else self._against(source, overlap)
        bound = self._expressions.weighed(source, comparison, target, overlap, against)
        if (cases := independent_cases(target, overlap)) <= HANDFUL:
            return bound.refused(f"it rests on only {cases} case{'s' * (cases != 1)}")
        if is_upper and second and self._says_little(target, both, second):
            return bound.refused("the bound is so wide that it says little")
        return bound

    def _has_gaps(self, source: int) -> bool:
        noise = self._named.noise(source)
        return (
            isinstance(self._teacher.entities[source], Role)
            and noise.threshold is None
            and noise.rate >= _INCOMPLETE
        )

    def _against(self, source: int, overlap: Overlap) -> int:
        """How many of the learner's members the teacher denies.

        In a graph with gaps, a pair is denied only if the teacher has other facts about the same individual,
        at the end of the property that has more individuals: rule mining's partial completeness assumption.
        """
        if not self._has_gaps(source) or len(overlap.learner_only) > len(overlap.both):
            return len(overlap.learner_only)
        known = [np.unique(end) for end in unpack(self._teacher.members[source])]
        end = int(len(known[1]) > len(known[0]))
        return int(np.isin(unpack(overlap.learner_only)[end], known[end]).sum())

    def _is_only(self, source: int, comparison: Comparison, overlap: Overlap) -> bool:
        """Whether this inclusion holds, and the opposite one does not."""
        noise, (both, first, second) = self._named.noise(source), overlap.counts
        holds, fills = bool(noise.contains(both, first)), bool(noise.contains(both, second))
        return holds != fills and holds == (comparison is Comparison.NARROWER)

    def _says_little(self, target: Expression, both: int, second: int) -> bool:
        """A named class is a useful bound however much wider it is, unless so many are in it that luck would do."""
        if isinstance(target, Named):
            return ((both + second) / len(self._extents.survey.shared)) ** both > _LUCK
        return both < _LOOSEST * (both + second)

    def _overlap(self, source: int, target: Expression) -> Overlap:
        return self._extents.overlap(self._teacher.entities[source], target)

    def _overlapping(self, source: int) -> tuple[Ids, Ids, Ids, Ids]:
        """The learner's entities that share members with this one, and the counts of their overlaps."""
        members = self._named.scorer.members
        targets = row(members.overlaps, source).astype(np.int64)
        both, first, second = members.counts(np.full(len(targets), source), targets).astype(np.int64)
        kept = both > 0
        return targets[kept], both[kept], first[kept], second[kept]
