"""Where the two halves meet: the agents test the matchers' candidates on shared individuals."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..alignments.correspondences import Comparison, Correspondence
from ..alignments.orientation import Signature, correction, sides
from ..base.errors import InputError
from ..consensus.decisions import Consensus
from ..consensus.tables import VoteTable

if TYPE_CHECKING:
    from ..ontologies.index import Index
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
    pairs: tuple[tuple[str, str], ...]
    """Each candidate as the ontologies spell it."""
    indexes: tuple["Index", "Index"]
    """Of the sources' ontology and the targets'."""

    def to_json(self, conflicts: Mapping[int, str] = {}) -> dict[int, dict[str, Any]]:
        return {
            row: asdict(verdict)
            | {
                "jaccard": verdict.jaccard and round(verdict.jaccard, 4),
                "counterexamples": list(verdict.counterexamples),
                "conflict": conflicts.get(row),
            }
            for row, verdict in enumerate(self.by_row)
        }


def gather_verdicts(table: VoteTable, check: AgentCheck, seed: int) -> Verdicts:
    from ..alignments.links import link_advice, parse_link, resolved, shared
    from ..ontologies.knowledge_base import load
    from .verdicts import judge

    if len(table.tasks) > 1:
        raise InputError("--agents takes the two ontologies of one task, and several task folders are given")
    link = parse_link(check.link)
    first, second = load(check.first, **check.loading), load(check.second, **check.loading)
    link = resolved(link, first.vocabulary, second.vocabulary)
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
        ontologies = first.vocabulary, second.vocabulary
        if first.index.named_count and second.index.named_count and not len(shared(*ontologies, link)[0]):
            notes.append(f"the two ontologies share no individuals with --link {link}; {link_advice(*ontologies)}")
    notes += [f"{path}: {note}" for path, kb in ((check.first, first), (check.second, second)) for note in kb.notes]
    indexes = (second.index, first.index) if fix.swapped else (first.index, second.index)
    return Verdicts(tuple(verdicts), tuple(notes), tuple(asked), indexes)


def _entities(kb: "KnowledgeBase") -> Signature:
    return Signature((*kb.index.classes, *kb.index.roles, *kb.index.columns))


def decided_by_overlap(consensus: Consensus, verdicts: Verdicts, overlap: float) -> Consensus:
    """A testable pair stands or falls by its overlap, which replaces its probability. A label still wins."""
    rows = list(zip(consensus.table.candidates, verdicts.by_row, consensus.grounds, strict=True))
    testable = np.array([verdict.jaccard is not None and ground != "label" for _, verdict, ground in rows])
    # A proposed inclusion that holds for every shared individual is borne out, however small the overlap.
    fits = np.array([1.0 if _CONFIRMING.get(c.comparison) == v.kind else v.jaccard or 0.0 for c, v, _ in rows])
    decided = consensus.overruled(testable, fits, fits >= overlap, "overlap")
    method = f"overlap of {overlap:g} or more where the agents can test, else {consensus.method}"
    return replace(decided, method=method, notes=consensus.notes + verdicts.notes)


def repaired(consensus: Consensus, verdicts: Verdicts) -> tuple[Consensus, dict[int, str]]:
    """Without the mappings that are incoherent with likelier ones, and the reason for each of those rows."""
    from ..alignments.coherence.repair import repair

    candidates, is_labelled = consensus.table.candidates, np.array([each == "label" for each in consensus.grounds])
    votes = np.array([len(candidate.voters) for candidate in candidates])
    # Equal members are common in small data, so the votes order the mappings that the overlap cannot.
    order = np.lexsort((-votes, -consensus.probabilities.round(1), ~is_labelled))
    rows = order[consensus.accepted[order]].tolist()
    weights = consensus.probabilities * votes
    cells = [
        Correspondence(source, target, candidates[row].comparison, float(weights[row]))
        for row in rows
        for source, target in [verdicts.pairs[row]]
    ]
    dropped = repair(cells, *verdicts.indexes, trusted=int(is_labelled[rows].sum()))
    sides = "the sources'", "the targets'"
    reasons = {rows[place]: f"it would {violation.effect(sides)}" for place, violation in dropped.items()}
    if not reasons:
        return consensus, reasons
    is_dropped = np.isin(np.arange(len(candidates)), list(reasons))
    decided = consensus.overruled(is_dropped, consensus.probabilities, ~is_dropped, "coherence")
    note = f"mappings dropped because they are incoherent with likelier ones: {len(reasons):,}"
    return replace(decided, notes=(*decided.notes, note)), reasons
