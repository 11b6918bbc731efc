"""A person as the teacher: questions one at a time, with each answer saved as it is given."""

import hashlib
import json
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from ..base.errors import InputError
from ..base.records import Record
from ..learner.clock import Clock
from ..learner.fits import NO_ITEMS, Examples, Fit
from ..learner.repertoire import Repertoire
from ..learner.validation.audit import Disagreement
from ..learner.validation.cross_validation import assess
from ..learner.validation.evidence import Evidence, contains
from ..ontologies.index import Ids
from ..ontologies.knowledge_base import KnowledgeBase
from ..ontologies.model.concepts import Concept
from ..runs.folder import FORMAT, TRACE
from ..runs.journal import Journal
from ..runs.results import Result
from ..runs.schema import Quality
from ..runs.trace import Trace
from .api import examples_from, finding_of, learning_folder, write_fit
from .settings import Settings

Answer = Literal["yes", "no", "skip", "undo"]
_HEADER = json.dumps({"format": FORMAT})


class Person(Protocol):
    def first_members(self) -> list[int]:
        """A few individuals to start from; none to give up."""
        ...

    def show(self, definition: Concept, members: int, labels: int, errors: int) -> None: ...

    def ask(self, individual: int, guess: bool, *, settled: bool) -> Answer | None:
        """None ends the interview. `settled` says that no rival is left, so this is a spot check."""
        ...


class _AnswerLine(Record):
    individual: str
    answer: Answer


class _AnswerFile:
    """The file keeps every answer, undone ones too, so that it is only ever appended to."""

    def __init__(self, journal: Journal, kb: KnowledgeBase) -> None:
        self.given: list[tuple[int, Answer]] = []
        self._journal, self._index = journal, kb.index
        lines = journal.recover()
        if not lines:
            journal.append([_HEADER])
        elif lines[0] != _HEADER:
            raise InputError(f"{journal.path} is not a file of answers that this version of ostend can read")
        for number, line in enumerate(lines[1:], start=2):
            if not line.strip():
                continue
            try:
                entry = _AnswerLine.model_validate_json(line)
                self._apply(kb.index.ids[entry.individual], entry.answer)
            except (ValueError, KeyError):
                raise InputError(
                    f"line {number} of {journal.path} is not an answer about a known individual"
                ) from None

    def add(self, individual: int, answer: Answer) -> None:
        entry = _AnswerLine(individual=self._index.individuals[individual], answer=answer)
        self._journal.append([json.dumps(entry.to_json())])
        self._apply(individual, answer)

    def with_answer(self, answer: Answer) -> Ids:
        return np.array(sorted(individual for individual, given in self.given if given == answer), dtype=np.int64)

    def _apply(self, individual: int, answer: Answer) -> None:
        if answer == "undo":
            del self.given[-1:]
        else:
            self.given.append((individual, answer))


def interview(
    kb: KnowledgeBase, positives: Path | None, negatives: Path | None, settings: Settings, out: Path, person: Person
) -> Result:
    """Ask until the person stops or nothing is left. The same call takes up where an earlier one ended."""
    start = examples_from(kb, positives, negatives) if positives else Examples(NO_ITEMS, NO_ITEMS)
    with learning_folder(kb, positives, negatives, settings, out, {"interactive": True}) as folder:
        answers = _AnswerFile(folder.journal("answers.jsonl"), kb)
        repertoire = Repertoire(kb.index, settings.language, settings.method, settings.parts)
        while True:
            examples = Examples(
                np.union1d(start.positives, answers.with_answer("yes")),
                np.union1d(start.negatives, answers.with_answer("no")),
            )
            if not len(examples.positives):
                if not (first := person.first_members()):
                    raise InputError("there are no positive examples; name at least one member to start from")
                for individual in dict.fromkeys(first):
                    answers.add(individual, "yes")
                continue
            # Each turn depends on the answers alone, so an undo or a resume brings back the same question.
            began, clock = time.perf_counter(), Clock(settings.time_limit)
            rng = np.random.default_rng([settings.seed, len(answers.given)])
            fit = repertoire.classes.fit(examples, rng, clock, exact=settings.exact)
            seconds = time.perf_counter() - began
            covered = repertoire.classes.members(fit.definition)
            labels = len(examples.positives) + len(examples.negatives)
            person.show(fit.definition, len(covered), labels, fit.errors)
            individual, settled = _next_question(repertoire, fit, examples, answers.with_answer("skip"), rng, clock)
            answer = None if individual is None else person.ask(individual, individual in covered, settled=settled)
            if individual is None or answer is None:
                break
            answers.add(answers.given[-1][0] if answer == "undo" and answers.given else individual, answer)
        finding = finding_of(kb, repertoire, fit, examples, clock)
        if folder.result and _rests_on(stored := Result.restored(kb, folder.result), finding.evidence):
            return stored
        # The person has read the definition and chosen to stop, so chance does not make it `stalled`.
        afresh = Clock(settings.time_limit)
        assessment = assess(repertoire.classes, examples, fit.definition, rng, afresh, exact=settings.exact)
        trace = Trace(kb.vocabulary, folder.journal(TRACE))
        return write_fit(kb, replace(finding, assessment=assessment), fit, clock, trace, folder, seconds)


def _rests_on(result: Result, evidence: Evidence) -> bool:
    """Whether a stored result's counts hold for these labels. The answers may have changed since it was written."""
    quality = Quality.of_labels(Disagreement.of(evidence, result.finding.covered))
    return (result.summary.labels, result.summary.quality) == (evidence.told, quality)


def _next_question(
    repertoire: Repertoire,
    fit: Fit[Concept],
    examples: Examples,
    skipped: Ids,
    rng: np.random.Generator,
    clock: Clock,
) -> tuple[int | None, bool]:
    disputed = repertoire.classes.questions(fit, examples, skipped, 1, rng, clock)
    if len(disputed):
        return int(disputed[0]), False
    answered = np.concatenate([examples.positives, examples.negatives, skipped])
    unasked = np.setdiff1d(np.arange(repertoire.index.named_count), answered)
    inside = contains(repertoire.classes.members(fit.definition), unasked)
    sides = [side for side in (unasked[inside], unasked[~inside]) if len(side)]
    return (int(rng.choice(sides[rng.integers(len(sides))])) if sides else None), True


def default_folder(kb: KnowledgeBase, example_files: Iterable[Path | None], settings: Settings) -> Path:
    """Answers are always saved, so without --out they go where the same command will find them again."""
    # This spells out repr(Settings) in ostend 0.1.0, so that the folders of that version are still found.
    chosen = (
        f"Settings(link='iri', seed={settings.seed}, examples='chosen', method={settings.method!r}, "
        f"language={settings.language!r}, questions={settings.questions!r}, threshold=None, max_labels=None, "
        f"max_rounds=100, time_limit={settings.time_limit})"
    )
    parts = [*(file.sha256 for file in kb.sources), *map(str, example_files), chosen, str(kb.reasoner)]
    return Path("runs") / f"learn-{hashlib.sha256(' '.join(parts).encode(errors='replace')).hexdigest()[:8]}"
