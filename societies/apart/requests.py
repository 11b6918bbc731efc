"""What a convener asks of a member that runs apart, and the member's reply. None of it names code or a file."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ...protocols.games import Move
from ...protocols.messages import Content, Key, WireCount
from ..player import Revision
from ..schema import PackedBits, WordUsage
from ..spec import AgentName, Word

AnyMove = Annotated[Move, Field(discriminator="type")]
Setting = str | int | float | None


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Invite(_Frozen):
    """The first request. `words` are those that the member is to see; with None, it chooses among its classes."""

    type: Literal["invite"] = "invite"
    version: Literal[1] = 1
    name: AgentName
    seed: Annotated[int, Field(ge=0)]
    words: list[Word] | None
    common_words: list[Word]
    traits: dict[Literal["sample", "vocabulary", "noise", "noise_at", "lying"], Setting]
    rules: dict[Literal["link", "language", "threshold", "max_labels", "teachers"], Setting]
    repair: Literal["member", "witness", "label", "none"]


class MeetPeer(_Frozen):
    """One step of the private meeting with a group's source. With no `heard`, this member opens it."""

    type: Literal["meet"] = "meet"
    group: str
    heard: Annotated[Content, Field(discriminator="type")] | None = None


class TakeSeat(_Frozen):
    """After the meetings. With a `state`, the member resumes; without, it looks at its samples."""

    type: Literal["seat"] = "seat"
    held_out: PackedBits
    words: list[Word]
    state: str | None = None


class _WithPeer(_Frozen):
    peer: Key
    group: str
    """The group under whose name the peer's source was met."""
    game: WireCount


class Speak(_WithPeer):
    type: Literal["speak"] = "speak"
    word: Word
    individual: WireCount


class Teach(_WithPeer):
    type: Literal["teach"] = "teach"
    word: Word


class Hear(_WithPeer):
    type: Literal["hear"] = "hear"
    move: AnyMove


class Save(_Frozen):
    type: Literal["save"] = "save"


class Finish(_Frozen):
    type: Literal["finish"] = "finish"


Request = Invite | MeetPeer | TakeSeat | Speak | Teach | Hear | Save | Finish
REQUESTS: TypeAdapter[Request] = TypeAdapter(
    Annotated[Request, Field(discriminator="type")], config={"defer_build": True}
)


class Reply(_Frozen):
    """Each request fills the fields that answer it. Individuals are the member's own numbers, except in a move."""

    fault: str | None = None
    kind: Key = "member"
    on_demand: bool = False
    topics: PackedBits | None = None
    words: dict[Word, PackedBits] = Field(default_factory=dict)
    said: Annotated[Content, Field(discriminator="type")] | None = None
    shared: list[WireCount] | None = None
    """When a meeting has ended, the individuals that both have, in the order of their agreed names."""
    move: AnyMove | None = None
    revisions: list[Revision] = Field(default_factory=list)
    speech: dict[Word, PackedBits] = Field(default_factory=dict)
    """For each word whose use has changed, the topics that the member would now say it of."""
    alone: dict[Word, PackedBits] = Field(default_factory=dict)
    labels: WireCount = 0
    lessons: WireCount = 0
    state: str | None = None
    """Sealed, so that only the member can read it."""
    usage: dict[Word, WordUsage] = Field(default_factory=dict)
