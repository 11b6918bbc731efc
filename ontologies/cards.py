"""What a judge is shown of an individual: its name, and its facts with the most relevant first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from ..base.wording import printable, with_article
from .index.matrices import row
from .model.concepts import (
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Not,
    Only,
    Or,
    Role,
    Some,
    parts,
)
from .model.literals import Literal
from .model.relations import DataProperty
from .notation import manchester, plain_literal
from .vocabulary import Vocabulary, local_name

Property = Role | DataProperty

_MOST_PROPERTIES = 24
_MOST_FILLERS = 5
_MOST_NESTED_LINES = 40
_LONGEST_VALUE = 200
_NAMING = re.compile(r"(has|full|pref|preferred)?_?(name|title|label)", re.IGNORECASE)


class Cards:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._index = vocabulary, vocabulary.index

    def name(self, individual: int) -> str:
        """Its label, the value of a property such as `name` or `title`, or else its local name."""
        if individual >= self._index.named_count:
            return "[unnamed]"
        iri = self._index.individuals[individual]
        names = (value.lexical for each in self._naming for value in self._values(each, individual))
        return printable(next(chain(self._vocabulary.labels.get(iri, ()), names), self._vocabulary.label(iri)))

    def facts(self, individual: int, definitions: Sequence[Concept] = ()) -> list[str]:
        """Its classes, the facts that the definitions turn on, and then the others that set individuals apart.

        A neighbour's facts are indented under it, as far as the definitions look.
        """
        lines = [with_article(name) for name in self._classes(individual)]
        looked_at = _properties_in(definitions)
        shown = 0
        for property_ in dict.fromkeys([*looked_at, *self._by_variety]):
            if property_ in looked_at:
                lines += islice(self._looked_at(individual, property_, looked_at[property_]), _MOST_NESTED_LINES)
                shown += 1
            elif shown < _MOST_PROPERTIES and not self._only_points_back(individual, property_):
                lines += (found := list(self._stated(individual, property_, ())))
                shown += bool(found)
        return list(map(printable, lines))

    def _only_points_back(self, individual: int, property_: Property) -> bool:
        """Whether it is an inverse that leads only to neighbours that the individual's own links show."""
        if not (isinstance(property_, Role) and property_.inverse):
            return False
        others = set(row(self._index.matrix(property_), individual).tolist())
        return not others or not others.difference(
            *(row(each, individual).tolist() for each in self._index.roles.values())
        )

    def _looked_at(self, individual: int, property_: Property, fillers: Sequence[Concept]) -> Iterator[str]:
        """That a fact is missing matters too, where a definition asks for it."""
        lines = self._stated(individual, property_, fillers)
        yield next(lines, f"no {manchester(property_, self._vocabulary)}")
        yield from lines

    def _stated(self, individual: int, property_: Property, fillers: Sequence[Concept]) -> Iterator[str]:
        name = manchester(property_, self._vocabulary)
        if isinstance(property_, DataProperty):
            found = self._values(property_, individual)
            yield from (f"{name} {self._spelt(value)}" for value in found[:_MOST_FILLERS])
        else:
            found = sorted(row(self._index.matrix(property_), individual).tolist())
            further = _properties_in(fillers)
            for other in found[:_MOST_FILLERS]:
                classes = ", ".join(self._classes(other))
                yield f"{name} {self.name(other)}{classes and f' ({classes})'}"
                for each, inner in further.items():
                    yield from (f"  {line}" for line in self._looked_at(other, each, inner))
        if len(found) > _MOST_FILLERS:
            yield f"… and {len(found) - _MOST_FILLERS:,} more {name}"

    def _classes(self, individual: int) -> list[str]:
        """The most specific ones."""
        above = self._index.superclasses
        classes = [self._index.classes[number] for number in sorted(row(self._types, individual).tolist())]
        implied = {parent for iri in classes for parent in above.get(iri, ()) if iri not in above.get(parent, ())}
        return [self._vocabulary.short(iri) for iri in classes if iri not in implied]

    def _values(self, property_: DataProperty, individual: int) -> list[Literal]:
        columns = self._index.values(property_.iri)
        return [each.literals[rank] for each in columns for rank in each.ranks[each.subjects == individual]]

    def _spelt(self, value: Literal) -> str:
        if len(value.lexical) > _LONGEST_VALUE:
            value = Literal(value.lexical[:_LONGEST_VALUE] + "…")
        return plain_literal(value, self._vocabulary)

    @cached_property
    def _types(self) -> csr_array:
        return csr_array(self._index.types.T)

    @cached_property
    def _naming(self) -> list[DataProperty]:
        return [DataProperty(iri) for iri in self._index.columns if _NAMING.fullmatch(local_name(iri))]

    @cached_property
    def _by_variety(self) -> list[Property]:
        """Those whose values vary most come first, and links that only point to an individual come last."""
        index = self._index
        variety: dict[Property, float] = {}
        for iri, columns in index.columns.items():
            variety[DataProperty(iri)] = sum(_variety(column.ranks) for column in columns)
        variety |= dict.fromkeys(self._naming, 0.0)  # The heading has the name already.
        for iri, matrix in index.roles.items():
            variety[Role(iri)] = _variety(matrix.indices)
        return [*sorted(variety, key=lambda each: -variety[each]), *(Role(iri, True) for iri in index.roles)]


def _variety(values: np.ndarray) -> float:
    """Their entropy."""
    return float(entr(np.unique(values, return_counts=True)[1] / max(len(values), 1)).sum())


def _properties_in(concepts: Iterable[Concept]) -> dict[Property, list[Concept]]:
    """The properties that the concepts look at in their first step, each with what they ask of its fillers."""
    found: dict[Property, list[Concept]] = {}
    for concept in concepts:
        match concept:
            case And() | Or() | Not():
                for property_, fillers in _properties_in(parts(concept)).items():
                    found.setdefault(property_, []).extend(fillers)
            case Some() | Only() | AtLeast() | AtMost() | HasValue() | HasSelf():
                found.setdefault(concept.role, []).extend(parts(concept))
            case DataSome() | DataValue():
                found.setdefault(DataProperty(concept.property), [])
            case _:
                pass
    return found
