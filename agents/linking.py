"""`ostend link` as a function."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..alignments.links import Link, shared
from ..alignments.links.files import LINKS
from ..alignments.links.seeds import Seeds, read_seeds, seed_pairs
from ..base import plugins
from ..base.embeddings import embedder
from ..base.errors import InputError
from ..base.judges import Judge, Question
from ..base.options import option
from ..base.records import Count, Record
from ..base.wording import counted
from ..linking.arrays import NO_IDS
from ..linking.comparisons import own_comparisons
from ..linking.found import SURE, Linking, link_table, linking_of
from ..linking.linker import Linker
from ..linking.questions import ask_about_links
from ..linking.records import Line, Records
from ..ontologies.knowledge_base import Ontology, loaded
from ..ontologies.vocabulary import Vocabulary
from ..runs.answers import ANSWERS, Answers, AnswersBy
from ..runs.folder import claim, write_record
from ..runs.inputs import files_of
from ..runs.manifest import FORMAT
from ..runs.results import Result, frame
from .aligning.asking import USUAL_QUESTIONS, check_questions

if TYPE_CHECKING:
    from pandas import DataFrame

DOUBTFUL, RECORDS = "doubtful.tsv", "records.json"
_MOST_RECORDS = 2_000


class _Pair(Record):
    teacher: str
    learner: str
    lines: list[Line]


class StoredRecords(Record):
    """For the page: the two records of each of the least certain pairs."""

    format: Literal[1] = 1
    pairs: list[_Pair]


class LinkSummary(Linking):
    format: int = FORMAT
    command: str = "link"
    notes: list[str]
    questions: Count = 0
    judges: list[AnswersBy] = []  # noqa: RUF012
    seconds: dict[str, float]


class LinkResult(Result[LinkSummary]):
    """The result of `link`."""

    _schema = LinkSummary
    _exports = (LINKS, DOUBTFUL)

    def to_frame(self, *, doubtful: bool = False) -> "DataFrame":
        """The links and, with `doubtful`, the pairs that might be links after them."""
        pairs = [*self["links"], *(self["doubtful"] if doubtful else ())]
        rows = (pair | {"reasons": "; ".join(pair["reasons"])} for pair in pairs)
        return frame(rows, ("teacher", "learner", "confidence", "reasons"))

    def _facts(self) -> list[tuple[str, str]]:
        return [("why so few", self["cause"])] if self.get("cause") else []

    def _headline(self) -> str:
        among = f"among {self['teacher_individuals']:,} and {self['learner_individuals']:,} individuals"
        if not self["links"] and self.get("cause"):
            return f"no links: {self['cause']}"
        return (
            f"{counted(len(self['links']), 'link')} {among}, and {counted(len(self['doubtful']), 'doubtful pair')}"
        )


def link(
    teacher: Ontology,
    learner: Ontology,
    *,
    seeds: Seeds | None = None,
    comparisons: Sequence[plugins.Part] | plugins.Part = (),
    embeddings: bool | str = False,
    judge: Judge | None = None,
    ask: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
) -> LinkResult:
    """Find the individuals that two ontologies share, from their values, names and neighbours."""
    check_questions(judge, ask)
    parts = list(comparisons) if isinstance(comparisons, list | tuple) else [comparisons]
    own, embed = own_comparisons(parts), embedder(embeddings) if embeddings else None
    sides = {"teacher": loaded(teacher), "learner": loaded(learner)}
    for side, kb in sides.items():
        if not kb.index.named_count:
            raise InputError(f"the {side}'s ontology has no named individuals to link")
    ours, theirs = (kb.vocabulary for kb in sides.values())
    known, denied, notes = (NO_IDS, NO_IDS, []) if seeds is None else seed_pairs(read_seeds(seeds), ours, theirs)
    seeded = seeds is not None and hashlib.sha256(known.tobytes() + b" " + denied.tobytes()).hexdigest()
    chosen = {"comparisons": parts, "embeddings": embeddings, "seeds": seeded}
    settings = {"reasoner": sides["teacher"].reasoner} | {name: value for name, value in chosen.items() if value}
    inputs = files_of("teacher", sides["teacher"]) | files_of("learner", sides["learner"])
    questions = 0 if judge is None else USUAL_QUESTIONS if ask is None else ask
    with claim(out, "link", plugins.stored_settings(settings, parts), inputs, seed) as folder:
        if folder.result is not None and folder.result.get("questions", 0) >= questions:
            return LinkResult(folder.result, folder.path, learner=lambda: sides["learner"])
        began = time.perf_counter()
        linker = Linker(ours, theirs, seed, known=known, denied=denied, comparisons=own, embed=embed)
        linker.run()
        judges = _asked(linker, Answers(folder.journal(ANSWERS), judge), questions) if judge else []
        found = linking_of(linker)
        notes += [f"{side}'s ontology: {note}" for side, kb in sides.items() for note in kb.notes]
        if len(found.links) < min(kb.index.named_count for kb in sides.values()) / 2:
            notes += _advice_on_names(ours, theirs, len(found.links))
        seconds = {"load": sum(kb.seconds for kb in sides.values()), "link": time.perf_counter() - began}
        summary = LinkSummary(
            **dict(found),
            notes=notes,
            questions=sum(each.count for each in judges),
            judges=judges,
            seconds={k: round(v, 3) for k, v in seconds.items()},
        )
        result = LinkResult(
            summary,
            folder.path,
            learner=lambda: sides["learner"],
            files=lambda: {LINKS: link_table(found.links), DOUBTFUL: link_table(found.doubtful, "?")},
        )
        if folder.path is not None:
            write_record(folder.path / RECORDS, _records(linker, found))
            folder.finish(result, result.files())
        return result


def _asked(linker: Linker, answers: Answers, most: int) -> list[AnswersBy]:
    """The same answers lead to the same questions, so a run that was interrupted goes on where it stopped."""
    records, (ours, theirs) = Records(linker), (each.index.individuals for each in linker.vocabularies)

    def ask(first: int, second: int, guess: bool) -> bool | None:
        return answers.ask(Question((ours[first], theirs[second]), records.card(first, second), guess))

    ask_about_links(linker, ask, most)
    return answers.totals()


def _advice_on_names(teacher: Vocabulary, learner: Vocabulary, links: int) -> list[str]:
    if teacher.index.tabular or learner.index.tabular:  # A row's name is its key, which was compared as a value.
        return []
    if (alike := len(shared(teacher, learner, Link("local-name"))[0])) <= 2 * links:
        return []
    return [f"{alike:,} local names are on both sides; if that is no accident, use {option('link', 'local-name')}"]


def _records(linker: Linker, found: Linking) -> StoredRecords:
    records, (ours, theirs) = Records(linker), (each.index.ids for each in linker.vocabularies)
    pairs = sorted(found.links + found.doubtful, key=lambda pair: abs(pair.confidence - SURE))[:_MOST_RECORDS]
    return StoredRecords(
        pairs=[
            _Pair(teacher=p.teacher, learner=p.learner, lines=records.lines(ours[p.teacher], theirs[p.learner]))
            for p in pairs
        ]
    )
