"""Documents that may be too long for one message: compressed JSON, cut into pages."""

import base64
import zlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from .errors import PeerFault
from .messages import Frozen, LessonKind, OrderShare

PACKED_BYTES = 36_000
"""Of one page, before base64."""
MAX_PAGES = 4_000
MAX_DOCUMENT_BYTES = 256 * 2**20

UInt32 = Annotated[int, Field(ge=0, lt=2**32)]
T = TypeVar("T")
Many = Annotated[list[T], Field(fail_fast=True)]
"""Checking stops at the first bad item, since a report on each of millions would fill the memory."""


class Matches(Frozen):
    """What one side says of the keys that both have, taken in the order of the teacher's tags."""

    positions: Many[UInt32] = Field(default_factory=list)
    """From the learner: which tags it has too, each as the distance from the one before."""
    proof: str = ""
    """From the learner: a hash of those keys."""
    same: Many[tuple[UInt32, UInt32]] = Field(default_factory=list)
    """Each pair is a key and the first key of the same individual, by their places among the matches."""


class OutlineEntry(Frozen):
    """All that may be told of a class or property, apart from its members."""

    iri: Annotated[str, Field(min_length=1)]
    kind: LessonKind
    labels: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    disjoint: tuple[UInt32, ...] = ()
    domains: tuple[tuple[str, ...], ...] = ()
    ranges: tuple[tuple[str, ...], ...] = ()
    names: tuple[tuple[str, str, Literal["label", "exact", "related", "broad", "narrow"]], ...] = ()
    """Each label and synonym, with its language and its scope."""
    definitions: tuple[str, ...] = ()
    is_deprecated: bool = False
    replaced_by: tuple[str, ...] = ()
    is_mentioned: bool = False
    is_concept: bool = False
    broader: tuple[str, ...] = ()
    usual_domains: tuple[str, ...] = ()
    usual_ranges: tuple[str, ...] = ()


class Listing(Frozen):
    """One class or property, and its members by their places among the sorted shared names."""

    entity: OutlineEntry
    told: Literal["members", "holders", "withheld"] = "members"
    subjects: Many[UInt32] = Field(default_factory=list)
    """In rising order, each as the distance from the one before."""
    objects: Many[UInt32] = Field(default_factory=list)
    """For each subject of a property, a place; of a data property, the hash of a value."""
    partial: bool = False
    """Whether these are only its first members in the common order."""
    implied: Annotated[int, Field(ge=0)] = 0
    """If so, how many non-members come before the last of them."""


class ValueListing(Frozen):
    """A data property's values in the clear, for shared individuals that have exactly one."""

    iri: str
    datatype: str = "http://www.w3.org/2001/XMLSchema#string"
    spelling: Annotated[str, Field(max_length=100)] = ""
    """How a table writes the column's dates, such as DD/MM/YYYY. In `texts` they are as ISO writes them."""
    subjects: Many[UInt32] = Field(default_factory=list)
    """As in a `Listing`."""
    texts: Many[Annotated[str, Field(max_length=500)]] = Field(default_factory=list)


class Listings(Frozen):
    listings: Many[Listing]
    values: Many[ValueListing] = Field(default_factory=list)
    """Only from a teacher that allows values. A table's columns come in its own order."""
    axioms: Many[list[Any]] = Field(default_factory=list)
    """Nested lists, with a number for each name that has no listing."""
    cut: bool = False
    """Whether a cap on labels withheld any list, including that of an entity that is not named here."""
    share: OrderShare = ""


_Share = Annotated[float, Field(ge=0, le=1)]


class Row(Frozen):
    """The teacher's `source` is equivalent to the learner's `definition`, or narrower or broader."""

    source: str
    kind: LessonKind = "class"
    relation: Literal["equivalent", "narrower", "broader"] = "equivalent"
    definition: str
    """In Manchester syntax."""
    confidence: _Share
    support: UInt32 | None = None
    precision: _Share | None = None
    recall: _Share | None = None
    precision_bound: _Share | None = None
    recall_bound: _Share | None = None
    evidence: tuple[Annotated[str, Field(pattern="^[a-z -]{1,40}$")], ...] = ()
    closed_world: bool = False
    skos_only: bool = False


class ReturnedRows(Frozen):
    """An alignment, with the learner's entities and individuals that it names, and the axioms that bear on them."""

    rows: Many[Row] = Field(default_factory=list)
    ontology: str = ""
    entities: Many[OutlineEntry] = Field(default_factory=list)
    individuals: Many[str] = Field(default_factory=list)
    axioms: Many[list[Any]] = Field(default_factory=list)


D = TypeVar("D", bound=Frozen)


def paged(document: Frozen) -> list[str]:
    packed = zlib.compress(document.model_dump_json(exclude_defaults=True).encode())
    starts = range(0, len(packed), PACKED_BYTES)
    return [base64.b64encode(packed[at : at + PACKED_BYTES]).decode() for at in starts]


def assembled(kind: type[D], pages: Sequence[str], limit: int = MAX_DOCUMENT_BYTES) -> D:
    try:
        stream = zlib.decompressobj()
        text = stream.decompress(b"".join(map(base64.b64decode, pages)), limit)
        if not stream.eof:
            raise PeerFault(f"the pages are cut short, or hold more than {limit:,} bytes")
        return kind.model_validate_json(text)
    except (ValueError, zlib.error):
        raise PeerFault(f"the pages do not hold well-formed {kind.__name__.lower()}") from None
