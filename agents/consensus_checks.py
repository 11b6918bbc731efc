"""Where the two halves meet: the agents test the matchers' candidates on shared individuals."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..alignments.correspondences import Comparison
from ..alignments.orientation import Side, correction, sides
from ..base.errors import InputError
from ..consensus.decisions import Consensus
from ..consensus.tables import VoteTable

if TYPE_CHECKING:
    from ..ontologies.knowledge_base import KnowledgeBase
    from .api import Carrier
    from .settings import Transport
    from .verdicts import Verdict

_CONFIRMING = {Comparison.NARROWER: "narrower", Comparison.BROADER: "broader"}


@dataclass(frozen=True, slots=True)
class AgentCheck:
    """The ontology of the matchers' sources teaches, whichever it is. `link` is from `first` to `second`."""

    first: Path
    second: Path
    link: str = "iri"
    overlap: float = 0.5
    """The Jaccard similarity from which a testable pair is accepted."""
    transport: "Transport | Carrier" = "xmpp"
    loading: dict[str, Any] = field(default_factory=dict)
    """Keyword arguments for `load`."""

    def __post_init__(self) -> None:
        if not 0 < self.overlap <= 1:
            raise InputError(f"the overlap must be more than 0 and at most 1, not {self.overlap}")


@dataclass(frozen=True, slots=True)
class Verdicts:
    by_row: tuple["Verdict", ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[int, dict[str, Any]]:
        return {
            row: asdict(verdict)
            | {
                "jaccard": verdict.jaccard and round(verdict.jaccard, 4),
                "counterexamples": list(verdict.counterexamples),
            }
            for row, verdict in enumerate(self.by_row)
        }


def gather_verdicts(table: VoteTable, check: AgentCheck, seed: int) -> Verdicts:
    from ..alignments.links import parse_link
    from ..ontologies.knowledge_base import load
    from .verdicts import judge

    if len(table.tasks) > 1:
        raise InputError("--agents takes the two ontologies of one task, and several task folders are given")
    link = parse_link(check.link)
    first, second = load(check.first, **check.loading), load(check.second, **check.loading)
    pairs = [(candidate.source, candidate.target) for candidate in table.candidates]
    known = _entities(first), _entities(second)
    fix = correction(pairs, known, "the matchers' output", "the ontologies")
    asked = [fix.pair(*pair) for pair in pairs]
    notes = [f"{new} in the ontologies is the matchers' {old}" for old, new in fix.rewrites.items()]
    for path, owned, named in zip((check.first, check.second), known, sides(asked), strict=True):
        if owned.iris.isdisjoint(named.iris):
            raise InputError(f"{path} has none of the matchers' classes and properties, such as {min(named.iris)}")
        if absent := named.iris - owned.iris:
            notes.append(
                f"{path} lacks {len(absent)} of the {len(named.iris)} classes and properties that the matchers "
                f"name in it, such as {min(absent)}"
            )
    if fix.swapped:
        asked = [(source, target) for target, source in asked]
        found = judge(second, first, asked, link.reversed(), seed=seed, transport=check.transport)
    else:
        found = judge(first, second, asked, link, seed=seed, transport=check.transport)
    verdicts = [found[pair] for pair in asked]
    if fix.swapped:
        notes.append(f"the matchers' sources are in {check.second}, so that ontology taught")
    if all(verdict.kind == "untestable" for verdict in verdicts):
        notes.append("no candidate has shared members on both sides, so the agents decided none")
    notes += [f"{path}: {note}" for path, kb in ((check.first, first), (check.second, second)) for note in kb.notes]
    return Verdicts(tuple(verdicts), tuple(notes))


def _entities(kb: "KnowledgeBase") -> Side:
    return Side.of((*kb.index.classes, *kb.index.roles, *kb.index.columns))


def decided_by_overlap(consensus: Consensus, verdicts: Verdicts, overlap: float) -> Consensus:
    """A testable pair stands or falls by its overlap, which replaces its probability. A label still wins."""
    rows = list(zip(consensus.table.candidates, verdicts.by_row, consensus.grounds, strict=True))
    testable = np.array([verdict.jaccard is not None and ground != "label" for _, verdict, ground in rows])
    # A proposed inclusion that holds for every shared individual is borne out, however small the overlap.
    fits = np.array([1.0 if _CONFIRMING.get(c.comparison) == v.kind else v.jaccard or 0.0 for c, v, _ in rows])
    decided = consensus.overruled(testable, fits, fits >= overlap, "overlap")
    method = f"overlap of {overlap:g} or more where the agents can test, else {consensus.method}"
    return replace(decided, method=method, notes=consensus.notes + verdicts.notes)
