"""A session is one agent's role with its run folder. A transport carries its `party`; `finish` gives the result."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..alignments.links import Link, parse_link
from ..alignments.links.files import LINKS
from ..alignments.outline import outline_of
from ..base.errors import InputError, OstendError
from ..base.options import option
from ..base.wording import printable
from ..ontologies.index.compilation import Options
from ..ontologies.knowledge_base import Definition, KnowledgeBase
from ..protocols.codec import MAX_BODY_BYTES, decode_stored
from ..protocols.errors import PeerFault
from ..protocols.messages import Meet, Offer, OfferAll
from ..runs.definition_results import DefinitionResult
from ..runs.findings import Finding
from ..runs.folder import TRACE, TRANSCRIPT, RunFolder, claim
from ..runs.inputs import files_of, loading_of
from ..runs.memory import recall
from ..runs.other_results import TeacherResult
from ..runs.schema import Disclosed, TeacherSummary
from ..runs.trace import Observer, Trace
from .learner.role import LearnerRole
from .learner.survey import survey_of_lessons
from .session.account import AccountedTranscript
from .session.party import Divergence, Party
from .session.shared import MeetingFile
from .settings import DEFAULTS, Settings
from .teacher.role import TeacherRole
from .teacher.syllabus import MINTED, Syllabus

if TYPE_CHECKING:
    from ..runs.alignment_results import AlignmentResult
    from .aligning.concluding import Heard

Keep = Callable[[Mapping[str, Definition]], None]


RUN_DEFAULTS = (
    DEFAULTS.to_json()
    | loading_of(Options())
    | loading_of(Options(), "teacher_")
    | {"interactive": False, "class": ""}
)


def lessons_of(syllabus: Syllabus) -> dict[str, Any]:
    """For run.json: what is taught, and what each minted IRI stands for."""
    if syllabus.outline is not None:  # Which entities make a whole ontology may change between versions.
        return {"kinds": sorted({lesson.kind for lesson in syllabus.lessons})}
    titles = {lesson.iri: lesson.title for lesson in syllabus.lessons if lesson.iri.startswith(MINTED)}
    return {"lessons": [lesson.iri for lesson in syllabus.lessons], "titles": titles}


def as_opened(syllabus: Syllabus, out: str | Path | None) -> Syllabus:
    """With the salt of the conversation in `out`, if any, since the names in its labels may depend on that."""
    if out is not None:
        # A missing or damaged transcript is the party's to report.
        with suppress(OSError, ValueError, PeerFault), Path(out, TRANSCRIPT).open(encoding="utf-8-sig") as file:
            opening = decode_stored(file.readline(MAX_BODY_BYTES)).content
            return syllabus.salted(opening.salt) if isinstance(opening, Meet | Offer | OfferAll) else syllabus
    return syllabus


@dataclass(frozen=True)
class Session:
    """A context manager: however the conversation ends, what was disclosed is added to any error."""

    party: Party
    folder: RunFolder = field(default_factory=RunFolder)
    transcript: AccountedTranscript | None = None

    def __post_init__(self) -> None:
        if self.transcript is not None:
            self.transcript.conversation = self.party.conversation

    def finish(self) -> Any:
        """Write the result, and give it. A party on its own has none."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            self._write_disclosure()
        elif not isinstance(error, Divergence):  # Then the transcript was not read to its end, so counts are low.
            with suppress(OstendError):
                self._write_disclosure()
            if isinstance(error, OstendError) and self.party.conversation.next_seq:
                told = Disclosed.read(self.party.conversation.disclosure.totals)
                implied = f"labels implied: {told.implied:,}; " if told.implied else ""
                counts = f"labels disclosed: {told.teacher:,}; {implied}guesses disclosed: {told.learner:,}"
                error.args = (f"{error} ({counts})",)

    def _write_disclosure(self) -> None:
        if self.transcript is not None:
            self.transcript.write_account()

    def _require_shared_members(self, statuses: Iterable[str], link: Link) -> None:
        if set(statuses) != {"unshared"}:
            return
        if shared := self.party.conversation.disclosure.shared:
            raise InputError(f"none of the {shared:,} shared individuals is a member of what was taught")
        raise InputError(
            f"the learner has none of the members that the teacher named, with {option('link', link)}; "
            "the two ontologies may share no individuals, or name them differently"
        )


