"""A conversion as a table, with the reason for each cell that stays empty."""

import numpy as np
import pyarrow as pa

from ..base.records import Count, Record
from ..base.wording import excerpt
from ..ontologies.index import Bits, Ids, Index
from ..ontologies.index.extensions import extension
from ..ontologies.index.formulas import Evaluator
from ..ontologies.model.formulas import inputs
from ..ontologies.model.relations import Computed
from ..ontologies.notation import manchester
from ..ontologies.vocabulary import Vocabulary
from ..tables.arrays import bits, only, pc, taken, texts
from ..tables.dates import respelt
from .conversion_plan import ColumnPlan, Plan


class ColumnReport(Record):
    column: str
    definition: str = ""
    filled: Count
    empty: dict[str, Count]
    """How many cells are empty, for each reason."""
    remark: str = ""


def converted_table(plan: Plan, learner: Vocabulary) -> tuple[pa.Table, list[ColumnReport]]:
    """Every column is text. A graph's rows are its individuals that get any value, with their IRIs first."""
    index = learner.index
    rows = index.tabular.ids[plan.source] if index.tabular and plan.source else _described(plan, learner)
    evaluator = Evaluator(index, rows)
    columns, reports = {}, []
    if plan.source is None:
        columns["iri"] = texts([index.individuals[each] for each in rows.tolist()])
    for each in plan.columns:
        name = each.column.name
        while name in columns:
            name += "_"
        columns[name], empty = _cells(each, evaluator, learner)
        remark = each.reason if each.definition else ""
        filled = len(rows) - columns[name].null_count
        reports.append(
            ColumnReport(column=name, definition=each.definition, filled=filled, empty=empty, remark=remark)
        )
    return pa.table(columns), reports


def _described(plan: Plan, learner: Vocabulary) -> Ids:
    evaluator = Evaluator(learner.index, np.arange(learner.index.named_count))
    return np.flatnonzero(
        np.any([bits(_cells(each, evaluator, learner)[0].is_valid()) for each in plan.columns], axis=0)
    )


def _cells(plan: ColumnPlan, evaluator: Evaluator, learner: Vocabulary) -> tuple[pa.Array, dict[str, int]]:
    size = len(evaluator.individuals)
    values = evaluator.values(plan.formula) if plan.formula else pa.nulls(size, pa.string())
    reasons: dict[str, Bits] = {}
    if plan.cases:
        chosen, is_disputed = _chosen(plan, evaluator.index, evaluator.individuals)
        values = only(pc.coalesce(chosen, values), ~is_disputed)
        reasons["two rows give different values"] = is_disputed
    is_vetoed = np.zeros(size, bool)
    for concept, value in plan.vetoes:
        is_vetoed |= extension(evaluator.index, concept)[evaluator.individuals] & bits(pc.equal(values, value))
    reasons["a reviewer rejected the row for its value"] = is_vetoed
    values = only(values, ~is_vetoed) if plan.vetoes else values
    values = respelt(values, plan.date_pattern) if plan.date_pattern else values
    left = bits(values.is_null())
    for source in dict.fromkeys(inputs(plan.formula)) if plan.formula else ():
        lack = "is empty" if evaluator.index.tabular else "has no value, or several"
        reasons[f"{manchester(source, learner)} {lack}"] = bits(evaluator.values(source).is_null())
    empty = {}
    for reason, cells in reasons.items():
        empty[reason], left = int((cells & left).sum()), left & ~cells
    if left.any():
        empty[_other_reason(plan, evaluator, left)] = int(left.sum())
    return values, {reason: count for reason, count in empty.items() if count}


def _chosen(plan: ColumnPlan, index: Index, rows: Ids) -> tuple[pa.Array, Bits]:
    values = list(dict.fromkeys(value for _, value in plan.cases))
    chosen, is_disputed = np.full(len(rows), -1), np.zeros(len(rows), bool)
    for concept, value in plan.cases:
        inside, number = extension(index, concept)[rows], values.index(value)
        is_disputed |= inside & (chosen >= 0) & (chosen != number)
        chosen[inside] = number
    return taken(texts(values), chosen), is_disputed


def _other_reason(plan: ColumnPlan, evaluator: Evaluator, left: Bits) -> str:
    if plan.formula is None:
        return "no row of a category covers it" if plan.cases else plan.reason
    counts = pc.value_counts(evaluator.values(next(inputs(plan.formula))).filter(left)).to_pylist()
    commonest = sorted(counts, key=lambda each: -each["counts"])
    named = ", ".join(excerpt(each["values"], 40) for each in commonest[:3]) + ", …" * (len(counts) > 3)
    is_list = isinstance(plan.formula, Computed) and plan.formula.function == "recode"
    return f"the linked rows do not settle {named}" if is_list else f"the formula does not apply to {named}"
