"""The best formula for one of the teacher's columns, among all that the learner's columns suggest."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...base.tables import words_of
from ...ontologies.index.formulas import Evaluator
from ...ontologies.model.concepts import Role
from ...ontologies.model.formulas import code_list, constants
from ...ontologies.model.relations import Chain, Computed, DataProperty, Relation
from ...ontologies.vocabulary import Vocabulary
from ...tables.arrays import floats
from .cases import Agreement, Cases
from .codes import bands, code_lists
from .numbers import number_formulas
from .text import text_formulas

_GRAPH_SOURCES = 12
"""A graph may have thousands of properties. Only so many are tried: those with the most similar holders."""
_OPAQUE = frozenset({"col", "column", "field", "var", "attr", "attribute", "feature", "value", "unnamed"})
ROUGHLY = 0.35
"""The agreement beyond chance from which two columns are roughly the same."""
_SAME_MEASURE = 0.01
"""Numbers that are this close, as a share of their spread, are two measurements of one thing."""


@dataclass(frozen=True, eq=False)
class Fit:
    formula: Relation
    agreement: Agreement
    is_rough: bool = False

    @cached_property
    def parameters(self) -> int:
        """How many of the cases it could have been made to fit."""
        return _parameters(self.formula)

    @cached_property
    def score(self) -> float:
        """In cases. Each constant costs one, so that a list must do more than repeat the cases it came from."""
        found = self.agreement
        right = (found.agreeing.sum() + found.exact.sum()) / 2
        return float(
            right - (found.compared & ~found.agreeing).sum() - self.parameters - 0.1 * _steps(self.formula)
        )

    @property
    def evidence(self) -> float:
        """The bits that are left once its constants are paid for."""
        return self.agreement.evidence * (1 - self.parameters / max(int(self.agreement.agreeing.sum()), 1))


def _parameters(formula: Relation) -> int:
    if not isinstance(formula, Computed):
        return 0
    own = len(constants(formula)) if formula.function == "scale" else 0
    if formula.function in ("recode", "respell"):
        own = sum(old != new for old, new in code_list(formula).items())
    elif formula.function == "bands":
        own = len(constants(formula)) // 2 + 1
    return own + sum(map(_parameters, formula.operands))


def _steps(formula: Relation) -> int:
    return (
        1 + sum(map(_steps, formula.operands)) if isinstance(formula, Computed) else int(isinstance(formula, Chain))
    )


class FormulaSearch:
    def __init__(self, learner: Vocabulary) -> None:
        self._learner, self._index = learner, learner.index
        self._everyone = Evaluator(
            self._index, np.arange(0, self._index.named_count, 1 + self._index.size // 50_000)
        )

    def best(self, cases: Cases, name: str, categories: Collection[str]) -> Fit | None:
        """Of equally good ones, that from the column whose heading is like the teacher's `name`."""
        sources = sorted(self._sources(cases), key=lambda source: not self.is_named_alike(source, name))
        formulas = dict.fromkeys(self._formulas(cases, sources, categories))
        fits = (Fit(formula, cases.agreement(formula)) for formula in formulas)
        return max(
            (fit for fit in fits if fit.agreement.beyond_chance >= 0.5), key=lambda fit: fit.score, default=None
        )

    def rough(self, cases: Cases, name: str) -> tuple[Fit, bool] | None:
        """The column that is roughly the same, and whether more than that says that it is the same thing."""
        fits = (Fit(source, cases.rough_agreement(source), True) for source in self._sources(cases))
        found = [
            (fit, self._is_same(cases, fit, name))
            for fit in fits
            if fit.agreement.beyond_chance >= ROUGHLY and fit.agreement.chance < 0.25
        ]
        return max(found, key=lambda each: (each[1], each[0].score), default=None)

    def _is_same(self, cases: Cases, fit: Fit, name: str) -> bool:
        if cases.is_numeric:
            # Where most cells are equal and the rest far apart, it is another column that often coincides.
            close = cases.rough_agreement(fit.formula, _SAME_MEASURE)
            is_measure = close.share >= 0.85 and cases.agreement(fit.formula).share < 0.5
            return is_measure or self.is_named_alike(fit.formula, name)
        # A surname is nearly always the end of the full name, and is not the name.
        pairs = zip(cases.told.texts, cases.evaluator.values(fit.formula).to_pylist(), strict=True)
        ordered = (sorted((ours.lower(), theirs.lower()), key=len) for ours, theirs in pairs if theirs)
        is_part = np.mean([short in long and short != long for short, long in ordered]) >= 0.9
        return not is_part and self.is_named_alike(fit.formula, name)

    def is_named_alike(self, source: Relation, name: str) -> bool:
        """Whether all the words of one heading start words of the other, as in `lat` and `latitude_deg`."""
        last = source.steps[-1] if isinstance(source, Chain) else source
        label = self._learner.label(last.iri) if isinstance(last, DataProperty) else ""
        headings = [[word for word in words_of(each) if word not in _OPAQUE] for each in (name, label)]
        ours, theirs = ([word for word in each if len(word) > 2 and word.isalpha()] for each in headings)
        if len({tuple(filter(str.isdigit, each)) for each in headings} - {()}) > 1:
            return False  # As in sales_2013 and sales_2014.
        return any(
            first and all(any(a.startswith(b) or b.startswith(a) for b in second) for a in first)
            for first, second in ((ours, theirs), (theirs, ours))
        )

    def _formulas(self, cases: Cases, sources: list[Relation], categories: Collection[str]) -> Iterator[Relation]:
        for source in sources:
            yield source
            values: pa.Array = cases.evaluator.values(source)
            numbers = floats(values)
            if 2 * np.sum(~np.isnan(numbers)) > len(values) - values.null_count:
                yield from number_formulas(cases, source, numbers) if cases.is_numeric else ()
                yield from bands(cases, source, numbers)
            yield from code_lists(cases, source, self._everyone.values(source), categories)
        yield from text_formulas(cases, sources)

    def _sources(self, cases: Cases) -> list[Relation]:
        index = self._index
        if index.tabular:
            fields = index.tabular.fields
            sources: list[Relation] = [DataProperty(iri) for iri in fields]
            for role, (_, _, target) in index.tabular.links.items():
                sources += [Chain((Role(role), DataProperty(iri))) for iri in fields if fields[iri][0] == target]
            return [each for each in sources if cases.size - cases.evaluator.values(each).null_count > 1]
        is_case = np.zeros(index.size, bool)
        is_case[cases.told.subjects] = True
        held = {iri: sum(int(is_case[each.subjects].sum()) for each in own) for iri, own in index.columns.items()}
        likeliest = sorted(
            (iri for iri in held if 2 * held[iri] >= cases.size), key=lambda iri: abs(held[iri] - cases.size)
        )
        return [DataProperty(iri) for iri in likeliest[:_GRAPH_SOURCES]]
