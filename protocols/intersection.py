"""Private set intersection by an oblivious pseudorandom function (2HashDH), on libsodium's ristretto255.

A key's tag is Hash(key, t·Point(key)), where t is the teacher's secret. The learner gets the tags of its own keys
without showing them: it sends l·Point(key), has that multiplied by t, and divides by l. The key is hashed into its
tag, so a teacher cannot make a tag match without knowing the key.
"""

import base64
import hashlib
import hmac
import json
from collections.abc import Iterable, Sequence

from .messages import POINT_BYTES, TAG_BYTES
from .sodium import rbcl


class Secret:
    def __init__(self, seed: bytes) -> None:
        self._seed = seed
        self._scalar = rbcl.crypto_core_ristretto255_scalar_reduce(hashlib.sha512(seed).digest())
        self._inverse = rbcl.crypto_core_ristretto255_scalar_invert(self._scalar)

    def shuffled(self, keys: Iterable[str]) -> list[str]:
        """In an order that tells the peer nothing about a key's neighbours."""
        return sorted(keys, key=lambda key: hmac.digest(self._seed, _bytes(key), "sha256"))

    def blinded(self, keys: Sequence[str]) -> str:
        return _joined(self._times(_point(key)) for key in keys)

    def evaluated(self, points: str) -> str:
        return _joined(map(self._times, split(points, POINT_BYTES)))

    def own_tags(self, keys: Sequence[str]) -> str:
        return _joined(_tag(key, self._times(_point(key))) for key in keys)

    def unblinded_tags(self, keys: Sequence[str], evaluated: str) -> list[bytes]:
        points = zip(keys, split(evaluated, POINT_BYTES), strict=True)
        return [_tag(key, rbcl.crypto_scalarmult_ristretto255(self._inverse, point)) for key, point in points]

    def _times(self, point: bytes) -> bytes:
        return rbcl.crypto_scalarmult_ristretto255(self._scalar, point)


def proof(keys: Sequence[str]) -> str:
    """Only a learner that has all of these keys can give it."""
    return hashlib.sha256(b"ostend-2 proof " + json.dumps(keys, separators=(",", ":")).encode()).hexdigest()


def are_points(points: str) -> bool:
    return all(map(_is_point, split(points, POINT_BYTES)))


def _is_point(encoding: bytes) -> bool:
    """libsodium 1.0.18 ignores the top bit, where RFC 9496 (section 4.3.1) refuses an encoding that has it set.

    It also counts the identity, which is all zeros, as valid, but will not multiply it.
    """
    return encoding[-1] < 0x80 and any(encoding) and rbcl.crypto_core_ristretto255_is_valid_point(encoding)


def split(text: str, size: int) -> list[bytes]:
    packed = base64.b64decode(text)
    return [packed[at : at + size] for at in range(0, len(packed), size)]


def _joined(parts: Iterable[bytes]) -> str:
    return base64.b64encode(b"".join(parts)).decode()


def _point(key: str) -> bytes:
    return rbcl.crypto_core_ristretto255_from_hash(hashlib.sha512(b"ostend-2 point " + _bytes(key)).digest())


def _tag(key: str, point: bytes) -> bytes:
    return hashlib.sha512(b"ostend-2 tag " + point + _bytes(key)).digest()[:TAG_BYTES]


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
