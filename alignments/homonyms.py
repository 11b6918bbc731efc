"""Names that both ontologies use, each in its own sense."""

from collections.abc import Iterable, Set

from ..ontologies.index import Index
from ..ontologies.index.extensions import members, pairs, value_pairs
from ..ontologies.model.relations import Expression, Relation, relates_values
from .correspondences import Comparison, Correspondence
from .entities import entities_of, iri_of, signature


def homonyms(correspondences: Iterable[Correspondence], learner: Index) -> list[str]:
    """The teacher's IRIs about which an axiom would be false of the learner's entity with the same IRI.

    An axiom may give that entity more members, unless another correspondence rests on those that it has.
    """
    cells = [
        (iri, cell.source, cell.target, cell.comparison)
        for cell in correspondences
        if (iri := iri_of(cell.source)) and not isinstance(cell.source, str) and not isinstance(cell.target, str)
        if not cell.skos_only
    ]
    relied_on = {name.iri for iri, _, target, _ in cells for name in signature(target) if name.iri != iri}
    found, shared = set(), set(entities_of(learner))
    for iri, source, target, comparison in cells:
        if source in shared and source != target and (own := _items(learner, source)):
            others = _items(learner, target)
            loses = comparison != Comparison.BROADER and not own <= others
            gains = comparison != Comparison.NARROWER and not others <= own
            if loses or (gains and iri in relied_on):
                found.add(iri)
    return sorted(found)


def _items(index: Index, expression: Expression) -> Set[object]:
    if not isinstance(expression, Relation):
        return set(members(index, expression).tolist())
    return value_pairs(index, expression) if relates_values(expression) else set(pairs(index, expression).tolist())
