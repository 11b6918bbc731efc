"""The teacher's role: it meets the learner, and then offers each lesson or its whole ontology."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ...base.order import new_share
from ...learner.validation.evidence import Talk
from ...protocols.disclosure import Totals
from ...protocols.messages import (
    Content,
    Done,
    Meet,
    MoreMembers,
    Next,
    Offer,
    OfferAll,
    Outcome,
    Refusal,
    Rows,
    Side,
    Survey,
    SurveyRequest,
)
from ...protocols.payloads import Listings, ReturnedRows
from ...protocols.states import Conversation
from ...runs.schema import Disclosed, Seen, TaughtLesson, TeacherSummary, Untaught
from ..session.ledger import Allowance, Ledger
from ..session.meeting import OnMeeting, Refused, check_overlap, hear_document, meet_learner, say_document
from ..session.party import Script, raise_refusal
from ..session.shared import MeetingFile, Met, SharedNames
from ..settings import AGENTS_MEMBERS
from .answers import Responder, within
from .capped import CappedResponder
from .survey import Surveyor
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
        self.returned: ReturnedRows | None = None
        self._ledger = ledger
        self._met, self._meeting_file, self._on_meeting = met, meeting_file or MeetingFile(), on_meeting
        self._conversation = Conversation()
        self._surveyed: list[TaughtLesson] = []
        self._notes: list[str] = []

    def script(self, conversation: Conversation) -> Script:
        self._conversation, self._surveyed, self.returned = conversation, [], None
        try:
            if self.syllabus.in_the_open:
                conversation.version = 1  # It has all that the open mode needs, and older peers speak it.
                conversation.disclosure.in_the_open = int(self.syllabus.known.sum())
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
            _taught(lesson, told.outcome, disclosure.totals_of(told), Seen.of(told))
            for lesson in self.syllabus.teachable
            if (told := disclosure.lessons.get((lesson.iri, lesson.kind))) and told.outcome
        ]
        statuses = [lesson.status for lesson in lessons]
        named = set(disclosure.named)
        skipped = self.syllabus.skipped | {
            lesson.iri: "no shared member, so it was not named"
            for lesson in self.syllabus.lessons
            if lesson.iri not in named
        }
        for lesson in lessons:
            skipped.pop(lesson.iri, None)
        if self._ledger is not None:
            spent = f"{self._ledger.spent:,} of the cap of {self._ledger.cap:,} labels are spent on this peer"
            notes = [*notes, f"{spent}; a class's complete list costs one for each shared individual"]
        overall = "budget" if "budget" in statuses else "aligned"
        return TeacherSummary(
            status=statuses[0] if len(statuses) == 1 and statuses != ["surveyed"] else overall,
            lessons=lessons,
            untaught=[Untaught(iri=iri, status="not offered", reason=why) for iri, why in skipped.items()],
            labels=sum(lesson.labels for lesson in lessons),
            rounds=sum(lesson.rounds for lesson in lessons),
            disclosed=Disclosed.read(disclosure.totals),
            shared=disclosure.shared,
            outlined=disclosure.outlined,
            named=disclosure.named,
            notes=[*notes, *self._notes],
        )

    def _meet(self) -> Talk[SharedNames]:
        syllabus = self.syllabus
        if self._met is None:
            meet, secret = Meet(link=syllabus.link.on_wire, salt=syllabus.salt), self._meeting_file.secret()
            if syllabus.link.is_private:
                self.shared = yield from self._link(meet, secret)
            else:
                self.shared = yield from meet_learner(
                    meet, syllabus.entries(), secret, self._accept, self._on_meeting
                )
        else:
            self.shared = self._met.teacher  # One user set the bounds for both sides, and the learner applies them.
        self._conversation.disclosure.shared = len(self.shared)
        self._meeting_file.keep(self.shared)
        self._on_meeting(1, 1, len(self.shared))
        return self.shared

    def _link(self, meet: Meet, secret: bytes) -> Talk[SharedNames]:
        from ..session.match_rounds import Ballot, link_learner  # The linker is slow to import.

        syllabus, most = self.syllabus, self.syllabus.settings.most_shared
        ballot = Ballot(syllabus.vocabulary)
        shared = yield from link_learner(meet, ballot, syllabus.known, secret, most, self._accept, self._on_meeting)
        self._meeting_file.keep_links(shared, syllabus.index, ballot.table(syllabus.vocabulary, self.side))
        self._notes = [ballot.note]
        return shared

    def _accept(self, shared: SharedNames) -> None:
        least, most = self.syllabus.settings.least_shared, self.syllabus.settings.most_shared
        check_overlap(len(shared), int(self.syllabus.needs_shared) if least is None else least, most)
        if self.syllabus.outline is None and not self._lessons_for(shared):
            raise Refused(f"none of the {len(shared):,} shared individuals is a member of what it teaches")

    def _lessons_for(self, shared: SharedNames | None) -> list[Lesson]:
        """A peer is not told the name of a class that has no shared member."""
        syllabus = self.syllabus
        if self._ledger is not None:  # Leaving one out would give labels that were not counted.
            return syllabus.teachable
        if shared is None or self._met is not None or not syllabus.needs_shared:
            return syllabus.lessons
        is_shared = shared.representatives(len(syllabus.known)) >= 0
        return [lesson for lesson in syllabus.lessons if len(lesson.among(is_shared).members)]

    def _allowance(self, shared: SharedNames | None) -> Allowance | None:
        if self._ledger is None:
            return None
        known = self.syllabus.known
        in_the_open = np.where(known, np.arange(len(known)), -1)
        representatives = in_the_open if shared is None else shared.representatives(len(known))
        return Allowance(self._ledger, self.syllabus.index, representatives)

    def _give_lessons(self, shared: SharedNames | None) -> Talk[None]:
        syllabus, lessons, allowance = self.syllabus, self._lessons_for(shared), self._allowance(shared)
        for position, lesson in enumerate(lessons):
            # After a restart the draws must be new ones, since the learner has fitted to the old.
            rng = np.random.default_rng([syllabus.settings.seed, 0, position, self._conversation.opened_at])
            given = syllabus, lesson, shared, rng
            responder = CappedResponder(*given, allowance) if allowance else Responder(*given)
            offer = Offer(
                iri=lesson.iri,
                kind=lesson.kind,
                link=syllabus.link.on_wire,
                salt=syllabus.salt,
                remaining=len(lessons) - position - 1,
            )
            heard = yield offer
            labels, most = self._conversation.disclosure.lesson(offer).labels, syllabus.settings.members
            while not isinstance(heard, Outcome | Refusal):
                allowed = heard if most is None else within(heard, labels, most)
                heard = yield allowed if isinstance(allowed, Refusal) else responder.answer(allowed)
            if isinstance(heard, Refusal):
                return

    def _survey(self, shared: SharedNames) -> Talk[None]:
        syllabus = self.syllabus
        limit = min(syllabus.settings.members or (AGENTS_MEMBERS if self._met is None else 0), 2**31)
        heard = yield OfferAll(link=syllabus.link.on_wire, salt=syllabus.salt, members=limit)
        if not isinstance(heard, SurveyRequest):
            return
        if heard.share != self._conversation.disclosure.survey_share:  # Another order would give other members.
            raise Refused("a survey that is restarted must keep its order")
        share = new_share(np.random.default_rng([syllabus.settings.seed, 3]))
        surveyor = Surveyor(syllabus, shared, heard, self._allowance(shared), limit, share)
        # A learner in the same process reads the axioms from the files.
        told = surveyor.listings(with_axioms=self._met is None)
        entities = len(told.listings)
        while isinstance(heard := (yield from self._tell(told, surveyor, entities)), MoreMembers):
            told = surveyor.more(heard)
        if isinstance(heard, Rows):
            self.returned = yield from hear_document(ReturnedRows, heard)
            yield Next()

    def _tell(self, told: Listings, surveyor: Surveyor, entities: int) -> Talk[Content]:
        disclosure = self._conversation.disclosure
        disclosure.add_listings(told)  # All of it counts as told from the first page on.
        self._surveyed = []
        for status in ("surveyed", "budget"):
            for key, lesson in (surveyor.told if status == "surveyed" else surveyor.withheld).items():
                count = len(lesson.members) if status == "surveyed" else 0
                totals = {"teacher": count, "learner": 0, "implied": disclosure.implied_by_listing(key)}
                self._surveyed.append(
                    _taught(lesson, Outcome(status=status, labels=count, rounds=0), totals, Seen())
                )
        labels = sum(taught.labels for taught in self._surveyed)
        return say_document(told, partial(Survey, entities=entities, labels=labels))


def _taught(lesson: Lesson, outcome: Outcome, disclosed: Totals, seen: Seen) -> TaughtLesson:
    claimed = outcome.model_dump(exclude={"type"})
    return TaughtLesson(
        iri=lesson.iri, title=lesson.title, kind=lesson.kind, disclosed=disclosed, seen=seen, **claimed
    )
