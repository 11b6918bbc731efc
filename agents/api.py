"""Teaching with both agents in one process, and learning from examples with no teacher."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..alignments.links import Link, link_advice, parse_link, resolved, shared
from ..base.errors import InputError
from ..base.options import option
from ..learner.clock import Clock
from ..learner.fits import Examples, Fit
from ..learner.repertoire import Repertoire
from ..learner.validation.approximation import covering_fit
from ..learner.validation.cross_validation import assess
from ..learner.validation.evidence import Evidence
from ..learner.validation.loop import Round
from ..learner.validation.ties import ties
from ..ontologies.index import Ids
from ..ontologies.knowledge_base import KnowledgeBase, Ontology, loaded
from ..ontologies.manchester import parse_expression
from ..ontologies.model.concepts import Concept
from ..ontologies.model.relations import Expression
from ..ontologies.reading.examples import read_examples
from ..ontologies.vocabulary import Vocabulary, individual_id
from ..runs.definition_results import DefinitionResult
from ..runs.findings import Finding
from ..runs.folder import TRACE, TRANSCRIPT, RunFolder, claim
from ..runs.inputs import files_of, loading_of
from ..runs.journal import Journal
from ..runs.results import Result as Result
from ..runs.trace import Observer, Trace
from .in_memory import converse_in_memory, introduced, rejoin
from .session.party import Party
from .session.shared import Met
from .sessions import RUN_DEFAULTS, LearnerSession, as_opened, learner_session, lessons_of
from .settings import DEFAULTS, Settings, Transport
from .teacher.role import TeacherRole
from .teacher.syllabus import Syllabus

ExampleSource = str | Path | Iterable[Any]
"""A file of names, or a list of names or of owlready2 individuals."""
UNNAMED = "urn:ostend:examples"
Carrier = Callable[[Party, Party], None]
"""Carries the messages of a teacher and a learner until they are done."""


@contextmanager
def carrier(transport: Transport | Carrier) -> Iterator[Carrier]:
    """Enter this before loading, so that the server starts meanwhile. A carrier can hold several dialogues."""
    if callable(transport):
        yield transport
    elif transport == "memory":
        yield converse_in_memory
    elif transport == "xmpp":
        from .xmpp import EmbeddedServer

        with EmbeddedServer() as server:
            yield server.converse
    else:
        raise InputError(f"the transport must be xmpp or memory, not {transport!r}")


def teach(
    teacher: Ontology,
    learner: Ontology,
    subject: str | Path | Expression,
    settings: Settings = DEFAULTS,
    *,
    transport: Transport | Carrier = "memory",
    out: str | Path | None = None,
    allow_values: bool = True,
    observe: Observer | None = None,
) -> DefinitionResult:
    """Teach a class or a property: an IRI, name, label, Manchester expression, query file or owlready2 entity."""
    with carrier(transport) as converse:
        teacher, learner = loaded(teacher), loaded(learner)
        _check_teacher_has(subject, teacher, learner)
        syllabus = Syllabus(teacher, linked(settings, teacher, learner)).offer(subject, allow_values=allow_values)
        met = syllabus.meet(learner.vocabulary)
        with local_session("teach", teacher, learner, syllabus, met, out, converse, observe) as session:
            if session.folder.result is None and session.role.findings()[0].status == "unshared":
                lesson, advice = syllabus.lessons[0], link_advice(teacher.vocabulary, learner.vocabulary)
                raise InputError(
                    f"the learner has none of the {len(lesson.members):,} members of {lesson.title}; "
                    f"of all the individuals, {advice}"
                )
            result = session.finish()
    assert isinstance(result, DefinitionResult)
    return result


def _check_teacher_has(subject: object, teacher: KnowledgeBase, learner: KnowledgeBase) -> None:
    """A subject that only the learner can read suggests that the two files are in the wrong order."""

    def fault(kb: KnowledgeBase) -> InputError | None:
        try:
            parse_expression(str(subject), kb.vocabulary)
        except InputError as error:
            return error
        return None

    if isinstance(subject, str) and (error := fault(teacher)) and not fault(learner):
        raise InputError(f"only the learner's ontology has it, and the teacher's comes first: {error}")


def simulate(
    syllabus: Syllabus,
    learner: Vocabulary,
    *,
    aligning: bool = False,
    on_round: Callable[[Round], None] = lambda _: None,
) -> list[Finding]:
    """The dialogue alone, with no files, for experiments with a noisy teacher or an altered index."""
    *parties, role = introduced(syllabus, learner, aligning=aligning, on_round=on_round)
    converse_in_memory(*parties)
    return role.findings()


def linked(settings: Settings, teacher: KnowledgeBase, learner: KnowledgeBase) -> Settings:
    """The settings with the link resolved: for `auto`, that finds the links."""
    return replace(settings, link=resolved(parse_link(settings.link), teacher.vocabulary, learner.vocabulary))


def require_shared(teacher: KnowledgeBase, learner: KnowledgeBase, link: Link) -> None:
    if not len(shared(teacher.vocabulary, learner.vocabulary, link)[0]):
        advice = link_advice(teacher.vocabulary, learner.vocabulary)
        raise InputError(f"the two ontologies share no individuals with {option('link', link)}; {advice}")


@contextmanager
def local_session(
    command: str,
    teacher: KnowledgeBase,
    learner: KnowledgeBase,
    syllabus: Syllabus,
    met: Met,
    out: str | Path | None,
    converse: Carrier,
    observe: Observer | None,
    **more_settings: Any,
) -> Iterator[LearnerSession]:
    """Run both agents to the end, unless `out` has the result already. The folder stays locked until the exit."""
    if not len(met) and syllabus.needs_shared:
        require_shared(teacher, learner, syllabus.link)
    if (opened := as_opened(syllabus, out)) is not syllabus:
        syllabus, met = opened, opened.meet(learner.vocabulary)
    stored = lessons_of(syllabus) | more_settings
    with learner_session(
        learner, syllabus.settings, out, observe, command=command, more_settings=stored, teacher=teacher, met=met
    ) as session:
        if session.folder.result is None:
            # The teacher resumes from the learner's transcript, and writes none of its own.
            transcript = Journal(lines=session.folder.journal(TRANSCRIPT).recover())
            teaching = Party(TeacherRole(syllabus, met=met), transcript)
            rejoin(teaching, session.party)
            converse(teaching, session.party)
        yield session


def learn(
    ontology: Ontology,
    positives: ExampleSource,
    negatives: ExampleSource | None = None,
    settings: Settings = DEFAULTS,
    *,
    out: str | Path | None = None,
    observe: Observer | None = None,
) -> DefinitionResult:
    """Find a definition that covers the positives and not the negatives, as far as a short one can."""
    kb = loaded(ontology)
    examples = examples_from(kb, positives, negatives)
    identity = settings.to_json("time_limit", "exact") | examples_identity(positives, examples)
    with learning_folder(kb, positives, negatives, settings, out, identity) as folder:
        if folder.result is not None:
            return DefinitionResult.repeated(kb, folder)
        began = time.perf_counter()
        trace = Trace(kb.vocabulary, folder.journal(TRACE), observe)
        clock = trace.clock(settings.time_limit)
        repertoire = Repertoire(kb.index, settings.language, settings.method, settings.parts)
        rng = np.random.default_rng(settings.seed)
        fit = covering_fit(repertoire.classes, examples, rng, clock, exact=settings.exact)
        finding = _finding_of(kb, repertoire, fit, examples, clock)
        if finding.status == "fitted":
            assessment = assess(repertoire.classes, examples, fit.definition, rng, clock, exact=settings.exact)
            finding = replace(finding, assessment=assessment)
            if not assessment.beats_chance:
                finding = replace(finding, status="stalled", reason="the best definition is no better than chance")
        return _write_fit(kb, finding, fit, clock, trace, folder, time.perf_counter() - began)


def learning_folder(
    kb: KnowledgeBase, pos: object, neg: object, settings: Settings, out: str | Path | None, more: dict[str, Any]
) -> AbstractContextManager[RunFolder]:
    """Claim the folder of a run of `learn`. Examples that come as files are among its inputs."""
    stored = settings.to_json("method", "language", "proposers", "selector", "questions") | loading_of(kb.options)
    given = {"pos": pos, "neg": neg}
    files = {name: [Path(path)] for name, path in given.items() if isinstance(path, str | Path)}
    return claim(out, "learn", stored | more, files_of("learner", kb) | files, settings.seed, RUN_DEFAULTS)


def examples_from(kb: KnowledgeBase, positives: ExampleSource, negatives: ExampleSource | None) -> Examples:
    if isinstance(positives, str | Path) and (negatives is None or isinstance(negatives, str | Path)):
        return Examples(
            *read_examples(kb.vocabulary, Path(positives), None if negatives is None else Path(negatives))
        )
    if isinstance(positives, str | Path) or isinstance(negatives, str | Path):
        raise InputError("give the positives and the negatives both as files, or both as lists of names")
    members, others = (
        np.unique(np.array([individual_id(kb.vocabulary, name) for name in names], np.int64))
        for names in (positives, () if negatives is None else negatives)
    )
    if not len(members):
        raise InputError("there are no positive examples")
    if len(both := np.intersect1d(members, others)):
        raise InputError(f"{kb.index.individuals[both[0]]} is both a positive and a negative example")
    return Examples(members, others)


def _finding_of(
    kb: KnowledgeBase, repertoire: Repertoire, fit: Fit[Concept], examples: Examples, clock: Clock
) -> Finding:
    timed_out, evidence = clock.expired, Evidence(clock)
    evidence.record(examples.positives, examples.negatives)
    covered = repertoire.classes.members(fit.definition)
    # With no teacher to ask, a named class ties with the definition if the two agree on the examples.
    evidence.record_unknown(np.arange(kb.index.named_count))
    tied = [name.iri for name in ties(repertoire.named("class", ""), covered, evidence) if name != fit.definition]
    return Finding(
        vocabulary=kb.vocabulary,
        iri=UNNAMED,
        status="budget" if timed_out else "fitted",
        reason="the time limit was reached" if timed_out else "",
        expression=fit.definition,
        covered=covered,
        evidence=evidence,
        rounds=1,
        ties=tuple(tied),
        lookalikes=tuple(repertoire.classes.lookalikes(examples, clock)) if fit.errors else (),
    )


def _write_fit(
    kb: KnowledgeBase,
    finding: Finding,
    fit: Fit[Concept],
    clock: Clock,
    trace: Trace,
    folder: RunFolder,
    seconds: float,
) -> DefinitionResult:
    """The trace gets one round, so that the views of a dialogue can show `learn` too."""
    evidence = finding.evidence
    wrong = evidence.mistakes(finding.covered)
    last = Round(1, "last fit", fit.definition, fit.steps, evidence.told, evidence.told, wrong, len(wrong), None)
    trace.add_round(UNNAMED, "class", last, evidence, seq=0, steps=clock.steps)
    timings = {"load": kb.seconds, "learn": seconds}
    return DefinitionResult.written("learn", kb, finding, folder, timings, more_files={TRACE: trace.text()})


def examples_identity(positives: ExampleSource | None, examples: Examples) -> dict[str, str]:
    """For run.json: examples that were given as lists. A file is known by its checksum."""
    if positives is None or isinstance(positives, str | Path):
        return {}
    return {"positives": _fingerprint(examples.positives), "negatives": _fingerprint(examples.negatives)}


def _fingerprint(individuals: Ids) -> str:
    return hashlib.sha256(individuals.astype("<i8").tobytes()).hexdigest()[:16]
