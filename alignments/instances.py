"""Testing correspondences on the individuals that two ontologies share."""

from functools import partial

import numpy as np

from ..base.options import option
from ..ontologies.index import Ids, pack, unpack
from ..ontologies.index.extensions import members, pairs, value_pairs
from ..ontologies.model.concepts import BOTTOM, TOP, Named
from ..ontologies.model.iris import NOTHING, THING
from ..ontologies.model.relations import DataProperty, Entity, Expression, Relation, relates_values
from ..ontologies.model.values import normalised_value
from ..ontologies.notation import manchester
from ..ontologies.vocabulary import Vocabulary
from .correspondences import CellEntity, Comparison, Correspondence
from .entities import KIND_NAMES, MINTED_EXPRESSION, entities_of, iri_of, readings, signature
from .evaluation_schema import CheckedCell, MemberCounts, StatedCell
from .links import Link, keys, link_advice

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
        common = np.intersect1d(source, target, assume_unique=True)
        counts = MemberCounts(source=len(source), target=len(target), both=len(common))
        either = counts.source + counts.target - counts.both
        checked = partial(checked, members=counts, jaccard=counts.both / either if either else None)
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
                return checked(verdict="untestable", reason="its relation says nothing about members")
        if not tested:
            return checked(verdict="untestable", reason="no shared member could refute it")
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
        index = self._index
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
