"""Testing correspondences on the individuals that two ontologies share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..ontologies.index import Ids, pack, unpack
from ..ontologies.index.extensions import members, pairs, value_pairs
from ..ontologies.model.concepts import BOTTOM, TOP, Named, Role
from ..ontologies.model.relations import DataProperty, Expression, Relation, relates_values
from ..ontologies.spelling import NOTHING, THING
from ..ontologies.vocabulary import Vocabulary
from .correspondences import Comparison, Correspondence, Entity
from .entities import MINTED_EXPRESSION, signature
from .links import Link, keys, link_advice, normalised_value

MAX_COUNTEREXAMPLES = 5

Shape = Literal["class", "object property", "data property"]


@dataclass(frozen=True, slots=True)
class Check:
    correspondence: Correspondence
    verdict: Literal["holds", "refuted", "untestable"]
    reason: str = ""
    source_members: int = 0
    target_members: int = 0
    common: int = 0
    counterexamples: tuple[str, ...] = ()
    """The first ontology's IRIs; a pair is two with a space between, or an IRI and a value."""

    @property
    def jaccard(self) -> float | None:
        either = self.source_members + self.target_members - self.common
        return self.common / either if either else None


class Untestable(Exception):
    pass


class SharedIndividuals:
    def __init__(self, first: Vocabulary, second: Vocabulary, link: Link) -> None:
        both = keys(first, link, "teacher", ""), keys(second, link, "learner", "")
        self.notes = tuple(
            f"the {side} ontology: {note}"
            for side, each in zip(("first", "second"), both, strict=True)
            for note in each.notes
        )
        ours, theirs = both[0].matched(both[1])
        if not len(ours) and first.index.named_count and second.index.named_count:
            self.notes += (
                f"--link {link} matches no individuals of the two ontologies; {link_advice(first, second)}",
            )
        self.count = len(ours)
        self._values: dict[str, int] = {}
        self._first = _Side(first, ours, ours, self._values)
        self._second = _Side(second, theirs, ours, self._values)

    def fits(self, cell: Correspondence) -> bool:
        """Whether the first ontology has the source's names, and the second the target's."""
        return bool(self._first.readings(cell.source) and self._second.readings(cell.target))

    def members(self, cell: Correspondence) -> tuple[Shape, Ids, Ids]:
        """The shared members of the source and of the target, in one numbering."""
        sources, targets = self._first.readings(cell.source), self._second.readings(cell.target)
        for readings, side, name, entity in (
            (sources, self._first, "first", cell.source),
            (targets, self._second, "second", cell.target),
        ):
            if not readings:
                missing = side.missing(entity)
                if missing and missing.startswith(MINTED_EXPRESSION):
                    raise Untestable("SSSOM holds only a name for its expression; evaluate alignment.edoal instead")
                raise Untestable(f"the {name} ontology has no class or property {missing}")
        for shape in sources:
            if shape in targets:
                return shape, self._first.members(sources[shape]), self._second.members(targets[shape])
        raise Untestable(f"it compares different kinds of thing ({next(iter(sources))}, {next(iter(targets))})")

    def check(self, cell: Correspondence, rng: np.random.Generator) -> Check:
        try:
            shape, source, target = self.members(cell)
        except Untestable as reason:
            return Check(cell, "untestable", str(reason))
        common = np.intersect1d(source, target, assume_unique=True)
        sizes = len(source), len(target), len(common)
        # An empty class is narrower than anything, and disjoint from it, which is no evidence.
        match cell.comparison:
            case Comparison.EQUIVALENT:
                against, tested = np.setxor1d(source, target, assume_unique=True), len(source) + len(target)
            case Comparison.NARROWER:
                against, tested = np.setdiff1d(source, target, assume_unique=True), len(source)
            case Comparison.BROADER:
                against, tested = np.setdiff1d(target, source, assume_unique=True), len(target)
            case Comparison.DISJOINT:
                against, tested = common, min(len(source), len(target))
            case _:
                return Check(cell, "untestable", "its relation says nothing about members", *sizes)
        if not tested:
            return Check(cell, "untestable", "no shared member could refute it", *sizes)
        shown = np.sort(rng.choice(against, min(len(against), MAX_COUNTEREXAMPLES), replace=False))
        return Check(cell, "refuted" if len(against) else "holds", "", *sizes, self._names(shape, shown))

    def _names(self, shape: Shape, items: Ids) -> tuple[str, ...]:
        iris = self._first.vocabulary.index.individuals
        if shape == "class":
            return tuple(iris[item] for item in items)
        seconds = list(self._values) if shape == "data property" else iris
        return tuple(f"{iris[first]} {seconds[second]}" for first, second in zip(*unpack(items), strict=True))


class _Side:
    def __init__(self, vocabulary: Vocabulary, own: Ids, common: Ids, values: dict[str, int]) -> None:
        self.vocabulary = vocabulary
        self._values = values
        self._common = np.full(vocabulary.index.size, -1, np.int64)
        self._common[own] = common

    def readings(self, entity: Entity) -> dict[Shape, Expression]:
        """What an entity may be here. A bare IRI may be a pun."""
        if not isinstance(entity, str):
            return {} if self.missing(entity) else {_shape(entity): entity}
        if entity in (THING, NOTHING):
            return {"class": TOP if entity == THING else BOTTOM}
        candidates = (Named(entity), Role(entity), DataProperty(entity))
        return {_shape(candidate): candidate for candidate in candidates if not self.missing(candidate)}

    def missing(self, entity: Entity) -> str | None:
        """A name that this ontology lacks. Taking it as empty would refute a cell for a typing error."""
        if isinstance(entity, str):
            return entity
        return next((iri for kind, iri in signature(entity) if iri not in self.vocabulary.entities(kind)), None)

    def members(self, expression: Expression) -> Ids:
        index = self.vocabulary.index
        if not isinstance(expression, Relation):
            found = self._common[members(index, expression)]
            return np.sort(found[found >= 0])
        if relates_values(expression):
            texts = sorted((subject, normalised_value(value)) for subject, value in value_pairs(index, expression))
            firsts = self._common[[subject for subject, _ in texts]]
            seconds = np.array([self._values.setdefault(text, len(self._values)) for _, text in texts], np.int64)
        else:
            firsts, seconds = (self._common[ends] for ends in unpack(pairs(index, expression)))
        return np.unique(pack(firsts, seconds)[(firsts >= 0) & (seconds >= 0)])


def _shape(expression: Expression) -> Shape:
    if not isinstance(expression, Relation):
        return "class"
    return "data property" if relates_values(expression) else "object property"
