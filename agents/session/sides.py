"""One agent with its run folder: a party for a transport to carry, and the result once it is done."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...alignments.link_files import LINKS
from ...alignments.links import parse_link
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
from ..runs.schema import TeacherSummary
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
ACCOUNT = "disclosed.json"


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
        folder.write({ACCOUNT: to_json({"format": FORMAT} | party.account())})


@contextmanager
def _accounted(folder: RunFolder, party: Party) -> Iterator[None]:
    """However a conversation fails, what it disclosed is written down, and added to the error."""
    try:
        yield
    except Divergence:
        raise  # The transcript was not read to its end, so the account would be too low.
    except BaseException as error:
        with suppress(OstendError):
            _write_account(folder, party)
        if isinstance(error, OstendError) and party.conversation.next_seq:
            account = party.account()
            labels, guesses = account["teacher"]["labels"], account["learner"]["guesses"]
            error.args = (f"{error} (labels disclosed: {labels:,}; guesses disclosed: {guesses:,})",)
        raise
    _write_account(folder, party)


class LearnerSession:
    def __init__(
        self,
        kb: KnowledgeBase,
        settings: Settings,
        folder: RunFolder,
        observe: Observer | None = None,
        *,
        aligning: bool | None = None,
        teacher: str = "",
        keep: Callable[[Mapping[str, Definition]], None] = lambda _: None,
        **for_role: Any,
    ) -> None:
        """`teacher` names the peer in the agent's memory, and `keep` is given the classes that it has learned."""
        self.kb, self.folder, self._teacher, self._keep = kb, folder, teacher, keep
        self._trace = Trace(kb.vocabulary, folder.journal(TRACE) if folder.result is None else None, observe)
        self.role = LearnerRole(
            kb.vocabulary,
            settings,
            self._trace,
            aligning=aligning,
            expiry_step=self._trace.recorded_expiry(),
            meeting_file=MeetingFile(folder.path),
            recalled=recall(kb),
            **for_role,
        )
        self.party = Party(self.role, folder.journal(TRANSCRIPT))

    def finish(self, **known: Any) -> Result | AlignmentResult:
        """Write the result, with whatever else the caller knows of it."""
        if (stored := self.folder.result) is not None:
            return (AlignmentResult if stored.get("command") == "align" else Result).restored(self.kb, stored)
        findings, role = self.role.findings(), self.role
        if findings and all(finding.status == "unshared" for finding in findings):
            raise InputError(
                f"the learner has none of the members that the teacher named, with --link {role.link}; "
                "the two ontologies may share no individuals, or name them differently"
            )
        self._trace.flush()
        _write_account(self.folder, self.party)
        if role.aligning:
            return conclude(self.kb, role, self.party, self.folder, **known)
        known = {"notes": role.keys.notes, "load_seconds": self.kb.seconds, "learn_seconds": role.seconds} | known
        shared, revise = self.party.conversation.account.shared, role.settings.revise
        result = Result.of(self.kb, findings[0], self._teacher, revise, command="teach", shared=shared, **known)
        self._keep(result.changes)
        result.write(self.folder)
        return result


@contextmanager
def learner_side(
    kb: KnowledgeBase,
    settings: Settings,
    out: str | Path | None,
    observe: Observer | None = None,
    *,
    aligning: bool | None = None,
    command: str = "agent learner",
    more_settings: Mapping[str, Any] = {},
    more_inputs: Mapping[str, Sequence[Path | Source]] = {},
    **for_role: Any,
) -> Iterator[LearnerSession]:
    """`for_role` is LearnerSession's `teacher` and `keep`, and LearnerRole's `met`, `on_meeting` and `ledger`."""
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
        session = LearnerSession(kb, settings, folder, observe, aligning=aligning, **for_role)
        with _accounted(folder, session.party):
            yield session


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
            raise InputError(
                f"the learner has none of the members that were named to it, with --link {syllabus.link}"
            )
        result = teacher_summary(taught, syllabus.skipped, self.kb.notes, self.party.conversation.account.shared)
        _write_account(self.folder, self.party)
        self.folder.finish(result.to_json())
        return result


@contextmanager
def teacher_side(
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
        party = Party(role, folder.journal(TRANSCRIPT))
        with _accounted(folder, party):
            yield TeacherSession(kb, folder, role, party)
