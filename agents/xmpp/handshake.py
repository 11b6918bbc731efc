"""The Noise XX handshake and its sessions, for a network that may lose, repeat and forge messages.

noiseprotocol has no method for the peer's key or for the specification's SetNonce, and a message that it rejects
spoils its state. This module reaches into it for those three, so its version is pinned.
"""

from copy import deepcopy
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from noise.connection import Keypair, NoiseConnection
from noise.exceptions import NoiseInvalidMessage, NoiseMaxNonceError, NoiseValueError

PROTOCOL = b"Noise_XX_25519_ChaChaPoly_SHA256"
_NONCE_BYTES = 8
_REJECTIONS = (InvalidTag, NoiseInvalidMessage, NoiseMaxNonceError, NoiseValueError, ValueError)


class Forged(Exception):
    """The bytes are not the peer's next message. Nothing has changed."""


class Session:
    """One handshake, and then the messages under its keys."""

    def __init__(self, noise: Any) -> None:
        self._noise = noise
        self._next_nonce = 0
        self.peer_key = b""
        """The peer's lasting public key, once the peer has proved that it holds the secret one."""

    @classmethod
    def begin(cls, secret: bytes, prologue: str, *, initiates: bool) -> Self:
        noise = NoiseConnection.from_name(PROTOCOL)
        noise.set_keypair_from_private_bytes(Keypair.STATIC, secret)
        noise.set_prologue(prologue.encode())
        (noise.set_as_initiator if initiates else noise.set_as_responder)()
        noise.start_handshake()
        return cls(noise)

    @property
    def is_established(self) -> bool:
        return self._noise.handshake_finished

    def write_handshake(self, payload: bytes = b"") -> bytes:
        try:
            return bytes(self._noise.write_message(payload))
        except ValueError:  # The peer's key has a small order, so it would give a secret that anybody knows.
            raise Forged from None

    def read_handshake(self, message: bytes) -> bytes:
        """Gives the payload. The message is tried on a copy, so that the real one can still follow a forgery."""
        if self.is_established:
            raise Forged
        protocol = self._noise.noise_protocol
        state, cipher = protocol.handshake_state, getattr(protocol.cipher_state_handshake.cipher, "cipher", None)
        # These never change, and some of them cannot be copied.
        shared = (protocol.backend, state.s, state.e, state.re, cipher)
        trial = deepcopy(self._noise, {id(each): each for each in shared})
        state = trial.noise_protocol.handshake_state
        try:
            payload = bytes(trial.read_message(message))
        except _REJECTIONS:
            raise Forged from None
        self._noise, self.peer_key = trial, getattr(state.rs, "public_bytes", b"")
        return payload

    def seal(self, plain: bytes) -> bytes:
        """The nonce goes with the message, since an earlier one may be lost (Noise, section 11.4)."""
        nonce: int = self._noise.noise_protocol.cipher_state_encrypt.n
        return nonce.to_bytes(_NONCE_BYTES) + self._noise.encrypt(plain)

    def unseal(self, message: bytes) -> bytes:
        nonce = int.from_bytes(message[:_NONCE_BYTES])
        if not self.is_established or nonce < self._next_nonce:
            raise Forged
        self._noise.noise_protocol.cipher_state_decrypt.set_nonce(nonce)
        try:
            plain = self._noise.decrypt(message[_NONCE_BYTES:])
        except _REJECTIONS:
            raise Forged from None
        self._next_nonce = nonce + 1
        return plain
