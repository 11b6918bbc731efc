"""Judging an alignment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from .alignments import evaluation
from .alignments.correspondences import Alignment
from .alignments.formats.reading import alignment_file
from .alignments.links import parse_link
from .keywords import Loading, UnusedKeyword, loaded, takes
from .ontologies.knowledge_base import Ontology
from .runs.alignment_results import AlignmentResult
from .runs.folder import FORMAT, claim
from .runs.other_results import EvaluationResult

AnyAlignment = AlignmentResult | Alignment | str | Path
"""A result, a file in the Alignment format, EDOAL or SSSOM, or a run's folder."""


@takes(Loading)
def evaluate(
    alignment: AnyAlignment,
    *,
    reference: AnyAlignment | None = None,
    ontologies: tuple[Ontology, Ontology] | None = None,
    link: str | Path = "iri",
    rewrites: Mapping[str, str] = {},
    out: str | Path | None = None,
    seed: int = 0,
    **settings: Unpack[Loading],
) -> EvaluationResult:
    """Score any matcher's alignment against a reference, or on the individuals of its two ontologies.

    Args:
        alignment: A result, a file in the Alignment format, EDOAL or SSSOM, or a run's folder.
        reference: The same, to give precision, recall and F1 against.
        ontologies: The two to compare each correspondence's members in, and to check for coherence.
        link: How their individuals are matched.
        rewrites: Read IRIs that start with a key as starting with its value.
        out: A folder to store the run in.
        seed: It picks the counterexamples to list.
        **settings: How to [load](settings.md) the files.

    Examples:
        >>> found = ostend.align("library.ttl", "shop.ttl", link="local-name")
        >>> ostend.evaluate(found, ontologies=("library.ttl", "shop.ttl"), link="local-name").instances.refuted
        0
    """
    if not ontologies and link != "iri":
        raise UnusedKeyword("link= has no effect without ontologies=")
    mode, kbs = parse_link(link), loaded(settings, *ontologies) if ontologies else []
    given = {"alignment": given_alignment(alignment)} | (
        {} if reference is None else {"reference": given_alignment(reference)}
    )
    found = evaluation.evaluate(
        given["alignment"],
        reference=given.get("reference"),
        ontologies=(kbs[0].vocabulary, kbs[1].vocabulary) if kbs else None,
        link=mode,
        rewrites=rewrites,
        seed=seed,
    )
    files = {role: [each] for role, each in given.items() if isinstance(each, Path)}
    inputs = files | {"ontology": [kb.sources[0] for kb in kbs], "link": [mode.path] if mode.path else []}
    identity = {"link": str(mode), "reasoner": settings.get("reasoner"), "rewrites": dict(rewrites)}
    identity |= {role: each.digest for role, each in given.items() if isinstance(each, Alignment)}
    with claim(out, "evaluate", identity, inputs, seed) as folder:
        document = folder.result or {"format": FORMAT, "command": "evaluate", **found.to_json()}
        if folder.result is None:
            folder.finish(document)
        return EvaluationResult(document, folder.path)


def given_alignment(alignment: AnyAlignment) -> Alignment | Path:
    if isinstance(alignment, AlignmentResult):
        return alignment.alignment
    return alignment if isinstance(alignment, Alignment) else alignment_file(Path(alignment))