@dataclass(frozen=True, kw_only=True)
class LearnerSession(Session):
    kb: KnowledgeBase
    role: LearnerRole
    teacher: KnowledgeBase | str
    keep: Keep

    @property
    def notes(self) -> list[str]:
        """On the link and, where one process holds both sides, on the teacher's ontology."""
        remarks = []
        if not isinstance(self.teacher, str):
            unused = self.teacher.unused_axioms
            remarks = [*self.teacher.notes, *([f"axioms not used: {', '.join(unused)}"] if unused else [])]
        return [*self.role.keys.notes, *(f"teacher's ontology: {remark}" for remark in remarks)]

    @property
    def load_seconds(self) -> float:
        return self.kb.seconds + (0 if isinstance(self.teacher, str) else self.teacher.seconds)

    def finish(self) -> "DefinitionResult | AlignmentResult":
        stored, role = self.folder.result, self.role
        if stored.get("command") == "align" if stored is not None else role.aligning:
            # Slow to import, and a single lesson needs none of it.
            from .aligning.concluding import conclude
            from .aligning.review import stored_alignment

            if stored is not None and self.folder.path:
                return stored_alignment(stored, self.folder.path, lambda: self.kb)
            return conclude(self.kb, self.heard(), role.settings, self.folder)
        if stored is not None:
            return DefinitionResult.repeated(self.kb, self.folder)
        return DefinitionResult.written(
            "teach",
            self.kb,
            self._findings()[0],
            self.folder,
            {"load": self.load_seconds, "learn": role.seconds},
            notes=self.notes,
            shared=self.party.conversation.disclosure.shared,
            teacher=self.teacher if isinstance(self.teacher, str) else self.teacher.ontology_iris[0],
            revise=role.settings.revise,
            keep=self.keep,
        )

    def heard(self) -> "Heard":
        """After a conversation about a whole ontology."""
        from .aligning.concluding import Heard

        findings, role, conversation = self._findings(), self.role, self.party.conversation
        teacher = None if isinstance(self.teacher, str) else self.teacher
        salt = conversation.offer.salt if conversation.offer else ""
        by_table = role.shared if role.link.is_table else None
        return Heard(
            survey=role.survey
            or survey_of_lessons(findings, salt, outline_of(teacher.vocabulary) if teacher else ()),
            found=role.found,
            teacher=teacher,
            teacher_iris=dict(zip(by_table.ids.tolist(), by_table.names, strict=True)) if by_table else {},
            made_from=role.keys.made_from,
            guessed_links=role.keys.guessed,
            lessons=[finding.record() for finding in findings if finding.status != "unshared"],
            disclosed=Disclosed.read(conversation.disclosure.totals),
            notes=self.notes,
            load_seconds=self.load_seconds,
            seconds=role.seconds,
        )

    def _findings(self) -> list[Finding]:
        """Once the conversation is over. It stores what a replay needs."""
        findings = self.role.findings()
        self._require_shared_members((finding.status for finding in findings), self.role.link)
        self.role.checkpoint()
        self._write_disclosure()
        return findings


@contextmanager
def learner_session(
    kb: KnowledgeBase,
    settings: Settings,
    out: str | Path | None,
    observe: Observer | None = None,
    *,
    command: str = "agent learner",
    more_settings: Mapping[str, Any] = {},
    teacher: KnowledgeBase | str = "",
    keep: Keep = lambda _: None,
    **for_role: Any,
) -> Iterator[LearnerSession]:
    """`teacher` is a JID, or a knowledge base where one process holds both. `keep` is given the learned classes."""
    link, aligning = parse_link(settings.link), {"teach": False, "align": True}.get(command)
    inputs = {**files_of("learner", kb), "links": [link.path] if link.path else []}
    stored = settings.to_json() | {"link": "file" if link.path else str(link), "links_swapped": link.swapped}
    stored |= {**loading_of(kb.options), **more_settings, "aligning": aligning}
    if not isinstance(teacher, str):
        inputs |= files_of("teacher", teacher)
        stored |= loading_of(teacher.options, "teacher_")
    with claim(out, command, stored, inputs, settings.seed, RUN_DEFAULTS) as folder:
        if link.table is not None and folder.result is None:
            folder.write({LINKS: link.table})
        role = LearnerRole(
            kb.vocabulary,
            settings,
            Trace(kb.vocabulary, folder.journal(TRACE) if folder.result is None else None, observe),
            aligning=aligning,
            meeting_file=MeetingFile(folder.path),
            recalled=recall(kb),
            ontology=kb.ontology_iris[0],
            **for_role,
        )
        party = Party(role, transcript := AccountedTranscript(folder))
        with LearnerSession(party, folder, transcript, kb=kb, role=role, teacher=teacher, keep=keep) as session:
            yield session


@dataclass(frozen=True, kw_only=True)
class TeacherSession(Session):
    kb: KnowledgeBase
    role: TeacherRole

    def finish(self) -> TeacherResult:
        if self.folder.result is not None:
            return TeacherResult(self.folder.result, self.folder.path)
        summary = self.role.summary(self.kb.notes)
        self._require_shared_members((lesson.status for lesson in summary.lessons), self.role.syllabus.link)
        self._write_disclosure()
        summary, files = self._with_rows(summary)
        self.folder.finish(summary.to_json(), files)
        return TeacherResult(summary, self.folder.path, files=lambda: files)

    def _with_rows(self, summary: TeacherSummary) -> tuple[TeacherSummary, dict[str, str]]:
        """With the rows that the learner sent back, if any, and their exports."""
        if self.role.returned is None:
            return summary, {}
        from .aligning.returning import checked

        try:
            rows = checked(self.role.returned, self.kb.vocabulary, self.kb.ontology_iris[0], summary.named)
        except InputError as error:
            note = f"the learner's rows cannot be read: {printable(str(error))}"
            return summary.model_copy(update={"notes": [*summary.notes, note]}), {}
        return summary.model_copy(update={"correspondences": rows.accepted, "rejected": rows.rejected}), rows.files


@contextmanager
def teacher_session(
    kb: KnowledgeBase, syllabus: Syllabus, out: str | Path | None, **for_role: Any
) -> Iterator[TeacherSession]:
    """One syllabus can serve many conversations at once."""
    settings = syllabus.settings
    stored = settings.to_json("link", "examples", "method") | loading_of(kb.options) | lessons_of(syllabus)
    with claim(out, "agent teacher", stored, files_of("teacher", kb), settings.seed, RUN_DEFAULTS) as folder:
        role = TeacherRole(as_opened(syllabus, out), meeting_file=MeetingFile(folder.path), **for_role)
        party = Party(role, transcript := AccountedTranscript(folder))
        with TeacherSession(party, folder, transcript, kb=kb, role=role) as session:
            yield session
