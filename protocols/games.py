"""What the agents of a society say to each other: games, testimony, and the messages of a lesson."""

import json
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from .errors import PeerFault
from .messages import Count, Frozen, Key, Message

VERSION = 1

Answer = Literal["yes", "no", "teach", "unshared"]
"""`teach` is a no that asks for a lesson. `unshared` says that the hearer does not have the individual."""


class Report(Frozen):
    """Labels that `source` saw for itself, at game `seen`. As far as the teller knows, the word's meaning last
    changed at game `changed`."""

    source: Key
    seen: Count = 0
    changed: Count = 0
    members: tuple[Key, ...] = ()
    non_members: tuple[Key, ...] = ()


class Claim(Frozen):
    """Opens a game: the word applies to the individual, or with `holds` false it does not.

    `hops` is 0 for a speaker that sees the word on all its individuals, 1 for one that sees a sample, and for any
    other one more than its teacher's.
    """

    type: Literal["claim"] = "claim"
    word: Key
    individual: Key
    holds: bool = True
    hops: Count


class Verdict(Frozen):
    """The hearer's answer to a claim. A no comes with the labels behind it."""

    type: Literal["verdict"] = "verdict"
    answer: Answer
    reports: tuple[Report, ...] = ()


class Testimony(Frozen):
    """Ends a failed game, with the labels behind the claim."""

    type: Literal["testimony"] = "testimony"
    reports: tuple[Report, ...] = ()


class Teaching(Frozen):
    """One message of a lesson on a word. `hops` is the sender's."""

    type: Literal["lesson"] = "lesson"
    word: Key
    hops: Count
    message: Message


Move = Claim | Verdict | Testimony | Teaching


class Envelope(Frozen):
    """A move as it crosses the wire, and as a line of the transcript."""

    version: Literal[1]
    game: Count
    sender: Key
    receiver: Key
    performative: str
    content: Annotated[Move, Field(discriminator="type")]


def performative_of(move: Move) -> str:
    match move:
        case Claim():
            return "propose"
        case Verdict(answer=answer):
            return _PERFORMATIVES[answer]
        case Testimony():
            return "inform"
        case Teaching(message=message):
            return message.performative


_PERFORMATIVES = {"yes": "accept-proposal", "no": "reject-proposal", "teach": "request", "unshared": "failure"}
_ENCODER = json.JSONEncoder(separators=(",", ":"))


def encode(game: int, sender: str, receiver: str, move: Move) -> str:
    """ASCII only, because XML cannot carry every character."""
    envelope = {"version": VERSION, "game": game, "sender": sender, "receiver": receiver}
    return _ENCODER.encode(envelope | {"performative": performative_of(move), "content": move.model_dump()})


def decode(body: str | bytes) -> Envelope:
    try:
        return Envelope.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise PeerFault(
            f"malformed message: {'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"
        ) from None
