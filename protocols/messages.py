"""Everything that can cross the wire. Messages are frozen, and checked when they are built."""

import base64
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

ProtocolVersion = Literal[1, 3]
"""Version 1 is the open mode."""
VERSION: ProtocolVersion = 3
MAX_NAME_LENGTH = 2000
MAX_REASON_LENGTH = 500
MAX_LESSONS = 100_000
MAX_ENTITIES_A_REQUEST = 5_000
MAX_KEYS = 20_000_000
POINT_BYTES = 32
TAG_BYTES = 8
ASK_INSTEAD = "under its cap the teacher picks no members; ask about names instead"
"""The reason in a refusal after which the teacher still validates proposals."""

Side = Literal["teacher", "learner"]
LessonKind = Literal["class", "property", "data-property"]
LinkMode = Literal["iri", "local-name", "key", "auto"]

Key = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Name = Key | tuple[Key, Key]
"""An individual's key; for a property, two keys; for a data property, a key and the hash of a value."""
Names = tuple[Name, ...]
WireCount = Annotated[int, Field(ge=0, le=2**31)]
Wanted = Annotated[int, Field(ge=1, le=2**31)]
ReasonText = Annotated[str, Field(max_length=MAX_REASON_LENGTH)]
Salt = Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")]
OrderShare = Annotated[str, Field(pattern=r"^([0-9a-f]{32})?$", exclude_if=not_)]
"""One side's part in a common order. It is left out if empty, since version 1 does not have it."""
Implied = Annotated[int, Field(ge=0, le=MAX_KEYS**2, exclude_if=not_)]
Total = Annotated[int, Field(ge=0, le=MAX_KEYS)]


def _base64(size: int) -> AfterValidator:
    def check(text: str) -> str:
        packed = base64.b64decode(text)
        if base64.b64encode(packed).decode() != text or len(packed) % size:
            raise ValueError(f"must be base64 of a multiple of {size} bytes")
        return text

    return AfterValidator(check)


Points = Annotated[str, _base64(POINT_BYTES)]
Tags = Annotated[str, _base64(TAG_BYTES)]
PageData = Annotated[str, Field(min_length=1), _base64(1)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)


class _Labelled(Frozen):
    members: Names = ()
    non_members: Names = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not set(self.members).isdisjoint(self.non_members):
            raise ValueError("a name is both a member and a non-member")
        return self


class Meet(Frozen):
    """Opens a conversation with a private set intersection or, under the link `auto`, a further round of one."""

    type: Literal["meet"] = "meet"
    link: LinkMode = "iri"
    salt: Salt = ""


class Blinded(Frozen):
    """The next of the learner's `total` keys, as blinded points."""

    type: Literal["blinded"] = "blinded"
    total: Total
    endings: Annotated[tuple[Annotated[int, Field(ge=1, le=8)], ...], Field(max_length=8)] = ()
    points: Points = ""

    @property
    def key_count(self) -> int:
        return len(base64.b64decode(self.points)) // POINT_BYTES


class Evaluated(Frozen):
    """Those points times the teacher's secret, and the tags of the next of the teacher's `total` keys."""

    type: Literal["evaluated"] = "evaluated"
    total: Total
    points: Points = ""
    tags: Tags = ""

    @property
    def key_count(self) -> int:
        return len(base64.b64decode(self.tags)) // TAG_BYTES


class Shared(Frozen):
    """A page of one side's matches. `count` is how many of its individuals it finds shared.

    With match keys, `matched` is how many of its individuals have had a key matched, in any round.
    """

    type: Literal["shared"] = "shared"
    count: Total
    matched: Annotated[Total, Field(exclude_if=not_)] = 0
    data: PageData
    more: bool = False


class Next(Frozen):
    """Asks for the next page, or accepts a meeting."""

    type: Literal["next"] = "next"


class OfferAll(Frozen):
    """Offers a whole ontology, in place of lessons. With `members`, it names at most so many of each entity."""

    type: Literal["offer-all"] = "offer-all"
    link: LinkMode = "iri"
    salt: Salt = ""
    members: Annotated[WireCount, Field(exclude_if=not_)] = 0


class SurveyRequest(Frozen):
    """Accepts a whole ontology. The learner wants no list of members that is longer than `most`.

    Where the offer limits the members, it asks for the first `count` of each, in the common order of `share`.
    """

    type: Literal["survey-request"] = "survey-request"
    most: Wanted | None = None
    count: Annotated[WireCount, Field(exclude_if=not_)] = 0
    share: OrderShare = ""


class MoreMembers(Frozen):
    """Asks for the first `count` members of some entities, given by their places among the first listings."""

    type: Literal["more-members"] = "more-members"
    entities: Annotated[tuple[WireCount, ...], Field(min_length=1, max_length=MAX_ENTITIES_A_REQUEST)]
    count: Wanted


class Survey(Frozen):
    """A page of the teacher's listings. The counts are those of all the pages and answers so far."""

    type: Literal["survey"] = "survey"
    entities: WireCount
    labels: WireCount
    data: PageData
    more: bool = False


class Rows(Frozen):
    """A page of the learner's alignment. The counts are those of all the pages together."""

    type: Literal["rows"] = "rows"
    rows: WireCount
    entities: WireCount
    data: PageData
    more: bool = False


class Offer(Frozen):
    """Opens a lesson: do you know this class or property?"""

    type: Literal["offer"] = "offer"
    iri: Key
    kind: LessonKind = "class"
    link: LinkMode = "iri"
    salt: Salt = ""
    remaining: Annotated[int, Field(ge=0, lt=MAX_LESSONS)] = 0


