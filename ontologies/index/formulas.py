"""What a formula gives for each individual, a whole column at a time. Every value is text, or a null."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from ...base.dates import read_dates
from ...tables.arrays import bits, encoded, floats, number_texts, only, pc, places, taken, texts
from ...tables.dates import spelt
from ..model.concepts import Role
from ..model.formulas import NUMERIC, code_list, constants
from ..model.literals import DECIMAL, STRING, Literal
from ..model.relations import Chain, Computed, DataProperty, Relation
from ..model.values import single_texts
from . import Floats, Ids, Index
from .extensions import value_pairs

_DATE_PARTS = {"year": (0, 4), "month": (5, 7), "day": (8, 10)}


class Evaluator:
    """For some individuals, in their order. One with several values for a property counts as having none."""

    def __init__(self, index: Index, individuals: Ids) -> None:
        self.index, self.individuals = index, individuals
        self._read: dict[Relation, pa.Array] = {}

    def values(self, relation: Relation) -> pa.Array:
        if isinstance(relation, Computed):
            return self._computed(relation)
        if relation not in self._read:
            self._read[relation] = _single_values(self.index, relation, self.individuals)
        return self._read[relation]

    def _computed(self, formula: Computed) -> pa.Array:
        if formula.function == "join":
            parts = (each if isinstance(each, str) else self.values(each) for each in formula.arguments)
            return pc.binary_join_element_wise(*parts, "")
        return _applied(formula, self.values(formula.operands[0]))


def _applied(formula: Computed, values: pa.Array) -> pa.Array:
    function, given = formula.function, constants(formula)
    match function:
        case "scale":
            return number_texts(floats(values) * float(given[0]) + float(given[1] if given[1:] else 0))
        case "round" | "truncate":
            return number_texts(rounded(floats(values), int(given[0]), function))
        case "year" | "month" | "day":
            return number_texts(floats(pc.utf8_slice_codeunits(values, *_DATE_PARTS[function])))
        case "upper" | "lower" | "title":
            # Arrow's tables leave out the letters that become two, as ß does.
            others = ~bits(pc.string_is_ascii(values).fill_null(True))
            cased = texts([getattr(each, function)() for each in values.filter(others).to_pylist()])
            return pc.replace_with_mask(getattr(pc, f"ascii_{function}")(values), pa.array(others), cased)
        case "before" | "after" | "before_last" | "after_last":
            split = only(values, bits(pc.match_substring(values, given[0])))
            parts = pc.split_pattern(split, given[0], max_splits=1, reverse=function.endswith("last"))
            part = pc.utf8_trim(pc.list_element(parts, int(function.startswith("after"))), " ")
            return only(part, bits(pc.not_equal(part, "")))
        case "left":
            return pc.utf8_slice_codeunits(values, 0, int(given[0]))
        case "right":
            return pc.utf8_slice_codeunits(values, -int(given[0]))
        case "pad":
            return pc.utf8_lpad(values, int(given[0]), "0")
        case "date":
            distinct, codes = encoded(values)
            return taken(texts([day and spelt(day, given[0]) for day in read_dates(distinct.to_pylist())]), codes)
        case "bands":
            numbers = floats(values)
            band = np.sum([numbers >= float(cut) for cut in given[1::2]], axis=0)
            return taken(texts(given[::2]), np.where(np.isnan(numbers), -1, band))
        case _:
            codes = code_list(formula)
            recoded = taken(texts([*codes.values()]), places(values, texts([*codes])))
            return pc.coalesce(recoded, values) if function == "respell" else recoded


def rounded(numbers: Floats, digits: int, function: str = "round") -> Floats:
    """A half goes away from zero, as in SQL and in spreadsheets, though as a double it may fall just short."""
    scaled = np.abs(numbers) * 10.0**digits
    return np.sign(numbers) * np.floor(scaled * (1 + 1e-15) + 1e-9 + 0.5 * (function == "round")) / 10.0**digits


def _single_values(index: Index, relation: Relation, individuals: Ids) -> pa.Array:
    if index.tabular and isinstance(relation, DataProperty) and relation.iri in index.tabular.fields:
        table, field = index.tabular.fields[relation.iri]
        ranks = np.full(index.size + 1, -1, np.int32)  # The last stands for nobody.
        ranks[index.tabular.ids[table]] = field.ranks
        return taken(field.values, ranks[individuals])
    if isinstance(relation, Chain) and isinstance(step := relation.steps[0], Role):
        rest = relation.steps[1] if len(relation.steps) == 2 else Chain(relation.steps[1:])
        return _single_values(index, rest, _only_targets(index.matrix(step))[individuals])
    found = single_texts(value_pairs(index, relation))
    return texts([found.get(each) for each in individuals.tolist()])


def _only_targets(matrix: csr_array) -> Ids:
    targets = np.full(len(matrix.indptr), -1, np.int64)
    single = np.flatnonzero(np.diff(matrix.indptr) == 1)
    targets[single] = matrix.indices[matrix.indptr[single]]
    return targets


def computed_pairs(index: Index, formula: Computed) -> set[tuple[int, Literal]]:
    values = Evaluator(index, np.arange(index.size)).values(formula).to_pylist()
    datatype = DECIMAL if formula.function in NUMERIC else STRING
    return {(each, Literal(text, datatype)) for each, text in enumerate(values) if text is not None}
