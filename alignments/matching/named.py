"""Equivalences between two names: the likeliest for each entity, and why the others are not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from ...ontologies.model.concepts import TOP, Concept, Named, Role, disjunction
from ...ontologies.model.relations import DataProperty, Restricted
from ..correspondences import Comparison
from .candidates import LIKELY, CandidateRow, EvidenceKind
from .evidence.names import ALIKE
from .noise import HANDFUL, Noise
from .pairs import NOTABLE, PairScorer

_LISTED = 3
_WORTH_LISTING = 0.02
_NEARLY_EQUAL_NAMES = 0.8
_EXCUSED = 0.08
"""The share of counterexamples that equal names excuse."""
_FIRM = 0.7
"""The probability from which a match between classes may restrict a property."""


class NamedMatches:
    """Throughout, `at` is a position in `pairs`, and `source` and `target` are numbers in the entity tables."""

    def __init__(self, scorer: PairScorer) -> None:
        self.scorer, self.extents = scorer, scorer.extents
        self.teacher, self.learner = scorer.teacher, scorer.learner
        pairs = self.pairs = scorer.score()
        self.errors = pairs.teacher_only + pairs.learner_only
        self.ranked: dict[int, list[int]] = defaultdict(list)
        """Each source's pairs, the likeliest first."""
        self.chosen: dict[int, int] = {}
        """For each source with a likely counterpart, that pair."""
        self.owners: dict[int, int] = {}
        """For each of those counterparts, its source."""
        self._further: set[int] = set()
        """The pairs that are accepted although one end has a likelier counterpart."""
        self._best_for_target: dict[int, int] = {}
        for at in np.argsort(-pairs.probability.round(6), kind="stable").tolist():
            source, target = int(pairs.sources[at]), int(pairs.targets[at])
            self.ranked[source].append(at)
            self._best_for_target.setdefault(target, at)
            if pairs.probability[at] < LIKELY:
                continue
            if source not in self.chosen and target not in self.owners:
                self.chosen[source], self.owners[target] = at, source
            elif pairs.has_own_name[at]:
                self._further.add(at)
                self.chosen.setdefault(source, at)
                self.owners.setdefault(target, source)

    @property
    def accepted(self) -> list[int]:
        return sorted({*self.chosen.values(), *self._further})

    def confidence(self, at: int) -> float:
        source = int(self.pairs.sources[at])
        has_members = self.extents.members_matter(self.teacher.entities[source])
        return self.noise(source).tempered(float(self.pairs.probability[at]), LIKELY, has_members=has_members)

    def noise(self, source: int) -> Noise:
        return self.scorer.members.noise[self.teacher.kinds[source]]

    def by_holders(self, source: int) -> bool:
        return self.extents.by_holders(self.teacher.entities[source])

    def member_evidence(self, source: int) -> EvidenceKind:
        if isinstance(self.teacher.entities[source], DataProperty):
            return "holders" if self.by_holders(source) else "values"
        return "individuals"

    def exact(self, source: int) -> list[int]:
        """The pairs with the same shared members."""
        pairs = [] if self.by_holders(source) else self.ranked[source]
        return [at for at in pairs if self.pairs.both[at] and not self.errors[at]]

    def is_settled(self, source: int) -> bool:
        """Whether it has a match, with no more counterexamples than the noise explains or like names excuse."""
        if (at := self.chosen.get(source)) is None:
            return False
        pairs = self.pairs
        # A handful of counterexamples in a sample stands for many more among all the members.
        few = (HANDFUL - 1) * self.teacher.sampled_shares[source]
        if self.errors[at] <= max(few, _EXCUSED * pairs.names[at] * pairs.both[at]):
            return True
        return bool(
            self.noise(source).is_typical(pairs.both[at], max(pairs.teacher_only[at], pairs.learner_only[at]))
        )

    def candidates(self, source: int) -> Iterator[CandidateRow]:
        """The chosen one first, if there is one. The rejected ones are those that a review might ask about."""
        pairs, chosen, exact = self.pairs, self.chosen.get(source), self.exact(source)
        votes = pairs.odds.get("matchers")
        notable = [
            at
            for at in sorted(self.ranked[source], key=lambda at: at != chosen)
            if pairs.probability[at] >= _WORTH_LISTING
            or (votes is not None and votes[at] > 0)
            or (chosen is None and (pairs.names[at] > _NEARLY_EQUAL_NAMES or at in exact))
        ]
        for place, at in enumerate(notable):
            if at == chosen or at in self._further:
                yield self._within_ends(source, int(pairs.targets[at]), self._row(source, at, exact))
            elif place < _LISTED or self._best_for_target[int(pairs.targets[at])] == at:
                yield self._row(source, at, exact).refused(self._why_not(source, at))

    def _row(self, source: int, at: int, exact: list[int]) -> CandidateRow:
        pairs, confidence = self.pairs, self.confidence(at)
        ties = [pairs.targets[other] for other in exact if other != at] if at in exact else []
        odds = {part: round(value, 2) for part, values in pairs.odds.items() if (value := float(values[at]))}
        grounds = {self.member_evidence(source): pairs.both[at] > 0, "names": pairs.names[at] > ALIKE}
        grounds |= {part.name: odds.get(part.name, 0) > NOTABLE for part in self.scorer.grounds}
        # The rest is what rival pairs take, and the allowance for evidence that is not independent.
        odds["rivals"] = round(float(logit(min(max(confidence, 1e-9), 1 - 1e-9))) - sum(odds.values()), 2)
        return CandidateRow(
            self.teacher.entities[source],
            Comparison.EQUIVALENT,
            self.learner.entities[pairs.targets[at]],
            confidence,
            tuple(name for name, holds in grounds.items() if holds),
            tuple(self.learner.entities[tie].iri for tie in ties if not self.learner.inverted[tie]),
            odds=tuple(odds.items()),
        )

    def _why_not(self, source: int, at: int) -> str:
        pairs = self.pairs
        if pairs.refuted[at]:
            total = self.errors[at] + pairs.both[at]
            return f"the two sides disagree on {self.errors[at]:,.0f} of {total:,.0f} members, too many for noise"
        if source in self.chosen:
            return f"{self.learner.name(pairs.targets[self.chosen[source]])} is the likelier counterpart"
        if (owner := self.owners.get(int(pairs.targets[at]))) is not None:
            return f"the teacher's {self.teacher.name(owner)} is the likelier counterpart"
        if at in self.exact(source):
            return "the members are the same, but that may be chance, and too little else supports it"
        return "the evidence is too weak"

    def _within_ends(self, source: int, target: int, match: CandidateRow) -> CandidateRow:
        """The match, restricted to the teacher's domain and range where the learner declares wider ones.

        A property of papers is not the same as one of all documents, even where only papers have it.
        """
        if not isinstance(match.target, Role | DataProperty):
            return match
        ours, theirs = self.teacher.entries[source], self.learner.entries[target]
        sides = [(ours.domains, theirs.domains), (ours.ranges, theirs.ranges)][: 1 + isinstance(match.target, Role)]
        ends = [self._narrower_end(*side) for side in sides]
        if all(end == TOP for end in ends):
            return match
        restricted = Restricted(match.target, *ends)
        before, after = (self.extents.overlap(match.source, each) for each in (match.target, restricted))
        if after.errors > before.errors + self.noise(source).tolerance / 2 * len(before.both):
            return match
        is_wider = any(end != TOP and declared for end, (_, declared) in zip(ends, sides, strict=True))
        if is_wider and len(after.both):
            return replace(match, target=restricted, ties=())
        return replace(match, fallback=restricted)

    def _narrower_end(self, ours: Sequence[tuple[str, ...]], theirs: Sequence[tuple[str, ...]]) -> Concept:
        """The counterpart of the teacher's domain or range, if the learner's own does not lie within it."""
        learner = self.learner
        own = [[learner.numbers[Named(iri)] for iri in union] for union in theirs]
        for union in ours:
            matches = [self.chosen.get(self.teacher.numbers[Named(iri)], -1) for iri in union]
            if -1 not in matches and self.pairs.probability[matches].min() >= _FIRM:
                tops = set(self.pairs.targets[matches].tolist())
                if not any(all(tops & {part, *learner.ancestors(part)} for part in each) for each in own):
                    return disjunction(Named(learner.entries[top].iri) for top in tops)
        return TOP
