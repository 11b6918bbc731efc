"""YinYang's operators on tables of descriptions, with the evidence in place of strict consistency."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...ontologies.index import Bits, Ids
from ...ontologies.model.concepts import Concept, Only, Role, Some, conjunction, negation
from ..features.bitsets import lowest, spaced
from ..features.neighbourhood import row_sizes
from ..fits import NO_ITEMS, Step
from ..problem import Problem
from ..scoring.score import JOIN, SYMBOL
from .tables import Place, Table, common_classes, describe

_EXACT = 100 * SYMBOL
_SEEDS, _FILLER_SEEDS = 3, 16
_PARTNERS = 32
_LCS_STEPS = 16
_REPAIRS = 3
_BLIND_DEPTH = 2
"""This many steps from the examples, fillers are looked into even if the hypothesis does not mention them."""
_ROOM_BELOW = 128
_INHERITED = 16
_QUICK_WORK, _THOROUGH_WORK = 120, 3000
_PURE = 32
"""A disjunct with so many positives to a negative is no noise, and earns the run more work."""
_MOST_WITNESSES = 8000
_CELLS_A_STEP = 50_000


@dataclass(frozen=True)
class Hypothesis:
    """A conjunction of a table's columns."""

    table: Table
    columns: Ids
    positives: int
    negatives: int
    cost: int
    value: int
    operator: str

    @property
    def concept(self) -> Concept:
        return conjunction(map(self.table.concept, self.columns.tolist()))

    @property
    def held(self) -> Bits:
        return self.table.held(self.columns)

    @property
    def is_exact(self) -> bool:
        return not self.negatives and self.positives == self.table.place.totals[0]


