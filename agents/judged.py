"""A lesson whose teacher is a judge. It takes the same loop and audit as one from an agent."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ..base.errors import InputError
from ..base.judges import Judge, TakeBack
from ..base.options import option
from ..learner.clock import Clock
from ..learner.fits import NO_ITEMS, Examples
from ..learner.repertoire import Repertoire
from ..learner.validation.cross_validation import assess
from ..learner.validation.evidence import Evidence
from ..learner.validation.loop import Inquiry, Plan
from ..learner.validation.similarity import rank_ties
from ..ontologies.knowledge_base import KnowledgeBase
from ..ontologies.model.concepts import Concept, Named
from ..runs.answers import ANSWERS, Answers, judge_name
from ..runs.definition_results import DefinitionResult
from ..runs.findings import Finding
from ..runs.folder import TRACE
from ..runs.journal import Journal
from ..runs.trace import Observer, Trace
from .api import UNNAMED, ExampleSource, examples_from, examples_identity, learning_folder
from .learner.judge_oracle import STOPPED, JudgeOracle
from .settings import DEFAULT_THRESHOLD, DEFAULTS, Settings

_WORDS = "urn:ostend:word#"
_UNFINISHED = ("budget", "fitted")


def learn_from_judge(
    judge: Judge,
    kb: KnowledgeBase,
    name: str = "",
    settings: Settings = DEFAULTS,
    *,
    positives: ExampleSource | None = None,
    negatives: ExampleSource | None = None,
    out: str | Path | None = None,
    observe: Observer | None = None,
) -> DefinitionResult:
    """Ask until the two agree or cannot, or until the judge stops. The same call then goes on from there.

    `name` is the new class's. `positives` and `negatives` are examples to start from.
    """
    if not kb.index.named_count:
        raise InputError("the ontology has no named individuals to ask about")
    if positives is None and negatives is not None:
        raise InputError("give some members to start from too, and not only non-members")
    start = Examples(NO_ITEMS, NO_ITEMS) if positives is None else examples_from(kb, positives, negatives)
    is_person = getattr(judge, "labeller", "") == "person"
    # Neither the budgets nor the judge are part of a run's identity, so that others can continue it.
    identity = {"interactive": True, "class": name}
    identity |= settings.to_json("threshold") | examples_identity(positives, start)
    with learning_folder(kb, positives, negatives, settings, out, identity) as folder:
        answers = Answers(folder.journal(ANSWERS), judge)
        lesson = _Lesson(judge, kb, name, settings, start, answers, observe)
        finding = lesson.run()
        if is_person and finding.reason == STOPPED:
            finding = lesson.as_accepted(finding)
        if folder.result is not None and _is_current(DefinitionResult(folder.result, learner=lambda: kb), finding):
            return DefinitionResult.repeated(kb, folder)
        return DefinitionResult.written(
            "learn",
            kb,
            finding,
            folder,
            {"load": kb.seconds, "learn": lesson.seconds},
            teacher=judge_name(judge),
            more_files={TRACE: lesson.trace.text()},
            judges=answers.totals(),
        )


def _is_current(stored: DefinitionResult, finding: Finding) -> bool:
    """Whether the stored result is still current: it has the same labels, and the lesson has got no further."""
    summary = stored.summary
    # Another version may find another definition in the same labels, so the stored one is measured against them.
    again = replace(
        finding, covered=stored.covered, audit=finding.audit if summary.quality.basis == "audit" else None
    )
    is_as_far = finding.status == summary.status or finding.status in _UNFINISHED
    return is_as_far and (again.labels, again.quality) == (summary.labels, summary.quality)


class _Lesson:
    def __init__(
        self,
        judge: Judge,
        kb: KnowledgeBase,
        name: str,
        settings: Settings,
        start: Examples,
        answers: Answers,
        observe: Observer | None,
    ) -> None:
        self.trace = Trace(kb.vocabulary, Journal(), observe, detailed=True)
        self.seconds = 0.0
        """Without the time that the judge took."""
        self._judge, self._kb, self._name, self._settings = judge, kb, name, settings
        self._start, self._answers = start, answers
        self._iri = _WORDS + quote(name) if name else UNNAMED
        self._repertoire = Repertoire(kb.index, settings.language, settings.method, settings.parts)

    def run(self) -> Finding:
        while True:
            try:
                return self._from_the_start()
            except TakeBack:  # The stored answers bring the lesson back to the withdrawn one.
                self.trace.restart()

    def as_accepted(self, finding: Finding) -> Finding:
        """A person who stops has read the definition and taken it, so no budget ran out."""
        assert isinstance(finding.expression, Concept)
        rng, clock = np.random.default_rng(self._settings.seed), Clock(self._settings.time_limit)
        assessment = assess(self._repertoire.classes, finding.evidence.examples, finding.expression, rng, clock)
        return replace(finding, status="fitted", reason="", audit=None, assessment=assessment)

    def _from_the_start(self) -> Finding:
        settings, vocabulary, learner = self._settings, self._kb.vocabulary, self._repertoire.classes
        began, clock = time.perf_counter(), self.trace.clock(settings.time_limit)
        evidence = Evidence(clock, settings.max_labels)
        evidence.record(self._start.positives, self._start.negatives)
        rng = np.random.default_rng(settings.seed)
        oracle = JudgeOracle(self._answers, vocabulary, self._name, learner, evidence, rng, clock)
        if not len(evidence.positives) and not self._answers.given:
            for iri in getattr(self._judge, "first_members", lambda _: ())(vocabulary):
                self._answers.volunteer((iri,))
            began = time.perf_counter()
            clock.start(settings.time_limit)
        threshold = DEFAULT_THRESHOLD if settings.threshold is None else settings.threshold
        inquiry: Inquiry[Concept] = Inquiry(
            learner,
            oracle,
            Plan(threshold, settings.max_rounds, paper=settings.method == "paper"),
            rng,
            clock,
            universe=np.arange(vocabulary.index.named_count),
            names=[
                (name, members) for name, members in self._repertoire.named("class", "") if isinstance(name, Named)
            ],
            prefer=self._by_likelihood,
            observe=lambda round_: self.trace.add_round(
                self._iri, "class", round_, evidence, seq=0, steps=clock.steps
            ),
        )
        status = oracle.answer(inquiry)
        self.seconds = time.perf_counter() - began - oracle.waited
        if inquiry.fit is None:
            remedy = f"name a few to start from with {option('positives')}"
            raise InputError(f"none of the {len(self._answers.given):,} answers found a member; {remedy}")
        return Finding.of(inquiry, vocabulary, self._iri, "class", status)

    def _by_likelihood(self, tied: list[Concept]) -> list[Concept]:
        iris = [each.iri for each in tied if isinstance(each, Named)]
        return [Named(iri) for iri in rank_ties(self._kb.index, self._iri, iris, self._kb.vocabulary.labels)]


def default_folder(
    kb: KnowledgeBase, example_files: Iterable[Path | None], settings: Settings, judge: Judge, name: str
) -> Path:
    """Answers are always saved, so without --out they go where the same command will find them again."""
    # This spells out repr(Settings) in ostend 0.1.0, so that the folders of that version are still found.
    chosen = (
        f"Settings(link='iri', seed={settings.seed}, examples='chosen', method={settings.method!r}, "
        f"language={settings.language!r}, questions={settings.questions!r}, threshold=None, max_labels=None, "
        f"max_rounds=100, time_limit={settings.time_limit})"
    )
    parts = [*(file.sha256 for file in kb.sources), *map(str, example_files), chosen, str(kb.reasoner)]
    parts += [each for each in (name, judge_name(judge)) if each not in ("", "terminal")]
    return Path("runs") / f"learn-{hashlib.sha256(' '.join(parts).encode(errors='replace')).hexdigest()[:8]}"
