"""What a member is given: its place in a society, and labels."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..agents.settings import Settings
from ..ontologies.model.concepts import Concept
from .environment.views import AgentView
from .learning.trust import Witness
from .spec import AgentGroup

UNTAUGHT = 2**20
"""The hops of a word that a member has neither seen nor been taught."""
REPORT_SIZE = 100
"""A witness with more labels gives about this many at a time."""


class Labels(dict[int, bool]):
    """For some of a member's individuals, whether a word applies. It is a dictionary that knows its origin.

    >>> labels = ostend.Labels({3: True, 8: False}, source="a2")
    >>> labels[3], labels.source
    (True, 'a2')
    """

    def __init__(
        self,
        labels: Mapping[int, bool],
        source: str,
        teller: str | None = None,
        *,
        seen: int = 0,
        changed: int = 0,
        hops: int | None = None,
        definition: Concept | None = None,
    ) -> None:
        super().__init__(labels)
        self.source = source
        """Who saw them or, in a lesson, taught them."""
        self.teller = teller
        """Who passed them on. None for the member's own sample."""
        self.seen = seen
        """The game at which the source saw them."""
        self.changed = changed
        """The game at which the word's meaning last changed, as far as the teller knows."""
        self.hops = hops
        """For a lesson, how many steps its teacher is from one who sees every individual. Otherwise None."""
        self.definition = definition
        """The definition that a lesson ended on, or the class of the member's own files that it has seen."""


@dataclass(eq=False)
class Seat:
    """A member's place in a society: all that it is given, and nothing of any other member."""

    name: str
    group: AgentGroup
    view: AgentView
    settings: Settings
    seed: int
    most_lessons: int
    has_repair_rule: bool
    """Whether a rule chooses among the labels that `testify` gives."""
    folder: Path | None = None
    """The run folder, if there is one."""
    seen: dict[str, Labels] = field(default_factory=dict)
    """The member's own sample of each word."""
    hops: dict[str, int] = field(default_factory=dict)
    """For each word: 0 if it sees every individual, 1 if a sample, and else one more than its nearest teacher."""
    told: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    """For each word and peer, a fingerprint of each report that the peer has been given."""

    def untold(self, word: str, individual: int, peer: str, witnesses: Iterable[Witness]) -> list[Witness]:
        """Those that would be news to the peer. Of a long one, the part that would hold the individual."""
        told = self.told.get(word, {}).get(peer)
        pages = (_page(each, individual) for each in witnesses if each.labels and each.name != peer)
        return [page for page in pages if not told or _fingerprint(page) not in told]

    def tell(self, word: str, peer: str, witness: Witness) -> bool:
        """Note that the peer is given these labels. Gives False if it was given them before."""
        told, fingerprint = self.told.setdefault(word, {}).setdefault(peer, []), _fingerprint(witness)
        if is_news := fingerprint not in told:
            told.append(fingerprint)
        return is_news


def _page(witness: Witness, individual: int) -> Witness:
    """The part of a long report that would hold the individual."""
    pages = -(-len(witness.labels) // REPORT_SIZE)
    if pages <= 1:
        return witness
    return replace(
        witness, labels={i: label for i, label in witness.labels.items() if (i - individual) % pages == 0}
    )


def _fingerprint(witness: Witness) -> int:
    """It is the same in every process, which the hash of a string is not."""
    return hash((zlib.crc32(witness.name.encode()), frozenset(witness.labels.items())))
