"""Expressions as text: Manchester syntax, which parses back, and description logic notation."""

from collections.abc import Collection
from typing import assert_never

from ..base.wording import printable
from .model.concepts import (
    TOP,
    And,
    AtLeast,
    AtMost,
    Bottom,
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
    Top,
)
from .model.formulas import code_list, constant_kind
from .model.literals import (
    ANY_LITERAL,
    DOUBLE,
    FLOAT,
    INTEGER,
    STRING,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Literal,
    is_valid,
    value_space,
)
from .model.relations import Chain, Computed, DataProperty, Expression, Restricted, Union
from .model.spelling import bare_literal, is_bare_name, quoted
from .vocabulary import Vocabulary

Printable = Expression | DataRange


def manchester(expression: Printable, vocabulary: Vocabulary) -> str:
    return _Manchester(vocabulary).text(expression)


def dl(expression: Printable, vocabulary: Vocabulary) -> str:
    return _DescriptionLogic(vocabulary).text(expression)


def literal_text(literal: Literal, vocabulary: Vocabulary, spaces: Collection[str] = ()) -> str:
    """Without quotes if it reads back the same, both in Protégé and here, where `spaces` are expected."""
    word = literal.lexical + "f" * (literal.datatype == FLOAT)
    if literal.datatype != DOUBLE and bare_literal(word) == literal == bare_literal(word, spaces):
        return word
    text = quoted(literal.lexical, '"')
    if literal.language:
        return f"{text}@{printable(literal.language)}"
    return text if literal.datatype == STRING else f"{text}^^{vocabulary.prefixed(literal.datatype)}"


def plain_literal(literal: Literal, vocabulary: Vocabulary) -> str:
    """For people only: any number is bare."""
    is_number = literal.datatype in (DOUBLE, FLOAT) and is_valid(literal)
    return literal.lexical if is_number else literal_text(literal, vocabulary)


def value_spaces(vocabulary: Vocabulary, property_: str) -> list[str]:
    return [column.space for column in vocabulary.index.values(property_)]


class _Manchester:
    def __init__(self, vocabulary: Vocabulary, spaces: Collection[str] = ()) -> None:
        self.vocabulary = vocabulary
        self.spaces = spaces

    def text(self, expression: Printable) -> str:
        vocabulary, name, text, enclosed = self.vocabulary, self.name, self.text, self.enclosed
        if comparisons := self.comparisons(expression):
            return " and ".join(comparisons)
        match expression:
            case Computed("recode" | "respell" as function):
                codes = (" -> ".join(quoted(each, '"') for each in pair) for pair in code_list(expression).items())
                return f"{function}({text(expression.operands[0])}, {', '.join(codes)})"
            case Computed(function, arguments):
                parts = (
                    text(each)
                    if not isinstance(each, str)
                    else quoted(each, '"')
                    if constant_kind(function, place) in "tc"
                    else each
                    for place, each in enumerate(arguments)
                )
                return f"{function}({', '.join(parts)})"
            case Top():
                return "owl:Thing"
            case Bottom():
                return "owl:Nothing"
            case Named(iri) | DataProperty(iri):
                return name(iri)
            case Role(iri, inverse):
                return f"inverse {name(iri)}" if inverse else name(iri)
            case And((AtLeast(low, role, filler), AtMost() as high)) if high == AtMost(low, role, filler):
                return f"{text(role)} exactly {low} {enclosed(filler)}"
            case And((Not(above), DataSome(property_, range_, count))) if count and above == DataSome(
                property_, range_, count + 1
            ):
                return f"{name(property_)} exactly {count} {self.values(property_, range_)}"
            case Not(DataSome(property_, DataNot(range_), 1)):
                return f"{name(property_)} only {self.values(property_, range_)}"
            case Not(DataSome(property_, range_, count)) if count > 1:
                return f"{name(property_)} max {count - 1} {self.values(property_, range_)}"
            case Not(operand) | DataNot(operand):
                return f"not {enclosed(operand)}"
            case And(operands) | DataAnd(operands):
                return " and ".join(
                    text(each) if self.comparisons(each) else self.operand(each) for each in operands
                )
            case Or(operands) | DataOr(operands) | Union(operands):
                return " or ".join(map(self.operand, operands))
            case Some(role, filler):
                return f"{text(role)} some {enclosed(filler)}"
            case Only(role, filler):
                return f"{text(role)} only {enclosed(filler)}"
            case AtLeast(count, role, filler):
                return f"{text(role)} min {count} {enclosed(filler)}"
            case AtMost(count, role, filler):
                return f"{text(role)} max {count} {enclosed(filler)}"
            case HasValue(role, individual):
                return f"{text(role)} value {name(individual, individual=True)}"
            case HasSelf(role):
                return f"{text(role)} Self"
            case OneOf(individuals):
                return "{" + ", ".join(name(iri, individual=True) for iri in individuals) + "}"
            case DataValue(property_, literal):
                value = literal_text(literal, vocabulary, value_spaces(vocabulary, property_))
                return f"{name(property_)} value {value}"
            case DataSome(property_, range_, count):
                keyword = "some" if count == 1 else f"min {count}"
                return f"{name(property_)} {keyword} {self.values(property_, range_)}"
            case Datatype(iri, facets):
                bounds = [f"{f.operator} {literal_text(f.bound, vocabulary, [value_space(iri)])}" for f in facets]
                return vocabulary.prefixed(iri) + (f"[{', '.join(bounds)}]" if bounds else "")
            case DataOneOf(literals):
                return "{" + ", ".join(literal_text(literal, vocabulary, self.spaces) for literal in literals) + "}"
            case Chain(steps):
                return " o ".join(map(self.operand, steps))
            case Restricted(inner, domain, range_):
                start = f" from {enclosed(domain)}" if domain != TOP or range_ == TOP else ""
                return self.operand(inner) + start + (f" to {enclosed(range_)}" if range_ != TOP else "")
            case _:
                assert_never(expression)

    def name(self, iri: str, *, individual: bool = False) -> str:
        """A column whose heading is no plain word goes by that heading, in quotes."""
        short, vocabulary = self.vocabulary.short(iri, individual=individual), self.vocabulary
        if vocabulary.index.tabular and not individual and not (is_bare_name(short) and "%" not in short):
            heading = quoted(vocabulary.label(iri), "'")
            if vocabulary.matches(heading, ("class", "object property", "data property")) == [iri]:
                return heading
        return short

    def comparisons(self, expression: Printable) -> list[str]:
        """A condition on a table's column, as in `fuel = "Coal"`. A range is two of them."""
        if (tabular := self.vocabulary.index.tabular) is None:
            return []

        def compared(property_: str, operator: str, value: str) -> list[str]:
            is_bare = tabular.fields[property_][1].type != "text"
            return [" ".join((self.name(property_), operator, value if is_bare else quoted(value, '"')))]

        inner, negated = (expression.operand, True) if isinstance(expression, Not) else (expression, False)
        match inner:
            case Named(iri) if iri in tabular.categories:
                return compared(tabular.categories[iri][0], "!=" if negated else "=", tabular.categories[iri][1])
            case DataValue(property_, literal) if value_space(literal.datatype) in value_spaces(
                self.vocabulary, property_
            ):
                return compared(property_, "!=" if negated else "=", literal.lexical)
            case DataSome(property_, Datatype(iri, ()), 1) if iri == ANY_LITERAL:
                return [f"{self.name(property_)} is {'empty' if negated else 'not empty'}"]
            case DataSome(property_, Datatype(iri, facets), 1) if not negated and value_space(iri) in value_spaces(
                self.vocabulary, property_
            ):
                is_whole = tabular.fields[property_][1].type == "integer"
                if iri == value_space(iri) != STRING or (iri == INTEGER and is_whole):
                    return [compared(property_, each.operator, each.bound.lexical)[0] for each in facets]
        return []

    def values(self, property_: str, range_: DataRange) -> str:
        return _Manchester(self.vocabulary, value_spaces(self.vocabulary, property_)).enclosed(range_)

    def enclosed(self, expression: Printable) -> str:
        is_atom = _is_atom(expression) and not self.comparisons(expression)
        return self.text(expression) if is_atom else f"({self.text(expression)})"

    def operand(self, expression: Printable) -> str:
        negated_atom = isinstance(expression, Not | DataNot) and _is_atom(expression.operand)
        is_bare = negated_atom or len(self.comparisons(expression)) == 1
        return self.text(expression) if is_bare else self.enclosed(expression)


