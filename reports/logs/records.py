"""The parts of a run's files that the views rely on, checked as they are read. Their text is made printable."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ...base.errors import InputError
from ...ontologies.spelling import excerpt, printable

Shown = Annotated[str, BeforeValidator(lambda text: printable(text) if isinstance(text, str) else text)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


R = TypeVar("R", bound=Record)


def checked(kind: type[R], document: Any, place: object) -> R:
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        field = ".".join(map(str, fault["loc"]))
        raise InputError(f"{place} is damaged: {excerpt(field)}: {fault['msg']}") from None


# run.json


class Input(Record):
    path: Shown


class Manifest(Record):
    command: Shown
    seed: Count
    settings: dict[Shown, Any]
    inputs: dict[Shown, list[Input]]
    versions: dict[Shown, Shown]


class Terms(Record):
    """The settings that change how a dialogue is shown."""

    method: Shown = "default"
    threshold: Share | None = None
    titles: dict[Shown, Shown] = {}


# trace.jsonl


class Measure(Record):
    estimate: Share | None
    lower_bound: Share | None
    draws: Count
    errors: Count
    exact: bool


class Quality(Record):
    basis: Literal["audit", "labels"]
    precision: Measure
    recall: Measure


class Dispute(Record):
    individual: Shown
    label: Shown = ""
    member: bool
    explanation: list[Shown]


class Step(Record):
    operator: Shown
    definition: Shown


class Round(Record):
    """`wrong` counts among the `answered`, and `errors` among all `known`. Message `seq` comes after the round."""

    round: Count
    phase: Shown
    definition: Shown
    length: Count
    labels: Count
    answered: Count
    wrong: Count
    errors: Count
    known: Count
    disputed: list[Dispute]
    audit: Quality | None
    seq: Count
    derivation: list[Step]


# result.json of teach, learn and align


class Disclosed(Record):
    teacher: Count
    learner: Count


class Lookalikes(Record):
    members: list[Shown]
    non_members: list[Shown]


class Neighbour(Record):
    iri: Shown
    relation: Shown
    similarity: float


class Finding(Record):
    iri: Shown = Field(alias="class")
    status: Shown
    reason: Shown
    definition: Shown
    dl: Shown
    length: Count
    labels: Count
    rounds: Count
    members: Count
    support: Count
    closed_world: bool
    ties: list[Shown]
    quality: Quality
    disputed: list[Dispute]
    indistinguishable: list[Lookalikes]
    related: list[Neighbour]
    names: dict[str, Shown] = {}

    @property
    def unlisted(self) -> int:
        """How many known errors `disputed` leaves out. A sample does not say, and gives 0."""
        precision, recall = self.quality.precision, self.quality.recall
        is_count = self.quality.basis == "labels" or (precision.exact and recall.exact)
        return max(precision.errors + recall.errors - len(self.disputed), 0) if is_count else 0


class Conclusion(Record):
    """The trace's last word on a lesson, with the result's if there is one yet."""

    iri: Shown
    status: Shown
    definition: Shown
    derivation: list[Step]
    finding: Finding | None = None


class Correspondence(Record):
    source: Shown
    kind: Shown
    relation: Literal["equivalent", "narrower", "broader"]
    definition: Shown
    confidence: float
    support: Count
    counterexamples: list[Shown]
    ties: list[Shown]


class Untaught(Record):
    iri: Shown
    status: Shown
    reason: Shown


class Alignment(Record):
    status: Shown
    correspondences: list[Correspondence]
    untaught: list[Untaught]
    lessons: list[Finding]
    disclosed: Disclosed


class Remarks(Record):
    """Of any result."""

    notes: list[Shown] = []
    unused_axioms: list[Shown] = []
    seconds: dict[Shown, float] = {}


# result.json of consensus


class Score(Record):
    precision: Share
    recall: Share
    f1: Share


class Matcher(Record):
    name: Shown
    mappings: Count
    estimated_precision: float | None = None
    estimated_recall: float | None = None
    score: Score | None = None


class Agreement(Record):
    mean: Share
    matrix: list[list[Share]]


class Verdict(Record):
    kind: Shown
    jaccard: Share | None
    support: Count
    counterexamples: list[Shown]
    definition: Shown | None


class Candidate(Record):
    task: Shown
    source: Shown
    target: Shown
    relation: Shown
    probability: Share
    voters: list[Shown]
    accepted: bool
    decided_by: Shown
    in_reference: bool | None = None
    verdict: Verdict | None = None


class Consensus(Record):
    action: Shown
    method: Shown
    tasks: list[Shown]
    matchers: list[Matcher]
    agreement: Agreement
    score: Score | None = None
    baselines: dict[Shown, Score] = {}
    candidates: list[Candidate] = []
