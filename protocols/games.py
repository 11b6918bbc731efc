"""What the agents of a society say to each other: games, testimony, and the messages of a lesson."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Literal, cast

from pydantic import Field, ValidationError

from .codec import malformed
from .messages import Frozen, Key, Message, WireCount

VERSION = 1
UNNAMED = "_:unshared"
"""Between members that run apart, a claim names this in place of an individual that the hearer does not have."""


class Report(Frozen):
    """Labels that `source` saw for itself, at game `seen`. As far as the teller knows, the word's meaning last
    changed at game `changed`."""

    source: Key
    seen: WireCount = 0
    changed: WireCount = 0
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
    hops: WireCount


class Verdict(Frozen):
    """The hearer's answer to a claim. A no comes with the labels behind it."""

    type: Literal["verdict"] = "verdict"
    answer: Literal["yes", "no", "teach", "unshared"]
    """`teach` is a no that asks for a lesson. `unshared` says that the hearer does not have the individual, or
    is a judge that cannot tell."""
    reports: tuple[Report, ...] = ()


class Testimony(Frozen):
    """Ends a failed game, with the labels behind the claim."""

    type: Literal["testimony"] = "testimony"
    reports: tuple[Report, ...] = ()


class Teaching(Frozen):
    """One message of a lesson on a word. `hops` is the sender's."""

    type: Literal["lesson"] = "lesson"
    word: Key
    hops: WireCount
    message: Message


Move = Claim | Verdict | Testimony | Teaching


class Envelope(Frozen):
    """A move as it crosses the wire, and as a line of the transcript."""

    version: Literal[1]
    game: WireCount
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
_quoted = lru_cache(2**14)(json.dumps)


def encode(game: int, sender: str, receiver: str, move: Move) -> str:
    """ASCII only, because XML cannot carry every character. The envelope is joined by hand, for speed."""
    parties = f'"sender":{_quoted(sender)},"receiver":{_quoted(receiver)}'
    is_common = type(move) is Claim or (type(move) is Verdict and not move.reports)
    return f'{{"version":{VERSION},"game":{game},{parties},{(_common_content if is_common else _content)(move)}}}'


def _content(move: Move) -> str:
    return f'"performative":"{performative_of(move)}","content":{move.model_dump_json(ensure_ascii=True)}'


_common_content = cast(Callable[[Move], str], lru_cache(2**14)(_content))


def decode(body: str | bytes) -> Envelope:
    try:
        return Envelope.model_validate_json(body)
    except ValidationError as error:
        raise malformed(error) from None
