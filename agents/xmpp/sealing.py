"""Bodies that only the peer can read or write. docs/sealing.md gives the format.

Each side proves its lasting key against a key that the other has just made, and those fresh keys seal the messages.
So the thief of Ann's lasting key can pose as Ann, but cannot pose to her as Bob, nor read a recording.
"""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass, field

from spade.message import Message as Envelope

from ...base.errors import OstendError
from ...base.options import option
from ...protocols.messages import Side
from .channel import SEALED_PREFIX, Channel, Connection, Notify, Packet
from .handshake import Forged, Session
from .keys import Keyring, fingerprint
from .limits import TokenBucket
from .parts import Joiner, split

MAX_SESSIONS = 64
"""Of the open ones, and of those in a handshake. The oldest gives way, and its peer then begins another."""

_ID_BYTES = 16
_HELLO_BYTES = 32
_ACCEPTED, _REFUSED = b"\1", b"\0"


@dataclass(slots=True)
class _Line:
    """A session, with what this side keeps beside it."""

    id: bytes
    session: Session
    awaits: str
    """The kind of stanza that comes next."""
    said: bytes
    """This side's first handshake message, to send again if it is lost."""
    parts: Joiner = field(default_factory=Joiner)


def _id_of(hello: bytes) -> bytes:
    return hashlib.sha256(hello).digest()[:_ID_BYTES]


def _keep(lines: dict[bytes, _Line], line: _Line) -> None:
    lines[line.id] = line
    if len(lines) > MAX_SESSIONS:
        del lines[next(iter(lines))]


class SealedChannel(Channel):
    def __init__(self, connection: Connection, side: Side, peer: str, notify: Notify, keyring: Keyring) -> None:
        super().__init__(connection, side, peer, notify)
        self._keyring = keyring
        self._handshakes = TokenBucket(100, 20)
        """Handshakes have their own allowance, so that forged stanzas cannot use up the peer's."""
        self._greeting: _Line | None = None
        self._pending: dict[bytes, _Line] = {}
        """Anybody can begin a handshake, so these are kept apart from open sessions and cannot displace one."""
        self._open: dict[bytes, _Line] = {}
        self._current: _Line | None = None

    @property
    def ready(self) -> bool:
        return self._current is not None

    def post(self, packet: Packet) -> int:
        """With no session yet, it sends a `hello` instead.

        Once there is one, the conversations resend their messages.
        """
        if (line := self._current) is None:
            return self._say_hello()
        parts = split(packet.thread, packet.body)
        return sum(self._post("sealed", line.id + line.session.seal(part)) for part in parts)

    def _unwrap(self, envelope: Envelope) -> Packet | None:
        body = envelope.body or ""
        if not body.startswith(SEALED_PREFIX):
            return self._refuse_unsealed(envelope)
        kind, _, text = body.removeprefix(SEALED_PREFIX).partition(":")
        try:
            data = base64.b64decode(text, validate=True)
        except ValueError:
            return None
        session_id, message = data[:_ID_BYTES], data[_ID_BYTES:]
        with suppress(Forged):
            if kind == "sealed" and (line := self._open.get(session_id)):
                packed = line.parts.add(line.session.unseal(message))
                self._current = line
                return self._packet_of(packed)
            if not self._handshakes.take():
                return None
            if kind == "sealed":
                self._say_hello()  # It may be meant for an earlier process of this agent's.
            elif kind == "hello" and len(data) == _HELLO_BYTES:
                self._answer(data)
            elif kind == "answer" and self._greeting and self._greeting.id == session_id:
                self._confirm(self._greeting, message)
            elif (line := self._pending.get(session_id)) and line.awaits == kind:
                self._conclude(line, message)
        return None

    def _say_hello(self) -> int:
        if self._greeting is None:
            session = self._session(initiates=True)
            hello = session.write_handshake()
            self._greeting = _Line(_id_of(hello), session, "answer", hello)
        return self._post("hello", self._greeting.said)

    def _answer(self, hello: bytes) -> None:
        if (session_id := _id_of(hello)) in self._open:
            return
        if session_id not in self._pending:
            session = self._session(initiates=False)
            session.read_handshake(hello)
            _keep(self._pending, _Line(session_id, session, "confirm", session.write_handshake()))
        self._post("answer", session_id + self._pending[session_id].said)

    def _confirm(self, line: _Line, answer: bytes) -> None:
        line.session.read_handshake(answer)
        self._greeting = None
        self._post("confirm", line.id + line.session.write_handshake(self._verdict(line)))
        self._require_expected_key(line)
        line.awaits = "verdict"
        _keep(self._pending, line)

    def _conclude(self, line: _Line, message: bytes) -> None:
        """Each side hears whether the other accepts its key, so that both can say why they stop."""
        if line.awaits == "confirm":
            verdict = line.session.read_handshake(message)
            self._post("verdict", line.id + line.session.seal(self._verdict(line)))
        else:
            verdict = line.session.unseal(message)
        del self._pending[line.id]
        self._require_expected_key(line)
        if verdict != _ACCEPTED:
            raise OstendError(
                f"{self.peer} expects another key of this agent's; if this one is right, its owner must give "
                f"{option('fingerprint', self._keyring.fingerprint)}"
            )
        advice = "" if self._keyring.expected(self.peer) else "; compare it with what its owner sees"
        if self._keyring.pin(self.peer, key := line.session.peer_key):
            self.notify(f"Pinned the key of {self.peer}: {fingerprint(key)}{advice}")
        _keep(self._open, line)
        self._current = line
        for listener in self.listeners:
            listener.on_ready()

    def _session(self, *, initiates: bool) -> Session:
        """The JIDs are part of the handshake, so it fails if it is sent back to its sender or on to a third."""
        first, second = (self._keyring.jid, self.peer) if initiates else (self.peer, self._keyring.jid)
        return Session.begin(self._keyring.secret, f"ostend-2 {first} {second}", initiates=initiates)

    def _verdict(self, line: _Line) -> bytes:
        is_expected = self._keyring.expected(self.peer) in (None, fingerprint(line.session.peer_key))
        return _ACCEPTED if is_expected else _REFUSED

    def _require_expected_key(self, line: _Line) -> None:
        if self._verdict(line) == _REFUSED:
            raise OstendError(
                f"the key of {self.peer} has changed: it is {fingerprint(line.session.peer_key)}, and not "
                f"{self._keyring.expected(self.peer)}. Somebody may be listening in; ask its owner for the "
                f"fingerprint, and give that with {option('fingerprint')}"
            )

    def _refuse_unsealed(self, envelope: Envelope) -> None:
        """Anybody on the way could have written it, so it is only remarked on."""
        self.remark(
            f"{self.peer} sends unsealed messages, which are ignored; it was given {option('unsealed', True)}, "
            "or it runs ostend 0.2.0 and must upgrade"
        )
        about = Packet(envelope.thread, envelope.body or "", envelope.get_metadata("performative") or "")
        if about.body and (answer := self._complaint(about, "this agent takes only sealed messages")):
            super().post(answer)

    def _post(self, kind: str, data: bytes) -> int:
        body = f"{SEALED_PREFIX}{kind}:{base64.b64encode(data).decode()}"
        self.connection.post(Envelope(to=self.peer, body=body))
        return len(body)
