"""One ontology as the matcher sees it: entities with their names, members and places in the outline."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from ...base.order import Ranks
from ...ontologies.index import Bits, Floats, Ids
from ...ontologies.index.matrices import row, transitive_closure
from ...ontologies.model.concepts import Named, Role, disjunction
from ...ontologies.model.relations import ENTITIES, Entity, Expression, TermKind, Union
from ...ontologies.vocabulary import decoded, local_name
from ..entities import signature
from ..outline import OutlineEntry, outline_of
from .extents import Extents
from .name_tables import NameTable
from .samples import NO_CUT
from .sparse import incidence, ones, overlaps, places

KINDS: tuple[TermKind, ...] = tuple(ENTITIES)
_MOST_PARTS = 4
_BRANCH = 4
_NEARLY_ALL = 0.9


class EntityTable:
    """An entity's number is its place in `entities`."""

    def __init__(
        self,
        entries: Sequence[OutlineEntry],
        entities: Sequence[Entity],
        members: Sequence[Ids],
        extents: Extents,
        cuts: Sequence[int] | None = None,
    ) -> None:
        self.cuts = np.array([NO_CUT] * len(entities) if cuts is None else cuts, np.uint64)
        """For each entity, the rank up to which its members are known."""
        self.sampled_shares = (self.cuts + 1.0) / NO_CUT
        """For each entity, about what share of its members that is."""
        self._ranks = cache(lambda number: np.sort(extents.ranks(entities[number], members[number])))
        self.entries, self.entities, self.members = entries, entities, members
        self.numbers = {entity: number for number, entity in enumerate(entities)}
        self.kinds = np.array([KINDS.index(entry.kind) for entry in entries], np.int64)
        self.sizes = np.array([len(items) for items in members], np.float64)
        self.inverted = np.array([isinstance(each, Role) and each.inverse for each in entities], np.bool_)
        self.names = NameTable(entries)
        self.parents = self._links([(entry.kind, entry.parents) for entry in entries])
        self.broader = self._links([(entry.kind, entry.parents + entry.broader) for entry in entries])
        """Parents, broader concepts and wholes."""
        self.domains = self._links([("class", sum(entry.domains, entry.usual_domains)) for entry in entries])
        self.ranges = self._links([("class", sum(entry.ranges, entry.usual_ranges)) for entry in entries])

    @staticmethod
    def of_teacher(extents: Extents) -> "EntityTable":
        entries = list({entry.entity: entry for entry in extents.survey.outline}.values())
        entities = [entry.entity for entry in entries]
        return EntityTable(
            entries,
            entities,
            [extents.of_source(entity) for entity in entities],
            extents,
            list(map(extents.cut, entities)),
        )

    @staticmethod
    def of_learner(extents: Extents, *, inverses: bool) -> "EntityTable":
        """With `inverses`, each populated property's inverse is an entity too, unless it has a name."""
        entries = list(outline_of(extents.learner))
        entities = [entry.entity for entry in entries]
        members = [extents.of_target(entity) for entity in entities]
        told = {(steps[0], head) for steps, head in extents.learner.index.tbox.role_inclusions if len(steps) == 1}
        inverse = [(sub, sup) for sub, sup in told if sub.inverse != sup.inverse]
        named = {r.iri for sub, sup in inverse if (sup, sub) in told or sub.iri == sup.iri for r in (sub, sup)}
        for entry, items in list(zip(entries, members, strict=True)):
            if inverses and entry.kind == "property" and len(items) and entry.iri not in named:
                entries.append(replace(entry, parents=(), domains=entry.ranges, ranges=entry.domains))
                entities.append(Role(entry.iri, inverse=True))
                members.append(extents.of_target(entities[-1]))
        return EntityTable(entries, entities, members, extents)

    def __len__(self) -> int:
        return len(self.entities)

    def sizes_up_to(self, numbers: Ids, cuts: Ranks) -> Floats:
        """How many members each of these entities has up to the cut beside it, as a sample can be compared with."""
        sizes = self.sizes[numbers]
        for at in np.flatnonzero(cuts < self.cuts[numbers]).tolist():
            sizes[at] = np.searchsorted(self._ranks(int(numbers[at])), cuts[at], "right")
        return sizes

    def _comparable_sizes(self, firsts: Ids, seconds: Ids) -> tuple[Floats, Floats]:
        return self.sizes_up_to(firsts, self.cuts[seconds]), self.sizes_up_to(seconds, self.cuts[firsts])

    def name(self, number: int) -> str:
        return "inverse " * bool(self.inverted[number]) + decoded(local_name(self.entries[number].iri))

    def ancestors(self, number: int) -> list[int]:
        return row(self.above, number).tolist()

    def union(self, numbers: Sequence[int]) -> Expression:
        parts = [self.entities[number] for number in numbers]
        relations = [part for part in parts if not isinstance(part, Named)]
        if relations:
            return Union(tuple(relations)) if len(relations) > 1 else relations[0]
        return disjunction(part for part in parts if isinstance(part, Named))

    def parts(self, expression: Expression) -> list[int | None]:
        """The numbers of the classes and properties that an expression names."""
        return [self.numbers.get(name) for name in signature(expression)]

    @cached_property
    def above(self) -> csr_array:
        return csr_array(transitive_closure(csr_array(self.parents.astype(np.bool_))).astype(np.float64))

    @cached_property
    def branches(self) -> csr_array:
        """Ones between an entity and those that are up to `_BRANCH` steps broader."""
        reached = self.broader
        for _ in range(_BRANCH - 1):
            reached = ones(csr_array(self.broader + reached @ self.broader))
        return reached

    @cached_property
    def lineage(self) -> csr_array:
        """Ones between an entity and itself, its ancestors and its descendants."""
        return csr_array(((self.above + self.above.T + eye_array(len(self))) > 0).astype(np.float64))

    def overlaps(self, other: "EntityTable") -> csr_array:
        """How many members each entity shares with each of the other side's, of its own kind."""
        # Items of different kinds may be equal as numbers, so each kind has a product of its own.
        total = csr_array((len(self), len(other)))
        for kind in range(len(KINDS)):
            ours, theirs = (
                [items if own == kind else items[:0] for items, own in zip(side.members, side.kinds, strict=True)]
                for side in (self, other)
            )
            total = total + overlaps(ours, theirs)
        return csr_array(total)

    @cached_property
    def _own_overlaps(self) -> csr_array:
        return self.overlaps(self)

    @cached_property
    def compositions(self) -> dict[int, tuple[int, ...]]:
        """For each property whose pairs are the union of a few others' that are not under it, those others.

        Either the outline is incomplete, or the data does not show what such a property means.
        """
        if not self.sizes[self.kinds == KINDS.index("property")].any():
            return {}
        both = self._own_overlaps
        both = csr_array(both - both.multiply(self.lineage))
        (wholes, parts), sizes = places(both), self.sizes
        of_wholes, of_parts = self._comparable_sizes(wholes, parts)
        inside = (both.data >= _NEARLY_ALL * of_parts) & (both.data < _NEARLY_ALL * of_wholes)
        inside &= self.kinds[wholes] == KINDS.index("property")
        options = csr_array((both.data[inside], (wholes[inside], parts[inside])), shape=both.shape)
        found = {}
        for whole in np.flatnonzero((options.sum(axis=1) >= _NEARLY_ALL * sizes) & (sizes > 0)).tolist():
            span = slice(options.indptr[whole], options.indptr[whole + 1])
            largest = options.indices[span][
                np.lexsort((self.inverted[options.indices[span]], np.negative(options.data[span])))
            ]
            left, chosen = self.members[whole], []
            for part in largest[: 2 * _MOST_PARTS].tolist():
                rest = np.setdiff1d(left, self.members[part], assume_unique=True)
                size = self.sizes_up_to(np.array([part]), self.cuts[[whole]])[0]
                if len(chosen) < _MOST_PARTS and len(left) - len(rest) > size / 2:
                    left = rest
                    chosen.append(part)
            if len(left) <= (1 - _NEARLY_ALL) * sizes[whole]:
                found[whole] = tuple(chosen)
        return found

    @cached_property
    def has_twin(self) -> Bits:
        """Whether another entity has nearly the same members, or a few others together have."""
        both = self._own_overlaps
        rows, columns = places(both)
        is_same = both.data >= _NEARLY_ALL * np.maximum(*self._comparable_sizes(rows, columns))
        twins = rows[is_same & (rows != columns) & ~self.inverted[columns]]
        return np.isin(np.arange(len(self)), [*twins, *self.compositions])

    @cached_property
    def outranked(self) -> Bits:
        """Of a class and a subclass with the same members, the one less likely to be meant.

        That is the wider, unless the other's name only qualifies it, as Submitted_Paper does Paper.
        """
        both = csr_array(self._own_overlaps.multiply(self.above))
        losers = np.zeros(len(self), np.bool_)
        ends = places(both)
        sizes = self._comparable_sizes(*ends)[1]
        for narrow, wide, count, size in zip(*ends, both.data, sizes, strict=True):
            if narrow != wide and count >= _NEARLY_ALL * size:
                if self.above[wide, narrow]:
                    losers[max(narrow, wide)] = True
                else:
                    losers[narrow if self.names.mentioned(wide, self.names, [narrow]) == 1 else wide] = True
        return losers

    def _links(self, targets: list[tuple[TermKind, tuple[str, ...]]]) -> csr_array:
        rows = [{self.numbers.get(ENTITIES[kind](iri), -1) for iri in iris} - {-1} for kind, iris in targets]
        return incidence([sorted(each) for each in rows], len(self))
