"""Bodies that only the peer can read or write. docs/sealing.md gives the format.

All of it is NaCl's box. The two lasting keys only exchange session keys, which live as long as a process, and the
session keys seal the messages. So a recording is useless: it cannot be replayed to a later process, nor read by
somebody who steals a lasting key afterwards.
"""

import base64
import json
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from nacl.exceptions import CryptoError
from nacl.public import Box, PrivateKey, PublicKey

from ...base.errors import OstendError
from ...protocols.codec import MAX_BODY_BYTES
from ...protocols.messages import Side
from .channel import SEALED_PREFIX, Channel, Connection, Notify, Packet
from .keys import Keyring, fingerprint
from .limits import TokenBucket
from .spade_parts import Envelope

PADDING = 256
"""Sealed lengths are multiples of this, so that they do not tell one short message from another."""
MAX_SESSIONS = 1000
MAX_PLAIN_BYTES = MAX_BODY_BYTES + 4096
"""Decompression stops here, past the longest body with its thread."""

_KEY = PublicKey.SIZE
_SESSION_ID = 16


@dataclass(slots=True)
class _Cipher:
    """For one session key of the peer's."""

    box: Box
    last_counter: int = -1


class SealedChannel(Channel):
    def __init__(self, connection: Connection, side: Side, peer: str, notify: Notify, keyring: Keyring) -> None:
        super().__init__(connection, side, peer, notify)
        self._keyring = keyring
        self._counter = count()
        self._handshakes = TokenBucket(100, 20)
        """Apart from the peer's allowance, which forged stanzas must not use up."""
        self._refused: deque[bytes] = deque(maxlen=MAX_SESSIONS)
        self._renew()

    def _renew(self) -> None:
        self._session_key = PrivateKey.generate()
        self._sessions: dict[bytes, _Cipher] = {}
        """One for each process of the peer's. The old ones stay, so that their messages are known as replays."""
        self._current: _Cipher | None = None

    @property
    def ready(self) -> bool:
        return self._current is not None

    def post(self, packet: Packet) -> int:
        """Until there is a session it asks for one instead. The conversations then repeat themselves."""
        if self._current is None:
            return self._say_hello()
        packed = zlib.compress(f"{json.dumps(packet.thread)}\n{packet.body}".encode(), 9)
        nonce = bytes(self._session_key.public_key)[:_SESSION_ID] + next(self._counter).to_bytes(8)
        return self._post("sealed", self._current.box.encrypt(packed + bytes(-len(packed) % PADDING), nonce))

    def _unwrap(self, envelope: Envelope) -> Packet | None:
        body = envelope.body or ""
        if not body.startswith(SEALED_PREFIX):
            return self._refuse_unsealed(envelope)
        kind, _, text = body.removeprefix(SEALED_PREFIX).partition(":")
        with suppress(CryptoError, ValueError, zlib.error, RecursionError):  # Forged or altered.
            data = base64.b64decode(text, validate=True)
            if kind == "sealed" and (session := self._sessions.get(data[:_SESSION_ID])):
                return self._open(session, data)
            if not self._handshakes.take():
                return None
            if kind == "sealed":
                self._say_hello()  # It may be meant for an earlier process of this agent's.
            elif kind == "hello" and len(data) == 2 * _KEY:
                self._send_key(PublicKey(data[:_KEY]), data[_KEY:])
            elif kind == "key":
                self._take_key(PublicKey(data[:_KEY]), data[_KEY:])
        return None

    def _open(self, session: _Cipher, data: bytes) -> Packet | None:
        counter = int.from_bytes(data[_SESSION_ID : Box.NONCE_SIZE])
        if counter <= session.last_counter:
            return None
        packed = session.box.decrypt(data)
        session.last_counter, self._current = counter, session
        if not self.allowance.take():
            return None
        plain = zlib.decompressobj().decompress(packed, MAX_PLAIN_BYTES).decode(errors="replace")
        head, _, body = plain.partition("\n")
        thread = json.loads(head)
        return Packet(thread if isinstance(thread, str) else None, body)

    def _say_hello(self) -> int:
        return self._post("hello", bytes(self._keyring.secret.public_key) + bytes(self._session_key.public_key))

    def _send_key(self, key: PublicKey, their_session_key: bytes) -> None:
        """Quoting their session key proves that this is no recording, and the JIDs that it is no reflection."""
        accepted = self._keyring.expected(self.peer) in (None, fingerprint(key))
        plain = bytes([accepted]) + bytes(self._session_key.public_key) + their_session_key
        box = Box(self._keyring.secret, key).encrypt(plain + f"{self._keyring.jid} {self.peer}".encode())
        self._post("key", bytes(self._keyring.secret.public_key) + box)

    def _take_key(self, key: PublicKey, box: bytes) -> None:
        plain = Box(self._keyring.secret, key).decrypt(box)
        accepted, session_key, rest = plain[:1] == b"\1", plain[1 : 1 + _KEY], plain[1 + _KEY :]
        if rest != bytes(self._session_key.public_key) + f"{self.peer} {self._keyring.jid}".encode():
            return
        expected = self._keyring.expected(self.peer)
        if expected not in (None, fingerprint(key)) or not accepted:
            if session_key not in self._refused:
                self._refused.append(session_key)
                self._send_key(key, session_key)  # So that the peer stops too, and can say why.
                raise OstendError(self._refusal(fingerprint(key), expected))
        elif session_key[:_SESSION_ID] not in self._sessions:
            session = _Cipher(Box(self._session_key, PublicKey(session_key)))
            if self._keyring.pin(self.peer, key):
                advice = "" if expected else "; compare it with what its owner sees"
                self.notify(f"Pinned the key of {self.peer}: {fingerprint(key)}{advice}")
            if len(self._sessions) >= MAX_SESSIONS:
                self._renew()
                return
            self._current = self._sessions[session_key[:_SESSION_ID]] = session
            self._send_key(key, session_key)
            for listener in self.listeners:
                listener.on_ready()

    def _refusal(self, shown: str, expected: str | None) -> str:
        if expected in (None, shown):
            return (
                f"{self.peer} expects another key of this agent's; if this one is right, its owner must give "
                f"--fingerprint {self._keyring.fingerprint}"
            )
        return (
            f"the key of {self.peer} has changed: it is {shown}, and not {expected}. Somebody may be listening "
            "in; ask its owner for the fingerprint, and give that with --fingerprint"
        )

    def _refuse_unsealed(self, envelope: Envelope) -> None:
        """Anybody on the way could have written it, so it is only remarked on."""
        self.remark(f"{self.peer} sends unsealed messages, which are ignored; see --unsealed")
        about = Packet(envelope.thread, envelope.body or "", envelope.get_metadata("performative") or "")
        if about.body and (answer := self._complaint(about, "this agent takes only sealed messages")):
            super().post(answer)

    def _post(self, kind: str, data: bytes) -> int:
        body = f"{SEALED_PREFIX}{kind}:{base64.b64encode(data).decode()}"
        self.connection.post(Envelope(to=self.peer, body=body))
        return len(body)
