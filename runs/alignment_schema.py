"""The result.json of an alignment."""

from typing import Literal

from pydantic import Field

from ..alignments.values.told import TeacherColumn
from ..base.judges import Labeller
from ..base.records import Count, Record, Share
from ..protocols.messages import LessonKind
from .answers import AnswersBy
from .schema import Disclosed, LessonResult, RunSummary, Untaught


class Case(Record):
    """An individual. A pair has two IRIs with a space between, and a value is given by its holder."""

    iri: str
    label: str


class Term(Record):
    """What an ontology says of one end of a row."""

    labels: list[str]
    definition: str = ""
    parents: list[str] = Field(default_factory=list)
    domains: list[str] = Field(default_factory=list)
    ranges: list[str] = Field(default_factory=list)


class Subsumption(Record):
    """In one side's ontology, `iri` would now be under `under`."""

    side: Literal["teacher", "learner"]
    iri: str
    under: str
    text: str


class AlignmentRow(Record):
    """`relation` is how the teacher's `source` stands to the learner's `definition`."""

    id: str = ""
    source: str
    source_label: str = ""
    kind: LessonKind
    relation: Literal["equivalent", "narrower", "broader"]
    definition: str
    target: str | None = None
    """The IRI, if the definition is one name."""
    source_term: Term | None = None
    target_term: Term | None = None
    length: Count
    confidence: float
    support: Count
    precision: Share | None = None
    """The share of the definition's shared members that the source has."""
    recall: Share | None = None
    precision_bound: Share | None = None
    """With 95% confidence, it is at least this. Only where the figures come from a sample, and are not exact."""
    recall_bound: Share | None = None
    evidence: list[str] = Field(default_factory=list)
    examples: list[Case] = Field(default_factory=list)
    teacher_only: list[Case] = Field(default_factory=list)
    learner_only: list[Case] = Field(default_factory=list)
    teacher_only_count: Count = 0
    learner_only_count: Count = 0
    counterexamples: list[str]
    """Some that speak against this relation."""
    ties: list[str]
    closed_world: bool
    skos_only: bool = False
    """Whether it is a SKOS mapping and no axiom: it is between concepts, or the logic cannot hold it."""
    subsumptions: list[Subsumption] = Field(default_factory=list)
    """Some of those that it adds to the rows that were accepted before it."""
    subsumption_count: Count = 0
    doubtful: bool = False
    priority: float = 0
    """How much an answer about it is expected to change the alignment. A review asks about the highest first."""
    decision: Literal["accepted", "rejected", "written"] | None = None
    decided_by: str = ""
    """The judge whose answer the decision is."""
    reason: str = ""
    """Why the row is rejected, or is not an equivalence."""
    sssom: dict[str, str] = Field(default_factory=dict)
    """The cells of its line in a file of decisions."""


class DecisionRecord(Record):
    row: str
    """The row's id."""
    source: str
    verdict: Literal["accepted", "rejected", "withdrawn"]
    time: str
    dated_by: str = ""
    """If its line gave no time, an id of the file whose time it took."""
    by: str = ""
    labeller: Labeller = "person"


class RowName(Record):
    """A row by what it says. It may be one that the alignment does not have."""

    id: str
    source: str
    source_label: str
    relation: Literal["equivalent", "narrower", "broader"]
    definition: str
    target: str | None = None


class StaleDecision(RowName):
    """It names a `term` that is obsolete or gone, and so decides nothing."""

    verdict: Literal["accepted", "rejected"]
    side: Literal["teacher", "learner"]
    term: str
    cause: Literal["obsolete", "gone"]
    replaced_by: list[str]
    """The IRIs that the ontology names as the term's replacements."""
    proposed: list[RowName]
    """The rows that may stand in its place. A decision on one of them settles it."""


class Since(Record):
    """How the accepted rows differ from those of an earlier run."""

    run: str
    came: list[RowName]
    went: list[RowName]


class AlignmentSummary(RunSummary):
    command: str = "align"
    status: str
    teacher_ontology: str = ""
    correspondences: list[AlignmentRow]
    rejected: list[AlignmentRow] = Field(default_factory=list)
    untaught: list[Untaught]
    """The teacher's entities that have no accepted row."""
    lessons: list[LessonResult] = Field(default_factory=list)
    """Only where the teacher gave lessons one by one."""
    shared: Count | None = None
    guessed_links: bool = False
    columns: list[TeacherColumn] = Field(default_factory=list)
    """The teacher's data properties, as the columns of a conversion."""
    noise: dict[str, Share] = Field(default_factory=dict)
    """For each kind of entity, the share of members on which matching ones typically disagree."""
    names: dict[str, str] = Field(default_factory=dict)
    decisions: list[DecisionRecord] = Field(default_factory=list)
    """Oldest first, with those that later ones replaced."""
    decisions_header: str = ""
    judges: list[AnswersBy] = Field(default_factory=list)
    stale: list[StaleDecision] = Field(default_factory=list)
    since: Since | None = None
    labels: Count
    disclosed: Disclosed
    reverse: "AlignmentSummary | None" = None
