"""Noise_XX_25519_ChaChaPoly_SHA256 from revision 34 of the specification, and the stanzas of docs/sealing.md.

It shares no code with the library that ostend uses, so the two check each other.
"""

import base64
import hashlib
import hmac
import json
import zlib

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

PATTERN = (("e",), ("e", "ee", "s", "es"), ("s", "se"))


def public(secret):
    return X25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()


def dh(secret, key):
    return X25519PrivateKey.from_private_bytes(secret).exchange(X25519PublicKey.from_public_bytes(key))


def _hkdf(chain, material):
    key = hmac.digest(chain, material, "sha256")
    first = hmac.digest(key, b"\1", "sha256")
    return first, hmac.digest(key, first + b"\2", "sha256")


def _nonce(number):
    return bytes(4) + number.to_bytes(8, "little")


def stanza(kind, data):
    return f"ostend-2-{kind}:{base64.b64encode(data).decode()}"


def parsed(body):
    kind, _, text = body.removeprefix("ostend-2-").partition(":")
    return kind, base64.b64decode(text)


class Noise:
    """It shows `shown` as its lasting public key, which a thief may give without the secret that goes with it."""

    def __init__(self, secret, initiator, responder, *, initiates, shown=None):
        self.own = {"s": secret, "e": X25519PrivateKey.generate().private_bytes_raw()}
        self.shown, self.theirs, self.initiates = shown or public(secret), {}, initiates
        self.hash = self.chain = b"Noise_XX_25519_ChaChaPoly_SHA256"
        self.key, self.count, self.sent, self.steps = None, 0, 0, iter(PATTERN)
        self._mix_hash(f"ostend-2 {initiator} {responder}".encode())

    def write(self, payload=b""):
        message = b""
        for token in next(self.steps):
            if token == "e":
                message += public(self.own["e"])
                self._mix_hash(message)
            elif token == "s":
                message += self._encrypt(self.shown)
            else:
                self._mix_key(token)
        return message + self._encrypt(payload)

    def read(self, message):
        for token in next(self.steps):
            if token == "e":
                self.theirs["e"], message = message[:32], message[32:]
                self._mix_hash(self.theirs["e"])
            elif token == "s":
                self.theirs["s"], message = self._decrypt(message[:48]), message[48:]
            else:
                self._mix_key(token)
        return self._decrypt(message)

    def seal(self, plain):
        key, self.sent = _hkdf(self.chain, b"")[not self.initiates], self.sent + 1
        return (self.sent - 1).to_bytes(8) + ChaCha20Poly1305(key).encrypt(_nonce(self.sent - 1), plain, b"")

    def unseal(self, message):
        key = _hkdf(self.chain, b"")[self.initiates]
        return ChaCha20Poly1305(key).decrypt(_nonce(int.from_bytes(message[:8])), message[8:], b"")

    def seal_message(self, thread, body):
        return self.seal(b"\0\1" + zlib.compress(f"{json.dumps(thread)}\n{body}".encode()))

    def _mix_hash(self, data):
        self.hash = hashlib.sha256(self.hash + data).digest()

    def _mix_key(self, token):
        own, theirs = token if self.initiates else token[::-1]
        (self.chain, self.key), self.count = _hkdf(self.chain, dh(self.own[own], self.theirs[theirs])), 0

    def _encrypt(self, plain):
        sealed = ChaCha20Poly1305(self.key).encrypt(_nonce(self.count), plain, self.hash) if self.key else plain
        self.count += 1
        self._mix_hash(sealed)
        return sealed

    def _decrypt(self, sealed):
        plain = ChaCha20Poly1305(self.key).decrypt(_nonce(self.count), sealed, self.hash) if self.key else sealed
        self.count += 1
        self._mix_hash(sealed)
        return plain
