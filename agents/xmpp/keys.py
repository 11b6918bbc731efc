"""An agent's own key, and the fingerprints of its peers' keys."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from filelock import FileLock
from platformdirs import user_state_path
from pydantic import Field

from ...base.errors import InputError
from ...base.files import writing
from ...base.options import option
from ...base.records import Record
from ...runs.folder import FORMAT, read_record, write_record
from .accounts import bare_jid
from .folders import peer_folder


class _KeyFile(Record):
    format: int = FORMAT
    secret_key: Annotated[str, Field(pattern="^[0-9a-f]{64}$", repr=False)]


class _PinFile(Record):
    format: int = FORMAT
    fingerprint: Annotated[str, Field(pattern="^[0-9a-f]{40}$")]


def fingerprint(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:40]


def fingerprints_of(given: Iterable[str], peers: Sequence[str]) -> dict[str, str]:
    """Each text is JID=FINGERPRINT, or just the fingerprint if there is one peer. Commas separate several."""
    found: dict[str, str] = {}
    for text in filter(str.strip, ",".join(given).split(",")):
        jid, _, digits = text.rpartition("=")
        if not jid and len(peers) > 1:
            raise InputError("with several peers, write each fingerprint as JID=FINGERPRINT")
        peer, digits = bare_jid(jid) if jid else peers[0], re.sub(r"[\s:-]", "", digits).lower()
        if not re.fullmatch("[0-9a-f]{40}", digits):
            raise InputError(
                f"{text!r} is not a fingerprint, which has 40 hex digits; `ostend agent key` prints it"
            )
        if peer not in peers:
            raise InputError(f"a fingerprint is given for {peer}, which is not a peer")
        if found.setdefault(peer, digits) != digits:
            raise InputError(f"two fingerprints are given for {peer}")
    return found


class Keyring:
    """One account's folder of keys. Its own key is made on first use. A given fingerprint replaces a pinned one."""

    def __init__(self, jid: str, folder: Path | None = None, fingerprints: Mapping[str, str] = {}) -> None:
        self.jid = jid
        self._folder = peer_folder(folder or user_state_path("ostend") / "keys", jid)
        self._given = fingerprints
        file = self._folder / "secret.json"
        with writing(file):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._folder / ".lock"):
                if not file.exists():
                    secret = X25519PrivateKey.generate().private_bytes_raw()
                    write_record(file, _KeyFile(secret_key=secret.hex()), private=True)
        self.secret = bytes.fromhex(read_record(_KeyFile, file).secret_key)
        self.fingerprint = fingerprint(
            X25519PrivateKey.from_private_bytes(self.secret).public_key().public_bytes_raw()
        )

    def expected(self, peer: str) -> str | None:
        """The fingerprint that the peer's key must have; None if any will do, as it is the first."""
        return self._given.get(peer) or self._pinned(peer)

    def pin(self, peer: str, key: bytes) -> bool:
        """Whether the key is new."""
        if is_new := self._pinned(peer) != fingerprint(key):
            write_record(self._pin_file(peer), _PinFile(fingerprint=fingerprint(key)))
        return is_new

    def _pinned(self, peer: str) -> str | None:
        file = self._pin_file(peer)
        return read_record(_PinFile, file).fingerprint if file.exists() else None

    def _pin_file(self, peer: str) -> Path:
        return peer_folder(self._folder, peer) / "pinned.json"


def keyring_for(
    jid: str, peers: Sequence[str], folder: Path | None, fingerprints: Iterable[str], *, unsealed: bool
) -> Keyring | None:
    """From the options that a user gave. An agent that talks unsealed has none."""
    expected = fingerprints_of(fingerprints, peers)
    if expected and unsealed:
        raise InputError(f"{option('fingerprint')} cannot be checked with {option('unsealed', True)}")
    return None if unsealed else Keyring(jid, folder, expected)
