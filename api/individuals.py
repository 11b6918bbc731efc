"""Finding the individuals that two ontologies share."""

from pathlib import Path
from typing import Unpack

from .agents import linking
from .keywords import Loading, loaded, takes
from .ontologies.knowledge_base import Ontology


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
