"""Documents that may be too long for one message: compressed JSON, cut into pages."""

import base64
import zlib
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from ..ontologies.outline import Entry
from .errors import PeerFault

PAGE_BYTES = 36_000
MAX_PAGES = 4_000
MAX_DOCUMENT_BYTES = 256 * 2**20

Number = Annotated[int, Field(ge=0, lt=2**32)]


class _Document(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class Matches(_Document):
    """What one side says of the keys that both have, taken in the order of the teacher's tags."""

    positions: list[Number] = []
    """From the learner: which tags it has too, each as the distance from the one before."""
    proof: str = ""
    """From the learner: a hash of those keys."""
    same: list[tuple[Number, Number]] = []
    """Each pair is a key and the first key of the same individual, by their places among the matches."""


class Listing(_Document):
    """One class or property, and its members by their places among the sorted shared names."""

    entity: Entry
    told: Literal["members", "holders", "withheld"] = "members"
    subjects: list[Number] = []
    """In rising order, each as the distance from the one before."""
    objects: list[Number] = []
    """For each subject of a property, a place; of a data property, the hash of a value."""


class Listings(_Document):
    listings: list[Listing]


D = TypeVar("D", bound=_Document)


def paged(document: _Document) -> list[str]:
    packed = zlib.compress(document.model_dump_json(exclude_defaults=True).encode())
    return [base64.b64encode(packed[at : at + PAGE_BYTES]).decode() for at in range(0, len(packed), PAGE_BYTES)]


def assembled(kind: type[D], pages: Sequence[str]) -> D:
    try:
        stream = zlib.decompressobj()
        text = stream.decompress(b"".join(map(base64.b64decode, pages)), MAX_DOCUMENT_BYTES)
        if not stream.eof:
            raise PeerFault(f"the pages are cut short, or hold more than {MAX_DOCUMENT_BYTES // 2**20} MiB")
        return kind.model_validate_json(text)
    except (ValueError, zlib.error):
        raise PeerFault(f"the pages do not hold well-formed {kind.__name__.lower()}") from None
