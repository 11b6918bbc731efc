"""The learner's role: it takes each lesson that is offered, and keeps what it finds."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...alignments.correspondences import Comparison
from ...alignments.links import Keys, keys, parse_link
from ...base.errors import InputError
from ...learner.clock import Clock
from ...learner.scoring.similarity import rank_ties
from ...learner.validation import bounds
from ...learner.validation.audit import Overlap
from ...learner.validation.evidence import Evidence, OutOfBudget, Talk
from ...learner.validation.loop import Inquiry, Plan, Round
from ...ontologies.index import Ids
from ...ontologies.index.extensions import members
from ...ontologies.model.concepts import BOTTOM, TOP
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import Content, Offer, Outcome, Refusal, Reply, Side
from ...protocols.states import Conversation
from ..runs.findings import Approximation, Finding
from ..runs.trace import Trace
from ..session.naming import wire_link
from ..settings import DEFAULT_THRESHOLD, Settings
from .remote_teacher import Acquaintance, RemoteTeacher
from .repertoire import Entity, Repertoire

STRANGERS = 20


class LearnerRole:
    """`aligning` is worked out from the first offer unless it is given.

    `hypotheses` holds, for a taught IRI, the learner's own classes or properties to measure against it.
    """

    side: Side = "learner"

    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: Settings,
        trace: Trace | None = None,
        *,
        aligning: bool | None = None,
        hypotheses: Mapping[str, Sequence[str]] | None = None,
        expiry_step: int | None = None,
        on_round: Callable[[Round], None] = lambda _: None,
    ) -> None:
        self.vocabulary, self.settings, self.aligning = vocabulary, settings, aligning
        self.link = parse_link(settings.link)
        # Any salt shows a bad key property or link file now, before a peer is kept waiting.
        self.keys: Keys = keys(vocabulary, self.link, "learner", "")
        self.seconds = 0.0
        self._trace = trace or Trace(vocabulary)
        self._hypotheses = hypotheses
        self._on_round = on_round
        self._clock = self._new_clock(expiry_step)
        self._live = self._begun = False
        self._repertoire = Repertoire(vocabulary.index, settings.language, settings.method, settings.parts)
        self._findings: list[Finding] = []
        self._refusal: str | None = None

    def script(self, conversation: Conversation) -> Generator[Content | None, Content, None]:
        self._start_afresh()
        offer = yield None
        assert isinstance(offer, Offer)
        began = time.perf_counter()
        if offer.link != wire_link(self.link):
            self._refusal = (
                f"the teacher links individuals by {offer.link}, and the learner by {wire_link(self.link)}"
            )
            yield Refusal(reason=self._refusal)
            return
        if self.link.mode == "key":
            self.keys = keys(self.vocabulary, self.link, "learner", offer.salt)
        if self.aligning is None or offer.remaining:
            self.aligning = offer.remaining > 0
        acquaintance = Acquaintance(self.keys, self.vocabulary.index.named_count)
        while isinstance(offer, Offer):
            self._trace.add(
                "lesson", iri=offer.iri, kind=offer.kind, remaining=offer.remaining, seq=conversation.next_seq
            )
            finding = yield from self._take(offer, acquaintance, conversation)
            assert finding.status != "fitted"
            self._findings.append(replace(finding, disclosed=conversation.account.lesson(offer).disclosed))
            self._trace.add("outcome", iri=offer.iri, status=finding.status, definition=finding.definition)
            self.seconds = time.perf_counter() - began
            offer = yield Outcome(status=finding.status, labels=finding.labels, rounds=finding.rounds)

    def salvage(self, conversation: Conversation) -> None:
        """Fit each lesson to its labels, as if the teacher refused to give any more."""
        self._start_afresh()
        self.aligning = self.aligning or len(conversation.account.lessons) > 1
        assert conversation.offer is not None
        self.keys = keys(self.vocabulary, self.link, "learner", conversation.offer.salt)
        acquaintance = Acquaintance(self.keys, self.vocabulary.index.named_count)
        for (iri, kind), account in conversation.account.lessons.items():
            talk = self._take(
                conversation.offer.model_copy(update={"iri": iri, "kind": kind}), acquaintance, conversation
            )
            try:
                next(talk)
                while True:
                    talk.send(Refusal(reason="the conversation is over"))
            except StopIteration as end:
                self._findings.append(replace(end.value, disclosed=account.disclosed))

    def go_live(self) -> None:
        self._live = True
        self._clock.start(self.settings.time_limit)

    def checkpoint(self) -> None:
        self._trace.flush()

    def findings(self) -> list[Finding]:
        if self._refusal is not None:
            raise InputError(f"{self._refusal}; give both the same --link")
        return self._findings

    def _new_clock(self, expiry_step: int | None = None) -> Clock:
        return Clock(last_step=expiry_step, on_expiry=lambda step: self._trace.add("time-limit", step=step))

    def _start_afresh(self) -> None:
        """After a restart, only the labels count."""
        if self._begun:
            self._findings, self._refusal, self._clock = [], None, self._new_clock()
            self._trace.restart()
            if self._live:
                self.go_live()
        self._begun = True

    def _take(self, offer: Offer, acquaintance: Acquaintance, conversation: Conversation) -> Talk[Finding]:
        settings, index = self.settings, self.vocabulary.index
        threshold = self._threshold(offer)
        paper = self._follows_paper
        learner, own = self._repertoire.learner(offer.kind, offer.salt), self._repertoire.own(offer.kind, offer.iri)
        evidence = Evidence(self._clock, settings.max_labels)
        oracle = RemoteTeacher(offer.kind, own is not None, acquaintance, evidence)
        oracle.recall(conversation.account.lesson(offer).labels)
        finding = Finding(
            vocabulary=self.vocabulary,
            iri=offer.iri,
            kind=offer.kind,
            status="known",
            expression=own or (BOTTOM if offer.kind == "class" else None),
            evidence=evidence,
        )
        if paper and own is not None:
            yield Reply(known=True, count=0)
            return replace(
                finding, covered=learner.members(own), reason="the 2006 method takes a known name on trust"
            )

        def observe(round_: Round) -> None:
            seq, steps = conversation.next_seq, self._clock.steps
            self._trace.add_round(offer.iri, offer.kind, round_, evidence, seq=seq, steps=steps)
            self._on_round(round_)

        rng = np.random.default_rng([settings.seed, 1, len(self._findings)])
        inquiry = Inquiry(
            learner,
            oracle,
            Plan(
                threshold,
                settings.max_rounds,
                paper=paper and offer.kind == "class",
                approximates=not (self.aligning or paper),
            ),
            rng,
            self._clock,
            start=own,
            universe=members(index, TOP) if offer.kind == "class" else None,
            observe=observe,
        )
        status = yield from inquiry.run()
        finding = replace(finding, status=status, reason=inquiry.reason, rounds=inquiry.rounds)
        if inquiry.fit is None:
            return finding if own is None else replace(finding, covered=learner.members(own))
        finding = replace(
            finding,
            expression=inquiry.fit.definition,
            covered=inquiry.covered,
            audit=inquiry.audit,
            lookalikes=tuple(inquiry.lookalikes),
        )
        if status != "budget":
            finding = yield from self._look_further(finding, offer, oracle, rng)
        return self._with_ties(finding, self._repertoire.named(offer.kind, offer.salt))

    @property
    def _follows_paper(self) -> bool:
        """The 2006 stop rule proves nothing, so an alignment takes only that method's operators."""
        return self.settings.method == "paper" and not self.aligning

    def _threshold(self, offer: Offer) -> float:
        if offer.kind == "data-property":
            return 0  # Only a complete list lets the learner test its definition without disclosing a value.
        if self.settings.threshold is not None:
            return self.settings.threshold
        return 0 if self.aligning else DEFAULT_THRESHOLD

    def _look_further(
        self, finding: Finding, offer: Offer, oracle: RemoteTeacher, rng: np.random.Generator
    ) -> Talk[Finding]:
        """Settle ties, measure hypotheses and, for an alignment that found no equivalent, bracket the class."""
        learner, threshold = self._repertoire.learner(offer.kind, offer.salt), self._threshold(offer)
        tested, approximations = {}, []
        try:
            if threshold == 0 and finding.status in ("agreed", "known"):
                yield from bounds.settle_ties(self._repertoire.named(offer.kind, offer.salt), oracle, rng)
            for iri in (self._hypotheses or {}).get(offer.iri, ()):
                if entity := self._repertoire.own(offer.kind, iri):
                    covered = learner.members(entity)
                    yield from oracle.check(covered, covered)
                    tested[entity] = Overlap.of(oracle.evidence, covered)
            if self.aligning and self._hypotheses is None and not finding.is_equivalence:
                searches = {Comparison.BROADER: bounds.narrower, Comparison.NARROWER: bounds.broader}
                for comparison, search in searches.items():
                    found = yield from search(learner, oracle, threshold, rng, self._clock)
                    if found is None and comparison is Comparison.NARROWER and offer.kind == "class":
                        # It must shut something out, and every non-member so far may be a near miss.
                        yield from oracle.check(self._strangers(oracle.evidence, rng), finding.covered)
                        found = yield from search(learner, oracle, threshold, rng, self._clock)
                    if found is not None and found[0] not in (TOP, BOTTOM):
                        approximations.append(Approximation(comparison, *found))
        except OutOfBudget as spent:
            if not finding.is_equivalence:
                finding = replace(finding, status="budget", reason=str(spent))
        return replace(finding, tested=tested, approximations=tuple(approximations))

    def _strangers(self, evidence: Evidence, rng: np.random.Generator) -> Ids:
        everyone = members(self.vocabulary.index, TOP)
        return np.sort(rng.permutation(everyone[evidence.is_open(everyone)])[:STRANGERS])

    def _with_ties(self, finding: Finding, named: list[tuple[Entity, np.ndarray]]) -> Finding:
        """Of the names with the definition's members, the likeliest becomes the definition."""
        tied = {entity.iri: entity for entity in bounds.ties(named, finding.covered, finding.evidence)}
        ranked = rank_ties(self.vocabulary.index, finding.iri, list(tied), self.vocabulary.labels)
        if ranked and tied[ranked[0]] != finding.expression and not self._follows_paper:
            best = tied[ranked[0]]
            self._trace.add(
                "step",
                iri=finding.iri,
                round=finding.rounds,
                operator="tie",
                definition=self.vocabulary.short(best.iri),
            )
            is_own = finding.status == "agreed" and best.iri == finding.iri
            covered = next(items for entity, items in named if entity == best)
            finding = replace(
                finding, expression=best, covered=covered, status="known" if is_own else finding.status
            )
        return replace(finding, ties=tuple(iri for iri in ranked if tied[iri] != finding.expression))
