"""A consensus as JSON values and as alignment files."""

from collections.abc import Mapping
from typing import Any

from ..alignments.alignment_format import alignment_xml
from ..alignments.sssom import sssom_tsv
from ..ontologies.index import Bits
from . import schema
from .decisions import Consensus
from .labels import CORRECT, WRONG, Labels
from .tables import VoteTable
from .voting import baselines

Document = dict[str, Any]


def describe_table(table: VoteTable, reference: Labels | None) -> Document:
    return _votes(table, reference).model_dump(exclude_unset=True)


def describe(consensus: Consensus, reference: Labels | None, verdicts: Mapping[int, Document]) -> Document:
    """`verdicts` are by row. The reference only scores the decisions."""
    table = consensus.table
    truth = reference.complete().tolist() if reference else [None] * len(table.candidates)
    columns = (consensus.probabilities.round(4).tolist(), consensus.accepted.tolist(), consensus.grounds, truth)
    candidates = [
        schema.Candidate(
            task=candidate.task,
            source=candidate.source,
            target=candidate.target,
            relation=candidate.comparison.value,
            probability=probability,
            voters=list(candidate.voters),
            accepted=accepted,
            decided_by=ground,
            label=accepted if ground == "label" else None,
            in_reference=label == CORRECT if label in (CORRECT, WRONG) else None,
            verdict=schema.Verdict.read(verdicts[row]) if row in verdicts else None,
        )
        for row, (candidate, probability, accepted, ground, label) in enumerate(
            zip(table.candidates, *columns, strict=True)
        )
    ]
    votes = _votes(table, reference, consensus)
    return schema.Consensus(
        method=consensus.method,
        accepted=int(consensus.accepted.sum()),
        candidates=candidates,
        **_scored(reference, consensus.accepted),
        **{name: getattr(votes, name) for name in votes.model_fields_set},
    ).model_dump(exclude_unset=True)


def _votes(table: VoteTable, reference: Labels | None, consensus: Consensus | None = None) -> schema.Votes:
    votes = table.votes
    matchers = [
        schema.Matcher(name=name, mappings=int(cast.sum()), **_scored(reference, cast))
        for name, cast in zip(table.matchers, votes.cast.T, strict=True)
    ]
    for position, estimate in enumerate(consensus.estimates() if consensus else ()):
        rates = {"estimated_precision": round(estimate.precision, 4), "estimated_recall": round(estimate.recall, 4)}
        matchers[position] = matchers[position].model_copy(update=rates)
    described = schema.Votes(
        tasks=[task.name for task in table.tasks],
        matchers=matchers,
        agreement=schema.Agreement(
            mean=round(votes.mean_agreement(), 4), matrix=votes.agreement().round(4).tolist()
        ),
    )
    if reference is None:
        return described
    scores = {name: _scored(reference, rows)["score"] for name, rows in baselines(votes).items()}
    return described.model_copy(update={"baselines": scores})


def _scored(reference: Labels | None, accepted: Bits) -> dict[str, Any]:
    """The field `score`, which a result has only if there is a reference."""
    if reference is None:
        return {}
    score = reference.score(accepted)
    rates = {name: round(getattr(score, name), 4) for name in ("precision", "recall", "f1")}
    return {"score": schema.Score(correct=score.correct, found=score.found, expected=score.expected, **rates)}


def alignment_files(consensus: Consensus) -> dict[str, str]:
    """The accepted mappings in both formats: all together, and for each task too if there are several."""
    tasks = [task.name for task in consensus.table.tasks]
    files = {}
    for task in (None, *(tasks if len(tasks) > 1 else ())):
        alignment, infix = consensus.alignment(task), f".{task}" if task else ""
        files[f"alignment{infix}.rdf"] = alignment_xml(alignment)
        files[f"mappings{infix}.sssom.tsv"] = sssom_tsv(
            alignment, justification="semapv:CompositeMatching", description=f"Accepted by: {consensus.method}"
        )
    return files
