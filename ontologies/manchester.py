"""Reading Manchester syntax: giving a syntax tree its meaning in one vocabulary."""

import re
from collections.abc import Callable, Collection
from typing import Any

from lark import Tree

from ..base.errors import InputError
from ..base.wording import excerpt
from .model.concepts import (
    BOTTOM,
    TOP,
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Role,
    Some,
)
from .model.formulas import USAGE, is_well_formed
from .model.iris import NOTHING, THING
from .model.literals import (
    ANY_LITERAL,
    STRING,
    DataNot,
    Datatype,
    Facet,
    Literal,
    is_ordered,
    is_valid,
    value_space,
)
from .model.relations import Chain, Computed, DataProperty, Expression, Relation, Restricted, Union, relates_values
from .model.spelling import unquoted
from .notation import value_spaces
from .reading.manchester_data import DataReader, fault
from .reading.manchester_tree import MAX_CHARACTERS, Misread, syntax_tree
from .vocabulary import EntityKind, Vocabulary

_PROPERTIES: tuple[EntityKind, ...] = ("object property", "data property")
_SCHEMA: tuple[EntityKind, ...] = ("class", *_PROPERTIES)


def parse(text: str, vocabulary: Vocabulary) -> Concept:
    """A class expression."""
    return _TreeReader(vocabulary).concept(syntax_tree(text))


def parse_expression(text: str, vocabulary: Vocabulary) -> Expression:
    """A class or a relation. A lone name needs no quotes or brackets, whatever it contains."""
    reader, name = _TreeReader(vocabulary), text.strip()
    if len(name) > MAX_CHARACTERS:
        return parse(name, vocabulary)
    if vocabulary.matches(name, _SCHEMA) and not _is_compound(name, reader):
        return reader.entity(name)
    if symbol := re.search("[⊓⊔¬∃∀⊤⊥]", re.sub(r"'[^']*'|\"[^\"]*\"|<[^<>]*>", "", name)):
        raise InputError(f"{symbol[0]} is DL notation; write Manchester syntax: and, or, not, some, only")
    try:
        tree = syntax_tree(text)
    except Misread:
        if re.search(r"""[()\[\]{}<>"']|\b(and|or|not|that|some|only|value|min|max|exactly)\b""", name, re.I):
            raise
        if len(words := name.split()) > 1 and vocabulary.matches(words[0], _PROPERTIES):
            raise
        return reader.entity(name)
    return reader.entity(tree.children[0]) if tree.data == "name" else reader.expression(tree)


def _is_compound(text: str, reader: "_TreeReader") -> bool:
    """Whether `A and B` can be read as an expression, which then wins over a label with the same words."""
    try:
        tree = syntax_tree(text)
        return tree.data != "name" and reader.expression(tree) is not None
    except InputError:
        return False


