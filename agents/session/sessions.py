"""A session is one agent's role with its run folder. A transport carries its `party`; `finish` gives the result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...alignments.link_files import LINKS
from ...alignments.links import Link, parse_link
from ...base.errors import InputError, OstendError
from ...base.files import Source
from ...ontologies.index.compilation import Options
from ...ontologies.knowledge_base import Definition, KnowledgeBase
from ..aligning.concluding import conclude
from ..aligning.results import AlignmentResult
from ..learner.memory import recall
from ..learner.role import LearnerRole
from ..runs.folder import RunFolder, claim, to_json
from ..runs.manifest import FORMAT
from ..runs.results import Result, teacher_summary
from ..runs.schema import Disclosed, TeacherSummary
from ..runs.trace import Observer, Trace
from ..settings import DEFAULTS, Settings
from ..teacher.role import Taught, TeacherRole
from ..teacher.syllabus import MINTED, Syllabus
from .ledger import Ledger
from .meeting import OnMeeting
from .party import Divergence, Party
from .shared import MeetingFile

TRANSCRIPT = "dialogue.jsonl"
TRACE = "trace.jsonl"
Keep = Callable[[Mapping[str, Definition]], None]


def loading_of(options: Options, prefix: str = "") -> dict[str, Any]:
    """For run.json: how a knowledge base was loaded."""
    return {prefix + name: value for name, value in asdict(options).items() if name != "lenient_names"}


RUN_DEFAULTS = (
    DEFAULTS.to_json() | loading_of(Options()) | loading_of(Options(), "teacher_") | {"interactive": False}
)


def files_of(side: str, kb: KnowledgeBase) -> dict[str, Sequence[Path | Source]]:
    """For run.json: the files that were given, apart from those that they import."""
    given = len(kb.ontology_iris)
    return {side: kb.sources[:given], f"{side} imports": kb.sources[given:]}


def lessons_of(syllabus: Syllabus) -> dict[str, Any]:
    """For run.json: what is taught, and what each minted IRI stands for."""
    if syllabus.outline is not None:  # Which entities make a whole ontology may change between versions.
        return {"kinds": sorted({lesson.kind for lesson in syllabus.lessons})}
    titles = {lesson.iri: lesson.title for lesson in syllabus.lessons if lesson.iri.startswith(MINTED)}
    return {"lessons": [lesson.iri for lesson in syllabus.lessons], "titles": titles}


def _write_account(folder: RunFolder, party: Party) -> None:
    if folder.result is None and party.conversation.next_seq:
        folder.write({"disclosed.json": to_json({"format": FORMAT} | party.account())})


@contextmanager
def _party(folder: RunFolder, role: TeacherRole | LearnerRole) -> Iterator[Party]:
    """However its conversation ends, what was disclosed is written to the folder, and added to any error."""
    party = Party(role, folder.journal(TRANSCRIPT))
    try:
        yield party
    except Divergence:
        raise  # The transcript was not read to its end, so the account would be too low.
    except BaseException as error:
        with suppress(OstendError):
            _write_account(folder, party)
        if isinstance(error, OstendError) and party.conversation.next_seq:
            told = Disclosed.of(party.account())
            error.args = (f"{error} (labels disclosed: {told.teacher:,}; guesses disclosed: {told.learner:,})",)
        raise
    _write_account(folder, party)


def _unshared(party: Party, link: Link) -> InputError:
    if shared := party.conversation.account.shared:
        return InputError(f"none of the {shared:,} shared individuals is a member of what was taught")
    return InputError(
        f"the learner has none of the members that the teacher named, with --link {link}; "
        "the two ontologies may share no individuals, or name them differently"
    )


@dataclass(frozen=True, slots=True)
class LearnerSession:
    kb: KnowledgeBase
    folder: RunFolder
    role: LearnerRole
    party: Party
    trace: Trace
    teacher: str
    keep: Keep

    def finish(self, **known: Any) -> Result | AlignmentResult:
        """Write the result, with whatever else the caller knows of it."""
        if (stored := self.folder.result) is not None:
            return (AlignmentResult if stored.get("command") == "align" else Result).restored(self.kb, stored)
        findings, role = self.role.findings(), self.role
        if findings and all(finding.status == "unshared" for finding in findings):
            raise _unshared(self.party, role.link)
        self.trace.flush()
        _write_account(self.folder, self.party)
        if role.aligning:
            return conclude(self.kb, role, self.party, self.folder, **known)
        known = {"notes": role.keys.notes, "load_seconds": self.kb.seconds, "learn_seconds": role.seconds} | known
        shared, revise = self.party.conversation.account.shared, role.settings.revise
        result = Result.of(self.kb, findings[0], self.teacher, revise, command="teach", shared=shared, **known)
        self.keep(result.changes)
        result.write(self.folder)
        return result


@contextmanager
def learner_session(
    kb: KnowledgeBase,
    settings: Settings,
    out: str | Path | None,
    observe: Observer | None = None,
    *,
    aligning: bool | None = None,
    command: str = "agent learner",
    more_settings: Mapping[str, Any] = {},
    more_inputs: Mapping[str, Sequence[Path | Source]] = {},
    teacher: str = "",
    keep: Keep = lambda _: None,
    **for_role: Any,
) -> Iterator[LearnerSession]:
    """`teacher` names the peer in the agent's memory, and `keep` is given the classes that the agent learns."""
    link = parse_link(settings.link)
    inputs = {**files_of("learner", kb), "links": [link.path] if link.path else [], **more_inputs}
    stored = settings.to_json() | {
        "link": "file" if link.path else str(link),
        "links_swapped": link.swapped,
        **loading_of(kb.options),
        **more_settings,
    }
    with claim(out, command, stored | {"aligning": aligning}, inputs, settings.seed, RUN_DEFAULTS) as folder:
        if link.table is not None and folder.result is None:
            folder.write({LINKS: link.table})
        trace = Trace(kb.vocabulary, folder.journal(TRACE) if folder.result is None else None, observe)
        past = {"expiry_step": trace.recorded_expiry(), "meeting_file": MeetingFile(folder.path)}
        role = LearnerRole(
            kb.vocabulary, settings, trace, aligning=aligning, recalled=recall(kb), **past, **for_role
        )
        with _party(folder, role) as party:
            yield LearnerSession(kb, folder, role, party, trace, teacher, keep)


