"""Making room in a graph for a new definition of one of its classes."""

from dataclasses import replace

import numpy as np

from ..model.iris import LABELS, OSTEND, OWL, RDFS
from ..model.literals import BOOLEAN, Literal
from ..reading.expressions import PARTS
from ..reading.triples import Triples, reached
from .owl import CLOSED_WORLD_COMMENT


def without_definition(triples: Triples, iri: str, *, relabelled: bool) -> Triples:
    """Without the class's equivalences, and without what was recorded when it was learned."""
    node, links, values = triples.nodes[iri], triples.links, triples.values
    equivalent = triples.named(OWL + "equivalentClass")
    own = links[:, 0] == node
    dropped = equivalent[links[:, 1]] & (own | (links[:, 2] == node))
    dropped |= own & triples.named(*PARTS)[links[:, 1]]
    # An annotated axiom is stated a second time, and the OWL API would read it from there.
    sources, properties = (triples.linked(f"{OWL}annotated{part}") for part in ("Source", "Property"))
    restated = np.intersect1d(sources[sources[:, 1] == node, 0], properties[equivalent[properties[:, 1]], 0])
    to_blanks = links[triples.blanks[links[:, 2]] & ~dropped][:, ::2]
    parts = reached(triples.mask(links[dropped][:, ::2], restated) & triples.blanks, to_blanks, triples.blanks)
    parts &= ~reached(~parts, to_blanks, parts)  # Another axiom may share them.

    outdated = triples.named(*(p for p in triples.values_by_predicate if p.startswith(OSTEND)))
    outdated |= triples.named(RDFS + "label") & relabelled
    comments = [n for n, literal in enumerate(triples.literals) if literal.lexical == CLOSED_WORLD_COMMENT]
    recorded = (values[:, 0] == node) & (outdated[values[:, 1]] | np.isin(values[:, 2], comments))
    return replace(triples, links=links[~dropped], values=values[~recorded]).without_subjects(parts)


def retired(triples: Triples, iri: str, former: str, *, relabelled: bool) -> Triples:
    """Rename the class to `former` and deprecate it. Its labels and comments stay with the original IRI."""
    node, names = triples.nodes[iri], list(triples.names)
    names[node] = former
    values = triples.values.copy()
    described = (values[:, 0] == node) & triples.named(*LABELS, RDFS + "comment")[values[:, 1]]
    values[described, 0] = len(names)
    values = values[~(described & triples.named(RDFS + "label")[values[:, 1]] & relabelled)]
    renamed = replace(triples, names=[*names, iri], values=values)
    return renamed + Triples.of([(former, OWL + "deprecated", Literal("true", BOOLEAN))])
