"""Testing correspondences on the individuals that two ontologies share."""

from functools import partial

import numpy as np

from ..base.options import option
from ..ontologies.index import Ids, unpack
from ..ontologies.index.extensions import value_pairs
from ..ontologies.model.concepts import BOTTOM, TOP, Named
from ..ontologies.model.iris import NOTHING, THING
from ..ontologies.model.relations import DataProperty, Entity, Expression, Relation, relates_values
from ..ontologies.model.values import normalised_value
from ..ontologies.notation import manchester
from ..ontologies.vocabulary import Vocabulary
from .correspondences import CellEntity, Correspondence
from .entities import KIND_NAMES, MINTED_EXPRESSION, entities_of, iri_of, readings, signature
from .evaluation_schema import CheckedCell, MemberCounts, StatedCell
from .links import Link, keys, link_advice
from .overlap import Overlap, shared_members

MAX_COUNTEREXAMPLES = 5


class Untestable(Exception):
    pass


def stated(cell: Correspondence, vocabularies: tuple[Vocabulary, Vocabulary]) -> StatedCell:
    source, target = (
        end if isinstance(end, str) else iri_of(end) or manchester(end, vocabulary)
        for end, vocabulary in zip((cell.source, cell.target), vocabularies, strict=True)
    )
    return StatedCell(source=source, relation=cell.comparison.value, target=target)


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
                f"{option('link', link)} matches no individuals of the two ontologies; "
                f"{link_advice(first, second)}",
            )
        self.count, self.vocabularies = len(ours), (first, second)
        self._values: dict[str, int] = {}
        self._first = _LinkedOntology(first, ours, ours, self._values)
        self._second = _LinkedOntology(second, theirs, ours, self._values)

    def fits(self, cell: Correspondence) -> bool:
        """Whether the first ontology has the source's names, and the second the target's."""
        return bool(self._first.readings(cell.source) and self._second.readings(cell.target))

    def members(self, cell: Correspondence) -> tuple[type[Entity], Ids, Ids]:
        """The shared members of the source and of the target, in one numbering."""
        sources, targets = self._first.readings(cell.source), self._second.readings(cell.target)
        for found, side, name, entity in (
            (sources, self._first, "first", cell.source),
            (targets, self._second, "second", cell.target),
        ):
            if not found:
                if (missing := side.missing(entity)).startswith(MINTED_EXPRESSION):
                    raise Untestable("SSSOM holds only a name for its expression; evaluate alignment.edoal instead")
                raise Untestable(f"the {name} ontology has no class or property {missing}")
        for kind in sources:
            if kind in targets:
                return kind, self._first.members(sources[kind]), self._second.members(targets[kind])
        kinds = ", ".join(KIND_NAMES[next(iter(found))] for found in (sources, targets))
        raise Untestable(f"it compares different kinds of thing ({kinds})")

    def check(self, cell: Correspondence, rng: np.random.Generator) -> CheckedCell:
        checked = partial(CheckedCell, **dict(stated(cell, self.vocabularies)))
        try:
            kind, source, target = self.members(cell)
        except Untestable as reason:
            return checked(verdict="untestable", reason=str(reason))
        overlap = Overlap.of(source, target)
        counts = MemberCounts(source=len(source), target=len(target), both=len(overlap.both))
        checked = partial(checked, members=counts, jaccard=overlap.jaccard)
        if not (groups := overlap.against(cell.comparison)):
            return checked(verdict="untestable", reason="its relation says nothing about members")
        if not overlap.could_refute(cell.comparison):
            return checked(verdict="untestable", reason="no shared member could refute it")
        against = np.sort(np.concatenate(groups))
        shown = np.sort(rng.choice(against, min(len(against), MAX_COUNTEREXAMPLES), replace=False))
        return checked(verdict="refuted" if len(against) else "holds", counterexamples=self._names(kind, shown))

    def _names(self, kind: type[Entity], items: Ids) -> list[str]:
        iris = self.vocabularies[0].index.individuals
        if kind is Named:
            return [iris[item] for item in items]
        seconds = list(self._values) if kind is DataProperty else iris
        return [f"{iris[first]} {seconds[second]}" for first, second in zip(*unpack(items), strict=True)]


class _LinkedOntology:
    """`common` gives the numbers that both sides use for its individuals `own`, and `values` those for values."""

    def __init__(self, vocabulary: Vocabulary, own: Ids, common: Ids, values: dict[str, int]) -> None:
        self._index, self._entities = vocabulary.index, set(entities_of(vocabulary.index))
        self._values = values
        self._common = np.full(vocabulary.index.size, -1, np.int64)
        self._common[own] = common

    def readings(self, entity: CellEntity) -> dict[type[Entity], Expression]:
        """Empty if it names something that this ontology lacks. Else a misspelling would be refuted."""
        if entity in (THING, NOTHING):
            return {Named: TOP if entity == THING else BOTTOM}
        return readings(entity, self._entities)

    def missing(self, entity: CellEntity) -> str:
        """For an entity with no readings, a name that this ontology lacks."""
        if isinstance(entity, str):
            return entity
        return next(name.iri for name in signature(entity) if name not in self._entities)

    def members(self, expression: Expression) -> Ids:
        if isinstance(expression, Relation) and relates_values(expression):
            # Numbered in sorted order, so that the same counterexamples are drawn in every process.
            for text in sorted({normalised_value(value) for _, value in value_pairs(self._index, expression)}):
                self._values.setdefault(text, len(self._values))
        return shared_members(
            self._index, expression, self._common, lambda value: self._values[normalised_value(value)]
        )
