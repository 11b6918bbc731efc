"""The stanzas between an agent and one peer: a protocol message is the body, and a thread is a conversation."""

import asyncio
import base64
import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol
from xml.sax.saxutils import escape

from spade.message import Message as Envelope

from ...base.errors import OstendError
from ...base.options import option
from ...base.wording import printable
from ...protocols.codec import MAX_BODY_BYTES, encode
from ...protocols.messages import MAX_REASON_LENGTH, Message, NotUnderstood, Side
from .limits import TokenBucket
from .parts import PART_BYTES, Joiner, expanded, split

MAX_THREAD_LENGTH = 200
BOUNCE_SECONDS = 60
"""How long after a stanza the server's error may still be about it."""
SEALED_PREFIX = "ostend-2-"
PART_PREFIX = "ostend-part:"
TOO_LARGE = "policy-violation"
"""The error that RFC 6120 prescribes for a stanza above the server's limit."""

Notify = Callable[[str], None]

_QUOTES = {'"': "&quot;", "'": "&apos;"}
_ABSENT = ("service-unavailable", "recipient-unavailable")
_UNREACHABLE = ("remote-server-not-found", "remote-server-timeout")
_PREFIX = re.compile(r"ostend-[\w-]{1,20}:")
_COMPLAINT = re.compile(r'"(not-understood|cancel)"')
_SEQ = re.compile(r'"seq"\s{0,9}:\s{0,9}([0-9]{1,9})\b')


class Connection(Protocol):
    """What a conversation needs of its agent's login."""

    online: asyncio.Event
    outages: int
    limits_stanzas: bool
    """Whether the server has closed a connection because a stanza was too large."""

    def online_seconds(self) -> float: ...
    def post(self, envelope: Envelope) -> None: ...
    async def flushed(self) -> bool: ...


class Listener(Protocol):
    """A conversation that is under way."""

    def on_ready(self) -> None: ...
    def abort(self, failure: OstendError) -> None: ...


@dataclass(frozen=True, slots=True)
class Packet:
    """With no body it is an invitation: a learner is there, and would like to be taught."""

    thread: str | None = None
    body: str = ""
    performative: str = "subscribe"


def is_long(body: str) -> bool:
    """Whether some server might refuse it in one stanza."""
    return len(escape(body, _QUOTES).encode()) > PART_BYTES


def in_parts(thread: str | None, body: str) -> list[str]:
    """The bodies of stanzas that carry a message unsealed."""
    return [PART_PREFIX + base64.b64encode(part).decode() for part in split(thread, body)]


def part_of(body: str) -> bytes:
    """Empty if it is damaged."""
    try:
        return base64.b64decode(body.removeprefix(PART_PREFIX), validate=True)
    except ValueError:
        return b""


