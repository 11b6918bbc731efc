"""What was decided about each candidate, and what that says of the matchers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..alignments.correspondences import Alignment, Correspondence
from ..ontologies.index import Bits, Floats
from .schema import AgentVerdict
from .tables import VoteTable

Ground = Literal["votes", "model", "label", "overlap", "coherence"]


@dataclass(frozen=True, slots=True)
class Estimate:
    """How good a matcher is, if the consensus is right."""

    matcher: str
    mappings: int
    precision: float
    recall: float


@dataclass(frozen=True, slots=True, eq=False)
class Consensus:
    """The sequences run parallel to `table.candidates`."""

    table: VoteTable
    method: str
    probabilities: Floats
    accepted: Bits
    grounds: tuple[Ground, ...]
    notes: tuple[str, ...] = ()
    labels: Mapping[int, bool] = field(default_factory=dict)
    """What was said of each labelled row, even one that the repair then dropped."""
    verdicts: tuple[AgentVerdict, ...] = ()
    """Empty unless the agents tested the candidates."""
    added: tuple[tuple[str, Correspondence], ...] = ()
    """Mappings that a label calls correct and no matcher proposed, each after its task."""

    def overruled(self, rows: Bits, probabilities: Floats, accepted: Bits, ground: Ground) -> "Consensus":
        """With the given decisions in these rows."""
        return replace(
            self,
            probabilities=np.where(rows, probabilities, self.probabilities),
            accepted=np.where(rows, accepted, self.accepted),
            grounds=tuple(ground if taken else old for taken, old in zip(rows.tolist(), self.grounds, strict=True)),
        )

    def alignment(self, task: str | None = None) -> Alignment:
        """The accepted mappings, of one task or of all, each with its probability and voters."""
        rows = (
            (self.table.candidates[row], float(self.probabilities[row])) for row in np.flatnonzero(self.accepted)
        )
        cells = tuple(
            Correspondence(
                c.source, c.target, c.comparison, round(probability, 4), voters=c.voters, predicate=c.predicate
            )
            for c, probability in rows
            if task in (None, c.task)
        )
        cells += tuple(cell for owner, cell in self.added if task in (None, owner))
        only = self.table.tasks[0].name if len(self.table.tasks) == 1 else task
        return Alignment(cells, *self.table.ontologies.get(only or "", ("", "")))

    def estimates(self) -> Sequence[Estimate]:
        """Recall is among the candidates: nothing here can tell how many mappings every matcher missed."""
        cast = self.table.votes.cast
        correct, sizes = self.probabilities @ cast, cast.sum(axis=0)
        total = float(self.probabilities.sum()) or 1.0
        return [
            Estimate(name, int(size), float(found / size), float(found / total))
            for name, found, size in zip(self.table.matchers, correct, sizes, strict=True)
        ]
