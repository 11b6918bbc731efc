"""Aligning two whole ontologies, linking their individuals, and judging an alignment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from .agents import linking
from .agents.aligning import api
from .agents.api import Ontology, carrier
from .alignments import evaluation
from .alignments.correspondences import Alignment
from .alignments.formats.reading import alignment_file
from .alignments.links import parse_link
from .keywords import AlignKeywords, Loading, UnusedKeyword, loaded, settings_of, takes
from .runs.alignment_results import AlignmentResult
from .runs.folder import FORMAT, claim
from .runs.other_results import EvaluationResult
from .runs.trace import Observer

AnyAlignment = AlignmentResult | Alignment | str | Path
"""A result, a file in the Alignment format, EDOAL or SSSOM, or a run's folder."""


@takes(AlignKeywords)
def align(
    teacher: Ontology,
    learner: Ontology,
    *,
    both_ways: bool = False,
    properties: bool = True,
    matchers: Sequence[AnyAlignment] = (),
    decisions: str | Path | None = None,
    out: str | Path | None = None,
    observe: Observer | None = None,
    **settings: Unpack[AlignKeywords],
) -> AlignmentResult:
    """Find what each class and property of the teacher's ontology is in the learner's.

    Args:
        teacher: The ontology whose terms are looked for.
        learner: The ontology in which they are defined.
        both_ways: Then swap the roles. The result's `reverse` has that direction.
        properties: Align properties as well as classes.
        matchers: Other tools' alignments, to weigh as evidence.
        decisions: A file of decisions from an earlier review.
        out: A folder to store the run in. The same call resumes it, or gives its result again.
        observe: Is told of each of the teacher's entities in turn.
        **settings: See [Settings](settings.md).

    Examples:
        >>> result = ostend.align("library.ttl", "shop.ttl", link="local-name")
        >>> result.to_frame().loc[0, ["source_label", "relation", "definition"]].tolist()
        ['Book', 'equivalent', 'Product']
    """
    chosen = settings_of(settings)
    with carrier(settings.get("transport", "memory")) as converse:
        theirs, ours = loaded(settings, teacher, learner)
        return api.align(
            theirs,
            ours,
            chosen,
            transport=converse,
            out=out,
            both_ways=both_ways,
            properties=properties,
            allow_values=settings.get("allow_values", False),
            matchers=[_given(each) for each in ([matchers] if isinstance(matchers, AnyAlignment) else matchers)],
            decisions=decisions,
            observe=observe,
        )


@takes(Loading)
def link(
    teacher: Ontology,
    learner: Ontology,
    *,
    out: str | Path | None = None,
    seed: int = 0,
    **settings: Unpack[Loading],
) -> linking.LinkResult:
    """Find the individuals that two ontologies share, from their values, names and neighbours.

    Args:
        teacher: One ontology.
        learner: The other.
        out: A folder to store the run in. Its `links.tsv` can be given to `link=`.
        seed: The seed of every random choice.
        **settings: How to [load](settings.md) the files.

    Examples:
        >>> ostend.link("library.ttl", "shop.ttl").to_frame().columns[:3].tolist()
        ['teacher', 'learner', 'confidence']
    """
    theirs, ours = loaded(settings, teacher, learner)
    return linking.link(theirs, ours, out=out, seed=seed)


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
    given = {"alignment": _given(alignment)} | ({} if reference is None else {"reference": _given(reference)})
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


def _given(alignment: AnyAlignment) -> Alignment | Path:
    if isinstance(alignment, AlignmentResult):
        return alignment.alignment
    return alignment if isinstance(alignment, Alignment) else alignment_file(Path(alignment))
