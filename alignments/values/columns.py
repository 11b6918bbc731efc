"""The rows that values give: one for each of the teacher's columns, and one for each of its categories."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from ...ontologies.index import Ids, pack
from ...ontologies.index.formulas import Evaluator
from ...ontologies.model.concepts import Concept, DataSome, DataValue, Named, disjunction
from ...ontologies.model.formulas import constants, inputs
from ...ontologies.model.literals import DECIMAL, INTEGER, Datatype, Facet, Literal
from ...ontologies.model.relations import Computed, DataProperty, Relation
from ...ontologies.vocabulary import Vocabulary
from ..correspondences import Comparison
from ..matching.candidates import CandidateRow
from ..overlap import Overlap
from .cases import Cases
from .search import ROUGHLY, Fit, FormulaSearch
from .told import TeacherColumn, Told

_LEAST_TOLERANCE, _MOST_TOLERANCE = 0.1, 0.3
_BY_LUCK = 10
"""The bits that the best of about a thousand useless formulas would seem to have."""
_EXACT_ENOUGH = 0.7
"""Below this share of agreeing cases, a plain column is judged on whether it agrees roughly."""


def value_overlap(told: Told, learner: Vocabulary, target: Relation) -> Overlap:
    """A value that only the learner has says nothing against a row, so precision counts disagreements alone."""
    cases = Cases(told, learner.index)
    found = cases.agreement(target)
    if found.share < _EXACT_ENOUGH and not isinstance(target, Computed):
        rough = cases.rough_agreement(target)
        found = rough if rough.beyond_chance >= ROUGHLY else found
    items: Ids = pack(told.subjects, 0)
    return Overlap(items[found.agreeing], items[~found.agreeing], items[found.compared & ~found.agreeing])


class ColumnRows:
    """`threshold` is the share of disagreeing cases to allow, in place of the noise that the columns show."""

    def __init__(
        self, columns: list[tuple[TeacherColumn, Told]], learner: Vocabulary, threshold: float | None
    ) -> None:
        self._learner, self._search = learner, FormulaSearch(learner)
        cases = [Cases(told, learner.index) for _, told in columns]
        fits = [
            self._search.best(each, column.name, column.categories.values())
            for (column, _), each in zip(columns, cases, strict=True)
        ]
        noise = median([0.0, *(1 - fit.agreement.share for fit in fits if fit and fit.evidence >= _BY_LUCK)])
        estimated = min(max(0.05 + 2 * noise, _LEAST_TOLERANCE), _MOST_TOLERANCE)
        self._tolerance = estimated if threshold is None else threshold
        self._allows_rough = threshold is None
        self.rows = {
            column.iri: self._rows(column, each, fit)
            for (column, _), each, fit in zip(columns, cases, fits, strict=True)
        }

    def _rows(self, column: TeacherColumn, cases: Cases, fit: Fit | None) -> list[CandidateRow]:
        def row(fit: Fit, confidence: float, *, rejected: bool = False, reason: str = "") -> CandidateRow:
            is_named = any(self._search.is_named_alike(each, column.name) for each in inputs(fit.formula))
            evidence = ("values", "names") if is_named else ("values",)
            key = DataProperty(column.iri), Comparison.EQUIVALENT, fit.formula
            return CandidateRow(*key, confidence, evidence, rejected=rejected, reason=reason)

        refused = []
        if fit:
            found = fit.agreement
            is_named = self._search.is_named_alike(fit.formula, column.name)
            # In a column that is nearly all one value, even few errors can be all that there was to get right.
            if 1 - found.share > self._tolerance + 1e-9 or found.beyond_chance < 1 - 2.5 * max(
                self._tolerance, 0.01
            ):
                refused.append(row(fit, 0.3, rejected=True, reason=f"only {found.share:.0%} of the values agree"))
            elif fit.evidence < _BY_LUCK / (1 + is_named):
                refused.append(row(fit, 0.3, rejected=True, reason="the cases are too few to rule out chance"))
            else:
                return [row(fit, min(0.99, found.share + 0.05, 0.6 + fit.evidence / 100))]
        rough = self._search.rough(cases, column.name) if self._allows_rough else None
        if rough is None or rough[0].evidence < _BY_LUCK:
            return refused
        fit, is_same = rough
        refused = [each for each in refused if each.target != fit.formula]
        if is_same:
            return [row(fit, min(0.85, fit.agreement.share), reason="the values agree only roughly"), *refused]
        reason = "the values are only alike, and nothing else says that they are the same thing"
        return [row(fit, 0.3, rejected=True, reason=reason), *refused]


def category_concepts(formula: Relation, learner: Vocabulary) -> Iterator[tuple[str, Concept]]:
    """For each value that a formula over one column gives, the class of the individuals that get it."""
    index, (source, *others) = learner.index, inputs(formula)
    if others or not isinstance(source, DataProperty) or len(index.values(source.iri)) != 1:
        return
    (column,) = index.values(source.iri)
    if isinstance(formula, Computed) and formula.function == "bands":
        given = constants(formula)
        cuts = [None, *(Literal(cut, DECIMAL if "." in cut else INTEGER) for cut in given[1::2]), None]
        for label, low, high in zip(given[::2], cuts, cuts[1:], strict=False):
            facets = tuple(Facet(operator, cut) for operator, cut in ((">=", low), ("<", high)) if cut)
            yield label, DataSome(source.iri, Datatype(column.space, facets))
    elif len(column.literals) <= 1000:
        named = {
            value: iri
            for iri, (own, value) in (index.tabular.categories if index.tabular else {}).items()
            if own == source.iri
        }
        holders = column.subjects[np.unique(column.ranks, return_index=True)[1]]
        parts: dict[str, list[Concept]] = {}
        for literal, value in zip(
            column.literals, Evaluator(index, holders).values(formula).to_pylist(), strict=True
        ):
            if value is not None:
                is_class = literal.lexical in named
                parts.setdefault(value, []).append(
                    Named(named[literal.lexical]) if is_class else DataValue(source.iri, literal)
                )
        yield from ((value, disjunction(own)) for value, own in parts.items())
