"""The learner's role: it takes each lesson that is offered, and keeps what it finds."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...alignments.correspondences import Alignment
from ...alignments.links import Keys, keys, parse_link
from ...alignments.matching.survey import TeacherSurvey
from ...base.errors import InputError
from ...base.options import option
from ...base.order import new_share
from ...learner.repertoire import Repertoire
from ...learner.validation.evidence import Evidence, Talk
from ...learner.validation.loop import Inquiry, Plan, Round
from ...learner.validation.similarity import rank_ties
from ...ontologies.index import Ids
from ...ontologies.model.concepts import BOTTOM
from ...ontologies.model.relations import Entity
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import Content, Meet, Next, Offer, OfferAll, Outcome, Refusal, Reply, Rows, Side
from ...protocols.states import Conversation
from ...runs.findings import Finding
from ...runs.schema import LessonEnd, LessonStart
from ...runs.trace import Trace
from ..session.ledger import Ledger
from ..session.meeting import (
    PEER_REFUSED,
    OnMeeting,
    Refused,
    allows_open,
    check_overlap,
    meet_teacher,
    say_document,
)
from ..session.party import Script, raise_refusal
from ..session.shared import MeetingFile, Met, SharedNames
from ..settings import DEFAULT_THRESHOLD, Settings
from .remote_teacher import RemoteTeacher, Sharing
from .survey import hear_survey

if TYPE_CHECKING:
    from ..aligning.concluding import Found


class LearnerRole:
    """`aligning` is worked out from the first offer unless it is given.

    `recalled` holds, for a taught IRI, the classes that were learned for it before. `met` replaces the meeting when
    one process holds both sides, and `ledger` caps the guesses.
    """

    side: Side = "learner"

    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: Settings,
        trace: Trace | None = None,
        *,
        aligning: bool | None = None,
        on_round: Callable[[Round], None] = lambda _: None,
        met: Met | None = None,
        meeting_file: MeetingFile | None = None,
        on_meeting: OnMeeting = lambda *_: None,
        ledger: Ledger | None = None,
        recalled: Mapping[str, Sequence[str]] = {},
        ontology: str = "",
    ) -> None:
        if settings.return_rows and ledger is not None:
            raise InputError(f"{option('return_rows', True)} shows more than {option('guess_cap')} can count")
        self._ontology = ontology
        self.found: Found | None = None
        """The candidate rows, if they were needed before the conversation ended."""
        self.vocabulary, self.settings, self.aligning = vocabulary, settings, aligning
        self.link = parse_link(settings.link)
        # Made now, with no salt, so that a bad key property or link file is an error before a peer is waiting.
        self.keys: Keys = keys(vocabulary, self.link, "learner", "") if met is None else met.learner_keys
        self.shared: SharedNames | None = None
        self.survey: TeacherSurvey | None = None
        """What the teacher told of a whole ontology, in which case there are no findings."""
        self.seconds = 0.0
        self._met, self._meeting_file, self._on_meeting = met, meeting_file or MeetingFile(), on_meeting
        self._ledger, self._recalled = ledger, recalled
        self._conversation = Conversation()
        self._trace = trace or Trace(vocabulary)
        self._on_round = on_round
        self._clock = self._trace.clock()
        self._live = self._begun = self._is_salvaged = False
        self._repertoire = Repertoire(vocabulary.index, settings.language, settings.method, settings.parts)
        self._findings: list[Finding] = []

    def script(self, conversation: Conversation) -> Script:
        self._start_afresh(conversation)
        heard = yield None
        assert isinstance(heard, Meet | Offer | OfferAll)
        try:
            offer = yield from self._meet(heard, conversation)
            if isinstance(offer, OfferAll):
                yield from self._take_survey(offer, conversation)
            elif isinstance(offer, Offer):
                yield from self._take_lessons(offer, conversation)
        except Refused as refused:
            yield Refusal(reason=str(refused))

    def _meet(self, opening: Meet | Offer | OfferAll, conversation: Conversation) -> Talk[Content]:
        """Settle which individuals may be named, and give the first offer."""
        settings = self.settings
        if opening.link != self.link.on_wire:
            raise Refused(
                f"the teacher links individuals by {opening.link}, and the learner by {self.link.on_wire}; "
                f"give both the same {option('link')}"
            )
        if opening.link == "key" and self._met is None:
            self.keys = keys(self.vocabulary, self.link, "learner", opening.salt)
        accept = partial(check_overlap, least=settings.least_shared or 0, most=settings.most_shared)
        # The shared individuals come from a meeting, from the folder in a replay, or from the same process.
        if isinstance(opening, Meet) and self.link.is_private:
            self.shared = yield from self._link()
        elif isinstance(opening, Meet):
            secret = self._meeting_file.secret()
            self.shared = yield from meet_teacher(self.keys, self.link, secret, accept, self._on_meeting)
        elif self._met is None:
            self.shared = self._meeting_file.shared(self.keys)
        elif isinstance(opening, OfferAll) or not allows_open(settings):
            self.shared = self._met.learner
        if self.shared is None:
            if not allows_open(settings) or isinstance(opening, OfferAll):
                raise Refused(
                    f"it names individuals only after a private meeting, unless it has {option('open_names', True)}"
                )
            return opening
        conversation.disclosure.shared = len(self.shared)
        accept(len(self.shared))
        self._meeting_file.keep(self.shared)
        self._on_meeting(1, 1, len(self.shared))
        offer = (yield Next()) if isinstance(opening, Meet) else opening
        if self._live:
            self.go_live()  # The time limit is for learning, so it counts from here.
        return offer

    def _link(self) -> Talk[SharedNames]:
        from ..session.match_rounds import Ballot, link_teacher  # The linker is slow to import.

        ballot, secret = Ballot(self.vocabulary), self._meeting_file.secret()
        shared = yield from link_teacher(ballot, secret, self.settings.most_shared, self._on_meeting)
        self._meeting_file.keep_links(shared, self.vocabulary.index, ballot.table(self.vocabulary, self.side))
        self.keys = ballot.keys(shared)
        return shared

    def _take_survey(self, offer: OfferAll, conversation: Conversation) -> Talk[None]:
        from ...alignments.matching.doubts import Doubts  # A single lesson needs none of the matcher.

        assert self.shared is not None
        self.aligning, began = True, time.perf_counter()
        share = new_share(np.random.default_rng([self.settings.seed, 4]))
        # Which entities are in doubt depends on the learner's facts, and a cap could not count that in guesses.
        in_doubt = None if self._ledger else Doubts(self.vocabulary, self.settings.threshold)
        self.survey = yield from hear_survey(offer, self.shared, self.settings.max_labels, share, in_doubt)
        if self.settings.return_rows:
            yield from self._return_rows(self.survey)
        self.seconds = time.perf_counter() - began
        status = "budget" if self.survey.withheld or self.survey.is_cut else "surveyed"
        yield Outcome(status=status, labels=conversation.disclosure.listed, rounds=0)

    def _return_rows(self, survey: TeacherSurvey) -> Talk[None]:
        from ..aligning.concluding import accepted_rows, search_rows
        from ..aligning.returning import worded

        self.found = search_rows(survey, self.vocabulary, self.keys.made_from, self.settings)
        rows = worded(Alignment(accepted_rows(self.found), target_ontology=self._ontology), self.vocabulary)
        page = partial(Rows, rows=len(rows.rows), entities=len(rows.entities))
        if isinstance((yield from say_document(rows, page)), Refusal):
            raise Refused(PEER_REFUSED)

    def _take_lessons(self, offer: Offer, conversation: Conversation) -> Talk[None]:
        began = time.perf_counter()
        if self.aligning is None or offer.remaining:
            self.aligning = offer.remaining > 0
        names = self.keys if self.shared is None else self.shared
        sharing = Sharing(self.vocabulary.index, names, conversation.version, self._ledger, lambda: self._live)
        while isinstance(offer, Offer):
            self._trace.add(
                LessonStart(iri=offer.iri, kind=offer.kind, remaining=offer.remaining, seq=conversation.next_seq)
            )
            finding = yield from self._take(offer, sharing, conversation)
            assert finding.status != "fitted"
            disclosure = conversation.disclosure
            self._findings.append(replace(finding, disclosed=disclosure.totals_of(disclosure.lesson(offer))))
            self._trace.add(LessonEnd(iri=offer.iri, status=finding.status, definition=finding.definition))
            self.seconds = time.perf_counter() - began
            if sharing.may_tell_outcome(offer, finding.evidence):
                is_too_new = finding.status == "approximate" and conversation.version == 1
                status = "stalled" if is_too_new else finding.status
                offer = yield Outcome(status=status, labels=finding.labels, rounds=finding.rounds)
            else:
                offer = yield Outcome(status="budget", labels=finding.labels, rounds=0)

    def salvage(self, conversation: Conversation) -> None:
        self._start_afresh(conversation)
        self.aligning = self.aligning or len(conversation.disclosure.lessons) > 1
        self._is_salvaged = True

    def _fit_without_teacher(self, conversation: Conversation) -> None:
        """Fit each lesson to its labels, as if the teacher refused to give any more."""
        if conversation.offer is None:
            raise InputError(
                f"this run's meeting cannot be repeated, and its teacher has left; choose a new {option('out')}"
            )
        if self.link.is_private:
            self.keys = self._meeting_file.linked(self.vocabulary.index)
        else:
            self.keys = keys(self.vocabulary, self.link, "learner", conversation.offer.salt)
        sharing = Sharing(self.vocabulary.index, self.keys, conversation.version, None)
        for (iri, kind), told in conversation.disclosure.lessons.items():
            talk = self._take(
                conversation.offer.model_copy(update={"iri": iri, "kind": kind}), sharing, conversation
            )
            try:
                next(talk)
                while True:
                    talk.send(Refusal(reason="the conversation is over"))
            except StopIteration as end:
                self._findings.append(replace(end.value, disclosed=conversation.disclosure.totals_of(told)))

    def go_live(self) -> None:
        self._live = True
        self._clock.start(self.settings.time_limit)

    def checkpoint(self) -> None:
        self._meeting_file.save()
        self._trace.flush()

    def findings(self) -> list[Finding]:
        raise_refusal(self._conversation)
        if self._is_salvaged and not self._findings:
            self._fit_without_teacher(self._conversation)
        return self._findings

    def _start_afresh(self, conversation: Conversation) -> None:
        """A restart discards all but the labels, which the conversation keeps."""
        if self._begun:
            self._findings, self.shared, self.survey, self._clock = [], None, None, self._trace.clock(afresh=True)
            self.found = None
            self._trace.restart()
            if self._live:
                self.go_live()
        self._begun, self._is_salvaged, self._conversation = True, False, conversation

    def _take(self, offer: Offer, sharing: Sharing, conversation: Conversation) -> Talk[Finding]:
        settings = self.settings
        # The 2006 method's rule for stopping gives no guarantee, so an alignment uses only that method's operators.
        paper = settings.method == "paper" and not self.aligning
        learner, familiar = self._repertoire.learner(offer.kind, offer.salt), self._familiar(offer)
        own = familiar[0] if familiar else None
        evidence = Evidence(self._clock, settings.max_labels)
        oracle = RemoteTeacher(
            offer,
            own is not None and not sharing.is_past_cap,
            sharing,
            evidence,
            np.random.default_rng([settings.seed, 2, len(self._findings), conversation.opened_at]),
            partial(self._likely_members, offer),
        )
        oracle.recall(conversation.disclosure.lesson(offer).labels, self.keys)
        finding = Finding(
            vocabulary=self.vocabulary,
            iri=offer.iri,
            kind=offer.kind,
            status="known",
            expression=own or (BOTTOM if offer.kind == "class" else None),
            evidence=evidence,
        )
        if paper and own is not None and not sharing.is_past_cap:
            yield Reply(known=True, count=0)
            return replace(
                finding, covered=learner.members(own), reason="the 2006 method takes a known name on trust"
            )

        def observe(round_: Round) -> None:
            seq, steps = conversation.next_seq, self._clock.steps
            self._trace.add_round(offer.iri, offer.kind, round_, evidence, seq=seq, steps=steps)
            self._on_round(round_)

        rng = np.random.default_rng([settings.seed, 1, len(self._findings), conversation.opened_at])
        inquiry = Inquiry(
            learner,
            oracle,
            Plan(
                self._threshold(offer),
                settings.max_rounds,
                paper=paper and offer.kind == "class",
                approximates=not (self.aligning or paper),
            ),
            rng,
            self._clock,
            start=own,
            universe=np.flatnonzero(~sharing.unshared) if offer.kind == "class" else None,
            observe=observe,
            names=self._repertoire.named(offer.kind, offer.salt),
            prefer=partial(self._by_likelihood, offer),
        )
        status = yield from inquiry.run()
        if status == "agreed" and inquiry.fit and inquiry.fit.definition in familiar:
            status = "known"
        finding = Finding.of(inquiry, self.vocabulary, offer.iri, offer.kind, status)
        if inquiry.fit is None and own is not None:
            return replace(finding, expression=own, covered=learner.members(own))
        return finding

    def _familiar(self, offer: Offer) -> list[Entity]:
        """What the learner already has for the offered IRI, the likeliest first."""
        iris = [*self._recalled.get(offer.iri, ()), offer.iri]
        return [entity for iri in iris if (entity := self._repertoire.own(offer.kind, iri))]

    def _threshold(self, offer: Offer) -> float:
        if offer.kind == "data-property":
            return 0  # Only a complete list lets the learner test its definition without disclosing a value.
        if self.settings.threshold is not None:
            return self.settings.threshold
        return 0 if self.aligning else DEFAULT_THRESHOLD

    def _likely_members(self, offer: Offer) -> list[Ids]:
        """The members of each of the learner's classes or properties, the likeliest counterpart first."""
        named = dict(self._repertoire.named(offer.kind, offer.salt))
        return [named[entity] for entity in self._by_likelihood(offer, list(named))]

    def _by_likelihood(self, offer: Offer, tied: list[Entity]) -> list[Entity]:
        """Orders names with the same members: familiar ones first, then those most like the offered name."""
        by_iri = {entity.iri: entity for entity in tied}
        ranked = rank_ties(self.vocabulary.index, offer.iri, list(by_iri), self.vocabulary.labels)
        familiar = [entity for entity in self._familiar(offer) if entity in tied]
        return list(dict.fromkeys([*familiar, *(by_iri[iri] for iri in ranked)]))
