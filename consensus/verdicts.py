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
    """A testable pair is accepted if its overlap is at least `overlap`.

    The overlap then becomes its probability. A label overrules both.
    """
    rows = list(zip(consensus.table.candidates, tested.verdicts, strict=True))
    testable = np.array([v.jaccard is not None and row not in consensus.labels for row, (_, v) in enumerate(rows)])
    # A proposed inclusion that holds for every shared individual is confirmed, however small the overlap.
    fits = np.array([1.0 if _CONFIRMING.get(c.comparison) == v.kind else v.jaccard or 0.0 for c, v in rows])
    decided = consensus.overruled(testable, fits, fits >= overlap, "overlap")
    conflicts, added = _conflicts(decided, tested)
    lost = len(conflicts) + len(consensus.added) - len(added)
    is_dropped = np.isin(np.arange(len(rows)), list(conflicts))
    dropped = [f"mappings dropped because they are incoherent with likelier ones: {lost:,}"]
    return replace(
        decided.overruled(is_dropped, decided.probabilities, ~is_dropped, "coherence"),
        method=f"overlap of {overlap:g} or more where the agents can test, else {consensus.method}",
        notes=(*consensus.notes, *tested.notes, *(dropped if lost else ())),
        added=added,
        verdicts=tuple(
            verdict.model_copy(update={"conflict": conflicts.get(row)})
            for row, verdict in enumerate(tested.verdicts)
        ),
    )


def _conflicts(
    consensus: Consensus, tested: TestedCandidates
) -> tuple[dict[int, str], tuple[tuple[str, Correspondence], ...]]:
    """The accepted rows that the repair drops, each with its reason, and the added mappings that it keeps."""
    rows = np.flatnonzero(consensus.accepted).tolist()
    # In small data, unrelated entities often have the same members. So a mapping's weight also counts its votes.
    weights = consensus.probabilities * consensus.table.votes.counts
    cells = [
        Correspondence(*tested.pairs[row], consensus.table.candidates[row].comparison, float(weights[row]))
        for row in rows
    ]
    labelled = {place for place, row in enumerate(rows) if row in consensus.labels}
    added = dict(enumerate(consensus.added, start=len(cells)))
    dropped = repair([*cells, *(cell for _, cell in added.values())], *tested.indexes, trusted={*labelled, *added})
    reasons = {rows[at]: f"it would {fault.effect(_SIDES)}" for at, fault in dropped.items() if at not in added}
    return reasons, tuple(each for place, each in added.items() if place not in dropped)
