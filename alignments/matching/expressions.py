"""Equivalences between a name and an expression, for where no name fits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import expit

from ...ontologies.index import Ids, unpack
from ...ontologies.index.extensions import depends_on_closed_world
from ...ontologies.model.concepts import BOTTOM, TOP, Named, Or, Role
from ...ontologies.model.relations import Chain, Entity, Expression, Relation, Restricted, Union, expression_length
from ..correspondences import Comparison
from ..overlap import Overlap
from . import weights
from .candidates import LIKELY, CandidateRow, EvidenceKind
from .evidence.names import ALIKE
from .named import NamedMatches
from .noise import Noise

FindExpressions = Callable[[Entity, Ids, Noise], Sequence[Expression]]
"""Searches the learner's vocabulary for expressions with about these shared members."""

BOUND_CEILING = 0.85
"""A bound's highest confidence, as data cannot show whether an inclusion holds by definition."""
_CEILING = 0.97
"""An equivalence's highest confidence, as another expression with the same members may be the one meant."""
_MENTION = 0.8
"""A name that recurs among an expression's parts counts as this similar."""
_END_CLASSES = 3


class Expressions:
    def __init__(self, named: NamedMatches, suggested: dict[int, list[Expression]]) -> None:
        self._named, self._suggested = named, suggested
        self._teacher, self._learner = named.teacher, named.learner

    def tried(self, source: int, search: FindExpressions, union: Expression) -> dict[Expression, Overlap]:
        """The expressions worth judging. `union` is that of the names which lie within the source."""
        named, entity, members = self._named, self._teacher.entities[source], self._teacher.members[source]
        found = list(self._suggested.get(source, ()))
        if len(members) > 2 and not named.by_holders(source):
            # Where a name fits, a longer way to say the same is no better.
            exact = [self._learner.entities[named.pairs.targets[at]] for at in named.exact(source)]
            found += exact or [*search(entity, members, named.noise(source)), union]
        return {
            target: named.extents.overlap(entity, target)
            for target in dict.fromkeys(map(self._spelt_out, found))
            if target not in (TOP, BOTTOM) and target not in self._learner.numbers
        }

    def best_equivalence(self, source: int, tried: dict[Expression, Overlap]) -> CandidateRow | None:
        """It must hold within the noise, with at most half the errors of any unmatched name that also does."""
        named, noise, found = self._named, self._named.noise(source), []
        fitting = [at for at in named.ranked[source] if named.pairs.both[at] and not named.pairs.refuted[at]]
        fitting = [at for at in fitting if named.owners.get(int(named.pairs.targets[at]), source) == source]
        most = named.errors[fitting].min(initial=np.inf) / 2
        for target, overlap in tried.items():
            if overlap.errors <= most and noise.fits(*overlap.counts):
                found.append(self.weighed(source, Comparison.EQUIVALENT, target, overlap, overlap.errors))
        best = max(found, key=lambda each: each.confidence, default=None)
        if best is None or best.rejected or "matchers" in best.evidence:
            return best
        for target in self._at_other_end(best.target):
            overlap = named.extents.overlap(best.source, target)
            both, *errors = overlap.counts
            if overlap.errors <= most and noise.fits(both, *errors) and noise.is_typical(both, max(errors)):
                other = self.weighed(source, Comparison.EQUIVALENT, target, overlap, overlap.errors)
                if not other.rejected:
                    return other
        return best

    def _at_other_end(self, target: Expression) -> list[Relation]:
        """The relation with a restriction moved to the end with far more individuals, the closest classes first.

        Where either end would do, that one is tested by more cases, and a few lost facts do not change which it is.
        """
        if isinstance(target, Union):
            return [
                Union((*target.operands[:at], moved, *target.operands[at + 1 :]))
                for at, operand in enumerate(target.operands)
                for moved in self._at_other_end(operand)
            ]
        if not (isinstance(target, Restricted) and isinstance(target.relation, Role)):
            return []
        ends = [np.unique(end) for end in unpack(self._named.extents.of_target(target))]
        fuller = int(len(ends[1]) > len(ends[0]))
        if (target.domain, target.range)[fuller] != TOP or not 0 < 2 * len(ends[1 - fuller]) <= len(ends[fuller]):
            return []
        index = self._named.extents.learner.index
        common = index.types[:, ends[fuller]].sum(axis=1)
        dice = common / (np.diff(index.types.indptr) + len(ends[fuller]))
        classes = [Named(index.classes[row]) for row in np.argsort(-dice, kind="stable")[:_END_CLASSES].tolist()]
        return [Restricted(target.relation, *((TOP, each) if fuller else (each, TOP))) for each in classes]

    def weighed(
        self, source: int, comparison: Comparison, target: Expression, overlap: Overlap, against: int
    ) -> CandidateRow:
        """The row, given `against` counterexamples. A longer expression needs more support, to rule out luck."""
        named, noise, cases = self._named, self._named.noise(source), max(independent_cases(target, overlap), 1)
        parts = [part for part in self._learner.parts(target) if part is not None]
        mentioned = self._teacher.names.mentioned(source, self._learner.names, parts)
        similarity = _MENTION * mentioned / math.sqrt(max(len(parts) - 1, 1))
        composed = source in self._teacher.compositions and not isinstance(target, Union)
        is_suggested = target in self._suggested.get(source, ())
        odds = (
            weights.EXPRESSION
            + weights.RELATION * isinstance(target, Relation)
            + noise.agreement(cases)
            + noise.disagreement(len(overlap.both), against)
            + weights.MENTIONED * similarity**3
            + named.scorer.expectations.against_unlike(similarity, composed)
            + weights.SUGGESTED_EXPRESSION * is_suggested
            + weights.CLOSED_WORLD * depends_on_closed_world(named.extents.learner.index, target)
            + weights.SYMBOL * _complexity(target)
            + weights.SYMBOL_PER_CASE * (expression_length(target) - 1) / cases
        )
        confidence = float(expit(odds)) * (_CEILING if comparison is Comparison.EQUIVALENT else BOUND_CEILING)
        grounds: dict[EvidenceKind, bool] = {
            named.member_evidence(source): True,
            "names": similarity > ALIKE,
            "matchers": is_suggested,
        }
        return CandidateRow(
            self._teacher.entities[source],
            comparison,
            target,
            confidence,
            tuple(name for name, holds in grounds.items() if holds),
            rejected=confidence < LIKELY,
            reason="" if confidence >= LIKELY else "the fit may be chance, and too little else supports it",
        )

    def _spelt_out(self, target: Expression) -> Expression:
        """The relation with each property in `compositions` replaced by the union of its parts."""
        match target:
            case Role() if parts := self._learner.compositions.get(self._learner.numbers.get(target, -1)):
                return self._learner.union(parts)
            case Union(operands):
                spelt = [cast(Relation, self._spelt_out(each)) for each in operands]
                return Union(sum((each.operands if isinstance(each, Union) else (each,) for each in spelt), ()))
            case Chain(steps):
                return Chain(tuple(cast(Relation, self._spelt_out(each)) for each in steps))
            case Restricted(inner):
                return replace(target, relation=self._spelt_out(inner))
            case _:
                return target


def independent_cases(target: Expression, overlap: Overlap) -> int:
    """The support, except that a chain's many pairs through one individual count as one."""
    return min(len(np.unique(end)) for end in unpack(overlap.both)) if _has_chain(target) else len(overlap.both)


def _has_chain(target: Expression) -> bool:
    if isinstance(target, Restricted):
        return _has_chain(target.relation)
    return any(map(_has_chain, target.operands)) if isinstance(target, Union) else isinstance(target, Chain)


def _complexity(target: Expression) -> float:
    """A union of names is a list, and each further item costs less. Anything else pays for each symbol."""
    if isinstance(target, Or | Union) and all(isinstance(each, Entity) for each in target.operands):
        return 2 * math.log(expression_length(target))
    return expression_length(target) - 1
