"""Other matchers' alignments, as evidence."""

from collections import defaultdict
from collections.abc import Sequence

from ...ontologies.model.concepts import Concept, Named, Role
from ...ontologies.model.relations import Expression, relates_values
from ...ontologies.outline import ENTITIES
from ..correspondences import Alignment, Comparison, Entity
from ..entities import iri_of, signature
from .sides import Side

_FIRST_VOTE, _FURTHER_VOTE, _SILENCE, _DENIAL = 4.5, 1.0, 1.0, 4.0
"""In log odds. Matchers mostly read the same names, so further votes add little."""


class Suggestions:
    """The alignments run from the teacher's entities to the learner's. Cells about anything else are ignored."""

    def __init__(self, matchers: Sequence[Alignment], teacher: Side, learner: Side) -> None:
        self.expressions: dict[int, list[Expression]] = defaultdict(list)
        self.bounds: dict[int, list[tuple[Comparison, Expression]]] = defaultdict(list)
        voters: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
        known = {entity.iri for entity in learner.entities}
        for matcher, alignment in enumerate(matchers):
            for cell in alignment.correspondences:
                for source, target in _readings(cell.source, cell.target, teacher):
                    number = learner.numbers.get(target) if isinstance(target, Named | Role) or iri_of(target) else None
                    if (number is None and iri_of(target)) or any(iri not in known for _, iri in signature(target)):
                        continue
                    if cell.comparison is Comparison.EQUIVALENT and number is not None:
                        # Matchers' confidences are on no common scale, so they only shade a vote.
                        weight = 0.5 + min(max(cell.confidence, 0), 1) / 2
                        voters[source, number][matcher] = -1 if cell.refuted else weight
                    elif cell.refuted:
                        continue
                    elif cell.comparison is Comparison.EQUIVALENT:
                        self.expressions[source].append(target)
                    elif cell.comparison in (Comparison.NARROWER, Comparison.BROADER):
                        self.bounds[source].append((cell.comparison, target))
        self.votes = {pair: _log_odds(list(votes.values()), len(matchers)) for pair, votes in voters.items()}


def _readings(source: Entity, target: Entity, teacher: Side) -> list[tuple[int, Expression]]:
    """With the kind of entity that the teacher has under the source's IRI."""
    iri, found = iri_of(source), []
    for kind in ENTITIES.values() if iri else ():
        if (number := teacher.numbers.get(kind(iri or ""))) is not None:
            if isinstance(target, str):
                found.append((number, kind(target)))
            elif kind is (Named if isinstance(target, Concept) else ENTITIES["data-property"] if relates_values(target) else Role):
                found.append((number, target))
    return found


def _log_odds(votes: list[float], matchers: int) -> float:
    for_it = sorted((vote for vote in votes if vote > 0), reverse=True)
    support = _FIRST_VOTE * sum(for_it[:1]) + _FURTHER_VOTE * sum(for_it[1:3])
    silent = (matchers - len(votes)) / matchers
    return support * (1 - silent * 0.7) - _SILENCE * silent - _DENIAL * (len(votes) - len(for_it))
