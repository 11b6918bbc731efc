"""Finding the individuals that two ontologies share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from .agents import linking
from .alignments.links.seeds import Seeds
from .base.judges import Judge
from .base.plugins import Part
from .keywords import Loading, loaded, takes
from .ontologies.knowledge_base import Ontology


@takes(Loading)
def link(
    teacher: Ontology,
    learner: Ontology,
    *,
    seeds: Seeds | None = None,
    comparisons: Sequence[Part] | Part = (),
    embeddings: bool | str = False,
    judge: Judge | None = None,
    ask: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    **settings: Unpack[Loading],
) -> linking.LinkResult:
    """Find the individuals that two ontologies share, from their values, names and neighbours.

    The result can be given to `teach` and `align` as `link=`.

    Args:
        teacher: One ontology.
        learner: The other.
        seeds: Links that are already known: a file, or pairs of the teacher's name and the learner's.
        comparisons: Your own [ways to compare](linking.md#your-own-comparisons) two values.
        embeddings: Also compare names by meaning, across languages. A text names another model.
        judge: It answers whether two records are the same, and the model learns from that.
        ask: How many questions to put to it, if not 20.
        out: A folder to store the run in.
        seed: The seed of every random choice.
        **settings: How to [load](settings.md) the files.

    Examples:
        >>> ostend.link("library.ttl", "shop.ttl").to_frame().columns[:3].tolist()
        ['teacher', 'learner', 'confidence']
    """
    theirs, ours = loaded(settings, teacher, learner)
    return linking.link(
        theirs,
        ours,
        seeds=seeds,
        comparisons=comparisons,
        embeddings=embeddings,
        judge=judge,
        ask=ask,
        out=out,
        seed=seed,
    )
