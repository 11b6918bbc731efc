"""Every candidate row for each of the teacher's entities: names first, then expressions, then bounds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import expit

from ...ontologies.index import Ids, unpack
from ...ontologies.model.concepts import BOTTOM, TOP, Concept, Named, Or, Role, disjunction
from ...ontologies.model.relations import (
    Chain,
    DataProperty,
    Expression,
    Relation,
    Restricted,
    Union,
    expression_length,
)
from ...ontologies.outline import Entity
from ...ontologies.vocabulary import decoded, local_name
from ..correspondences import Alignment, Comparison
from ..entities import iri_of
from .candidates import LIKELY, Candidate, Evidence
from .extents import Extents, Overlap
from .matchers import Suggestions
from .noise import HANDFUL, Noise, W
from .pairs import PairScorer
from .sides import Side

Define = Callable[[Entity, Ids, Noise], Sequence[Expression]]
"""Searches the learner's vocabulary for expressions with about these shared members."""

_LISTED = 3
_WORTH_LISTING = 0.1
_MOST_OPERANDS = 6
_LEAST_PART = 0.02
_NAMED_SLACK = 0.08
_LOOSEST = 0.4
"""A class that is a smaller share than this of its upper bound is told nothing by it."""
_EXPRESSION_CEILING = 0.97
"""Some other expression with the same members may be the one that is meant."""
_BOUND_CEILING = 0.85
"""Data cannot show whether an inclusion holds by definition, or only as things stand."""


