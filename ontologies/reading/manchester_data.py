"""Reading the data ranges and literals of Manchester syntax."""

from collections.abc import Collection
from typing import Any

from lark import Tree

from ...base.wording import excerpt, near_names, suggestion
from ..model.iris import RDF, XSD
from ..model.literals import (
    ANY_LITERAL,
    DERIVED_TIMES,
    INTEGER_BOUNDS,
    LANG_STRING,
    OWL_DATATYPES,
    TIMES,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Facet,
    Literal,
    is_ordered,
    is_valid,
    space_of,
    value_space,
)
from ..model.spelling import bare_literal, unquoted
from ..vocabulary import Vocabulary, local_name
from .manchester_tree import Misread

_DATATYPES = {
    local_name(iri): iri
    for iri in sorted({*OWL_DATATYPES, *TIMES, *DERIVED_TIMES, ANY_LITERAL, LANG_STRING, RDF + "XMLLiteral"})
}
_COMPARISONS = {"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">="}
_LENGTHS = {name.lower(): name for name in ("length", "minLength", "maxLength")}


def fault(tree: Tree, problem: str) -> Misread:
    return Misread(problem, tree.meta.line, tree.meta.column)


class DataReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def range(self, tree: Tree, spaces: Collection[str]) -> DataRange:
        children: list[Any] = tree.children
        match tree.data:
            case "name":
                return Datatype(self._datatype(tree))
            case "datatype":
                iri = self._datatype(children[0])
                return Datatype(iri, tuple(self._facet(child, iri) for child in children[1:]))
            case "enumeration":
                return DataOneOf(tuple(self.literal(child, spaces) for child in children))
            case "negation":
                return DataNot(self.range(children[0], spaces))
            case "conjunction":
                return DataAnd(tuple(self.range(child, spaces) for child in children))
            case "disjunction":
                return DataOr(tuple(self.range(child, spaces) for child in children))
            case _:
                raise fault(tree, "expected a data range, such as xsd:integer[>= 3]")

    def literal(self, tree: Tree, spaces: Collection[str]) -> Literal:
        """`spaces` are the value spaces expected here, which settle what an unquoted word is."""
        token, *suffix = tree.children
        text = str(token)
        if tree.data == "name":
            literal = bare_literal(text, spaces) or _first_well_typed(text, TIMES.keys() & spaces)
            if literal is None:
                raise fault(tree, f"expected a value, not {excerpt(text)}; text goes in double quotes")
        elif not suffix:
            literal = Literal(unquoted(text))
        elif isinstance(suffix[0], Tree):
            literal = Literal(unquoted(text), self._datatype(suffix[0]))
        else:
            literal = Literal(unquoted(text), LANG_STRING, suffix[0][1:])
        if not is_valid(literal):
            raise self._ill_typed(tree, literal.lexical, literal.datatype)
        return literal

    def is_bare_value(self, tree: Any) -> bool:
        if not isinstance(tree, Tree):
            return False
        if tree.data == "enumeration" and tree.children:
            return self.is_bare_value(tree.children[0])
        return tree.data == "literal" or (tree.data == "name" and bare_literal(str(tree.children[0])) is not None)

    def _facet(self, tree: Tree, datatype: str) -> Facet:
        children: list[Any] = tree.children
        operator, space = children[0].lower(), value_space(datatype)
        if operator in _LENGTHS:
            bound = self.literal(children[1], ())
            if bound.datatype not in INTEGER_BOUNDS:
                raise fault(children[1], "a length is a whole number")
            return Facet(_LENGTHS[operator], bound)
        if operator not in _COMPARISONS:
            supported = "<, <=, >, >=, length, minLength and maxLength"
            raise fault(tree, f"the facet {excerpt(children[0])} is not supported; those that are: {supported}")
        if not is_ordered(space):
            raise fault(tree, f"values of {self.vocabulary.prefixed(datatype)} have no order")
        bound = self.literal(children[1], (space,))
        if value_space(bound.datatype) != space:
            retyped = _first_well_typed(bound.lexical, (space,))
            if retyped is None:
                raise self._ill_typed(children[1], bound.lexical, datatype)
            bound = retyped
        if space_of(bound) != space:
            raise fault(children[1], "NaN is neither above nor below any value")
        return Facet(_COMPARISONS[operator], bound)

    def _datatype(self, tree: Tree) -> str:
        name = str(tree.children[0])
        iri = self.vocabulary.expanded(name) or _DATATYPES.get(name)
        used = (column.space for columns in self.vocabulary.index.columns.values() for column in columns)
        if iri and (iri in _DATATYPES.values() or iri in used):
            return iri
        if iri and name.startswith("<") and not iri.startswith(XSD):
            return iri
        near = [self.vocabulary.prefixed(_DATATYPES[near]) for near in near_names(local_name(name), _DATATYPES, 1)]
        raise fault(tree, f"unknown datatype {excerpt(name)}{suggestion(near)}")

    def _ill_typed(self, tree: Tree, text: str, datatype: str) -> Misread:
        return fault(tree, f"{excerpt(text)} is not a valid {self.vocabulary.prefixed(datatype)}")


def _first_well_typed(text: str, datatypes: Collection[str]) -> Literal | None:
    return next(filter(is_valid, (Literal(text, datatype) for datatype in sorted(datatypes))), None)
