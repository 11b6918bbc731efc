"""A whole ontology, as the teacher tells it: the outline, and each entity's members among the shared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...alignments.matching.samples import ranks_of
from ...alignments.outline_axioms import axioms_among
from ...base.order import CommonOrder, pairs_up_to
from ...ontologies.index import Ids, pack, unpack
from ...protocols.messages import LessonKind, MoreMembers, SurveyRequest
from ...protocols.payloads import Listing, Listings, OutlineEntry, ValueListing
from ..session.ledger import Allowance
from ..session.meeting import Refused
from ..session.shared import SharedNames
from .capped import pay_for_list
from .syllabus import Lesson, Syllabus
from .values import value_listings

_Key = tuple[str, LessonKind]


class Surveyor:
    """With a `limit` it tells each entity's first members in a common order, for which it has this `share`.

    With none, a list is told whole or not at all, since the learner would take a part for the whole.
    """

    def __init__(
        self,
        syllabus: Syllabus,
        shared: SharedNames,
        request: SurveyRequest,
        allowance: Allowance | None,
        limit: int,
        share: str,
    ) -> None:
        self._syllabus, self._allowance, self._limit = syllabus, allowance, limit
        self._share = share if limit else ""
        self._order = CommonOrder(shared.in_order, share, request.share)
        self._everybody = self._order.arranged(shared.ids) if limit else shared.ids
        self._ranks = self._order.ranks(self._everybody)
        self._places = np.full(syllabus.index.named_count, -1)
        self._places[shared.in_order] = np.arange(len(shared))
        self._representatives = shared.representatives(len(self._places))
        self.told: dict[_Key, Lesson] = {}
        """The lists that have shared members, with only those that are told."""
        self.withheld: dict[_Key, Lesson] = {}
        self._partial: set[_Key] = set()
        self._is_cut = False
        self._with_members: set[_Key] = set()
        self._listed: list[_Key] = []
        self._lists: dict[_Key, Lesson] = {(each.iri, each.kind): each for each in syllabus.teachable}
        self._lists |= {(iri, "data-property"): holders for iri, holders in syllabus.holders.items()}
        for key in self._lists:
            self._tell(key, min(request.count or limit, limit))
            if key in self.told and len(self.told[key].members) > (request.most or np.inf):
                self.withheld[key] = self.told.pop(key)

    def listings(self, *, with_axioms: bool) -> Listings:
        """Naming an entity reveals that its list is not empty.

        So under a cap, it is named only once a member has been counted.
        """
        syllabus = self._syllabus
        outline = syllabus.outline_among(self._with_members) if syllabus.needs_shared else syllabus.outline
        self._listed = [(entry.iri, entry.kind) for entry in outline or ()]
        found = [self._listing(OutlineEntry.model_validate(entry, from_attributes=True)) for entry in outline or ()]
        named = {entry.entity for entry in outline or ()}
        axioms = axioms_among(syllabus.index.tbox, named) if with_axioms and not syllabus.is_bare else []
        values = self._values(self._listed)
        return Listings(listings=found, values=values, axioms=axioms, cut=self._is_cut, share=self._share)

    def more(self, request: MoreMembers) -> Listings:
        """Longer samples, each from its first member on. The outline is not repeated."""
        if max(request.entities) >= len(self._listed):
            raise Refused("the learner asked about an entity that was not listed")
        keys = [key for place in sorted(set(request.entities)) if (key := self._listed[place]) in self._partial]
        keys = [key for key in keys if key in self.told]
        for key in keys:
            self._tell(key, max(min(request.count, self._limit), len(self.told[key].members)))
        found = [self._listing(OutlineEntry(iri=iri, kind=kind)) for iri, kind in keys]
        return Listings(listings=found, values=self._values(keys), cut=self._is_cut)

    def _tell(self, key: _Key, count: int) -> None:
        """The first `count` members or, with 0, all."""
        whole = self._lists[key].as_shared(self._representatives)
        members, is_whole = self._first(whole, count) if count else (whole.members, True)
        # An empty list counts against the cap too. Otherwise the cap's remainder would show which lists are empty.
        if self._allowance and not (is_whole and pay_for_list(self._allowance, whole)):
            paid = self._pay_up_to(whole, members, is_whole) if count else None
            if paid is None or len(paid) < len(members) or is_whole:
                self._is_cut, is_whole = True, False
            members = members[:0] if paid is None else paid
        if len(members):
            self._with_members.add(key)
            self.told[key] = replace(whole, members=np.sort(members))
            self._partial.discard(key) if is_whole else self._partial.add(key)
        elif not is_whole and key not in self.told:
            self.withheld[key] = whole

    def _first(self, lesson: Lesson, count: int) -> tuple[Ids, bool]:
        """They are known to be all only if they are fewer than `count`. A holder's values are not split."""
        ranks = ranks_of(self._order, lesson.members, lesson.kind)
        first = np.argsort(ranks, kind="stable")
        kept = first[ranks[first] < ranks[first[count]]] if len(first) > count else first
        return lesson.members[kept], len(first) < count

    def _pay_up_to(self, lesson: Lesson, members: Ids, is_whole: bool) -> Ids | None:
        """Those of the first members that the cap covers, with everybody before them.

        Pairs and values cannot be paid for one by one, so a sample of them costs as much as the whole list.
        """
        assert self._allowance is not None
        if lesson.kind != "class":
            return members if pay_for_list(self._allowance, lesson) else None
        way = self._everybody[: None if is_whole else self._reach(members, "class")]
        return members[np.isin(members, way[: self._allowance.grant(lesson.iri, "class", way.tolist())])]

    def _reach(self, members: Ids, kind: LessonKind) -> int:
        """How many individuals, or pairs, come up to the last of these members."""
        cut = ranks_of(self._order, members, kind).max()
        if kind == "property":
            return pairs_up_to(int(cut), len(self._everybody))
        return int(np.searchsorted(self._ranks, cut, "right"))

    def _values(self, keys: Sequence[_Key]) -> list[ValueListing]:
        properties = [iri for iri, kind in keys if kind == "data-property"]
        told = {iri: lesson for (iri, _), lesson in self.told.items() if lesson.kind == "data-property"}
        return value_listings(self._syllabus.index, properties, told, self._representatives, self._places)

    def _listing(self, entity: OutlineEntry) -> Listing:
        key: _Key = entity.iri, entity.kind
        if (lesson := self.told.get(key)) is None:
            return Listing(entity=entity, told="withheld" if key in self.withheld else "members")
        subjects, objects = _placed(lesson, self._places)
        stated = len(subjects if lesson.kind == "property" else np.unique(subjects))
        return Listing(
            entity=entity,
            told="members" if lesson.kind == entity.kind else "holders",
            subjects=np.diff(subjects, prepend=0).tolist(),
            objects=objects.tolist(),
            partial=key in self._partial,
            implied=max(self._reach(lesson.members, lesson.kind) - stated, 0) if key in self._partial else 0,
        )


def _placed(lesson: Lesson, places: Ids) -> tuple[Ids, Ids]:
    if lesson.kind == "class":
        return np.sort(places[lesson.members]), lesson.members[:0]
    subjects, objects = unpack(lesson.members)
    return unpack(np.sort(pack(places[subjects], places[objects] if lesson.kind == "property" else objects)))