class Proposer:
    def __init__(
        self,
        extents: Extents,
        *,
        threshold: float | None = None,
        matchers: Sequence[Alignment] = (),
        inverses: bool = True,
    ) -> None:
        self._extents = extents
        self.teacher, self.learner = Side.of_teacher(extents), Side.of_learner(extents, inverses=inverses)
        self._suggestions = Suggestions(matchers, self.teacher, self.learner)
        self._scorer = PairScorer(extents, self.teacher, self.learner, threshold, self._suggestions.votes)
        self.noise = self._scorer.noise
        pairs = self._pairs = self._scorer.score()
        self._ranked: dict[int, list[int]] = defaultdict(list)
        self._owners: dict[int, int] = {}
        """For each of the learner's entities that has a likely counterpart, that one."""
        self._matched: dict[int, int] = {}
        for at in np.argsort(-pairs.probability.round(6), kind="stable").tolist():
            source, target = int(pairs.sources[at]), int(pairs.targets[at])
            self._ranked[source].append(at)
            if pairs.probability[at] >= LIKELY and source not in self._matched and target not in self._owners:
                self._matched[source], self._owners[target] = at, source

    def candidates(self, source: int, define: Define) -> list[Candidate]:
        """For the teacher's entity with this number. At most one equivalence is not yet rejected."""
        found = list(self._named(source))
        entity, at = self.teacher.entities[source], self._matched.get(source)
        if at is not None:
            found[0] = self._within_ends(source, int(self._pairs.targets[at]), found[0])
        if at is not None and not self._may_be_beaten(source, at):
            return found + self._plain_bounds(found[0])
        tried = self._expressions(source, define)
        equal = [each for each in (self._equivalence(source, *item) for item in tried.items()) if each]
        best = max(equal, key=lambda each: each.confidence, default=None)
        if best and at is not None:
            if best.rejected or _errors(tried[best.target]) > self._errors(at) / 2:
                return found
            found[0] = replace(found[0], rejected=True, reason="an expression explains its counterexamples")
        found += [best, *self._plain_bounds(best)] if best else []
        if all(each.rejected for each in found) and not self._extents.by_holders(entity):
            found += self._bounds(source, tried)
        return found + self._suggested_bounds(source, found)

    def _plain_bounds(self, row: Candidate) -> list[Candidate]:
        """The property that a restriction narrows, for the formats that hold only names."""
        if row.rejected or not isinstance(row.target, Restricted) or not iri_of(row.target.relation):
            return []
        plain = row.target.relation
        both, _, second = self._extents.overlap(row.source, plain).counts
        if both <= HANDFUL or both < _LOOSEST * (both + second):
            return []
        confidence = _BOUND_CEILING * row.confidence
        return [Candidate(row.source, Comparison.NARROWER, plain, confidence, row.evidence)] * (
            confidence >= LIKELY
        )

    def _errors(self, at: int) -> float:
        return self._pairs.teacher_only[at] + self._pairs.learner_only[at]

    def _may_be_beaten(self, source: int, at: int) -> bool:
        """Whether a match has more counterexamples than the noise explains, and than like names excuse."""
        pairs, noise = self._pairs, self._noise(source)
        is_typical = noise.is_typical(pairs.both[at], max(pairs.teacher_only[at], pairs.learner_only[at]))
        return not is_typical and self._errors(at) > max(2, _NAMED_SLACK * pairs.names[at] * pairs.both[at])

    def _noise(self, source: int) -> Noise:
        return self.noise[self.teacher.kinds[source]]

    def _named(self, source: int) -> Iterator[Candidate]:
        pairs, chosen = self._pairs, self._matched.get(source)
        ranked = sorted(self._ranked.get(source, ()), key=lambda at: at != chosen)
        by_holders = self._extents.by_holders(self.teacher.entities[source])
        same = [at for at in ranked if pairs.both[at] and not self._errors(at) and not by_holders]
        notable = [
            at
            for at in ranked
            if pairs.probability[at] >= _WORTH_LISTING
            or pairs.votes[at] > 0
            or (chosen is None and (pairs.names[at] > 0.8 or at in same))
        ]
        for at in notable[:_LISTED]:
            entity, target = self.teacher.entities[source], self.learner.entities[pairs.targets[at]]
            ties = [self.learner.entities[pairs.targets[other]] for other in same if other != at and at in same]
            grounds: dict[Evidence, bool] = {
                self._by_members(entity): pairs.both[at] > 0,
                "names": pairs.names[at] > 0.3,
                "outline": pairs.outline[at] > 0.6,
                "matchers": pairs.votes[at] > 0,
            }
            yield Candidate(
                entity,
                Comparison.EQUIVALENT,
                target,
                float(pairs.probability[at]),
                tuple(name for name, holds in grounds.items() if holds),
                tuple(tie.iri for tie in ties if not (isinstance(tie, Role) and tie.inverse)),
                rejected=at != chosen,
                reason="" if at == chosen else self._why_not(source, at),
            )

    def _within_ends(self, source: int, target: int, match: Candidate) -> Candidate:
        """A property of papers is not the same as one of all documents, even where only papers have it."""
        ours, theirs = self.teacher.entries[source], self.learner.entries[target]
        if not isinstance(match.target, Role | DataProperty):
            return match
        sides = [(ours.domains, theirs.domains), (ours.ranges, theirs.ranges)][: 1 + isinstance(match.target, Role)]
        ends = [self._narrower_end(*side) for side in sides]
        if all(end == TOP for end in ends):
            return match
        restricted = Restricted(match.target, *ends)
        before, after = (self._extents.overlap(match.source, each) for each in (match.target, restricted))
        if _errors(after) > _errors(before) + self._noise(source).tolerance / 2 * len(before.both):
            return match
        is_wider = any(end != TOP and declared for end, (_, declared) in zip(ends, sides, strict=True))
        if is_wider and len(after.both):
            return replace(match, target=restricted, ties=())
        return replace(match, fallback=restricted)

    def _narrower_end(self, ours: Sequence[tuple[str, ...]], theirs: Sequence[tuple[str, ...]]) -> Concept:
        """The counterpart of the teacher's domain, if the learner's own does not lie within it."""
        learner = self.learner
        for union in ours:
            matches = [self._matched.get(self.teacher.numbers[Named(iri)], -1) for iri in union]
            if -1 not in matches:
                tops = [int(self._pairs.targets[at]) for at in matches]
                own = [[learner.numbers[Named(iri)] for iri in each] for each in theirs]
                if not any(all(c in tops or learner.above[[c]][:, tops].nnz for c in each) for each in own):
                    return disjunction(Named(learner.entries[top].iri) for top in tops)
        return TOP

    def _by_members(self, source: Entity) -> Evidence:
        if isinstance(source, DataProperty):
            return "values" if self._extents.has_values else "holders"
        return "individuals"

    def _why_not(self, source: int, at: int) -> str:
        pairs = self._pairs
        if pairs.refuted[at]:
            total = self._errors(at) + pairs.both[at]
            return f"the two sides disagree on {self._errors(at):,.0f} of {total:,.0f} members, too many for noise"
        if source in self._matched:
            return f"{_name(self.learner, pairs.targets[self._matched[source]])} is the likelier counterpart"
        if (owner := self._owners.get(int(pairs.targets[at]))) is not None:
            return f"the teacher's {_name(self.teacher, owner)} is the likelier counterpart"
        if pairs.both[at] and not self._errors(at) and not self._extents.by_holders(self.teacher.entities[source]):
            return "the members are the same, but that may be chance, and too little else supports it"
        return "the evidence is too weak"

    def _expressions(self, source: int, define: Define) -> dict[Expression, Overlap]:
        entity, members = self.teacher.entities[source], self.teacher.members[source]
        found = list(self._suggestions.expressions.get(source, ()))
        if len(members) > 2 and not self._extents.by_holders(entity):
            same = [at for at in self._ranked[source] if self._pairs.both[at] and not self._errors(at)]
            # Where a name fits, a longer way to say the same is no better.
            found += [self.learner.entities[self._pairs.targets[at]] for at in same]
            if not same:
                found += [*define(entity, members, self._noise(source)), self._united(self._inside(source))]
        return {
            target: self._extents.overlap(entity, target)
            for target in dict.fromkeys(map(self._spelt_out, found))
            if target not in (TOP, BOTTOM) and target not in self.learner.numbers
        }

    def _spelt_out(self, target: Expression) -> Expression:
        """A relation with each property that only repeats a few others replaced by those."""
        match target:
            case Role() if parts := self.learner.compositions.get(self.learner.numbers.get(target, -1)):
                return self._united(list(parts))
            case Union(operands):
                spelt = [cast(Relation, self._spelt_out(each)) for each in operands]
                return Union(
                    tuple(p for each in spelt for p in (each.operands if isinstance(each, Union) else (each,)))
                )
            case Chain(steps):
                return Chain(tuple(cast(Relation, self._spelt_out(each)) for each in steps))
            case Restricted(inner):
                return replace(target, relation=self._spelt_out(inner))
            case _:
                return target

    def _united(self, numbers: list[int]) -> Expression:
        parts = [self.learner.entities[number] for number in dict.fromkeys(numbers)]
        relations = tuple(part for part in parts if not isinstance(part, Named))
        if len(relations) > 1:
            return Union(relations)
        return relations[0] if relations else disjunction(part for part in parts if isinstance(part, Named))

    def _equivalence(self, source: int, target: Expression, overlap: Overlap) -> Candidate | None:
        noise, (both, first, second) = self._noise(source), overlap.counts
        if not (both and noise.allows(both, first) and noise.allows(both, second)):
            return None
        odds = noise.evidence(both, first, second) - noise.evidence(both, 0, 0)
        cases = _cases(target, overlap)
        return self._weighed(
            source, Comparison.EQUIVALENT, target, cases, float(odds + noise.evidence(cases, 0, 0))
        )

    def _weighed(
        self, source: int, comparison: Comparison, target: Expression, both: int, odds: float
    ) -> Candidate:
        """Each further symbol is another chance to fit by luck, so support must pay for it."""
        entity, length = self.teacher.entities[source], expression_length(target)
        parts = [part for part in self.learner.parts(target) if part is not None]
        similarity = (
            W.mention
            * self.teacher.names.mentioned(source, self.learner.names, parts)
            / max(len(parts) - 1, 1) ** 0.5
        )
        composed = source in self.teacher.compositions and not isinstance(target, Union)
        odds += W.pairs * isinstance(target, Relation)
        is_suggested = target in self._suggestions.expressions.get(source, ())
        odds += W.expression + float(self._scorer.from_names(similarity, composed)) + 2.0 * is_suggested
        confidence = float(expit(odds - W.length * _complexity(target) - W.luck * (length - 1) / both))
        confidence *= _EXPRESSION_CEILING if comparison is Comparison.EQUIVALENT else _BOUND_CEILING
        grounds: dict[Evidence, bool] = {
            self._by_members(entity): True,
            "names": similarity > 0.3,
            "matchers": is_suggested,
        }
        return Candidate(
            entity,
            comparison,
            target,
            confidence,
            tuple(name for name, holds in grounds.items() if holds),
            rejected=confidence < LIKELY,
            reason="" if confidence >= LIKELY else "the fit may be chance, and too little else supports it",
        )

    def _overlapping(self, source: int) -> tuple[Ids, Ids, Ids, Ids]:
        """The learner's entities that share members with this one, and the counts of their overlaps."""
        matrix = self._scorer.overlaps
        targets = matrix.indices[matrix.indptr[source] : matrix.indptr[source + 1]].astype(np.int64)
        both, first, second = self._scorer.counts(np.full(len(targets), source), targets).astype(np.int64)
        kept = both > 0
        return targets[kept], both[kept], first[kept], second[kept]

    def _inside(self, source: int) -> list[int]:
        """A few of the learner's entities that lie within this one, and together cover as much as they can."""
        targets, both, first, second = self._overlapping(source)
        noise, left, chosen = self._noise(source), self.teacher.members[source], []
        inside = noise.contains(both, second) & ~noise.contains(both, first)
        least = max(HANDFUL, _LEAST_PART * len(left))
        order = np.lexsort((self.learner.inverted[targets], second - both))
        for at in order[inside[order]][: 4 * _MOST_OPERANDS]:
            rest = np.setdiff1d(left, self.learner.members[targets[at]], assume_unique=True)
            if not chosen or (len(left) - len(rest) > max(least, both[at] / 4) and len(chosen) < _MOST_OPERANDS):
                left = rest
                chosen.append(int(targets[at]))
        return chosen

    def _bounds(self, source: int, tried: dict[Expression, Overlap]) -> Iterator[Candidate]:
        """The tightest on each side. An expression is a bound only where no name is one."""
        entity, noise = self.teacher.entities[source], self._noise(source)
        targets, both, first, second = self._overlapping(source)
        holds, fills = noise.contains(both, first), noise.contains(both, second)
        # A name with the same members was judged as an equivalent. Only the outline can make it a bound.
        owned = np.array([target in self._owners for target in targets.tolist()], np.bool_)
        if (holds & fills & owned).any():
            target = self.learner.entities[targets[(holds & fills & owned).argmax()]]
            owner = self._owners[self.learner.numbers[target]]
            if self.teacher.above[source, owner] or self.teacher.above[owner, source]:
                comparison = Comparison.NARROWER if self.teacher.above[source, owner] else Comparison.BROADER
                bound = self._bound(source, comparison, target, self._extents.overlap(entity, target))
                if not bound.reason.startswith("it rests"):
                    confidence = _BOUND_CEILING * float(self._pairs.probability[self._matched[owner]])
                    reason = f"the members are the same, but {_name(self.teacher, owner)} is the equivalent"
                    evidence = (*bound.evidence, "outline")
                    bound = replace(bound, confidence=confidence, evidence=evidence, rejected=False, reason=reason)
                yield bound
        if (holds & fills).any():
            return
        tightest = targets[holds][second[holds] == second[holds].min(initial=2**62)].tolist()
        named = {
            Comparison.NARROWER: [self.learner.entities[target] for target in tightest[: 2 * _LISTED]],
            Comparison.BROADER: [self._united(parts)] if (parts := self._inside(source)) else [],
        }
        for comparison, names in named.items():
            options = [self._bound(source, comparison, t, self._extents.overlap(entity, t)) for t in names]
            if all(option.rejected for option in options):
                options += [
                    self._bound(source, comparison, target, overlap)
                    for target, overlap in tried.items()
                    if _is_bound(noise, overlap, comparison) and len(overlap.both) > _errors(overlap)
                ]
            if options:
                yield max(options, key=lambda option: (not option.rejected, option.confidence))

    def _bound(self, source: int, comparison: Comparison, target: Expression, overlap: Overlap) -> Candidate:
        both, first, second = overlap.counts
        against = first if comparison is Comparison.NARROWER else second
        cases = _cases(target, overlap)
        odds = float(self._noise(source).evidence(cases, against * cases / max(both, 1), 0)) + W.bound
        bound = self._weighed(source, comparison, target, max(cases, 1), odds)
        if cases <= HANDFUL:
            return replace(bound, rejected=True, reason=f"it rests on only {cases} case{'s' * (cases != 1)}")
        if comparison is Comparison.NARROWER and (
            both < _LOOSEST * (both + second) or self._is_root(target, overlap)
        ):
            return replace(bound, rejected=True, reason="the bound is so wide that it says little")
        return bound

    def _is_root(self, target: Expression, overlap: Overlap) -> bool:
        """A top class, such as Person, with other members too."""
        number = self.learner.numbers.get(target) if isinstance(target, Named) else None
        if number is None or self.learner.entries[number].parents or not len(overlap.learner_only):
            return False
        return self.learner.lineage[[number]].nnz > 1

    def _suggested_bounds(self, source: int, found: list[Candidate]) -> list[Candidate]:
        """Other matchers' inclusions, unless the individuals refute them."""
        entity, rows = self.teacher.entities[source], []
        for comparison, target in self._suggestions.bounds.get(source, ()):
            if all(each.claim != (entity, comparison, target) for each in found):
                both, first, second = self._extents.overlap(entity, target).counts
                against = first if comparison is Comparison.NARROWER else second
                is_refuted = bool(both + first and both + second and not self._noise(source).allows(both, against))
                rows.append(
                    Candidate(
                        entity,
                        comparison,
                        target,
                        0.0 if is_refuted else _BOUND_CEILING if both > HANDFUL else 0.6,
                        (self._by_members(entity), "matchers") if both else ("matchers",),
                        rejected=is_refuted,
                        reason=f"{against:,} shared members contradict it" if is_refuted else "",
                    )
                )
        return rows


