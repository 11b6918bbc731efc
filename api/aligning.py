"""Aligning two whole ontologies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, cast

from .agents import alignment
from .agents.aligning.asking import check_questions, with_answers
from .agents.api import carrier
from .alignments.matching.evidence import Evidence
from .base.judges import Judge
from .evaluating import AnyAlignment, given_alignment
from .keywords import AlignKeywords, loaded, settings_of, takes
from .ontologies.knowledge_base import Ontology
from .runs.alignment_results import AlignmentResult
from .runs.trace import Observer


@takes(AlignKeywords)
def align(
    teacher: Ontology,
    learner: Ontology,
    *,
    both_ways: bool = False,
    properties: bool = True,
    matchers: Sequence[AnyAlignment] = (),
    embeddings: bool | str = False,
    background: "Ontology | Sequence[Ontology]" = (),
    evidence: Sequence[type[Evidence] | str] = (),
    decisions: str | Path | None = None,
    since: str | Path | None = None,
    conservative: bool = False,
    judge: Judge | None = None,
    ask: int | None = None,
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
        embeddings: Also compare labels by meaning, across languages. It needs the `embeddings` extra. True uses the
            default model, and a text names another, or its folder.
        background: A third ontology, or a list of them, whose synonyms bridge the two.
        evidence: Subclasses of `ostend.Evidence`, to weigh beside the built-in parts.
        decisions: A file of decisions from an earlier review.
        since: A run on earlier releases of the ontologies. Its decisions carry over, and the result's `since` and
            `stale` say what changed.
        conservative: Refuse every row that would put one of a side's classes or properties under another.
        judge: It answers about the rows that matter most, and the others are weighed again after each answer.
        ask: How many questions to put to it, if not 20.
        out: A folder to store the run in. The same call resumes it, or gives its result again.
        observe: Is told of each of the teacher's entities in turn, and then of each row as it is checked.
        **settings: See [Settings](settings.md).

    Examples:
        >>> result = ostend.align("library.ttl", "shop.ttl", link="local-name")
        >>> result.to_frame().loc[0, ["source_label", "relation", "definition"]].tolist()
        ['Book', 'equivalent', 'Product']
    """
    chosen = settings_of(settings)
    check_questions(judge, ask)
    with carrier(settings.get("transport", "memory")) as converse:
        theirs, ours = loaded(settings, teacher, learner)
        result = alignment.align(
            theirs,
            ours,
            chosen,
            transport=converse,
            out=out,
            both_ways=both_ways,
            properties=properties,
            allow_values=settings.get("allow_values"),
            matchers=[
                given_alignment(each) for each in ([matchers] if isinstance(matchers, AnyAlignment) else matchers)
            ],
            embeddings=embeddings,
            background=cast(
                "Sequence[Ontology]", background if isinstance(background, list | tuple) else [background]
            ),
            evidence=evidence,
            decisions=decisions,
            since=since,
            conservative=conservative,
            observe=observe,
        )
    return with_answers(result, judge, ask)
