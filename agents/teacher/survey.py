"""A whole ontology, as the teacher tells it: the outline, and each entity's members among the shared."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from ...ontologies.index import Ids, pack, unpack
from ...protocols.payloads import Listing, Listings, OutlineEntry
from ..session.shared import SharedNames
from .syllabus import Lesson, Syllabus


def listings(syllabus: Syllabus, shared: SharedNames, may_tell: Callable[[Lesson], bool]) -> Listings:
    """`may_tell` is asked about each whole list, since the learner would take a part for the whole."""
    places = np.full(syllabus.index.named_count, -1)
    places[shared.in_order] = np.arange(len(shared))
    representatives = shared.representatives(len(places))
    lessons = {(lesson.iri, lesson.kind): lesson for lesson in syllabus.lessons}
    found = []
    for entity in (OutlineEntry(**asdict(entry)) for entry in syllabus.outline or ()):
        lesson = lessons.get((entity.iri, entity.kind)) or syllabus.holders.get(entity.iri)
        if lesson is None or not len((lesson := lesson.as_shared(representatives)).members):
            found.append(Listing(entity=entity))
        elif not may_tell(lesson):
            found.append(Listing(entity=entity, told="withheld"))
        else:
            subjects, objects = _placed(lesson, places)
            told = "members" if lesson.kind == entity.kind else "holders"
            gaps = np.diff(subjects, prepend=0).tolist()
            found.append(Listing(entity=entity, told=told, subjects=gaps, objects=objects.tolist()))
    return Listings(listings=found)


def _placed(lesson: Lesson, places: Ids) -> tuple[Ids, Ids]:
    if lesson.kind == "class":
        return np.sort(places[lesson.members]), lesson.members[:0]
    subjects, objects = unpack(lesson.members)
    return unpack(np.sort(pack(places[subjects], places[objects] if lesson.kind == "property" else objects)))