class _TreeReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.data = DataReader(vocabulary)

    def entity(self, name: Any) -> Expression:
        if constant := self._constant(name):
            return constant
        index = self.vocabulary.index
        iri = self.vocabulary.find_among(str(name), _SCHEMA)
        return Named(iri) if iri in index.class_rows else self._property_for(iri)

    def expression(self, tree: Tree) -> Expression:
        first = tree
        while first.data == "disjunction":
            first = first.children[0]
        if first.data in ("call", "chain", "inverse", "with_domain", "with_range", "with_ends"):
            return self.relation(tree)
        if first.data == "name" and self.vocabulary.matches(str(first.children[0]), _PROPERTIES):
            return _either(lambda: self.concept(tree), lambda: self.relation(tree))
        return self.concept(tree)

    def concept(self, tree: Tree) -> Concept:
        children: list[Any] = tree.children
        match tree.data:
            case "name":
                return self._constant(children[0]) or Named(self._find(tree, ("class",)))
            case "negation":
                return Not(self.concept(children[0]))
            case "conjunction":
                return And(tuple(map(self.concept, children)))
            case "disjunction":
                return Or(tuple(map(self.concept, children)))
            case "enumeration":
                return OneOf(tuple(self._find(child, ("individual",)) for child in children))
            case "has_self":
                return HasSelf(self._role(children[0]))
            case "quantified" | "counted" | "has_value":
                return self._restriction(tree)
            case "emptiness":
                filled = DataSome(self._find(children[0], ("data property",)), Datatype(ANY_LITERAL))
                return filled if "not" in children[1].lower() else Not(filled)
            case "compared":
                return self._comparison(self._find(children[0], ("data property",)), children[1], children[2])
            case "equated":
                name = children[0].rstrip("!=")
                return self._comparison(
                    self.vocabulary.find(name, "data property"), children[0][len(name) :], children[1]
                )
            case _:
                raise fault(tree, "expected a class expression")

    def relation(self, tree: Tree) -> Relation:
        children: list[Any] = tree.children
        match tree.data:
            case "name":
                return self._property_for(self._find(tree, _PROPERTIES))
            case "inverse":
                return self._role(tree)
            case "call":
                return self._formula(tree)
            case "chain":
                steps = tuple(map(self.relation, children))
                if any(map(relates_values, steps[:-1])):
                    raise fault(tree, "only the last step of a chain can be a data property")
                return Chain(steps)
            case "disjunction":
                operands = tuple(map(self.relation, children))
                if len(set(map(relates_values, operands))) > 1:
                    raise fault(tree, "a union cannot mix object and data properties")
                return Union(operands)
            case "with_domain":
                return Restricted(self.relation(children[0]), self.concept(children[1]))
            case "with_range" | "with_ends":
                inner = self.relation(children[0])
                if relates_values(inner):
                    raise fault(children[-1], "the values of a data property cannot be restricted to a class")
                domain = self.concept(children[1]) if tree.data == "with_ends" else TOP
                return Restricted(inner, domain, self.concept(children[-1]))
            case _:
                raise fault(tree, "expected a property")

    def _comparison(self, iri: str, operator: str, value: Tree) -> Concept:
        """The value is read as whatever the property's values are, with quotes or without."""
        index, token = self.vocabulary.index, str(value.children[0])
        text = unquoted(token) if token[0] in "\"'" else token
        datatypes = [column.literals[0].datatype for column in index.values(iri)] or [STRING]
        readings = [Literal(text, each) for datatype in datatypes for each in (datatype, value_space(datatype))]
        if (literal := next(filter(is_valid, readings), None)) is None:
            raise fault(value, f"{excerpt(text)} is not a valid {self.vocabulary.prefixed(datatypes[0])}")
        if operator not in ("=", "!=", "≠"):
            if not is_ordered(space := value_space(literal.datatype)):
                raise fault(value, f"the values of {self.vocabulary.short(iri)} have no order")
            facet = Facet({"≤": "<=", "≥": ">="}.get(operator, str(operator)), literal)
            return DataSome(
                iri,
                Datatype(
                    literal.datatype if literal.datatype in datatypes[:1] and index.tabular else space, (facet,)
                ),
            )
        categories = index.tabular.categories if index.tabular else {}
        own = {name: each for each, (column, name) in categories.items() if column == iri}
        found = [each for name, each in own.items() if name == text] or [
            each for name, each in own.items() if name.casefold() == text.casefold()
        ]
        equal = Named(found[0]) if found else DataValue(iri, literal)
        return equal if operator == "=" else Not(equal)

    def _formula(self, tree: Tree) -> Computed:
        function, arguments = str(tree.children[0])[:-1], list[Relation | str]()
        children: list[Any] = tree.children[1:]
        for child in children:
            if child.data == "literal":
                arguments.append(unquoted(child.children[0]))
            elif self.data.is_bare_value(child):
                arguments.append(str(child.children[0]))
            elif relates_values(relation := self.relation(child)):
                arguments.append(relation)
            else:
                raise fault(child, "a formula takes data properties")
        if not is_well_formed(formula := Computed(function, tuple(arguments))):
            hint = f"; write it as in {USAGE[function]}" if function in USAGE else ""
            raise fault(tree, f"{function} cannot take these arguments{hint}")
        return formula

    def _restriction(self, tree: Tree) -> Concept:
        head: Any = tree.children[0]
        if head.data != "name":
            return self._object_restriction(tree, self._role(head))
        iri, index = self._find(head, _PROPERTIES), self.vocabulary.index
        if iri not in index.columns:
            return self._object_restriction(tree, Role(iri))
        if iri not in index.roles:
            return self._data_restriction(tree, iri)
        # Uncleaned data uses one property for both individuals and values, so the filler decides.
        readings = [lambda: self._object_restriction(tree, Role(iri)), lambda: self._data_restriction(tree, iri)]
        return _either(*(reversed(readings) if self.data.is_bare_value(tree.children[-1]) else readings))

    def _object_restriction(self, tree: Tree, role: Role) -> Concept:
        children: list[Any] = tree.children
        if tree.data == "has_value":
            return HasValue(role, self._find(children[1], ("individual",)))
        filler = self.concept(children[-1]) if isinstance(children[-1], Tree) else TOP
        match children[1].type:
            case "SOME":
                return Some(role, filler)
            case "ONLY":
                return Only(role, filler)
            case keyword:
                count = _count(children[2])
                return _bounded(keyword, AtLeast(count, role, filler), AtMost(count, role, filler))

    def _data_restriction(self, tree: Tree, iri: str) -> Concept:
        children: list[Any] = tree.children
        spaces: Collection[str] = value_spaces(self.vocabulary, iri)
        if tree.data == "has_value":
            return DataValue(iri, self.data.literal(children[1], spaces))
        range_ = self.data.range(children[-1], spaces) if isinstance(children[-1], Tree) else Datatype(ANY_LITERAL)
        match children[1].type:
            case "SOME":
                return DataSome(iri, range_)
            case "ONLY":
                return Not(DataSome(iri, DataNot(range_)))
            case keyword:
                count = _count(children[2])
                return _bounded(keyword, DataSome(iri, range_, count), Not(DataSome(iri, range_, count + 1)))

    def _role(self, tree: Any) -> Role:
        if tree.data == "inverse":
            return self._role(tree.children[0]).inverted()
        return Role(self._find(tree, ("object property",)))

    def _property_for(self, iri: str) -> Relation:
        index = self.vocabulary.index
        links = iri in index.roles and (index.roles[iri].nnz or not index.columns.get(iri))
        return Role(iri) if links else DataProperty(iri)

    def _constant(self, name: str) -> Concept | None:
        iri = self.vocabulary.expanded(name) or name
        if name.lower() in ("thing", "nothing") and not self.vocabulary.matches(name, ("class",)):
            return TOP if name.lower() == "thing" else BOTTOM
        return {THING: TOP, NOTHING: BOTTOM}.get(iri)

    def _find(self, tree: Tree, kinds: tuple[EntityKind, ...]) -> str:
        if tree.data not in ("name", "literal") or len(tree.children) > 1:
            raise fault(tree, f"expected the name of one {' or '.join(kinds)}")
        try:
            return self.vocabulary.find_among(str(tree.children[0]), kinds)
        except InputError as error:
            raise fault(tree, str(error)) from None


def _count(token: Any) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", token):
        raise Misread(f"expected a count from 0 to 999999999, not {excerpt(token)}", token.line, token.column)
    return int(token)


def _bounded(keyword: str, at_least: Concept, at_most: Concept) -> Concept:
    return {"MIN": at_least, "MAX": at_most}.get(keyword) or And((at_least, at_most))


def _either(first: Callable[[], Any], second: Callable[[], Any]) -> Any:
    """The first reading that succeeds. If both fail, the error that is further into the text."""
    try:
        return first()
    except Misread as first_fault:
        try:
            return second()
        except Misread as second_fault:
            raise max(first_fault, second_fault, key=lambda error: error.position) from None
