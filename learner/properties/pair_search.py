"""One search for a relation: single properties, then chains, unions and learned end classes while errors remain."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from ...ontologies.index import Bits, Ids, Index, unpack
from ...ontologies.model.concepts import TOP, Concept, Named
from ...ontologies.model.relations import Chain, Relation, Restricted, Union, expression_length
from ..clock import Clock
from ..features.bitsets import spaced
from ..features.neighbourhood import Frontier
from ..fits import Examples, Learner, Step
from ..scoring.score import JOIN, SYMBOL, Scoring, cost
from .paths import Paths, walks

MAX_CHAIN_PAIRS = 2_000_000
"""A chain with more walks than this is never proposed, so its pairs are never listed."""
MAX_LENGTH = 40
MAX_OPERANDS = 4

_PART = JOIN + SYMBOL
"""What one more name adds to a relation's cost."""
_SURVEYED_PAIRS = 128
_CHAINS = 6
_CLASSES_PER_END = 24
_TIED_RESTRICTIONS = 3
_UNION_SEEDS = 3
_BASES_FOR_LEARNED_ENDS = 2
# Keep a learned class only if the errors that remain are at most this share of the positives. In a graph with
# missing facts, some long and meaningless class can always fix a good part of the errors.
_LEFT_BY_LEARNED_ENDS = 0.2


@dataclass(frozen=True, slots=True, eq=False)
class PairCandidate:
    """A relation, with the examples that it covers and its score."""

    relation: Relation
    covered: Bits
    misses: int
    intrusions: int
    score: int
    steps: tuple[Step, ...]

    @property
    def errors(self) -> int:
        return self.misses + self.intrusions


class _End:
    """The first, or the second, individual of each example."""

    def __init__(self, index: Index, ids: Ids) -> None:
        distinct, self.positions = np.unique(ids, return_inverse=True)
        self.ids = ids
        self.frontier = Frontier(index, distinct)

    def holds(self, concept: Concept) -> Bits:
        return self.frontier.holds(concept)[self.positions]

    def commonest_classes(self, among: Bits) -> list[Named]:
        """The classes that most of these examples have; on equal counts, the smallest first."""
        index, (holders, rows) = self.frontier.index, self.frontier.types
        weights = np.bincount(self.positions[among], minlength=self.frontier.size)
        counts = np.bincount(rows, weights[holders], minlength=len(index.classes))
        order = np.lexsort((np.diff(index.types.indptr), -counts))[:_CLASSES_PER_END]
        return [Named(index.classes[row]) for row in order.tolist() if counts[row]]


