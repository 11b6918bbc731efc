"""Which candidates stand together. None makes a class unsatisfiable, and new subsumptions count against a row."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace

from ...ontologies.model.concepts import Named, Or, disjunction
from ...ontologies.model.relations import Entity, Expression, Union
from ..coherence.merge import Bridge, Merge, Schema, Violation
from ..coherence.repair import merged, outweighed
from ..correspondences import Comparison
from ..entities import main_namespace, namespace
from .candidates import LIKELY, SURE, CandidateRow, RowKey
from .decisions import DECIDED
from .extents import Extents
from .noise import HANDFUL
from .weights import NEW_SUBSUMPTION, NEW_SUBSUMPTION_WITH_MEMBERS

SIDES = ("the teacher's", "the learner's")
UNCHECKED = "the time limit passed before its coherence was checked"
Pace = Callable[[CandidateRow, int], bool]
"""Is told each row before it is checked, and how many remain after it. It says whether there is time to go on."""

_BORROWED = "both ontologies borrow this name, so it needs no row"
_WEAKENED = 0.8
"""The share of its confidence that an equivalence keeps when it is weakened to an inclusion."""
_TIGHT = 0.9
"""The Jaccard similarity from which a bound is kept although other rows imply it."""


class CoherentRows:
    """Accepts rows in turn: a person's decisions, then classes, named properties, other expressions and bounds.

    Within each group the order is by confidence. If `conservative`, only a person's row may add a subsumption.
    An entity has one decided equivalent, unless its rows are `joint`. `used` is the merge of an earlier choice, to
    work in again.
    """

    def __init__(
        self,
        candidates: Sequence[CandidateRow],
        extents: Extents,
        teacher: Schema,
        *,
        conservative: bool = False,
        joint: Set[RowKey] = frozenset(),
        used: Merge | None = None,
        pace: Pace | None = None,
    ) -> None:
        self.subsumptions: dict[RowKey, Sequence[Violation]] = {}
        """For an accepted row, those that it adds to the rows before it."""
        self.skos_only: set[RowKey] = set()
        """The rows that a person accepted, and that the logic cannot hold."""
        self._conservative, self._pace = conservative, pace
        self._extents = extents
        standing = [each for each in candidates if not each.rejected and each.decision != "rejected"]
        self.merge = merged(teacher, Schema.of(extents.learner.index), [each.key for each in standing], used)
        self._own_namespace = main_namespace(teacher.entities)
        self._keys = {each.key for each in candidates}
        self._defined: dict[Entity, RowKey] = {}
        self._joint = joint
        self._incoherent: list[RowKey] = []
        # Where two decisions conflict, the later one wins.
        decided = [self._decided(each) for each in reversed(standing) if each.decision]
        self.rows = [each for each in candidates if each.rejected] + decided
        """Every candidate, rejected or not."""
        # A row that a person rejected is still tried, though never added: if it is incoherent, a weaker row has
        # been standing in for it, and the person said nothing against that one.
        open_ = [each for each in candidates if not each.rejected and each.decision in (None, "rejected")]
        superseded = "a reviewer gave another equivalent"
        self.rows += [each.refused(superseded) for each in open_ if self._is_superseded(each)]
        open_ = sorted((each for each in open_ if not self._is_superseded(each)), key=_priority)
        self._remaining = len(open_)
        self._admit_equivalences([each for each in open_ if each.comparison is Comparison.EQUIVALENT])
        self._admit_bounds([each for each in open_ if each.comparison is not Comparison.EQUIVALENT])
        denied = "a reviewer rejected it"
        self.rows = [row.refused(denied) if row.decision == "rejected" else row for row in self.rows]

    def _admit_equivalences(self, candidates: Sequence[CandidateRow]) -> None:
        late = self._outweighed(candidates) if self._conservative else set()
        start, subsumptions = self.merge.mark, dict(self.subsumptions)
        rows = self._admitted_in_turn(candidates, late)
        if blamed := self._blamed(rows):
            self.merge.undo_to(start)
            self._remaining += len(candidates)
            first, self.subsumptions = self.subsumptions, subsumptions
            again = self._admitted_in_turn(candidates, late | blamed)
            if _worth(again) > _worth(rows):
                rows = again
            else:
                self._restore(start, rows)
                self.subsumptions = first
        self.rows += rows
        failed = [row for row in rows if row.rejected and row.reason != UNCHECKED and row.source != row.target]
        self.rows += [weak for row in failed for weak in self._weakened(row)]

    def _admitted_in_turn(self, candidates: Sequence[CandidateRow], late: Set[Bridge]) -> list[CandidateRow]:
        self._incoherent.clear()
        return [self._admitted(each) for each in sorted(candidates, key=lambda c: (_priority(c)[0], c.key in late))]

    def _blamed(self, rows: Sequence[CandidateRow]) -> set[Bridge]:
        """The accepted rows under which several rows were incoherent, and more than were accepted.

        If the base of a unit is taken for a chemical base, every row of a base unit is refused after it.
        """
        if len(self._incoherent) < 2 or any(row.reason == UNCHECKED for row in rows):
            return set()
        accepted = [row.key for row in rows if not row.rejected]
        refused, kept = self._beneath(self._incoherent), self._beneath(accepted)
        # An accepted row is counted beneath its own ends.
        return {key for key in accepted if any(refused[end] >= max(kept[end], 2) for end in _named_ends(key))}

    def _beneath(self, keys: Sequence[RowKey]) -> Counter[tuple[int, Entity]]:
        """For each side and entity, how many of the rows have an end at or under it."""
        ends = (end for key in keys for end in _named_ends(key))
        return Counter((side, above) for side, end in ends for above in self.merge.ancestors(side, end))

    def _restore(self, start: int, rows: Sequence[CandidateRow]) -> None:
        self.merge.undo_to(start)
        for row in rows:
            if row.decision != "rejected" and (not row.rejected or row.reason == _BORROWED):
                self.merge.admit(row.key, tolerated=math.inf)

    def _outweighed(self, candidates: Sequence[CandidateRow]) -> set[Bridge]:
        weights: dict[Bridge, float] = {each.key: each.confidence for each in candidates}
        late = outweighed(self.merge, weights)
        if late and (void := {each.key for each in candidates if each.decision == "rejected"} - late):
            late = outweighed(self.merge, {key: weight for key, weight in weights.items() if key not in void})
        return late

    def _admit_bounds(self, bounds: Sequence[CandidateRow]) -> None:
        trivial = {each.key for each in bounds if self._is_trivial(each)}
        self.rows += [
            each.refused("it already follows from other rows") if each.key in trivial else self._admitted(each)
            for each in bounds
        ]

    def _decided(self, candidate: CandidateRow) -> CandidateRow:
        """A person may know of a subsumption that an ontology leaves out, but no axiom may be a contradiction."""
        is_equivalence = candidate.comparison is Comparison.EQUIVALENT
        if is_equivalence and self._is_superseded(candidate):
            return candidate.refused("a later decision gives another equivalent")
        effects = self.merge.admit(candidate.key, tolerated=math.inf)
        if effects.refusal:
            self.skos_only.add(candidate.key)
            why = f"it is only a SKOS mapping, since an axiom would {effects.refusal.effect(SIDES)}"
            candidate = replace(candidate, reason=why)
        else:
            self.subsumptions[candidate.key] = effects.subsumptions
        if is_equivalence:
            self._defined.setdefault(candidate.source, candidate.key)
        return candidate

    def _is_superseded(self, candidate: CandidateRow) -> bool:
        decided = self._defined.get(candidate.source)
        return decided is not None and not {decided, candidate.key} <= self._joint

    def _admitted(self, candidate: CandidateRow) -> CandidateRow:
        self._remaining -= 1
        if self._pace and not self._pace(candidate, self._remaining):
            return candidate.refused(UNCHECKED)
        row = self._checked(candidate)
        if not row.rejected and row.source == row.target and self._is_borrowed(row):
            return row.refused(_BORROWED)
        return row

    def _checked(self, candidate: CandidateRow) -> CandidateRow:
        weight = NEW_SUBSUMPTION_WITH_MEMBERS if self._extents.members_matter(candidate.source) else NEW_SUBSUMPTION
        tolerated = 0 if self._conservative else _tolerated(candidate.confidence, weight)
        effects = self.merge.admit(candidate.key, tolerated=tolerated, keep=candidate.decision != "rejected")
        if effects.refusal:
            self._incoherent += [candidate.key] * (effects.refusal.kind == "unsatisfiable")
            return candidate.refused(f"it would {effects.refusal.effect(SIDES)}")
        if not effects.subsumptions:
            return candidate
        self.subsumptions[candidate.key] = effects.subsumptions
        return candidate.with_odds("subsumptions", weight * (1 + math.log10(len(effects.subsumptions))))

    def _is_borrowed(self, candidate: CandidateRow) -> bool:
        """Whether the name is from a third vocabulary, and no shared members show that both sides use it alike."""
        source = candidate.source
        is_tested = "individuals" in candidate.evidence or "values" in candidate.evidence
        return namespace(source.iri) != self._own_namespace and not is_tested

    def _weakened(self, row: CandidateRow) -> list[CandidateRow]:
        """The strongest coherent row that can replace an incoherent equivalence, if there is one."""
        row = replace(row, decision=None, evidence=tuple(kind for kind in row.evidence if kind not in DECIDED))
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
            if self._pace and not self._pace(option, self._remaining):
                break
            option = replace(option, rejected=False, reason=f"as a plain equivalence {row.reason}")
            if option.confidence >= LIKELY and not (option := self._checked(option)).rejected:
                return [option]
        return []

    def _is_trivial(self, bound: CandidateRow) -> bool:
        """One that the equivalences imply is worth a row only if its two sides have much the same members."""
        if not self.merge.entails(*bound.key):
            return False
        both, first, second = self._extents.overlap(bound.source, bound.target).counts
        return not both or both < _TIGHT * (both + first + second)


def _named_ends(key: RowKey) -> list[tuple[int, Entity]]:
    return [(side, end) for side, end in enumerate(key[::2]) if isinstance(end, Entity)]


def _worth(rows: Sequence[CandidateRow]) -> float:
    return sum(row.confidence for row in rows if not row.rejected and row.decision != "rejected")


def _tolerated(confidence: float, weight: float) -> float:
    """How many new subsumptions leave a row likely. The first counts once against it, and so does each tenfold."""
    if confidence >= 1:
        return math.inf
    spare = math.log(max(confidence, LIKELY) / (1 - confidence) * (1 - LIKELY) / LIKELY)
    return 10 ** min(spare / -weight - 1, 9)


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