def _is_bound(noise: Noise, overlap: Overlap, comparison: Comparison) -> bool:
    both, first, second = overlap.counts
    holds, fills = bool(noise.contains(both, first)), bool(noise.contains(both, second))
    return holds != fills and holds == (comparison is Comparison.NARROWER)


def _complexity(target: Expression) -> float:
    """A union of names is a list, and each further item costs less. Anything else pays for each symbol."""
    if isinstance(target, Or | Union) and all(isinstance(each, Entity) for each in target.operands):
        return 2 * float(np.log(expression_length(target)))
    return expression_length(target) - 1


def _cases(target: Expression, overlap: Overlap) -> int:
    """How many independent cases support it. A chain through one hub gives many pairs, and they are one case."""
    if not _has_chain(target):
        return len(overlap.both)
    return min(len(np.unique(end)) for end in unpack(overlap.both))


def _has_chain(target: Expression) -> bool:
    if isinstance(target, Restricted):
        return _has_chain(target.relation)
    return any(map(_has_chain, target.operands)) if isinstance(target, Union) else isinstance(target, Chain)


def _errors(overlap: Overlap) -> int:
    return len(overlap.teacher_only) + len(overlap.learner_only)


def _name(side: Side, number: int) -> str:
    entry = side.entries[number]
    return "inverse " * bool(side.inverted[number]) + decoded(local_name(entry.iri))
