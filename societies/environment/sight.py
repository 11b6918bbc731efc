"""What an agent sees for itself, mistakes included, and which individuals it lies about."""

import numpy as np
from scipy.sparse import csr_array, vstack

from ...ontologies.index import Bits, Ids
from ..spec import AgentGroup
from .views import AgentView
from .world import Meaning, SourceOntology, generator

_COMPARED = 500
"""How many individuals from the other side of the boundary a distance is measured to."""


def observations(
    seed: int, agent: str, group: AgentGroup, view: AgentView, word: str, meaning: Meaning
) -> dict[int, bool]:
    """An agent sees the same individuals for every word, and makes the same mistakes each time that it looks."""
    topics = np.flatnonzero(view.scope.topics)
    count = max(round(group.sample * len(topics)), group.sample > 0)
    seen = np.sort(generator(seed, "sample", agent).permutation(topics)[:count])
    origins = view.scope.origins[seen]
    labels = meaning.members[origins]
    if group.noise:
        rng = generator(seed, "noise", agent, word)
        if group.noise_at == "boundary":
            source = meaning.source
            assert isinstance(source, SourceOntology)
            # A coin decides each label near the boundary, and is wrong half of the time. So for a rate of 10%, the
            # nearest 20% get a coin.
            nearest = np.lexsort((rng.random(len(seen)), _margins(source, meaning, origins, rng)))
            wrong = np.zeros(len(seen), dtype=np.bool_)
            wrong[nearest] = (rng.random(len(seen)) < 0.5) & (
                np.arange(len(seen)) + 0.5 < 2 * group.noise * len(seen)
            )
        else:
            wrong = rng.random(len(seen)) < group.noise
        labels = labels ^ wrong
    return dict(zip(seen.tolist(), labels.tolist(), strict=True))


def lies(seed: int, agent: str, group: AgentGroup, view: AgentView, word: str) -> Bits:
    """The individuals about which a liar always says the opposite of what it believes."""
    return (generator(seed, "lies", agent, word).random(len(view.scope.names)) < group.lying) & view.scope.topics


def _margins(source: SourceOntology, meaning: Meaning, individuals: Ids, rng: np.random.Generator) -> np.ndarray:
    """In how many features each individual differs from the nearest one with the other label.

    The features are its classes, the classes of its fillers, and which side of the median each value lies on.
    """
    index = source.kb.index
    types = csr_array(index.types[[row for iri, row in index.class_rows.items() if iri not in source.hidden]])
    rows = [types, *(csr_array(types @ links.T) for links in index.roles.values())]
    for column in (column for each in index.columns.values() for column in each if len(column.ranks)):
        high = np.zeros((1, index.size), dtype=np.bool_)
        high[0, column.subjects[column.ranks > np.median(column.ranks)]] = True
        rows.append(csr_array(high))
    features = csr_array(csr_array(vstack(rows)).astype(np.bool_).T.astype(np.float32))
    sizes, margins = features.sum(axis=1), np.zeros(len(individuals))
    for label in (True, False):
        others = rng.permutation(np.flatnonzero(source.topics & (meaning.members != label)))[:_COMPARED]
        if len(others) and (own := meaning.members[individuals] == label).any():
            common = (features[individuals[own]] @ features[others].T).toarray()
            margins[own] = sizes[individuals[own]] + (sizes[others] - 2 * common).min(axis=1)
    return margins
