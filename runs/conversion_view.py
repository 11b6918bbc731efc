"""A conversion as one SELECT, to run where the learner's table is."""

from ..ontologies.model.concepts import Concept, disjunction
from ..ontologies.sql.conditions import Rows, condition
from ..ontologies.sql.formulas import Value, value
from ..ontologies.vocabulary import Vocabulary
from ..tables import sql
from .conversion_plan import ColumnPlan, Plan


def view_query(plan: Plan, learner: Vocabulary) -> str:
    assert plan.source
    rows, lines = Rows(learner.index, plan.source, cleaned={}), []
    for each in plan.columns:
        note = sql.comment(each.definition[:200] if each.definition else f"Empty: {each.reason}")
        lines.append(f"  {note}\n  {_cell(each, rows)} AS {sql.name(each.column.name)}")
    title = f"The rows of {rows.tabular.tables[plan.source].name}, in the terms of {plan.name}."
    head = f"{sql.comment(title)}\n-- To keep it as a view, put CREATE VIEW name AS in front.\nSELECT\n"
    return head + ",\n".join(lines) + f"\nFROM {rows.source};\n"


def _cell(plan: ColumnPlan, rows: Rows) -> str:
    found = value(plan.formula, rows) if plan.formula else Value("CAST(NULL AS TEXT)")
    if plan.cases:
        concepts: dict[str, list[Concept]] = {}
        for concept, text in plan.cases:
            concepts.setdefault(text, []).append(concept)
        tests = {text: condition(disjunction(own), rows) for text, own in concepts.items()}
        count = " + ".join(f"CASE WHEN {test} THEN 1 ELSE 0 END" for test in tests.values())
        choices = "".join(f"\n    WHEN {test} THEN {sql.text(text)}" for text, test in tests.items())
        found = Value(f"CASE WHEN {count} > 1 THEN NULL{choices}\n    ELSE {found.text} END")
    if plan.vetoes:
        vetoed = " OR ".join(
            f"({condition(each, rows)} AND {found.text} = {sql.text(text)})" for each, text in plan.vetoes
        )
        found = Value(f"CASE WHEN {vetoed} THEN NULL ELSE {found.sql} END", found.is_number)
    return sql.spelt_date(found.text, plan.date_pattern) if plan.date_pattern and plan.definition else found.sql
