"""Which candidates stand together: none makes a class unsatisfiable or rearranges a side's hierarchy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...ontologies.model.concepts import Named, Or, disjunction
from ...ontologies.model.relations import Entity, Expression, Union
from ..coherence.merge import Bridge, Merge, Schema
from ..coherence.repair import merged, outweighed
from ..correspondences import Comparison
from ..entities import main_namespace, namespace
from .candidates import LIKELY, SURE, CandidateRow
from .extents import Extents
from .noise import HANDFUL

SIDES = ("the teacher's", "the learner's")
_WEAKENED = 0.8
"""The share of its confidence that an equivalence keeps when it is weakened to an inclusion."""
_TIGHT = 0.9
"""The Jaccard similarity from which a bound is kept although other rows imply it."""


class CoherentRows:
    """Accepts rows in turn: a person's decisions, then classes, named properties, other expressions and bounds.

    Within each group the order is by confidence. `used` is the merge of an earlier choice, to work in again.
    """

    def __init__(
        self, candidates: Sequence[CandidateRow], extents: Extents, teacher: Schema, used: Merge | None = None
    ) -> None:
        self._extents = extents
        standing = [each for each in candidates if not each.rejected and each.decision != "rejected"]
        self.merge = merged(teacher, Schema.of(extents.learner.index), [each.key for each in standing], used)
        self._own_namespace = main_namespace(teacher.entities)
        self._keys = {each.key for each in candidates}
        self._defined: set[Entity] = set()
        # Where two decisions conflict, the later one wins.
        decided = [self._decided(each) for each in reversed(standing) if each.decision]
        self.rows = [each for each in candidates if each.rejected] + decided
        """Every candidate, rejected or not."""
        # A row that a person rejected is still tried, though never added: if it is incoherent, a weaker row has
        # been standing in for it, and the person said nothing against that one.
        open_ = [each for each in candidates if not each.rejected and each.decision in (None, "rejected")]
        superseded = "a reviewer gave another equivalent"
        self.rows += [each.refused(superseded) for each in open_ if each.source in self._defined]
        open_ = sorted((each for each in open_ if each.source not in self._defined), key=_priority)
        self._admit_equivalences([each for each in open_ if each.comparison is Comparison.EQUIVALENT])
        self._admit_bounds([each for each in open_ if each.comparison is not Comparison.EQUIVALENT])
        denied = "a reviewer rejected it"
        self.rows = [row.refused(denied) if row.decision == "rejected" else row for row in self.rows]

    def _admit_equivalences(self, candidates: Sequence[CandidateRow]) -> None:
        weights: dict[Bridge, float] = {each.key: each.confidence for each in candidates}
        late = outweighed(self.merge, weights)
        if late and (void := {each.key for each in candidates if each.decision == "rejected"} - late):
            late = outweighed(self.merge, {key: weight for key, weight in weights.items() if key not in void})
        rows = [self._admitted(each) for each in sorted(candidates, key=lambda c: (_priority(c)[0], c.key in late))]
        wanted = [row for row in self.rows if row.decision == "accepted" and row.source not in self._defined]
        self.rows += rows
        failed = [row for row in rows + wanted if row.rejected and row.comparison is Comparison.EQUIVALENT]
        self.rows += [weak for row in failed if row.source != row.target for weak in self._weakened(row)]

    def _admit_bounds(self, bounds: Sequence[CandidateRow]) -> None:
        trivial = {each.key for each in bounds if self._is_trivial(each)}
        self.rows += [
            each.refused("it already follows from other rows") if each.key in trivial else self._admitted(each)
            for each in bounds
        ]

    def _decided(self, candidate: CandidateRow) -> CandidateRow:
        """A person may know of a subsumption that an ontology leaves out, but nothing excuses a contradiction."""
        is_equivalence = candidate.comparison is Comparison.EQUIVALENT
        if is_equivalence and candidate.source in self._defined:
            return candidate.refused("a later decision gives another equivalent")
        if change := self.merge.admit(candidate.key):
            if fault := self.merge.admit(candidate.key, conservative=False):
                return candidate.refused(f"it would {fault.effect(SIDES)}")
            candidate = replace(candidate, reason=f"it stands by decision, though it will {change.effect(SIDES)}")
        if is_equivalence:
            self._defined.add(candidate.source)
        return candidate

    def _admitted(self, candidate: CandidateRow) -> CandidateRow:
        if violation := self.merge.admit(candidate.key, keep=candidate.decision != "rejected"):
            return candidate.refused(f"it would {violation.effect(SIDES)}")
        if candidate.source == candidate.target and self._is_borrowed(candidate):
            return candidate.refused("both ontologies borrow this name, so it needs no row")
        return candidate

    def _is_borrowed(self, candidate: CandidateRow) -> bool:
        """Whether the name is from a third vocabulary, and no shared members show that both sides use it alike."""
        source = candidate.source
        is_tested = "individuals" in candidate.evidence or "values" in candidate.evidence
        return namespace(source.iri) != self._own_namespace and not is_tested

    def _weakened(self, row: CandidateRow) -> list[CandidateRow]:
        """The strongest coherent row that can replace an incoherent equivalence, if there is one."""
        row = replace(row, decision=None, evidence=tuple(kind for kind in row.evidence if kind != "reviewer"))
        both, first, second = self._extents.overlap(row.source, row.target).counts
        options = [replace(row, target=row.fallback, ties=())] if row.fallback else []
        if isinstance(row.target, Entity) and (both > HANDFUL or "names" in row.evidence):
            options += [
                replace(row, comparison=comparison, confidence=_WEAKENED * row.confidence, ties=())
                for comparison in [Comparison.NARROWER, Comparison.BROADER][:: 1 if first <= second else -1]
            ]
        if isinstance(row.target, Or | Union):
            parts = [(len(self._extents.overlap(row.source, part).both), part) for part in _all_but_one(row.target)]
            options += [
                replace(row, comparison=Comparison.BROADER, target=part, confidence=_WEAKENED * row.confidence)
                for support, part in sorted(parts, key=lambda each: -each[0])
                if support > HANDFUL
            ]
        for option in options:
            if option.key in self._keys:
                break
            if option.confidence >= LIKELY and not self.merge.admit(option.key):
                return [replace(option, rejected=False, reason=f"as a plain equivalence {row.reason}")]
        return []

    def _is_trivial(self, bound: CandidateRow) -> bool:
        """One that the equivalences imply is worth a row only if its two sides have much the same members."""
        if not self.merge.entails(*bound.key):
            return False
        both, first, second = self._extents.overlap(bound.source, bound.target).counts
        return not both or both < _TIGHT * (both + first + second)


def _all_but_one(union: Or | Union) -> Iterator[Expression]:
    for operand in union.operands:
        if isinstance(union, Or):
            yield disjunction(each for each in union.operands if each != operand)
        else:
            rest = [each for each in union.operands if each != operand]
            yield Union(tuple(rest)) if len(rest) > 1 else rest[0]


def _priority(candidate: CandidateRow) -> tuple[int, float]:
    is_named, is_class = isinstance(candidate.target, Entity), isinstance(candidate.source, Named)
    group = 0 if is_class and (is_named or candidate.confidence >= SURE) else 1 if is_named else 2
    return group, -round(candidate.confidence, 6)