class Channel:
    """In plain text, which the server can read and forge. By default `ostend agent` uses a `SealedChannel`."""

    def __init__(self, connection: Connection, side: Side, peer: str, notify: Notify) -> None:
        self.connection = connection
        self.side: Side = side
        self.peer = peer
        self.notify = notify
        self.listeners: list[Listener] = []
        self.allowance = TokenBucket(100, 20)
        """A message that moves a conversation on is refunded, so only repeats and bad messages use this up."""
        self.trouble: str | None = None
        """The latest reason why the peer may seem silent."""
        self._complaints = TokenBucket(20, 0.1)
        self._remarks = TokenBucket(5, 0.01)
        self._has_heard = False
        self._parts = Joiner()
        self._long_sent = -math.inf
        """When a message that could have been too large last went whole."""
        self._needs_parts = False
        """Another implementation may not read parts, so they are sent only where a whole message cannot pass."""

    @property
    def ready(self) -> bool:
        """Whether `post` can send a packet."""
        return True

    def claims(self, envelope: Envelope) -> bool:
        """Whether it looks like ostend's, for an agent that gets other messages from the peer too."""
        if envelope.body:
            return bool(_PREFIX.match(envelope.body) or _SEQ.search(envelope.body))
        return envelope.get_metadata("performative") == "subscribe"

    def send(self, message: Message, thread: str | None) -> int:
        return self.post(Packet(thread, encode(message), message.performative))

    def post(self, packet: Packet) -> int:
        """Gives the length of the body that was sent."""
        if is_long(packet.body):
            if self._needs_parts or self.connection.limits_stanzas:
                bodies = in_parts(packet.thread, packet.body)
                for body in bodies:
                    self.connection.post(Envelope(to=self.peer, body=body))
                return sum(map(len, bodies))
            self._long_sent = time.monotonic()
        metadata = {"performative": packet.performative}
        self.connection.post(Envelope(to=self.peer, body=packet.body, thread=packet.thread, metadata=metadata))
        return len(packet.body)

    def read(self, envelope: Envelope) -> Packet | None:
        """An invitation, or a body with its thread. None for a stanza that needs no more handling."""
        try:
            packet = self._unwrap(envelope)
        except OstendError as failure:
            return self._fail(failure)
        if packet is None:
            return None
        self._has_heard, self.trouble = True, None
        if not packet.body:
            return packet if self.side == "teacher" and packet.performative == "subscribe" else None
        if packet.thread is None or len(packet.thread) > MAX_THREAD_LENGTH:
            return self.complain(packet, f"a message needs a thread of at most {MAX_THREAD_LENGTH} characters")
        return packet

    def complain(self, about: Packet, reason: str) -> None:
        if complaint := self._complaint(about, reason):
            self.post(complaint)

    def bounced(self, kind: str, condition: str, text: str) -> None:
        """A server has answered a stanza to the peer with an error."""
        cause = printable(f"{condition}: {text}" if text else condition)[:MAX_REASON_LENGTH]
        if condition == TOO_LARGE and time.monotonic() < self._long_sent + BOUNCE_SECONDS:
            self._needs_parts = True
        elif condition in _ABSENT:  # Servers do not say which of the two it is, and the peer may yet start.
            self.remark(f"{self.peer} is not logged in, or has no account ({cause})")
        elif self._has_heard if condition in _UNREACHABLE else kind == "wait":
            self.remark(f"{self.peer} cannot be reached just now ({cause})")
        else:
            self._fail(OstendError(f"the server does not deliver messages to {self.peer} ({cause})"))

    def remark(self, trouble: str) -> None:
        if trouble != self.trouble and self._remarks.take():
            self.notify(trouble)
        self.trouble = trouble

    def _packet_of(self, packed: bytes | None) -> Packet | None:
        """From what a `Joiner` gave. A message counts once against the allowance, however many parts it has."""
        whole = packed and self.allowance.take() and expanded(packed)
        return Packet(*whole) if whole else None

    def _unwrap(self, envelope: Envelope) -> Packet | None:
        if envelope.body and envelope.body.startswith(PART_PREFIX):
            self._needs_parts = True
            return self._packet_of(self._parts.add(part_of(envelope.body)))
        if not self.allowance.take():
            return None
        packet = Packet(envelope.thread, envelope.body or "", envelope.get_metadata("performative") or "")
        if not packet.body.startswith(SEALED_PREFIX):
            return packet
        self.remark(f"{self.peer} seals its messages, and this agent was given {option('unsealed', True)}")
        return self.complain(packet, "this agent does not seal its messages")

    def _complaint(self, about: Packet, reason: str) -> Packet | None:
        """A `not-understood`, but never about what looks like a complaint itself: that could go on for ever."""
        body = about.body[:MAX_BODY_BYTES]
        if about.performative in ("not-understood", "cancel") or _COMPLAINT.search(body):
            return None
        if not self._complaints.take():
            return None
        seq = int(found[1]) if (found := _SEQ.search(body)) else 0
        message = Message.of(seq, self.side, NotUnderstood(reason=reason[:MAX_REASON_LENGTH]))
        thread = about.thread if len(about.thread or "") <= MAX_THREAD_LENGTH else None
        return Packet(thread, encode(message), message.performative)

    def _fail(self, failure: OstendError) -> None:
        for listener in self.listeners:
            listener.abort(failure)
        if not self.listeners:
            self.remark(str(failure))
