"""The files of a run, as their writers and readers both see them. docs/runs.md describes each field."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from ..base.errors import InputError
from ..base.records import Count, Record, Share
from ..learner.validation.audit import Audit, Disagreement, Tally
from ..learner.validation.cross_validation import Assessment
from ..learner.validation.loop import Status
from ..learner.validation.similarity import Neighbour
from ..protocols.disclosure import LessonDisclosure, Totals
from ..protocols.messages import LessonKind, Side
from ..protocols.states import Conversation
from .answers import AnswersBy
from .manifest import FORMAT

ClassIri = Annotated[str, Field(validation_alias="class", serialization_alias="class")]
ResultStatus = Status | Literal["fitted"]
"""`fitted` is for `learn`, which has no teacher to agree with."""


class Proportion(Record):
    """Precision or recall. The bound holds with 95% confidence; labels that were not drawn at random give none."""

    estimate: Share | None
    lower_bound: Share | None
    draws: Count
    errors: Count
    exact: bool

    @classmethod
    def of(cls, tally: Tally, bound: float | None = None) -> Self:
        estimate = tally.estimate
        return cls(
            estimate=estimate and round(estimate, 6),
            lower_bound=bound and round(bound, 6),
            draws=tally.draws,
            errors=tally.errors,
            exact=bound is not None and tally.exact,
        )

    @property
    def text(self) -> str:
        if self.estimate is None:
            return "not measured"
        right = f"{self.estimate:.3f}, {self.draws - self.errors:,} of"
        if self.exact:
            return f"{right} all {self.draws:,}"
        if self.lower_bound is None:
            return f"{right} {self.draws:,} labelled examples"
        rounded_down = int(self.lower_bound * 1000) / 1000
        return f"{right} {self.draws:,} draws; at least {rounded_down:.3f} with 95% confidence"


class Quality(Record):
    basis: Literal["audit", "labels"]
    precision: Proportion
    recall: Proportion

    @classmethod
    def of_audit(cls, audit: Audit, **more: Any) -> Self:
        precision, recall = map(Proportion.of, (audit.precision, audit.recall), audit.lower_bounds)
        return cls(basis="audit", precision=precision, recall=recall, **more)

    @classmethod
    def of_labels(cls, overlap: Disagreement) -> Self:
        precision, recall = (
            Proportion.of(Tally(overlap.both + len(wrong), len(wrong))) for wrong in (overlap.extra, overlap.missed)
        )
        return cls(basis="labels", precision=precision, recall=recall)


class DisputedIndividual(Record):
    """A labelled individual, or pair, that a definition gets wrong."""

    individual: str
    label: str = ""
    member: bool
    explanation: list[str]


# result.json


class Disclosed(Record):
    """How many labels the teacher gave, and how many guesses the learner did."""

    teacher: Count = 0
    learner: Count = 0
    implied: int | None = 0
    """How many more labels follow from the teacher's complete lists; None if this side cannot know."""

    @model_serializer(mode="wrap")
    def _as_counted(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """An older run did not count what was implied, and must not be rewritten as if that were nothing."""
        is_counted = "implied" in self.model_fields_set
        return {name: count for name, count in dump(self).items() if is_counted or name != "implied"}


class CrossValidation(Record):
    """Of the definitions learned with each fold held out, on those folds."""

    folds: Count
    precision: Share | None
    recall: Share | None

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        return cls(folds=assessment.folds, precision=assessment.precision, recall=assessment.recall)


class Lookalikes(Record):
    members: list[str]
    non_members: list[str]


class Untaught(Record):
    iri: str
    status: str
    reason: str


class RunSummary(Record):
    """What the result.json of any command may have."""

    format: int = FORMAT
    command: str
    notes: list[str] = Field(default_factory=list)
    unused_axioms: list[str] = Field(default_factory=list)
    seconds: dict[str, float] = Field(default_factory=dict)

    @property
    def learn_seconds(self) -> float:
        return self.seconds.get("learn", 0)

    @property
    def remarks(self) -> list[str]:
        return self.notes + ([f"axioms not used: {', '.join(self.unused_axioms)}"] if self.unused_axioms else [])


class LessonResult(Record):
    """What the learner made of one class or property."""

    iri: ClassIri
    kind: LessonKind
    status: ResultStatus
    reason: str
    definition: str
    dl: str
    length: Count
    labels: Count
    rounds: Count
    ties: list[str]
    support: Count
    members: Count
    refuted: Count | None = None
    """How many of the members are known to be wrong, as `support` are known to be right."""
    closed_world: bool
    quality: Quality
    cross_validation: CrossValidation | None = None
    shortest: bool = False
    """Whether it is proved that no shorter ALC definition in negation normal form fits the examples."""
    disputed: list[DisputedIndividual]
    indistinguishable: list[Lookalikes]
    related: list[Neighbour]
    names: dict[str, str] = Field(default_factory=dict)
    disclosed: Totals

    @property
    def wrong_members(self) -> int:
        return sum(not dispute.member for dispute in self.disputed) if self.refuted is None else self.refuted

    @property
    def members_text(self) -> str:
        wrong = self.wrong_members
        unlabelled = self.members - self.support - wrong
        known = f"{self.support:,} confirmed, {f'{wrong:,}' if wrong else 'none'} known to be wrong"
        return f"{known}, {unlabelled:,} with no label" if unlabelled > 0 else known

    @property
    def unlisted(self) -> int:
        """How many known errors `disputed` leaves out. An audit by sample cannot tell, and gives 0."""
        precision, recall = self.quality.precision, self.quality.recall
        is_count = self.quality.basis == "labels" or (precision.exact and recall.exact)
        return max(precision.errors + recall.errors - len(self.disputed), 0) if is_count else 0


class LessonSummary(LessonResult, RunSummary):
    """Of `teach` and `learn`."""

    new_class: str | None
    shared: Count | None = None
    judges: list[AnswersBy] = Field(default_factory=list)
    """Where a judge was the teacher: who gave the labels."""


class Seen(Record):
    """The learner's guesses that the teacher checked, and how many came after the last proposal with an error."""

    guesses: Count = 0
    wrong: Count = 0
    right_in_a_row: Count = 0

    @classmethod
    def of(cls, lesson: LessonDisclosure) -> Self:
        return cls(guesses=lesson.checked, wrong=lesson.wrong, right_in_a_row=lesson.right_in_a_row)


class TaughtLesson(Record):
    """The status is the learner's claim."""

    iri: ClassIri
    title: str
    kind: LessonKind
    status: str
    labels: Count
    rounds: Count
    disclosed: Totals
    seen: Seen | None = None


class ReturnedRow(Record):
    """A row that the learner sent back. It has a `reason` if the teacher's axioms refuse it."""

    source: str
    relation: Literal["equivalent", "narrower", "broader"]
    definition: str
    target: str | None
    confidence: float
    support: Count | None = None
    precision: Share | None = None
    recall: Share | None = None
    precision_bound: Share | None = None
    recall_bound: Share | None = None
    reason: str = ""


class TeacherSummary(RunSummary):
    """Of `agent teacher`, which sees no definition unless the learner sends its rows back."""

    command: str = "agent teacher"
    status: str
    lessons: list[TaughtLesson]
    untaught: list[Untaught]
    labels: Count
    rounds: Count
    disclosed: Disclosed
    shared: Count | None = None
    outlined: Count = 0
    """How many classes and properties its outline named, with shared members or without."""
    named: list[str] = Field(default_factory=list)
    correspondences: list[ReturnedRow] = Field(default_factory=list)
    rejected: list[ReturnedRow] = Field(default_factory=list)


# disclosed.json

_IfAny = Annotated[Count, Field(exclude_if=lambda count: not count)]
_IfLinkedByKeys = Annotated[Count | None, Field(exclude_if=lambda count: count is None)]


class DisclosedByTeacher(Record):
    keys: Count
    hidden_keys: Count
    unshared_matched: _IfLinkedByKeys = None
    entities: Count
    labels: Count
    implied: int | None = 0
    named: list[str] = Field(default_factory=list)


class DisclosedByLearner(Record):
    keys: Count
    hidden_keys: Count
    unshared_matched: _IfLinkedByKeys = None
    guesses: Count
    rows: _IfAny = 0
    entities: _IfAny = 0


class DisclosedInLesson(Record):
    iri: ClassIri
    kind: LessonKind
    disclosed: Totals


class Refuser(Record):
    by: Side
    reason: str


class DisclosureFile(Record):
    """docs/trust.md describes each field."""

    format: int = FORMAT
    shared: Count | None
    teacher: DisclosedByTeacher
    learner: DisclosedByLearner
    lessons: list[DisclosedInLesson]
    refusal: Refuser | None

    @classmethod
    def of(cls, conversation: Conversation) -> Self:
        told, refusal = conversation.disclosure, conversation.refusal
        totals, named = Disclosed.read(told.totals), told.named
        by_match_keys = conversation.opening is not None and conversation.opening.link == "auto"
        return cls(
            shared=told.shared,
            teacher=DisclosedByTeacher(
                keys=told.keys["teacher"],
                hidden_keys=told.hidden["teacher"],
                unshared_matched=told.unshared_matched("teacher") if by_match_keys else None,
                entities=max(len(told.lessons), told.outlined),
                labels=totals.teacher,
                implied=totals.implied,
                named=named,
            ),
            learner=DisclosedByLearner(
                keys=told.keys["learner"],
                hidden_keys=told.hidden["learner"],
                unshared_matched=told.unshared_matched("learner") if by_match_keys else None,
                guesses=totals.learner,
                rows=told.rows,
                entities=told.returned_entities,
            ),
            lessons=[
                DisclosedInLesson(iri=iri, kind=kind, disclosed=told.totals_of(lesson))
                for (iri, kind), lesson in told.lessons.items()
            ],
            refusal=refusal and Refuser(by=refusal[0], reason=refusal[1]),
        )


# trace.jsonl


class TraceEvent(Record):
    event: str


class TraceStart(TraceEvent):
    event: str = "start"
    format: int


class LessonStart(TraceEvent):
    event: str = "lesson"
    iri: str
    kind: LessonKind
    remaining: Count
    seq: Count


class StepEvent(TraceEvent):
    event: str = "step"
    iri: str
    round: Count
    operator: str
    definition: str


class RoundEvent(TraceEvent):
    """`wrong` counts among the `answered`, and `errors` among all `known`. Message `seq` comes after the round."""

    event: str = "round"
    round: Count
    iri: str
    phase: str
    definition: str
    length: Count
    labels: Count
    answered: Count
    wrong: Count
    known: Count
    errors: Count
    disputed: list[DisputedIndividual]
    audit: Quality | None
    seq: Count
    steps: Count

    @property
    def is_last_fit(self) -> bool:
        """Whether this is no round of questions, but a change to the definition after the last one."""
        return self.phase == "last fit"


class TimeLimit(TraceEvent):
    event: str = "time-limit"
    step: Count


class LessonEnd(TraceEvent):
    event: str = "outcome"
    iri: str
    status: Status
    definition: str


_EVENTS = {kind.model_fields["event"].default: kind for kind in TraceEvent.__subclasses__()}


def read_event(line: str, place: str, **decoding: Any) -> TraceEvent:
    """An event that this version does not know has only its name checked."""
    try:
        document = json.loads(line, **decoding)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or not isinstance(document.get("event"), str):
        raise InputError(f"{place} is damaged: it is not an event")
    event = _EVENTS.get(document["event"], TraceEvent).read(document, place)
    if isinstance(event, TraceStart) and event.format != FORMAT:
        raise InputError(f"{place} is not in format {FORMAT}, which this version of ostend reads")
    return event