class Reply(Frozen):
    """Says whether the learner has that IRI, and how many examples it wants."""

    type: Literal["reply"] = "reply"
    known: bool
    count: WireCount


class Examples(_Labelled):
    """Names that the teacher has chosen. `exhausted` says that it has now named every member."""

    type: Literal["examples"] = "examples"
    exhausted: bool = False


class MoreExamples(Frozen):
    """The learner owns too few of the examples."""

    type: Literal["more-examples"] = "more-examples"
    count: Wanted


class SampleRequest(Frozen):
    """Asks for uniform draws from all the teacher's members. A new `audit` number starts a new shuffle.

    With a `share`, the learner asks for that shuffle to be a common order.
    """

    type: Literal["sample-request"] = "sample-request"
    audit: WireCount
    count: Wanted
    share: OrderShare = ""


class Sample(Frozen):
    """The next members of the shuffle, in order. `exhausted` says that none are left.

    With a `share`, they come in the common order, and so imply that `implied` more names are not members.
    """

    type: Literal["sample"] = "sample"
    members: Names = ()
    exhausted: bool = False
    share: OrderShare = ""
    implied: Implied = 0


class Proposal(_Labelled):
    """The learner's guesses about names that have no label yet."""

    type: Literal["proposal"] = "proposal"


class Validation(Frozen):
    """The guesses that are wrong, and the names that the teacher does not have. The other guesses are right."""

    type: Literal["validation"] = "validation"
    wrong: Names = ()
    unknown: Names = ()


class Refusal(Frozen):
    """From a teacher in a lesson: it gives no more labels. Otherwise: the sender will not talk on these terms."""

    type: Literal["refusal"] = "refusal"
    reason: ReasonText


class Outcome(Frozen):
    """Ends a lesson or a survey. The status is the learner's claim."""

    type: Literal["outcome"] = "outcome"
    status: Literal["agreed", "known", "approximate", "budget", "stalled", "inexpressible", "unshared", "surveyed"]
    labels: WireCount
    rounds: WireCount


class Done(Frozen):
    """Ends the conversation."""

    type: Literal["done"] = "done"


class Restart(Frozen):
    """Opens the conversation again, keeping its labels, because the sender cannot go on from where it stands."""

    type: Literal["restart"] = "restart"


class NotUnderstood(Frozen):
    """Answers a bad message. It takes no turn, and its number is that of the message."""

    type: Literal["not-understood"] = "not-understood"
    reason: ReasonText


class Cancel(Frozen):
    """Abandons the conversation. It takes no turn, and its number is ignored."""

    type: Literal["cancel"] = "cancel"
    reason: ReasonText


_FirstVersion = (
    Offer | Reply | Examples | MoreExamples | SampleRequest | Sample | Proposal | Validation
    | Refusal | Outcome | Done | NotUnderstood | Cancel
)  # fmt: skip
Content = (
    _FirstVersion | Meet | Blinded | Evaluated | Shared | Next | Restart
    | OfferAll | SurveyRequest | Survey | MoreMembers | Rows
)  # fmt: skip
Page = Shared | Survey | Rows

Performative = Literal[
    "query-if", "confirm", "disconfirm", "inform", "request", "propose", "accept-proposal", "reject-proposal",
    "failure", "refuse", "not-understood", "cancel",
]  # fmt: skip


def performative_of(content: Content) -> Performative:
    match content:
        case Offer() | OfferAll():
            return "query-if"
        case Reply(known=known):
            return "confirm" if known else "disconfirm"
        case Examples() | Sample() | Evaluated() | Shared() | Survey() | Rows() | Done():
            return "inform"
        case (
            MoreExamples()
            | SampleRequest()
            | Meet()
            | Blinded()
            | Next()
            | SurveyRequest()
            | MoreMembers()
            | Restart()
        ):
            return "request"
        case Proposal():
            return "propose"
        case Validation(wrong=wrong):
            return "reject-proposal" if wrong else "accept-proposal"
        case Outcome(status=status):
            return "inform" if status in ("agreed", "known", "approximate", "surveyed") else "failure"
        case Refusal():
            return "refuse"
        case NotUnderstood() | Cancel():
            return content.type


class Message(Frozen):
    """One turn of a conversation. The teacher's are numbered 0, 2, 4, … and the learner's 1, 3, 5, …"""

    version: ProtocolVersion
    seq: WireCount
    sender: Side
    performative: Performative
    content: Annotated[Content, Field(discriminator="type")]

    @classmethod
    def of(cls, seq: int, sender: Side, content: Content, version: ProtocolVersion = 1) -> Self:
        """In `version`, or in the first later one that has this content."""
        version = version if isinstance(content, _FirstVersion) else VERSION
        return cls(version=version, seq=seq, sender=sender, performative=performative_of(content), content=content)

    @model_validator(mode="after")
    def _has_its_performative(self) -> Self:
        if self.performative != (expected := performative_of(self.content)):
            raise ValueError(f"the performative of this {self.content.type} must be {expected}")
        if self.version == 1 and not isinstance(self.content, _FirstVersion):
            raise ValueError(f"version 1 has no {self.content.type}")
        match self.content:
            case SampleRequest(share=share) | Sample(share=share) if share and self.version == 1:
                raise ValueError("version 1 has no common order")
            case Offer(link="auto") if self.version == 1:
                raise ValueError("version 1 has no link auto")
            case Outcome(status="approximate") if self.version == 1:
                raise ValueError("version 1 has no status approximate")
        return self


def names_in(content: Content) -> Names:
    match content:
        case Examples() | Proposal():
            return content.members + content.non_members
        case Sample():
            return content.members
        case Validation():
            return content.wrong + content.unknown
        case _:
            return ()
