"""Deciding candidates by the agents' verdicts on them, and keeping the result coherent."""

from dataclasses import dataclass, replace

import numpy as np

from ..alignments.coherence.repair import repair
from ..alignments.correspondences import Comparison, Correspondence
from ..alignments.orientation import Pair
from ..ontologies.index import Index
from .decisions import Consensus
from .schema import AgentVerdict

_CONFIRMING = {Comparison.NARROWER: "narrower", Comparison.BROADER: "broader"}
_SIDES = "the sources'", "the targets'"


@dataclass(frozen=True, slots=True)
class TestedCandidates:
    """The sequences run parallel to the vote table's candidates."""

    verdicts: tuple[AgentVerdict, ...]
    pairs: tuple[Pair, ...]
    """As the ontologies spell them."""
    indexes: tuple[Index, Index]
    """Of the sources' ontology and the targets'."""
    notes: tuple[str, ...]


def with_verdicts(consensus: Consensus, tested: TestedCandidates, overlap: float) -> Consensus:
    """A testable pair is accepted from this `overlap`, which replaces its probability. A label still wins."""
    rows = list(zip(consensus.table.candidates, tested.verdicts, strict=True))
    testable = np.array([v.jaccard is not None and row not in consensus.labels for row, (_, v) in enumerate(rows)])
    # A proposed inclusion that holds for every shared individual is confirmed, however small the overlap.
    fits = np.array([1.0 if _CONFIRMING.get(c.comparison) == v.kind else v.jaccard or 0.0 for c, v in rows])
    decided = consensus.overruled(testable, fits, fits >= overlap, "overlap")
    conflicts = _conflicts(decided, tested)
    is_dropped = np.isin(np.arange(len(rows)), list(conflicts))
    dropped = [f"mappings dropped because they are incoherent with likelier ones: {len(conflicts):,}"]
    return replace(
        decided.overruled(is_dropped, decided.probabilities, ~is_dropped, "coherence"),
        method=f"overlap of {overlap:g} or more where the agents can test, else {consensus.method}",
        notes=(*consensus.notes, *tested.notes, *(dropped if conflicts else ())),
        verdicts=tuple(
            verdict.model_copy(update={"conflict": conflicts.get(row)})
            for row, verdict in enumerate(tested.verdicts)
        ),
    )


def _conflicts(consensus: Consensus, tested: TestedCandidates) -> dict[int, str]:
    """The accepted rows that the repair drops, each with its reason."""
    rows = np.flatnonzero(consensus.accepted).tolist()
    # Equal members are common in small data, so a mapping's weight counts its votes as well.
    weights = consensus.probabilities * consensus.table.votes.counts
    cells = [
        Correspondence(*tested.pairs[row], consensus.table.candidates[row].comparison, float(weights[row]))
        for row in rows
    ]
    labelled = {place for place, row in enumerate(rows) if row in consensus.labels}
    dropped = repair(cells, *tested.indexes, trusted=labelled)
    return {rows[place]: f"it would {violation.effect(_SIDES)}" for place, violation in dropped.items()}
