"""Both agents in one process: teaching a class, and aligning two ontologies."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from ..alignments.links import Link, link_advice, shared
from ..base.errors import InputError
from ..learner.validation.loop import Round
from ..ontologies.knowledge_base import KnowledgeBase, load
from ..ontologies.model.relations import Expression
from ..ontologies.vocabulary import Vocabulary
from .aligning.result import AlignmentResult
from .learner.role import LearnerRole
from .runs.findings import Finding
from .runs.journal import Journal
from .runs.results import Result
from .runs.trace import Observer
from .session.in_memory import converse_in_memory
from .session.party import Party
from .session.sides import TRANSCRIPT, LearnerSide, files_of, learner_side, lessons_of
from .settings import Settings, Transport
from .teacher.role import TeacherRole
from .teacher.syllabus import Syllabus

Ontology = KnowledgeBase | str | Path | Sequence[str | Path]
DEFAULTS = Settings()


class Carrier(Protocol):
    def __call__(self, teacher: Party, learner: Party) -> None: ...


def loaded(ontology: Ontology, **loading: Any) -> KnowledgeBase:
    if isinstance(ontology, KnowledgeBase):
        return ontology
    return load(
        [Path(ontology)] if isinstance(ontology, str | Path) else [Path(file) for file in ontology], **loading
    )


@contextmanager
def carrier(transport: Transport | Carrier) -> Iterator[Carrier]:
    """Enter this before loading, so that the server starts meanwhile. A carrier can hold several dialogues."""
    if callable(transport):
        yield transport
    elif transport == "memory":
        yield converse_in_memory
    elif transport == "xmpp":
        from .xmpp import EmbeddedServer, converse_embedded

        with EmbeddedServer() as server:
            yield lambda teacher, learner: converse_embedded(teacher, learner, server)
    else:
        raise InputError(f"the transport must be xmpp or memory, not {transport!r}")


def teach(
    teacher: Ontology,
    learner: Ontology,
    subject: str | Path | Expression,
    settings: Settings = DEFAULTS,
    *,
    transport: Transport | Carrier = "xmpp",
    out: str | Path | None = None,
    allow_values: bool = False,
    observe: Observer | None = None,
) -> Result:
    """Teach a class or a property, given by IRI, name, label, Manchester expression or query file."""
    with carrier(transport) as converse:
        teacher, learner = loaded(teacher), loaded(learner)
        syllabus = Syllabus(teacher, settings).offer(subject, allow_values=allow_values)
        with _conversation("teach", teacher, learner, syllabus, out, converse, observe) as side:
            if side.role.findings()[0].status == "unshared":
                lesson, advice = syllabus.lessons[0], link_advice(teacher.vocabulary, learner.vocabulary)
                raise InputError(
                    f"the learner has none of the {len(lesson.members):,} members of {lesson.title}; "
                    f"of all the individuals, {advice}"
                )
            result = side.finish(**_known_to_both(teacher, side))
    assert isinstance(result, Result)
    return result


def align(
    teacher: Ontology,
    learner: Ontology,
    settings: Settings = DEFAULTS,
    *,
    transport: Transport | Carrier = "xmpp",
    out: str | Path | None = None,
    both_ways: bool = False,
    properties: bool = True,
    allow_values: bool = False,
    observe: Observer | None = None,
) -> AlignmentResult:
    """Teach every class and property that has shared members. With `both_ways`, the roles then swap."""
    with carrier(transport) as converse:
        teacher, learner = loaded(teacher), loaded(learner)
        syllabus = Syllabus(teacher, settings).offer_everything(properties=properties, allow_values=allow_values)
        with _conversation(
            "align", teacher, learner, syllabus, out, converse, observe, both_ways=both_ways
        ) as side:
            reverse = None
            if both_ways:
                reverse = align(
                    learner,
                    teacher,
                    replace(settings, link=str(syllabus.link.reversed())),
                    transport=converse,
                    out=out and Path(out) / "reverse",
                    properties=properties,
                    allow_values=allow_values,
                    observe=observe,
                )
            result = side.finish(
                teacher_ontology=teacher.ontology_iris[0],
                not_offered=syllabus.skipped,
                reverse=reverse,
                **_known_to_both(teacher, side),
            )
    assert isinstance(result, AlignmentResult)
    return result


def simulate(
    syllabus: Syllabus,
    learner: Vocabulary,
    *,
    aligning: bool = False,
    on_round: Callable[[Round], None] = lambda _: None,
) -> list[Finding]:
    """The bare dialogue, with no files, for experiments that bend the teacher or the learner's index."""
    role = LearnerRole(learner, syllabus.settings, aligning=aligning, on_round=on_round)
    converse_in_memory(Party(TeacherRole(syllabus)), Party(role))
    return role.findings()


def require_shared(teacher: KnowledgeBase, learner: KnowledgeBase, link: Link) -> None:
    if not len(shared(teacher.vocabulary, learner.vocabulary, link)[0]):
        advice = link_advice(teacher.vocabulary, learner.vocabulary)
        raise InputError(f"the two ontologies share no individuals with --link {link}; {advice}")


class _Overheard(Journal):
    """The teacher resumes from the learner's transcript, and leaves the writing to the learner."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self._lines = lines

    def recover(self) -> list[str]:
        return self._lines


@contextmanager
def _conversation(
    command: str,
    teacher: KnowledgeBase,
    learner: KnowledgeBase,
    syllabus: Syllabus,
    out: str | Path | None,
    converse: Carrier,
    observe: Observer | None,
    **more_settings: Any,
) -> Iterator[LearnerSide]:
    """Hold the dialogue, and give the learner's side while its folder is still claimed."""
    require_shared(teacher, learner, syllabus.link)
    with learner_side(
        learner,
        syllabus.settings,
        None if out is None else Path(out),
        observe,
        aligning=command == "align",
        command=command,
        more_settings=lessons_of(syllabus) | {"teacher_reasoner": teacher.reasoner, **more_settings},
        more_inputs=files_of("teacher", teacher),
    ) as side:
        converse(Party(TeacherRole(syllabus), _Overheard(side.folder.journal(TRANSCRIPT).recover())), side.party)
        yield side


def _known_to_both(teacher: KnowledgeBase, side: LearnerSide) -> dict[str, Any]:
    notes = [*side.role.keys.notes, *(f"teacher's ontology: {note}" for note in teacher.notes)]
    if teacher.unused_axioms:
        notes.append(f"teacher's ontology: axioms not used: {', '.join(teacher.unused_axioms)}")
    return {"notes": tuple(notes), "load_seconds": teacher.seconds + side.kb.seconds}
