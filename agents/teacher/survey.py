"""A whole ontology, as the teacher tells it: the outline, and each entity's members among the shared."""

import numpy as np

from ...alignments.outline_axioms import axioms_among
from ...ontologies.index import Ids, pack, unpack
from ...protocols.messages import LessonKind
from ...protocols.payloads import Listing, Listings, OutlineEntry
from ..session.ledger import Allowance
from ..session.shared import SharedNames
from .capped import pay_for_list
from .syllabus import Lesson, Syllabus
from .values import value_listings


class Surveyor:
    """A list is told whole or not at all, since the learner would take a part for the whole.

    `most` is the longest that the learner wants.
    """

    def __init__(
        self, syllabus: Syllabus, shared: SharedNames, most: int | None, allowance: Allowance | None
    ) -> None:
        self._syllabus = syllabus
        self._places = np.full(syllabus.index.named_count, -1)
        self._places[shared.in_order] = np.arange(len(shared))
        self.told: dict[tuple[str, LessonKind], Lesson] = {}
        """The lists that have shared members, with only those."""
        self.withheld: dict[tuple[str, LessonKind], Lesson] = {}
        self._is_cut = False
        self._with_members: set[tuple[str, LessonKind]] = set()
        self._representatives = representatives = shared.representatives(len(self._places))
        lists: dict[tuple[str, LessonKind], Lesson] = {(each.iri, each.kind): each for each in syllabus.teachable}
        for iri, holders in syllabus.holders.items():
            lists[iri, "data-property"] = holders
        for key, whole in lists.items():
            lesson = whole.as_shared(representatives)
            # An empty list counts against the cap too. Otherwise the cap's remainder would show which lists are
            # empty.
            if allowance and not pay_for_list(allowance, lesson):
                self.withheld[key], self._is_cut = lesson, True
            elif count := len(lesson.members):
                self._with_members.add(key)
                (self.told if count <= (most or count) else self.withheld)[key] = lesson

    def listings(self, *, with_axioms: bool) -> Listings:
        """Naming an entity reveals that its list is not empty.

        So under a cap, it is named only once that list has been counted.
        """
        syllabus = self._syllabus
        outline = syllabus.outline_among(self._with_members) if syllabus.needs_shared else syllabus.outline
        found = [self._listing(OutlineEntry.model_validate(entry, from_attributes=True)) for entry in outline or ()]
        named = {entry.entity for entry in outline or ()}
        axioms = axioms_among(syllabus.index.tbox, named) if with_axioms and not syllabus.is_bare else []
        told = {iri: lesson for (iri, _), lesson in self.told.items() if lesson.kind == "data-property"}
        properties = [each.entity.iri for each in found if each.entity.kind == "data-property"]
        values = value_listings(syllabus.index, properties, told, self._representatives, self._places)
        return Listings(listings=found, values=values, axioms=axioms, cut=self._is_cut)

    def _listing(self, entity: OutlineEntry) -> Listing:
        key: tuple[str, LessonKind] = entity.iri, entity.kind
        if (lesson := self.told.get(key)) is None:
            return Listing(entity=entity, told="withheld" if key in self.withheld else "members")
        subjects, objects = _placed(lesson, self._places)
        told = "members" if lesson.kind == entity.kind else "holders"
        gaps = np.diff(subjects, prepend=0).tolist()
        return Listing(entity=entity, told=told, subjects=gaps, objects=objects.tolist())


def _placed(lesson: Lesson, places: Ids) -> tuple[Ids, Ids]:
    if lesson.kind == "class":
        return np.sort(places[lesson.members]), lesson.members[:0]
    subjects, objects = unpack(lesson.members)
    return unpack(np.sort(pack(places[subjects], places[objects] if lesson.kind == "property" else objects)))
