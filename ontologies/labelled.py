"""The examples that a column of a table gives, as in `survived=yes`."""

import re

import numpy as np

from ..base.errors import InputError
from ..base.options import option
from ..base.wording import excerpt
from .index.extensions import extension
from .knowledge_base import KnowledgeBase
from .manchester import parse
from .model.concepts import DataSome
from .model.literals import ANY_LITERAL, Datatype
from .model.spelling import bracketed, quoted

_SHOWN = 12


def labelled(kb: KnowledgeBase, label: str) -> tuple[KnowledgeBase, list[str], list[str]]:
    """The tables without that column, the rows that have the value, and those that have another."""
    if (tabular := kb.index.tabular) is None:
        raise InputError(f"{option('label')} is for tables; give the examples of an ontology by name")
    # A heading may hold any of these signs itself.
    splits = [(label[: sign.start()], sign[0], label[sign.end() :]) for sign in re.finditer("[<>!]?=|[<>]", label)]
    if not splits:
        raise InputError(f"write {option('label')} as COLUMN=VALUE, such as survived=yes, or as a bound: age>=65")
    known = (each for each in splits if kb.vocabulary.matches(each[0], ("data property",)))
    column, sign, value = next(known, splits[0])
    iri, value = kb.vocabulary.find(column, "data property"), value.strip().strip("\"'")
    own, field = tabular.fields[iri]
    targets = {name for _, key, target in tabular.links.values() if target == own for name in key.targets}
    if field.name in (*tabular.tables[own].key, *targets):
        raise InputError(
            f"{excerpt(field.name)} was taken for the key; set {option('columns', {field.name: 'category'})}"
        )
    try:
        inside = extension(kb.index, parse(" ".join((bracketed(iri), sign, quoted(value, '"'))), kb.vocabulary))
    except InputError as error:
        raise InputError(f"{excerpt(label)}: {str(error).partition(': ')[2]}") from None
    filled = extension(kb.index, DataSome(iri, Datatype(ANY_LITERAL)))
    if not (inside & filled).any() or inside[filled].all():
        values = ", ".join(field.values[:_SHOWN].to_pylist()) + ", …" * (len(field.values) > _SHOWN)
        which = "every" if (inside & filled).any() else "no"
        raise InputError(f"{which} row has {excerpt(label)}; the column's values are {excerpt(values)}")
    rest = kb.without_column(iri)
    assert rest.index.tabular
    rows, names = tabular.ids[own], np.array(rest.index.individuals, object)[rest.index.tabular.ids[own]]
    return rest, names[(inside & filled)[rows]].tolist(), names[(filled & ~inside)[rows]].tolist()
