"""The stanzas between an agent and one peer: a protocol message is the body, and a thread is a conversation."""

import asyncio
import re
from dataclasses import dataclass
from typing import Protocol

from ...protocols.codec import MAX_BODY_BYTES, encode
from ...protocols.messages import MAX_REASON_LENGTH, Message, NotUnderstood, Side
from .limits import TokenBucket
from .spade_parts import Envelope

MAX_THREAD_LENGTH = 200

_COMPLAINT = re.compile(r'"(not-understood|cancel)"')
_SEQ = re.compile(r'"seq"\s{0,9}:\s{0,9}([0-9]{1,9})\b')


class Connection(Protocol):
    """What a conversation needs of its agent's login."""

    online: asyncio.Event
    outages: int

    def online_seconds(self) -> float: ...
    def post(self, envelope: Envelope) -> None: ...
    async def flushed(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class Packet:
    """With no body it is an invitation: a learner is there, and would like to be taught."""

    thread: str | None = None
    body: str = ""
    performative: str = "subscribe"


class Channel:
    def __init__(self, connection: Connection, side: Side, peer: str) -> None:
        self.connection = connection
        self.side: Side = side
        self.peer = peer
        self.allowance = TokenBucket(100, 20)
        """Refunded when a message moves a conversation on, so that only repeats and bad messages count."""
        self._complaints = TokenBucket(20, 0.1)

    def send(self, message: Message, thread: str | None) -> None:
        self.post(Packet(thread, encode(message), message.performative))

    def post(self, packet: Packet) -> None:
        metadata = {"performative": packet.performative}
        self.connection.post(Envelope(to=self.peer, body=packet.body, thread=packet.thread, metadata=metadata))

    def read(self, envelope: Envelope) -> Packet | None:
        """An invitation, or a body with its thread. None for a stanza that needs no more handling."""
        if not self.allowance.take():
            return None
        packet = Packet(envelope.thread, envelope.body or "", envelope.get_metadata("performative") or "")
        if not packet.body:
            return packet if self.side == "teacher" and packet.performative == "subscribe" else None
        if packet.thread is None or len(packet.thread) > MAX_THREAD_LENGTH:
            reason = f"a message needs a thread of at most {MAX_THREAD_LENGTH} characters"
            return self.complain(Packet(None, packet.body, packet.performative), reason)
        return packet

    def complain(self, about: Packet, reason: str) -> None:
        """Answer `not-understood`, but never to what looks like a complaint itself: that could go on for ever."""
        body = about.body[:MAX_BODY_BYTES]
        is_complaint = about.performative in ("not-understood", "cancel") or _COMPLAINT.search(body)
        if not is_complaint and self._complaints.take():
            seq = int(found[1]) if (found := _SEQ.search(body)) else 0
            self.send(Message.of(seq, self.side, NotUnderstood(reason=reason[:MAX_REASON_LENGTH])), about.thread)