class PairSearch:
    def __init__(
        self, index: Index, paths: Paths, examples: Examples, clock: Clock, *, exact: bool, ranges: bool
    ) -> None:
        """`ranges` says whether the second of a pair is an individual."""
        self.candidates: dict[Relation, PairCandidate] = {}
        self.pairs = np.concatenate([examples.positives, examples.negatives]).astype(np.int64)
        self._labels = np.arange(len(self.pairs)) < len(examples.positives)
        self._index = index
        self._paths = paths
        self.scoring = Scoring(self._labels, exact=exact)
        self._clock = clock
        self._ranges = ranges
        self._chains_tried: set[tuple[int, int]] = set()

    @cached_property
    def _ends(self) -> tuple[_End, _End]:
        firsts, seconds = unpack(self.pairs)
        return _End(self._index, firsts), _End(self._index, seconds if self._ranges else firsts)

    def ranked(self) -> list[PairCandidate]:
        return sorted(self.candidates.values(), key=attrgetter("score"))

    def _could_gain(self, floor: int) -> bool:
        """Whether a definition of this cost with no errors would be at least as good as the best so far."""
        return not self._clock.tick() and all(floor <= other.score for other in self.candidates.values())

    def add(self, operator: str, relation: Relation, covered: Bits, *sources: PairCandidate) -> PairCandidate:
        if relation in self.candidates:
            return self.candidates[relation]
        misses = int(np.count_nonzero(self._labels & ~covered))
        intrusions = int(np.count_nonzero(covered & ~self._labels))
        score = int(self.scoring.score(misses + intrusions, cost(relation)))
        steps = (*(step for source in sources for step in source.steps), Step(operator, relation))
        candidate = PairCandidate(relation, covered, misses, intrusions, score, steps)
        if expression_length(relation) <= MAX_LENGTH:
            self.candidates[relation] = candidate
        return candidate

    def run(self, *, thorough: bool = False) -> None:
        """A `thorough` search also looks for chains that cannot win, since they make good rivals."""
        for step, covered in self._paths.last.joining(self.pairs):
            if (covered & self._labels).any():
                self._restrict(self.add("property", step, covered))
        if self._could_gain(0 if thorough else _PART + SYMBOL):
            self._add_chains(self._labels)
        if self._could_gain(_PART + SYMBOL):
            self._add_unions()

    def _add_chains(self, wanted: Bits) -> None:
        paths = self._paths
        hits = paths.survey(spaced(self.pairs[wanted], _SURVEYED_PAIRS))
        sizes = {chain: size for chain in hits if (size := paths.walk_count(*chain)) <= MAX_CHAIN_PAIRS}
        widest = sorted(sizes, key=lambda chain: (-hits[chain], sizes[chain]))[:_CHAINS]
        surest = sorted(sizes, key=lambda chain: -(hits[chain] ** 2) / sizes[chain])[:_CHAINS]
        for first, last in widest + surest:
            if (first, last) not in self._chains_tried and not self._clock.tick():
                self._chains_tried.add((first, last))
                self._add_chain(first, last)

    def _add_chain(self, first: int, last: int) -> None:
        """r ∘ s, and r|C ∘ s if a class C of the individual in the middle shuts negatives out."""
        r, s = self._paths.first.properties[first], self._paths.last.properties[last]
        found = walks(self._paths.first.own[first], self._paths.last.own[last], self.pairs)
        chain = self.add("chain", Chain((r, s)), self._marked(found.positions))
        self._restrict(chain)
        if chain.intrusions:
            middles = _End(self._index, found.middles)
            options = [
                (middle, self._marked(found.positions[middles.holds(middle)]))
                for middle in middles.commonest_classes(self._labels[found.positions])
            ]
            for middle, covered in sorted(options, key=lambda option: self._errors(option[1]))[:1]:
                if self._errors(covered) < self._errors(chain.covered):
                    self._restrict(self.add("restrict", Chain((Restricted(r, range=middle), s)), covered, chain))

    def _marked(self, positions: Ids) -> Bits:
        return np.bincount(positions, minlength=len(self.pairs)) > 0

    def _errors(self, covered: Bits) -> int:
        return int(np.count_nonzero(covered != self._labels))

    def _restrict(self, base: PairCandidate) -> None:
        """R ⇝ R with a named domain, a named range or both. One matrix product scores every combination."""
        if not base.intrusions or self._clock.tick():
            return
        first, second = self._ends
        kept = base.covered & self._labels
        domains: list[Concept] = [TOP, *first.commonest_classes(kept)]
        ranges: list[Concept] = [TOP, *(second.commonest_classes(kept) if self._ranges else ())]
        left, right = np.array([*map(first.holds, domains)]), np.array([*map(second.holds, ranges)])
        hits, intrusions = (
            (left[:, side].astype(np.float32) @ right[:, side].astype(np.float32).T).astype(np.int64)
            for side in (kept, base.covered & ~self._labels)
        )
        ends = _PART * np.add.outer(np.arange(len(domains)) > 0, np.arange(len(ranges)) > 0, dtype=np.int64)
        scores = self.scoring.score(self._labels.sum() - hits + intrusions, ends)
        # The second ranking finds the purest part of the relation, which is what a union needs.
        for ranks in (scores, scores + intrusions * scores.max()):
            costs = np.where(hits > 0, ranks, np.inf)
            for row, column in np.argwhere(costs == costs.min())[:_TIED_RESTRICTIONS].tolist():
                if (row or column) and hits[row, column]:
                    restricted = Restricted(base.relation, domains[row], ranges[column])
                    self.add("restrict", restricted, base.covered & left[row] & right[column], base)

    def tightened(self, base: PairCandidate) -> list[Relation]:
        """The relation, restricted at one end to the smallest class that has all its positives."""
        kept, found = base.covered & self._labels, []
        for end, side in zip(self._ends, ("domain", "range")[: 1 + self._ranges], strict=False):
            for named in end.commonest_classes(kept)[:1]:
                if end.holds(named)[kept].all():
                    found.append(Restricted(base.relation, **{side: named}))
        return found

    def _add_unions(self) -> None:
        """R ⇝ R ⊔ S, greedily, from the best and the purest candidates."""
        partial = [candidate for candidate in self.ranked() if candidate.misses and candidate.covered.any()]
        purest = sorted(partial, key=lambda candidate: (candidate.intrusions, candidate.misses))
        for union in dict.fromkeys(partial[:_UNION_SEEDS] + purest[:1]):
            while union.misses and len(_operands(union.relation)) < MAX_OPERANDS and not self._clock.tick():
                if len(self._chains_tried) < 4 * _CHAINS:
                    self._add_chains(self._labels & ~union.covered)
                wider = self._widened(union)
                if wider is None or wider.score >= union.score:
                    break
                union = wider

    def _widened(self, union: PairCandidate) -> PairCandidate | None:
        missed = self._labels & ~union.covered
        options = [
            other
            for other in self.candidates.values()
            if len(_operands(_unrestricted(other.relation))) == 1 and (other.covered & missed).any()
        ]
        if not options:
            return None
        errors = np.array([self._errors(other.covered | union.covered) for other in options])
        best = options[self.scoring.score(errors, [cost(other.relation) for other in options]).argmin()]
        # One restriction around the union may be shorter than one on each operand.
        bare = [self.candidates.get(_unrestricted(part.relation), part) for part in (union, best)]
        self._restrict(self._united(*bare))
        return self._united(union, best)

    def _united(self, first: PairCandidate, second: PairCandidate) -> PairCandidate:
        if first is second:
            return first
        relation = Union((*_operands(first.relation), *_operands(second.relation)))
        return self.add("union", relation, first.covered | second.covered, first, second)

    def learn_ends(self, classes: Learner[Concept], rng: np.random.Generator, start: Relation | None) -> None:
        """R ⇝ R with any class expression at an end. It is costly, so only where it could remove most errors."""
        if not self._could_gain(_PART + 2 * SYMBOL):
            return
        bar = 0 if self.scoring.exact else self._errors(self.ranked()[0].covered) / 4
        hopeful = [
            (floor, base)
            for base in self.candidates.values()
            if base.intrusions
            and not isinstance(base.relation, Restricted)
            and base.misses <= bar
            and (floor := self._errors(base.covered & self._inside(base, 0) & self._inside(base, 1))) <= bar
        ]
        hopeful.sort(key=lambda option: (option[0], cost(option[1].relation), option[1].intrusions))
        for _, base in hopeful[:_BASES_FOR_LEARNED_ENDS]:
            earlier = start if isinstance(start, Restricted) and start.relation == base.relation else None
            if self._could_gain(cost(base.relation) + _PART + SYMBOL):
                self._learn_ends_of(base, classes, rng, earlier)

    def _inside(self, base: PairCandidate, side: int) -> Bits:
        """The pairs that have the same individual at this end as a covered positive, so no class parts them."""
        end = self._ends[side]
        return end.frontier.marked(end.positions[base.covered & self._labels])[end.positions]

    def _learn_ends_of(
        self, base: PairCandidate, classes: Learner[Concept], rng: np.random.Generator, earlier: Restricted | None
    ) -> None:
        intruders = base.covered & ~self._labels
        outside = [intruders & ~self._inside(base, 0), intruders & ~self._inside(base, 1) & self._ranges]
        # If a class at one end could exclude every negative, learn a class for that end only. Otherwise learn one
        # for each end.
        plans = [(side,) for side in (0, 1) if not (outside[1 - side] & ~outside[side]).any()] or [(0, 1)]
        for plan in plans:
            covered = base.covered
            ends: list[Concept] = [TOP, TOP]
            for side in plan:
                end = self._ends[side]
                unwanted = covered & outside[side] & ~(outside[1] & (plan == (0, 1) and side == 0))
                if unwanted.any() and self._could_gain(cost(base.relation) + _PART + SYMBOL):
                    examples = Examples(
                        np.unique(end.ids[base.covered & self._labels]), np.unique(end.ids[unwanted])
                    )
                    start = earlier and (earlier.domain, earlier.range)[side]
                    fit = classes.fit(examples, rng, self._clock, start=start, exact=self.scoring.exact)
                    ends[side] = fit.definition
                    covered = covered & end.holds(ends[side])
            if ends != [TOP, TOP] and self._errors(covered) <= _LEFT_BY_LEARNED_ENDS * self._labels.sum():
                self.add("learn-ends", Restricted(base.relation, *ends), covered, base)


def _operands(relation: Relation) -> tuple[Relation, ...]:
    return relation.operands if isinstance(relation, Union) else (relation,)


def _unrestricted(relation: Relation) -> Relation:
    return relation.relation if isinstance(relation, Restricted) else relation