class Induction:
    """One run of the tolerant YinYang.

    Unless the problem is exact, it leaves an error in place if fixing it would cost more than the error does. A run
    that is not `thorough` has a small budget of work, and follows only a seed that looks promising.
    """

    def __init__(self, problem: Problem, *, thorough: bool) -> None:
        self.steps: list[Step] = []
        self._pool, self._clock, self._exact = problem.pool, problem.clock, problem.exact
        self._thorough = thorough
        self._work = _THOROUGH_WORK if thorough else _QUICK_WORK
        """The remaining budget of work. A step is about one small matrix product, on any machine."""

    def cover(self, table: Table, starts: Sequence[Ids] = (), *, swapped: bool = False) -> Iterator[Concept]:
        """Yields disjuncts D₁, D₂, …, each for the positives still missed, while they are worth their cost."""
        place = table.place
        left = np.ones(len(place.labels), np.bool_)
        while (left & place.labels).any() and not self._spend(0):
            found = self._conjunction(table.among(left), starts, counterfactuals=not swapped)
            if found.value <= 0:
                return
            if found.value > found.cost and found.positives > _PURE * found.negatives:
                self._work = max(self._work, _QUICK_WORK)
            yield (concept := found.concept)
            left &= ~(place.frontier.holds(concept)[place.positions] & place.labels)

    def _spend(self, cells: int) -> bool:
        self._work -= 1 + cells // _CELLS_A_STEP
        return self._work < 0 or self._clock.tick()

    def _values(self, place: Place, counts: Ids, costs: Ids | int) -> Ids:
        """Evidence minus a share of the cost. The share is small, since the selector prunes long results."""
        fits = (counts[0] == place.totals[0]) & (counts[1] == 0)
        return place.evidence(counts) - costs // np.where(fits | self._exact, 10, 2) + _EXACT * self._exact * fits

    def _hypothesis(self, table: Table, columns: Ids, operator: str) -> Hypothesis:
        counts, cost = table.place.counts(table.held(columns)), int((table.costs[columns] + JOIN).sum())
        value = int(self._values(table.place, counts, cost))
        return Hypothesis(table, columns, int(counts[0]), int(counts[1]), cost, value, operator)

    def _trace(self, hypothesis: Hypothesis) -> None:
        self.steps.append(Step(hypothesis.operator, hypothesis.concept))

    def _conjunction(self, table: Table, starts: Sequence[Ids] = (), *, counterfactuals: bool) -> Hypothesis:
        """Generalises from a few seeds, and then specialises the best result."""
        best = self._hypothesis(table, NO_ITEMS, "seed")
        for found in self._generalisations(table, starts):
            if found.value > best.value:
                best = found
            if best.is_exact or self._spend(0):
                break
        if counterfactuals and len(best.columns):
            self._trace(best)
        for repair in range(_REPAIRS):
            before = best
            # An exact conjunction may still have a simpler form: ∃r.(A ⊓ B) for ∃r.A ⊓ ∃r.B.
            if best.is_exact and (len(best.columns) < 2 or repair):
                break
            for found in self._repairs(best, again=repair > 0, counterfactuals=counterfactuals):
                if found.value > best.value:
                    best = found
                    if counterfactuals:
                        self._trace(best)
                    if best.is_exact:
                        break
            if best is before or not best.negatives:
                break
        return best

    def _generalisations(self, table: Table, starts: Sequence[Ids]) -> Iterator[Hypothesis]:
        place = table.place
        if not len(table.costs):
            return
        alone = self._values(place, place.counts(table.holds), table.costs + JOIN)
        yield self._hypothesis(table, lowest(-alone, 1), "lcs")
        most, common = self._lcs_of_most(table)
        if self._thorough or most > alone.max():
            yield self._reduced(table, common, "lcs")
        for start in starts:
            yield self._dropped(table, start, "tune")
        seeds = self._seeds(table)
        most = max(most, alone.max())
        for seed in seeds if self._thorough else seeds[: 0 if place.depth else 1]:
            evidence, chain = self._lcs(table, seed)
            if evidence > most or (self._thorough and not place.depth):
                most = evidence
                yield from (self._reduced(table, columns, "lcs") for columns in chain)
            elif self._work < 0:
                return
        if self._thorough:
            yield self._reduced(table, np.flatnonzero(table.holds[seeds[0]]), "drop")

    def _lcs_of_most(self, table: Table) -> tuple[int, Ids]:
        """The conjuncts that the positives have most often, as many as give most evidence; and that evidence.

        On clean data these include the lcs of all the positives, which one mislabelled example would empty.
        """
        place = table.place
        positive = place.labels[place.owners].astype(np.float32)
        common = np.argsort(-(positive @ table.holds), kind="stable")
        self._spend(2 * table.holds.size)
        evidence = place.evidence(place.counts(np.minimum.accumulate(table.holds[:, common], axis=1)))
        return int(evidence.max()), common[: evidence.argmax() + 1]

    def _seeds(self, table: Table) -> list[int]:
        """The rows to generalise from.

        At the top these are typical positives, which are seldom mislabelled. Inside a restriction they are all the
        fillers of one positive.
        """
        place = table.place
        positive = place.labels[place.owners]
        lean = np.where(positive, max(1, (~positive).sum()), -positive.sum()) @ table.holds.astype(np.float64)
        typical = np.flatnonzero(positive)
        typical = typical[np.argsort(-(table.holds[typical] @ lean), kind="stable")]
        if not place.depth:
            return spaced(typical[: len(typical) * 3 // 4 + 1], _SEEDS).tolist()
        return typical[place.owners[typical] == place.owners[typical[0]]][:_FILLER_SEEDS].tolist()

    def _lcs(self, table: Table, seed: int) -> tuple[int, list[Ids]]:
        """H ⇝ lcs(H, D) from a seed, each time with the uncovered positive D that keeps H most precise.

        A mislabelled positive would make H imprecise, so it is taken last. Gives the most evidence that any H had,
        that H, and the last H.
        """
        place, columns = table.place, np.flatnonzero(table.holds[seed])
        absent, positive = 1 - table.holds[:, columns], place.labels[place.owners]
        best, most = columns, 0
        for _ in range(_LCS_STEPS):
            misses = absent.sum(axis=1)
            open_ = np.flatnonzero(positive & ~place.covered(misses == 0)[place.owners])
            if not len(open_) or self._spend(len(absent) * (_PARTNERS + 2 * len(columns))):
                break
            partners = np.append(open_[lowest(misses[open_], _PARTNERS // 2)], spaced(open_, _PARTNERS // 2))
            counts = place.counts(absent @ (1 - absent[partners]).T == 0)
            chosen = int(np.argmax((counts[0] + 1) / (counts.sum(axis=0) + 2)))
            kept = absent[partners[chosen]] == 0
            columns, absent = columns[kept], absent[:, kept]
            if (evidence := int(place.evidence(counts[:, chosen]))) > most:
                best, most = columns, evidence
            elif 2 * evidence <= most and counts[1, chosen] > 1:
                break
        return most, [best] if best is columns else [best, columns]

    def _reduced(self, table: Table, columns: Ids, operator: str, kept: Ids = NO_ITEMS) -> Hypothesis:
        """Drops most of a long conjunction at once: keeps those conjuncts that shut out negatives most cheaply.

        Witnesses are counted, not examples, as an example is shut out only with the last of its witnesses.
        """
        place, holds, costs = table.place, table.holds[:, columns], table.costs[columns] + JOIN
        negative = (~place.labels[place.owners]).astype(np.float32)
        held, chosen = table.held(kept).astype(np.float32), []
        reached = [place.counts(held)]
        while len(columns) and (left := negative @ held) and not self._clock.expired:
            self._spend(holds.size)
            counts = place.counts(holds * held[:, None])
            shut_out = (left - (negative * held) @ holds) / left * reached[-1][1]
            lost = reached[-1][0] - counts[0]
            merit = shut_out / (lost + 1 + reached[-1][0] / 16) * (counts[0] > 0) / (costs + SYMBOL)
            if merit.max() <= 0:
                break
            chosen.append(int(merit.argmax()))
            held = held * holds[:, chosen[-1]]
            reached.append(counts[:, chosen[-1]])
        values = self._values(
            place, np.transpose(reached), np.cumsum([(table.costs[kept] + JOIN).sum(), *costs[chosen]])
        )
        whole = self._dropped(table, np.append(kept, columns[chosen]), operator)
        if (count := int(values.argmax())) < len(chosen) and values[count] > whole.value:
            return self._dropped(table, np.append(kept, columns[chosen[:count]]), operator)
        return whole

    def _dropped(self, table: Table, columns: Ids, operator: str) -> Hypothesis:
        """C ⊓ D ⇝ C, while the evidence that is lost is worth less than D costs."""
        value = self._hypothesis(table, columns, operator).value
        while len(columns):
            absent, costs = 1 - table.holds[:, columns], table.costs[columns] + JOIN
            self._spend(absent.size)
            counts = table.place.counts(absent.sum(axis=1, keepdims=True) == absent)
            values = self._values(table.place, counts, costs.sum() - costs)
            if values.max() < value:
                break
            value, columns = int(values.max()), np.delete(columns, values.argmax())
        return self._hypothesis(table, columns, operator)

    def _repairs(self, hypothesis: Hypothesis, *, again: bool, counterfactuals: bool) -> Iterator[Hypothesis]:
        """Hypotheses with new conjuncts, which may shut out negatives or say the same more simply."""
        table, place, columns = hypothesis.table, hypothesis.table.place, hypothesis.columns
        if hypothesis.negatives and len(columns) > (not self._thorough):
            yield self._reduced(table, np.arange(len(table.costs)), "add-conjunct", columns)
        parts = map(table.concept, columns.tolist())
        firsts = [part.role if isinstance(part, Some | Only) else None for part in parts]
        blind = [role for role in self._pool.roles if not role.inverse and place.depth < _BLIND_DEPTH]
        is_general = 2 * hypothesis.positives > place.totals[0]
        for role in dict.fromkeys(filter(None, (*firsts, *blind))):
            # At first, the conjuncts that the new one may replace are set aside: all, if they cover few positives.
            context = columns[np.array([again or (is_general and own != role) for own in firsts], np.bool_)]
            if conjunct := self._filler_lcs(table, table.held(context), role):
                yield from self._with(hypothesis, [conjunct], "add-conjunct")
        if counterfactuals and hypothesis.negatives:
            swapped = table.among(hypothesis.held, swapped=True)
            yield from self._with(
                hypothesis, list(map(negation, self.cover(swapped, swapped=True))), "counterfactual"
            )

    def _with(self, hypothesis: Hypothesis, conjuncts: list[Concept], operator: str) -> Iterator[Hypothesis]:
        """The hypothesis with these conjuncts added, and the conjuncts alone."""
        if conjuncts:
            table, added = hypothesis.table.plus(conjuncts)
            yield self._dropped(table, np.append(hypothesis.columns, added), operator)
            yield self._dropped(table, added, operator)

    def _filler_lcs(self, table: Table, held: Bits, role: Role) -> Concept | None:
        """∃r.lcs(C₁, …, Cₙ), where each Cᵢ describes one filler of a covered positive."""
        place, pool = table.place, self._pool
        degrees = row_sizes(pool.index.matrix(role), place.frontier.ids)[place.positions] * held
        kept, having = place.counts(held), place.counts(degrees > 0)
        if self._work < 0 or not having[1] or 4 * having[0] <= kept[0] or degrees.sum() > _MOST_WITNESSES:
            return None
        below = place.follow(role, held)
        fillers = describe(below, pool.fillers(role, below.frontier.ids, _ROOM_BELOW), _ROOM_BELOW)
        # If every positive has ∃r.C, its filler may well have C, however deep C is.
        counts = place.counts(table.holds * held[:, None])
        common = map(table.concept, lowest(counts[1] - 8 * counts[0], _INHERITED).tolist())
        inherited = [part.filler for part in common if isinstance(part, Some) and part.role == role]
        fillers, _ = fillers.plus(inherited + common_classes(below, 0 if pool.complete else _ROOM_BELOW // 2))
        self._spend(4 * fillers.holds.size + 16 * _CELLS_A_STEP)
        found = self._conjunction(fillers, counterfactuals=False)
        return Some(role, found.concept) if found.value > 0 else None
