"""Which candidates stand together: none makes a class unsatisfiable or rearranges a side's hierarchy."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.relations import DataProperty
from ..coherence.merge import Merge, Schema
from ..correspondences import Comparison
from ..entities import namespace
from .candidates import Candidate
from .extents import Extents
from .noise import HANDFUL

SIDES = ("the teacher's", "the learner's")
_WEAKENED = 0.8
_TIGHT = 0.9


class Selection:
    """A person's decisions go first, then equivalences, then bounds, each in order of confidence."""

    def __init__(self, candidates: Sequence[Candidate], extents: Extents, teacher: Schema) -> None:
        self._extents = extents
        self.merge = Merge(teacher, Schema.of(extents.learner.index))
        self.rows = [each for each in candidates if each.rejected]
        """Every candidate, rejected or not."""
        self._homes = Counter(namespace(entity.iri) for entity in teacher.entities).most_common(1)
        self._claims = {each.claim for each in candidates}
        open_ = [each for each in candidates if not each.rejected]
        decided = [each for each in open_ if each.decision]
        open_ = sorted((each for each in open_ if not each.decision), key=lambda each: -round(each.confidence, 6))
        equal = [each for each in open_ if each.comparison is Comparison.EQUIVALENT]
        # Of a person's rows the later stands, as in the file.
        self.rows += map(self._decided, reversed(decided))
        defined = {r.source for r in self.rows if not r.rejected and r.comparison is Comparison.EQUIVALENT}
        bounds = [each for each in open_ if each.comparison is not Comparison.EQUIVALENT]
        self.rows += [
            replace(each, rejected=True, reason="a reviewer gave another equivalent")
            for each in open_
            if each.source in defined
        ]
        hubs = self._hubs([each for each in equal if each.source not in defined])
        for candidate in sorted((each for each in equal if each.source not in defined), key=hubs.__contains__):
            self.rows.append(row := self._admitted(candidate))
            if row.rejected and row.source != row.target:
                bounds += self._weakened(row)
        self._bounded = set()
        self.rows += [self._bound(each) for each in bounds if each.source not in defined]

    def _decided(self, candidate: Candidate) -> Candidate:
        """A person may know of a subsumption that an ontology leaves out, but nothing excuses a contradiction."""
        if (change := self.merge.admit(candidate.claim)) is None:
            return candidate
        if fault := self.merge.admit(candidate.claim, conservative=False):
            return replace(candidate, rejected=True, reason=f"with other decisions, it would {fault.effect(SIDES)}")
        return replace(candidate, reason=f"it stands by decision, though it will {change.effect(SIDES)}")

    def _admitted(self, candidate: Candidate) -> Candidate:
        if violation := self.merge.admit(candidate.claim):
            return replace(candidate, rejected=True, reason=f"it would {violation.effect(SIDES)}")
        if candidate.source == candidate.target and self._is_borrowed(candidate):
            return replace(candidate, rejected=True, reason="both ontologies borrow this name, so it needs no row")
        return candidate

    def _is_borrowed(self, candidate: Candidate) -> bool:
        """Such a row is kept only where shared members confirm that both use the name alike."""
        source = candidate.source
        is_tested = not self._extents.by_holders(source) and "individuals" in candidate.evidence
        return namespace(source.iri) != self._homes[0][0] and not is_tested and "values" not in candidate.evidence

    def _weakened(self, row: Candidate) -> Iterator[Candidate]:
        both, first, second = self._extents.overlap(row.source, row.target).counts
        if both <= HANDFUL and "names" not in row.evidence:
            return
        for comparison in [Comparison.NARROWER, Comparison.BROADER][:: 1 if first <= second else -1]:
            weaker = replace(row, comparison=comparison, confidence=_WEAKENED * row.confidence, rejected=False)
            if weaker.claim not in self._claims:
                yield replace(weaker, ties=(), reason=f"as an equivalence {row.reason}")

    def _bound(self, candidate: Candidate) -> Candidate:
        if (candidate.source, candidate.target) in self._bounded:
            return replace(candidate, rejected=True, reason="the opposite bound is accepted, and both would make it equal")
        if self.merge.entails(*candidate.claim) and not candidate.reason:
            both, first, second = self._extents.overlap(candidate.source, candidate.target).counts
            if both < _TIGHT * (both + first + second):
                return replace(candidate, rejected=True, reason="it already follows from the other rows")
        if not (row := self._admitted(candidate)).rejected:
            self._bounded.add((candidate.source, candidate.target))
        return row

    def _hubs(self, equal: list[Candidate]) -> set[Candidate]:
        """Equivalences that clash with others of more weight in all, as a root does when one side is flat."""
        named = [each for each in equal if isinstance(each.target, Named | Role | DataProperty)]
        clashes: dict[int, set[int]] = defaultdict(set)
        ends = [each.source for each in named], [each.target for each in named]
        above = [[self.merge.ancestors(side, entity) for entity in ends[side]] for side in (0, 1)]
        for side in (0, 1):
            numbers = {entity: number for number, entity in enumerate(ends[side])}
            for below in range(len(named)):
                for top in (numbers[entity] for entity in above[side][below] if entity in numbers):
                    if ends[1 - side][top] not in above[1 - side][below]:
                        clashes[below].add(top)
                        clashes[top].add(below)

        def gain(number: int) -> float:
            return sum(named[other].confidence for other in sorted(clashes[number])) - named[number].confidence

        hubs, heap = set(), sorted((-gain(number), number) for number in list(clashes))
        while heap and heap[0][0] < 0:
            stale, number = heapq.heappop(heap)
            if -stale > gain(number):
                heapq.heappush(heap, (-gain(number), number))
                continue
            hubs.add(named[number])
            for other in clashes.pop(number):
                clashes[other].discard(number)
        return hubs
