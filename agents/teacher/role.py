"""The teacher's role: it meets the learner, and then offers each lesson or its whole ontology."""

from collections.abc import Iterable

import numpy as np

from ...learner.validation.evidence import Talk
from ...protocols.messages import Done, Meet, Offer, OfferAll, Outcome, Refusal, Side, Survey, SurveyRequest
from ...protocols.payloads import paged
from ...protocols.states import Conversation
from ...runs.schema import Disclosed, Seen, TaughtLesson, TeacherSummary, Untaught
from ..session.ledger import Ledger, subjects
from ..session.meeting import OnMeeting, Refused, check_overlap, meet_learner
from ..session.party import Script, raise_refusal
from ..session.shared import MeetingFile, Met, SharedNames
from .answers import Responder
from .survey import listings
from .syllabus import Lesson, Syllabus


class TeacherRole:
    """`met` replaces the meeting when one process holds both sides."""

    side: Side = "teacher"

    def __init__(
        self,
        syllabus: Syllabus,
        ledger: Ledger | None = None,
        *,
        met: Met | None = None,
        meeting_file: MeetingFile | None = None,
        on_meeting: OnMeeting = lambda *_: None,
    ) -> None:
        self.syllabus = syllabus
        self.shared: SharedNames | None = None
        self._ledger = ledger
        self._met, self._meeting_file, self._on_meeting = met, meeting_file or MeetingFile(), on_meeting
        self._conversation = Conversation()
        self._surveyed: list[TaughtLesson] = []

    def script(self, conversation: Conversation) -> Script:
        self._conversation, self._surveyed = conversation, []
        try:
            if self.syllabus.in_the_open:
                conversation.version = 1  # It has all that the open mode needs, and older peers speak it.
                yield from self._give_lessons(None)
            else:
                shared = yield from self._meet()
                yield from self._give_lessons(shared) if self.syllabus.outline is None else self._survey(shared)
        except Refused as refused:
            if conversation.refusal is None:
                yield Refusal(reason=str(refused))
        yield Done()

    def salvage(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def go_live(self) -> None:
        """A teacher keeps no clock."""

    def checkpoint(self) -> None:
        self._meeting_file.save()

    def summary(self, notes: Iterable[str] = ()) -> TeacherSummary:
        """It lists each lesson or, of a whole ontology, each entity that has shared members."""
        raise_refusal(self._conversation)
        disclosure = self._conversation.disclosure
        lessons = self._surveyed or [
            _taught(lesson, told.outcome, told.totals, Seen.of(told))
            for lesson in self.syllabus.lessons
            if (told := disclosure.lessons.get((lesson.iri, lesson.kind))) and told.outcome
        ]
        statuses, skipped = [lesson.status for lesson in lessons], self.syllabus.skipped
        overall = "budget" if "budget" in statuses else "aligned"
        return TeacherSummary(
            status=statuses[0] if len(statuses) == 1 and statuses != ["surveyed"] else overall,
            lessons=lessons,
            untaught=[Untaught(iri=iri, status="not offered", reason=why) for iri, why in skipped.items()],
            labels=sum(lesson.labels for lesson in lessons),
            rounds=sum(lesson.rounds for lesson in lessons),
            disclosed=Disclosed(**disclosure.totals),
            shared=disclosure.shared,
            outlined=disclosure.outlined,
            notes=list(notes),
        )

    def _meet(self) -> Talk[SharedNames]:
        syllabus = self.syllabus
        if self._met is None:
            meet, secret = Meet(link=syllabus.link.on_wire, salt=syllabus.salt), self._meeting_file.secret()
            self.shared = yield from meet_learner(meet, syllabus.entries(), secret, self._accept, self._on_meeting)
        else:
            self.shared = self._met.teacher  # One user set the bounds for both sides, and the learner applies them.
        self._conversation.disclosure.shared = len(self.shared)
        self._meeting_file.keep(self.shared)
        self._on_meeting(1, 1, len(self.shared))
        return self.shared

    def _accept(self, count: int) -> None:
        least, most = self.syllabus.settings.least_shared, self.syllabus.settings.most_shared
        check_overlap(count, int(self.syllabus.needs_shared) if least is None else least, most)

    def _give_lessons(self, shared: SharedNames | None) -> Talk[None]:
        syllabus = self.syllabus
        for position, lesson in enumerate(syllabus.lessons):
            # After a restart the draws must be new ones, since the learner has fitted to the old.
            rng = np.random.default_rng([syllabus.settings.seed, 0, position, self._conversation.opened_at])
            responder = Responder(syllabus, lesson, shared, rng, self._ledger)
            heard = yield Offer(
                iri=lesson.iri,
                kind=lesson.kind,
                link=syllabus.link.on_wire,
                salt=syllabus.salt,
                remaining=len(syllabus.lessons) - position - 1,
            )
            while not isinstance(heard, Outcome | Refusal):
                heard = yield responder.answer(heard)
            if isinstance(heard, Refusal):
                return

    def _survey(self, shared: SharedNames) -> Talk[None]:
        syllabus = self.syllabus
        request = yield OfferAll(link=syllabus.link.on_wire, salt=syllabus.salt)
        if not isinstance(request, SurveyRequest):
            return

        def may_tell(lesson: Lesson) -> bool:
            count = len(lesson.members)
            allowed = count <= (request.most or count) and self._within_cap(lesson)
            outcome = Outcome(status="surveyed" if allowed else "budget", labels=count * allowed, rounds=0)
            self._surveyed.append(_taught(lesson, outcome, {"teacher": outcome.labels, "learner": 0}, Seen()))
            return allowed

        told = listings(syllabus, shared, may_tell)
        pages, labels = paged(told), sum(taught.labels for taught in self._surveyed)
        for number, page in enumerate(pages, start=1):
            yield Survey(entities=len(told.listings), labels=labels, data=page, more=number < len(pages))

    def _within_cap(self, lesson: Lesson) -> bool:
        if self._ledger is None:
            return True
        labelled = subjects(self.syllabus.index, lesson.kind, lesson.members.tolist())
        return self._ledger.grant(lesson.iri, labelled, whole=True) > 0


def _taught(lesson: Lesson, outcome: Outcome, disclosed: dict[Side, int], seen: Seen) -> TaughtLesson:
    claimed = outcome.model_dump(exclude={"type"})
    return TaughtLesson(
        iri=lesson.iri, title=lesson.title, kind=lesson.kind, disclosed=disclosed, seen=seen, **claimed
    )
