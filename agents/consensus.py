"""The `ostend consensus` commands as functions. Each writes a run folder if given one."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..alignments.orientation import Rewrites
from ..base.errors import InputError
from ..base.judges import Judge, Question, StopAsking, TakeBack
from ..base.options import option
from ..consensus import asking, merging, model_files
from ..consensus.documents import alignment_files, consensus_summary, table_summary
from ..consensus.labels import CORRECT, UNKNOWN, UNSURE, WRONG, Labels, read_labels
from ..consensus.models import train
from ..consensus.recipes import DEFAULT, Recipe, require_extra
from ..consensus.schema import ConsensusSummary
from ..consensus.tables import VoteTable, read_tasks
from ..consensus.tasks import REFERENCE, find_tasks, label_files, matcher_name
from ..consensus.validation import cross_validate
from ..consensus.verdicts import TestedCandidates, with_verdicts
from ..consensus.voting import Quorum
from ..ontologies.vocabulary import local_name
from ..runs.answers import ANSWERS as JUDGED
from ..runs.answers import Answers
from ..runs.folder import FORMAT, RunFolder, claim
from ..runs.other_results import ConsensusResult
from ..runs.results import Files

if TYPE_CHECKING:
    from .api import Carrier
    from .settings import Transport

ANSWERS = "answers.tsv"


@dataclass(frozen=True, slots=True)
class AgentCheck:
    """The teacher is whichever ontology holds the mappings' sources. `link` goes from `first` to `second`."""

    first: Path
    second: Path
    link: str = "iri"
    overlap: float = 0.5
    """The Jaccard similarity from which a testable pair is accepted."""
    transport: "Transport | Carrier" = "memory"
    loading: dict[str, Any] = field(default_factory=dict)
    """Keyword arguments for `load`."""

    def __post_init__(self) -> None:
        if not 0 < self.overlap <= 1:
            raise InputError(f"the overlap must be more than 0 and at most 1, not {self.overlap}")

    def test(self, table: VoteTable, seed: int) -> TestedCandidates:
        # These bring in the agents and the learner, which a plain vote should not wait for.
        from ..alignments.links import parse_link
        from ..ontologies.knowledge_base import load
        from .verdicts import tested_candidates

        if len(table.tasks) > 1:
            raise InputError(f"{option('agents')} takes the two ontologies of one task, and several are given")
        link = parse_link(self.link)
        ontologies = [(path, load(path, **self.loading)) for path in (self.first, self.second)]
        return tested_candidates(table, ontologies, link, seed, self.transport)


def run_merge(
    paths: Sequence[Path],
    *,
    votes: Quorum | None = None,
    labels: Path | None = None,
    ask: int = 0,
    oracle: Path | None = None,
    judge: Judge | None = None,
    model: Path | None = None,
    recipe: Recipe = DEFAULT,
    agents: AgentCheck | None = None,
    reference: Path | None = None,
    rewrites: Mapping[str, str] = {},
    out: Path | None = None,
    seed: int = 0,
) -> ConsensusResult:
    """`ask` puts its questions to the `oracle` file or the `judge`. `reference` only scores."""
    merging.check_choices(votes, bool(labels or ask), model is not None, recipe)
    if oracle and not ask:
        raise InputError(f"{option('oracle')} answers questions; say how many, as in {option('ask', 100)}")
    if ask and not (oracle or judge):
        raise InputError("questions need an oracle file or a judge")
    if labels or ask or model:
        require_extra()
    run = _read("merge", paths, rewrites, {"labels": labels, "oracle": oracle, "reference": reference})
    table, given, scorer = run.table, run.labels.get("labels"), run.labels.get("reference")
    saved = model_files.load_model(model) if model else None
    # Both steps come early so that bad input is refused before a folder is claimed or a question put.
    tested = agents.test(table, seed) if agents else None
    first_recipe = DEFAULT if ask else recipe
    consensus = merging.merge(table, votes=votes, labels=given, model=saved, recipe=first_recipe, seed=seed)
    # The number of questions is no part of a run's identity: a larger one continues it.
    settings = {"votes": votes, "ask": bool(ask), **asdict(recipe)}
    inputs = {"model": [model_files.model_path(model)]} if model else {}
    if agents:
        settings |= {"link": agents.link, "overlap": agents.overlap, "reasoner": agents.loading.get("reasoner")}
        inputs["ontology"] = [agents.first, agents.second]
        inputs["link"] = [Path(agents.link)] if Path(agents.link).is_file() else []
    with run.claimed(out, settings, inputs, seed) as folder:
        if folder.result is not None and not ask:
            return ConsensusResult(folder.result, folder.path)
        on_answers = {}
        answerer = run.labels.get("oracle") or (judge and _respondent(Answers(folder.journal(JUDGED), judge)))
        if ask and answerer:
            place = folder.path and folder.path / ANSWERS
            answers = asking.ask(table, ask, answerer, labels=given, model=saved, path=place, seed=seed)
            consensus = merging.merge(table, labels=given, answers=answers, model=saved, recipe=recipe, seed=seed)
            on_answers["answers"] = {
                "wanted": ask,
                "given": int((answers.truth != UNKNOWN).sum()),
                **_counts(answers),
            }
        if agents and tested:
            consensus = with_verdicts(consensus, tested, agents.overlap)
        summary = consensus_summary(consensus, scorer).model_copy(update=on_answers)
        if folder.result is not None and _answers_in(ConsensusSummary.read(folder.result)) == _answers_in(summary):
            return ConsensusResult(folder.result, folder.path)
        return run.finish(folder, summary, partial(alignment_files, consensus), consensus.notes)