@dataclass(frozen=True, slots=True)
class TeacherSession:
    kb: KnowledgeBase
    folder: RunFolder
    role: TeacherRole
    party: Party

    def finish(self) -> TeacherSummary:
        if self.folder.result is not None:
            return TeacherSummary.read(self.folder.result)
        taught, syllabus = self.role.taught(), self.role.syllabus
        if taught and all(lesson.outcome.status == "unshared" for lesson in taught):
            raise _unshared(self.party, syllabus.link)
        result = teacher_summary(taught, syllabus.skipped, self.kb.notes, self.party.conversation.account)
        _write_account(self.folder, self.party)
        self.folder.finish(result.to_json())
        return result


@contextmanager
def teacher_session(
    kb: KnowledgeBase,
    syllabus: Syllabus,
    out: str | Path | None,
    ledger: Ledger | None = None,
    observe: Callable[[Taught], None] = lambda _: None,
    on_meeting: OnMeeting = lambda *_: None,
) -> Iterator[TeacherSession]:
    """One syllabus can serve many conversations at once."""
    settings = syllabus.settings
    stored = settings.to_json("link", "examples", "method") | loading_of(kb.options) | lessons_of(syllabus)
    with claim(out, "agent teacher", stored, files_of("teacher", kb), settings.seed, RUN_DEFAULTS) as folder:
        role = TeacherRole(syllabus, ledger, observe, meeting_file=MeetingFile(folder.path), on_meeting=on_meeting)
        with _party(folder, role) as party:
            yield TeacherSession(kb, folder, role, party)