def _is_atom(expression: Printable) -> bool:
    return isinstance(expression, Top | Bottom | Named | OneOf | Role | DataProperty | Datatype | DataOneOf)


class _DescriptionLogic:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def text(self, expression: Printable) -> str:
        vocabulary, name, text, enclosed = self.vocabulary, self.vocabulary.short, self.text, self.enclosed
        match expression:
            case Top():
                return "⊤"
            case Bottom():
                return "⊥"
            case Role(iri, inverse):
                return name(iri) + "⁻" * inverse
            case Not(DataSome(property_, DataNot(range_), 1)):
                return f"∀{name(property_)}.{enclosed(range_)}"
            case Not(DataSome(property_, range_, count)) if count > 1:
                return f"≤{count - 1} {name(property_)}.{enclosed(range_)}"
            case Not(operand) | DataNot(operand):
                return f"¬{enclosed(operand)}"
            case And(operands) | DataAnd(operands):
                return " ⊓ ".join(map(enclosed, operands))
            case Or(operands) | DataOr(operands) | Union(operands):
                return " ⊔ ".join(map(enclosed, operands))
            case Some(role, filler):
                return f"∃{text(role)}.{enclosed(filler)}"
            case Only(role, filler):
                return f"∀{text(role)}.{enclosed(filler)}"
            case AtLeast(count, role, filler):
                return f"≥{count} {text(role)}.{enclosed(filler)}"
            case AtMost(count, role, filler):
                return f"≤{count} {text(role)}.{enclosed(filler)}"
            case HasValue(role, individual):
                return text(Some(role, OneOf((individual,))))
            case HasSelf(role):
                return f"∃{text(role)}.Self"
            case DataValue(property_, literal):
                return f"∃{name(property_)}.{{{plain_literal(literal, vocabulary)}}}"
            case DataSome(property_, range_, count):
                return f"{'∃' if count == 1 else f'≥{count} '}{name(property_)}.{enclosed(range_)}"
            case Chain(steps):
                return " ∘ ".join(map(enclosed, steps))
            case Restricted(inner, domain, range_):
                return f"{enclosed(inner)} ⊓ ({enclosed(domain)} × {enclosed(range_)})"
            case Datatype(iri, facets) if facets:
                bounds = ", ".join(f"{facet.operator} {printable(facet.bound.lexical)}" for facet in facets)
                return f"{vocabulary.prefixed(iri)}[{bounds}]"
            case Named() | DataProperty() | Computed() | OneOf() | Datatype() | DataOneOf():
                return manchester(expression, vocabulary)

    def enclosed(self, expression: Printable) -> str:
        binary = isinstance(expression, And | Or | DataAnd | DataOr | Union | Chain | Restricted)
        return f"({self.text(expression)})" if binary else self.text(expression)
