"""Every candidate row for each of the teacher's entities: names first, then expressions, then bounds."""

from collections.abc import Sequence

from ...ontologies.model.relations import expression_length
from ..correspondences import Alignment
from .bounds import Bounds
from .candidates import CandidateRow
from .entity_tables import EntityTable
from .evidence.matchers import Suggestions
from .evidence.meanings import Meanings
from .expressions import Expressions, FindExpressions
from .extents import Extents
from .named import NamedMatches
from .pairs import MakePart, PairScorer

_PLAIN = 4
"""The longest expression that may displace a name."""


class RowProposer:
    """`threshold` is the share of counterexamples to allow, in place of the noise that the data shows."""

    def __init__(
        self,
        extents: Extents,
        *,
        threshold: float | None = None,
        matchers: Sequence[Alignment] = (),
        evidence: Sequence[MakePart] = (),
        inverses: bool = True,
    ) -> None:
        self.teacher, learner = EntityTable.of_teacher(extents), EntityTable.of_learner(extents, inverses=inverses)
        self._suggestions = Suggestions(self.teacher, learner, matchers)
        further = [*evidence, *[lambda _: self._suggestions] * bool(matchers)]
        scorer = PairScorer(extents, self.teacher, learner, threshold, further)
        self.noise = scorer.members.noise
        has_model = any(isinstance(part, Meanings) for part in scorer.parts)
        self.unbridged_languages = None if has_model else scorer.names.differing_languages()
        """The two sides' languages, if they differ and no model compares them."""
        self._named = NamedMatches(scorer)
        self._expressions = Expressions(self._named, self._suggestions.expressions)
        self._bounds = Bounds(self._named, self._expressions)

    def candidates(self, source: int, search: FindExpressions) -> list[CandidateRow]:
        """For the teacher's entity with this number."""
        found = list(self._named.candidates(source))
        can_be_tested = self.teacher.sizes[source] or source in self._suggestions.expressions
        if can_be_tested and not self._named.is_settled(source):
            found = self._with_expressions(source, search, found)
        found += [bound for each in found for bound in self._bounds.unrestricted(each)]
        suggested = [self._bounds.suggested(source, *each) for each in self._suggestions.bounds.get(source, ())]
        return list({each.key: each for each in reversed(found + suggested)}.values())[::-1]

    def _with_expressions(
        self, source: int, search: FindExpressions, named: list[CandidateRow]
    ) -> list[CandidateRow]:
        union = self._bounds.union_within(source)
        tried = self._expressions.tried(source, search, union)
        best = self._expressions.best_equivalence(source, tried)
        if source in self._named.chosen:
            if best is None or best.confidence < named[0].confidence or expression_length(best.target) > _PLAIN:
                return named
            return [best, named[0].refused("an expression explains its counterexamples")]
        found = [best, *named] if best else named
        if (best is None or best.rejected) and not self._named.by_holders(source):
            found += self._bounds.tightest(source, union, tried)
        return found
