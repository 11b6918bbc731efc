"""A teacher under a cap, which pays for each label before it looks at it.

Choosing good examples, drawing a member, or saying that none is left would all tell something of labels that were
not counted. So it answers only requests whose cost is known without looking, and draws members only in a
common order, where it can pay for everybody on the way.
"""

from collections.abc import Iterator

import numpy as np

from ...ontologies.index import unpack
from ...protocols.codec import MAX_NAMES_A_PAGE
from ...protocols.messages import (
    ASK_INSTEAD,
    Content,
    LessonKind,
    MoreExamples,
    Refusal,
    Reply,
    SampleRequest,
)
from ..session.ledger import Allowance
from ..session.shared import SharedNames
from .answers import CAP_REACHED, Responder
from .syllabus import Lesson, Syllabus


def pay_for_list(allowance: Allowance, lesson: Lesson) -> bool:
    """A complete list labels every individual, or every pair. An individual's further values count too."""
    if not allowance.grant_list(lesson.iri, lesson.kind):
        return False
    if lesson.kind != "data-property":
        return True
    further = lesson.members[1:][np.diff(unpack(lesson.members)[0]) == 0].tolist()
    return allowance.grant(lesson.iri, lesson.kind, further, whole=True) == len(further)


class CappedResponder(Responder):
    def __init__(
        self,
        syllabus: Syllabus,
        lesson: Lesson,
        shared: SharedNames | None,
        rng: np.random.Generator,
        allowance: Allowance,
    ) -> None:
        super().__init__(syllabus, lesson, shared, rng)
        self._allowance = allowance
        self._has_paid = False
        """Whether the complete list has been counted against the cap. If so, it answers as if it had no cap."""

    def answer(self, request: Content) -> Content:
        if self._has_paid or not isinstance(request, Reply | MoreExamples | SampleRequest) or not request.count:
            return super().answer(request)
        is_class = self._lesson.kind == "class"
        if is_class and not isinstance(request, SampleRequest):
            return self._give_examples(request.count)
        if is_class and isinstance(request, SampleRequest) and self._is_in_common_order(request):
            return super().answer(request)
        if not is_class or request.count >= self._known.sum():
            self._has_paid = pay_for_list(self._allowance, self._lesson)
        if self._has_paid:
            return super().answer(request)
        return CAP_REACHED if self._lesson.kind == "data-property" else Refusal(reason=ASK_INSTEAD)

    def _draw(self, count: int) -> Content:
        """Goes along the order until it has enough members, or the cap ends. Nothing past that point matters."""
        if self._has_paid:
            return super()._draw(count)
        page = self._sample.page(count)
        # Where a long name ends the page, that member has been looked at too.
        wanted = min(count, MAX_NAMES_A_PAGE, len(page) + 1)
        is_full = len(looked_at := self._sample.peek(wanted)) == wanted
        way = self._up_to(looked_at[-1]) if is_full else self._ahead
        paid = way[: self._grant(way.tolist(), "class")]
        given = self._take(self._sample, int(np.isin([item for item, _ in page], paid).sum()))
        exhausted = not is_full and len(paid) == len(way)
        return self._sample_of(given, exhausted=exhausted) if given or exhausted else CAP_REACHED

    def _in_teaching_order(self, count: int) -> Iterator[int]:
        if self._has_paid:
            return super()._in_teaching_order(count)
        return map(int, self._rng.permutation(np.flatnonzero(self._known)))

    def _has_named_every_member(self) -> bool:
        if self._has_paid:
            return super()._has_named_every_member()
        return self._examples is not None and not self._examples.page(1)

    def _grant(self, items: list[int], kind: LessonKind, *, whole: bool = False) -> int:
        return len(items) if self._has_paid else self._allowance.grant(self._lesson.iri, kind, items, whole=whole)
