"""The members of both sides' classes and properties, among the shared individuals."""

from collections.abc import Callable, Mapping

import numpy as np

from ...base.order import Ranks
from ...ontologies.index import Ids, unpack
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.iris import TABLE
from ...ontologies.model.literals import Literal
from ...ontologies.model.relations import Computed, DataProperty, Entity, Expression, Relation, relates_values
from ...ontologies.vocabulary import Vocabulary
from ..entities import signature
from ..overlap import NO_OVERLAP, NONE, Overlap, shared_members
from .samples import NO_CUT, ranks_of
from .survey import TeacherSurvey


class Extents:
    """`made_from` holds, for a property of either side, the individuals that were linked by its facts."""

    def __init__(
        self,
        survey: TeacherSurvey,
        learner: Vocabulary,
        value_code: Callable[[Literal], int],
        made_from: Mapping[str, Ids] = {},
    ) -> None:
        self.survey, self.learner, self.made_from = survey, learner, made_from
        self._code = value_code
        self._numbers = np.full(learner.index.size, -1, np.int64)
        self._numbers[survey.shared] = survey.shared
        self._is_populated = sum(len(each) > 0 for each in survey.members.values()) > len(survey.outline) / 10
        self.has_values = any(e.kind == "data-property" and e.iri in survey.members for e in survey.outline)
        """Whether the teacher sent values. If not, a data property's members are the holders of a value."""

    def of_source(self, source: Entity) -> Ids:
        told = self.survey.holders if self.by_holders(source) else self.survey.members
        return told.get(source.iri, NONE)

    def members_matter(self, source: Entity) -> bool:
        """Whether its rows rest on members: its own, or those of its neighbours in a populated ontology.

        Two schemas often share a few individuals, such as borrowed units, which bear on hardly any row.
        """
        return self._is_populated or bool(len(self.of_source(source)))

    def is_sampled(self, source: Entity) -> bool:
        return self.survey.samples is not None and source.iri in self.survey.samples.partial

    def ranks(self, entity: Entity, items: Ids) -> Ranks:
        """Of members of this entity, in the samples' order."""
        assert self.survey.samples is not None
        by_value = isinstance(entity, DataProperty) and self.has_values
        kind = "property" if isinstance(entity, Role) else "data-property" if by_value else "class"
        return ranks_of(self.survey.samples.order, items, kind)

    def cut(self, source: Entity) -> int:
        """The rank up to which the teacher has told all of this entity's members."""
        return int(self.ranks(source, self.of_source(source)).max()) if self.is_sampled(source) else NO_CUT

    def up_to_cut(self, source: Entity, items: Ids) -> Ids:
        """The items of which it is known whether they are members."""
        return items[self.ranks(source, items) <= np.uint64(self.cut(source))] if self.is_sampled(source) else items

    def by_holders(self, expression: Expression) -> bool:
        return isinstance(expression, Relation) and relates_values(expression) and not self.has_values

    def of_target(self, target: Expression) -> Ids:
        return shared_members(self.learner.index, target, self._numbers, self._code if self.has_values else None)

    def overlap(self, source: Entity, target: Expression, theirs: Ids | None = None) -> Overlap:
        """`theirs` is the target's members, if the caller already has them."""
        if source.iri in self.survey.withheld or not len(self.survey.shared):
            return NO_OVERLAP
        told = self.survey.values.get(source.iri) if isinstance(source, DataProperty) else None
        if not (told and told.texts and isinstance(target, Relation) and relates_values(target)):
            return self._by_members(source, target, theirs)
        # Hashes show only which values are equal. In a graph that is enough, unless many are not.
        is_graph = not (source.iri.startswith(TABLE) or isinstance(target, Computed))
        equal = self._by_members(source, target, theirs) if is_graph else NO_OVERLAP
        if is_graph and (not isinstance(target, DataProperty) or 10 * min(equal.counts[1:]) <= len(equal.both)):
            return equal
        from ..values.columns import value_overlap  # It imports Arrow, which is slow.

        close = value_overlap(told, self.learner, target)
        return equal if is_graph and len(close.both) <= len(equal.both) else close

    def _by_members(self, source: Entity, target: Expression, theirs: Ids | None) -> Overlap:
        iris = [source.iri, *(name.iri for name in signature(target))] if self.made_from else []
        ours, theirs = (
            self.independent(source, items, iris)
            for items in (self.of_source(source), self.of_target(target) if theirs is None else theirs)
        )
        return Overlap.of(ours, self.up_to_cut(source, theirs))

    def independent(self, source: Entity, items: Ids, iris: list[str]) -> Ids:
        """Without the facts about individuals that these properties linked, which agree by construction."""
        linked = [self.made_from[iri] for iri in iris if iri in self.made_from]
        if not linked or isinstance(source, Named):
            return items
        ends = (items,) if self.by_holders(source) else unpack(items)[: 2 if isinstance(source, Role) else 1]
        return items[~np.any([np.isin(end, np.concatenate(linked)) for end in ends], axis=0)]
