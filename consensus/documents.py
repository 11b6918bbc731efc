"""A consensus as its result.json and its alignment files."""

from typing import Any

from ..alignments.correspondences import Correspondence
from ..alignments.formats.alignment_format import alignment_xml
from ..alignments.formats.sssom import sssom_tsv
from ..ontologies.index import Bits
from .decisions import Consensus
from .labels import CORRECT, WRONG, Labels
from .schema import Agreement, ConsensusSummary, DecidedCandidate, Matcher
from .tables import VoteTable
from .voting import baselines


def table_summary(table: VoteTable, reference: Labels | None, method: str, **more: Any) -> ConsensusSummary:
    """What the votes alone show. `more` holds further fields."""
    votes = table.votes
    if reference:
        more["baselines"] = {name: reference.score(accepted) for name, accepted in baselines(votes).items()}
    return ConsensusSummary(
        method=method,
        tasks=[task.name for task in table.tasks],
        matchers=[
            Matcher(name=name, mappings=int(cast.sum()), **_scored(reference, cast))
            for name, cast in zip(table.matchers, votes.cast.T, strict=True)
        ],
        agreement=Agreement(mean=round(votes.mean_agreement(), 4), matrix=votes.agreement().round(4).tolist()),
        **more,
    )


def consensus_summary(consensus: Consensus, reference: Labels | None) -> ConsensusSummary:
    """The reference only scores the decisions."""
    summary = table_summary(
        consensus.table,
        reference,
        consensus.method,
        accepted=int(consensus.accepted.sum()),
        candidates=_candidates(consensus, reference),
        **_scored(reference, consensus.accepted),
    )
    matchers = [
        matcher.model_copy(
            update={"estimated_precision": round(rates.precision, 4), "estimated_recall": round(rates.recall, 4)}
        )
        for matcher, rates in zip(summary.matchers, consensus.estimates(), strict=True)
    ]
    return summary.model_copy(update={"matchers": matchers})


def _candidates(consensus: Consensus, reference: Labels | None) -> list[DecidedCandidate]:
    truth = reference.complete().tolist() if reference else None
    probabilities, accepted = consensus.probabilities.round(4).tolist(), consensus.accepted.tolist()
    return [
        DecidedCandidate(
            task=candidate.task,
            source=candidate.source,
            target=candidate.target,
            relation=candidate.comparison.value,
            probability=probabilities[row],
            voters=list(candidate.voters),
            accepted=accepted[row],
            decided_by=consensus.grounds[row],
            label=consensus.labels.get(row),
            in_reference=truth[row] == CORRECT if truth and truth[row] in (CORRECT, WRONG) else None,
            verdict=consensus.verdicts[row] if consensus.verdicts else None,
        )
        for row, candidate in enumerate(consensus.table.candidates)
    ]


def _scored(reference: Labels | None, accepted: Bits) -> dict[str, Any]:
    """The field `score`, which a result has only if there is a reference."""
    return {"score": reference.score(accepted)} if reference else {}


def _justification(cell: Correspondence) -> str:
    return "semapv:CompositeMatching" if cell.voters else "semapv:ManualMappingCuration"


def alignment_files(consensus: Consensus) -> dict[str, str]:
    """The accepted mappings in both formats: all together, and for each task too if there are several."""
    tasks = [task.name for task in consensus.table.tasks]
    files = {}
    for task in (None, *(tasks if len(tasks) > 1 else ())):
        alignment, infix = consensus.alignment(task), f".{task}" if task else ""
        files[f"alignment{infix}.rdf"] = alignment_xml(alignment)
        files[f"mappings{infix}.sssom.tsv"] = sssom_tsv(
            alignment, justification=_justification, description=f"Accepted by: {consensus.method}"
        )
    return files