def run_cv(
    paths: Sequence[Path],
    *,
    reference: Path | None = None,
    recipe: Recipe = DEFAULT,
    folds: int = 10,
    by_task: bool = False,
    rewrites: Mapping[str, str] = {},
    out: Path | None = None,
    seed: int = 0,
) -> ConsensusResult:
    """With no `reference`, each task folder's own."""
    require_extra()
    run = _read("cv", paths, rewrites, {"reference": reference or REFERENCE})
    labels = run.labels["reference"]
    consensus = cross_validate(run.table, labels, recipe, folds=folds, by_task=by_task, seed=seed)
    with run.claimed(out, {**asdict(recipe), "folds": folds, "by_task": by_task}, {}, seed) as folder:
        if folder.result is not None:
            return ConsensusResult(folder.result, folder.path)
        return run.finish(folder, consensus_summary(consensus, labels), partial(alignment_files, consensus))


def run_train(
    paths: Sequence[Path],
    *,
    out: Path,
    reference: Path | None = None,
    recipe: Recipe = DEFAULT,
    rewrites: Mapping[str, str] = {},
    seed: int = 0,
) -> ConsensusResult:
    require_extra()
    run = _read("train", paths, rewrites, {"reference": reference or REFERENCE})
    labels = run.labels["reference"]
    model = train(run.table, labels, recipe, seed=seed)
    summary = table_summary(
        run.table,
        labels,
        str(recipe),
        model=model_files.FILE_NAME,
        parameters=dict(model.parameters),
        labels=_counts(Labels(model.truth)),
    )
    with run.claimed(out, asdict(recipe), {}, seed) as folder:
        if folder.result is not None:
            return ConsensusResult(folder.result, folder.path)
        return run.finish(folder, summary, lambda: {model_files.FILE_NAME: model_files.model_json(model)})


def _respondent(answers: Answers) -> Callable[[asking.Question], asking.Reply]:
    def reply(question: asking.Question) -> asking.Reply:
        pair = source, target = question.candidate.source, question.candidate.target
        relation = question.candidate.comparison.value
        place = f"{question.number} of {question.count}"
        answers.given.pop(pair, None)  # It is asked twice only if somebody has deleted it from answers.tsv.
        lines = (
            f"{place}: is {local_name(source)} {relation} {local_name(target)} right?",
            f"<{source}>",
            f"<{target}>",
        )
        voters = f"proposed by {', '.join(question.candidate.voters)}"
        try:
            truth = answers.ask(Question(pair, "\n  ".join((*lines, voters)), question.probability >= 0.5))
        except (StopAsking, TakeBack) as signal:
            return "quit" if isinstance(signal, StopAsking) else "undo"
        return "skip" if truth is None else "yes" if truth else "no"

    return reply


def _answers_in(summary: ConsensusSummary) -> object:
    return summary.answers, [candidate.label for candidate in summary.candidates]


def _counts(labels: Labels) -> dict[str, int]:
    kinds = {"correct": CORRECT, "wrong": WRONG, "unsure": UNSURE}
    return {name: int((labels.truth == kind).sum()) for name, kind in kinds.items()}


@dataclass(frozen=True, slots=True)
class _LoadedVotes:
    action: str
    table: VoteTable
    labels: Mapping[str, Labels]
    files: Mapping[str, Sequence[Path]]
    started: float
    loaded: float

    @contextmanager
    def claimed(
        self, out: Path | None, settings: Mapping[str, Any], inputs: Mapping[str, Sequence[Path]], seed: int
    ) -> Iterator[RunFolder]:
        """A matcher is known by its file's name, so that is part of the run, as its content is."""
        names = [matcher_name(file) for file in self.files["matcher"]]
        identity = {"action": self.action, **settings, "rewrites": dict(self.table.rewrites), "matchers": names}
        with claim(out, "consensus", identity, {**self.files, **inputs}, seed, asdict(DEFAULT)) as folder:
            yield folder

    def finish(
        self, folder: RunFolder, summary: ConsensusSummary, files: Callable[[], Files], notes: Sequence[str] = ()
    ) -> ConsensusResult:
        on_labels = (note for labels in self.labels.values() for note in labels.notes)
        seconds = {"load": self.loaded - self.started, "learn": time.perf_counter() - self.loaded}
        notes = list(dict.fromkeys((*self.table.notes, *on_labels, *notes)))
        summary = summary.model_copy(update={"action": self.action, "notes": notes})
        result = {"format": FORMAT, "command": "consensus", **summary.model_dump(exclude_unset=True)}
        result["seconds"] = {name: round(value, 3) for name, value in seconds.items()}
        if folder.path is not None:
            folder.finish(result, files())
        return ConsensusResult(result, folder.path, files=files)


def _read(
    action: str, paths: Sequence[Path], rewrites: Rewrites, labelled: Mapping[str, Path | None]
) -> _LoadedVotes:
    started = time.perf_counter()
    given = {role: Path(path) for role, path in labelled.items() if path}
    tasks = find_tasks([Path(path) for path in paths], excluded=list(given.values()))
    files = {role: label_files(tasks, path) for role, path in given.items()}
    files["matcher"] = [file for task in tasks for file in sorted(task.files, key=matcher_name)]
    table = read_tasks(tasks, rewrites)
    labels = {role: read_labels(table, path) for role, path in given.items()}
    return _LoadedVotes(action, table, labels, files, started, time.perf_counter())
