"""The 2006 method's learning and tuning. A set of examples is an array of bits over the representatives."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice

import numpy as np

from ...ontologies.index import Bits
from ...ontologies.model.concepts import BOTTOM, Concept, Or, conjunction, disjunction, negation, normal_form
from ..clock import Clock
from ..fits import Step
from .descriptions import Description
from .representatives import Representatives

# How many dropped conjuncts, and how many climbs, each step of generalisation compares with the lcs.
_WEAKENINGS = 32


class StrictInduction:
    """One run at one depth. No positive that it is given may have the colour of a negative."""

    def __init__(self, representatives: Representatives, depth: int, clock: Clock) -> None:
        self.steps: list[Step] = []
        self._representatives = representatives
        self._algebra = representatives.algebra
        self._holds = representatives.examples.holds
        self._depth = depth
        self._clock = clock

    def learn(self, positives: Bits, negatives: Bits) -> list[Concept]:
        """D₁ ⊔ … ⊔ Dₙ, which covers no negative and, unless time runs out, every positive."""
        return self._cover(positives, negatives, self._algebra.make(0))

    def tune(self, start: Concept, positives: Bits, negatives: Bits) -> list[Concept]:
        """D₁ ⊔ D₂ ⇝ (D₁ ⊓ C) ⊔ D₂ ⊔ D₃: specialise disjuncts that cover negatives, then add new ones."""
        self.steps.append(Step("tune", start))
        start, disjuncts = normal_form(start), []
        for disjunct in start.operands if isinstance(start, Or) else (start,):
            covered = self._holds(disjunct)
            if not (covered & negatives).any():
                disjuncts.append(disjunct)
            elif (covered & positives).any():
                implied = self._algebra.implied_by(disjunct)
                repaired = self._specialise(disjunct, implied, covered & positives, covered & negatives)
                disjuncts.append(repaired or disjunct)
        return disjuncts + self.learn(positives & ~self._holds(disjunction(disjuncts)), negatives)

    def _trace(self, operator: str, definition: Concept | Description, swapped: bool = False) -> None:
        # Inside a counterfactual the hypotheses describe the negatives, and would mislead a reader.
        if not swapped:
            concept = self._algebra.concept(definition) if isinstance(definition, Description) else definition
            self.steps.append(Step(operator, concept))

    def _residual(self, position: int, known: Description) -> Description:
        return self._algebra.residual(self._representatives.describe(position, self._depth), known)

    def _cover(self, positives: Bits, negatives: Bits, known: Description, swapped: bool = False) -> list[Concept]:
        """Learn from the examples' residuals, after what is `known` of them all."""
        disjuncts: list[Concept] = []
        while positives.any() and not self._clock.tick():
            disjunct = self._disjunct(positives, negatives, known, swapped)
            if disjunct is None:
                break
            disjuncts.append(disjunct)
            positives = positives & ~self._holds(disjunct)
        return disjuncts

    def _disjunct(self, positives: Bits, negatives: Bits, known: Description, swapped: bool) -> Concept | None:
        consistent, hypothesis = self._generalise(positives, negatives, known, swapped)
        found = consistent and self._algebra.concept(consistent)
        # The recursion is bounded here: a counterfactual gets no counterfactual of its own.
        if consistent is hypothesis or swapped:
            return found
        covered = self._representatives.covers(hypothesis)
        concept = self._algebra.concept(hypothesis)
        repaired = self._specialise(concept, hypothesis, covered & positives, covered & negatives)
        if repaired is None or (found and self._holds(repaired)[negatives].any()):
            return found
        return repaired

    def _generalise(
        self, positives: Bits, negatives: Bits, known: Description, swapped: bool
    ) -> tuple[Description | None, Description]:
        """H ⇝ H′ ⊒ H from a seed, until H′ covers every positive or a negative.

        Gives the last hypothesis that covered no negative, if any did, and the last of all.
        """
        covers = self._representatives.covers
        consistent, hypothesis = None, self._residual(int(np.argmax(positives)), known)
        self._trace("seed", hypothesis, swapped)
        while not (covers(hypothesis) & negatives).any():
            consistent, uncovered = hypothesis, positives & ~covers(hypothesis)
            if not uncovered.any() or self._clock.tick():
                break
            best = None
            for operator, weaker in self._weakenings(hypothesis, uncovered, known):
                if gain := np.count_nonzero(covers(weaker) & uncovered):
                    rank = np.count_nonzero(covers(weaker) & negatives), -gain, -weaker.size
                    if best is None or rank < best[0]:
                        best = rank, operator, weaker
            assert best, "an lcs covers its partner"
            _, operator, hypothesis = best
            self._trace(operator, hypothesis, swapped)
        return consistent, hypothesis

    def _weakenings(
        self, hypothesis: Description, uncovered: Bits, known: Description
    ) -> Iterator[tuple[str, Description]]:
        yield from (("climb", weaker) for weaker in islice(self._algebra.climbed(hypothesis), _WEAKENINGS))
        yield from (("drop", weaker) for weaker in islice(self._algebra.dropped(hypothesis), _WEAKENINGS))
        for partner in self._partners(hypothesis, uncovered):
            yield "lcs", self._algebra.lcs(hypothesis, self._residual(partner, known))

    def _partners(self, hypothesis: Description, uncovered: Bits) -> list[int]:
        """Up to three uncovered positives to take an lcs with.

        Ranked by how many of the hypothesis's conjuncts they meet, they are the median, the one an eighth of the
        way down, and the first.
        """
        positions = np.flatnonzero(uncovered)
        met = np.sum([self._representatives.covers(part) for part in self._algebra.conjuncts(hypothesis)], axis=0)
        ranked = positions[np.argsort(-met[positions], kind="stable")]
        return list(dict.fromkeys(ranked[[len(ranked) // 2, len(ranked) // 8, 0]].tolist()))

    def _specialise(self, concept: Concept, known: Description, positives: Bits, negatives: Bits) -> Concept | None:
        """H ⇝ H ⊓ C, which keeps the positives and drops the negatives; only some, if time runs out."""
        repaired = None
        counterfactual = self._counterfactual(known, positives, negatives)
        left = negatives & ~self._holds(counterfactual)
        if not left.any() or (counterfactual != BOTTOM and self._clock.expired):
            repaired, negatives = conjunction([concept, negation(counterfactual)]), left
            self._trace("counterfactual", repaired)
        if negatives.any() and (added := self._added_conjunct(known, positives, negatives)):
            operator, conjunct = added
            # Work that was cut short may lose more positives than it shuts out negatives.
            if repaired is None or (positives & ~self._holds(conjunct)).sum() < negatives.sum():
                repaired = conjunction([repaired or concept, conjunct])
                self._trace(operator, repaired)
        return repaired

    def _counterfactual(self, known: Description, positives: Bits, negatives: Bits) -> Concept:
        """K for H ⊓ ¬K, learned with the roles swapped: it covers no positive, and what negatives it can.

        It fails on a negative whose residual holds of a positive too.
        """
        return disjunction(self._cover(negatives, positives, known, swapped=True))

    def _added_conjunct(self, known: Description, positives: Bits, negatives: Bits) -> tuple[str, Concept] | None:
        """lcs(C₁, …, Cₙ) for H ⊓ lcs(…), where each positive has some Cᵢ and no negative has any."""
        algebra, covers = self._algebra, self._representatives.covers
        chosen: list[Description] = []
        contrasts: list[Concept] = []
        left = positives
        while left.any() and not self._clock.tick():
            position = int(np.argmax(left))
            residual = self._residual(position, known)
            usable = [
                part for part in (*algebra.conjuncts(residual), residual) if not covers(part)[negatives].any()
            ]
            if usable:
                chosen.append(max(usable, key=lambda part: (np.count_nonzero(covers(part) & left), -part.size)))
                left = left & ~covers(chosen[-1])
            elif contrast := self._with_absent_facts(position, residual, negatives):
                contrasts.append(contrast)
                left = left & ~self._holds(contrast)
        if not chosen and not contrasts:
            return None
        # The structural lcs generalises, so it may let a negative back in. ALC's own lcs, ⊔, never does.
        if chosen and not covers(joined := reduce(algebra.lcs, chosen))[negatives].any():
            chosen = [joined]
        added = disjunction([*map(algebra.concept, chosen), *contrasts])
        return "absent-facts" if contrasts else "add-conjunct", added

    def _with_absent_facts(self, position: int, residual: Description, negatives: Bits) -> Concept | None:
        """D ⊓ ¬A ⊓ ∀r.C ⊓ …: a positive's residual, and what sets it apart from the negatives that this covers."""
        conjuncts = [self._algebra.concept(residual)]
        alike = negatives & self._representatives.covers(residual)
        while alike.any():
            if self._clock.tick():
                return None
            conjuncts.append(self._representatives.contrast(position, int(np.argmax(alike))))
            alike = alike & self._holds(conjuncts[-1])
        return conjunction(conjuncts)
