"""Adding defined classes to a compiled index."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np
from scipy.sparse import csr_array

from ...base.errors import InputError
from ..model.concepts import Concept, Named, class_names, conjuncts, disjuncts, normal_form
from . import Index
from .extensions import depends_on_closed_world, extension


def with_definitions(index: Index, definitions: Mapping[str, Concept]) -> Index:
    """A copy with classes that the index does not have yet. They may use each other, but not in a circle."""
    order = TopologicalSorter({iri: sorted(class_names(c) & definitions.keys()) for iri, c in definitions.items()})
    try:
        order.prepare()
    except CycleError as error:
        raise InputError(f"the new class {error.args[1][0]} is defined through itself") from None
    while ready := order.get_ready():
        index = _with_classes(index, {iri: normal_form(definitions[iri]) for iri in sorted(ready)})
        order.done(*ready)
    return index


def _with_classes(index: Index, definitions: dict[str, Concept]) -> Index:
    found = [np.flatnonzero(extension(index, concept)) for concept in definitions.values()]
    starts = np.concatenate([index.types.indptr, index.types.nnz + np.cumsum([len(ids) for ids in found])])
    classes = [*index.classes, *definitions]
    members = np.concatenate([index.types.indices, *found])
    types = csr_array((np.ones(len(members), np.bool_), members, starts), shape=(len(classes), index.size))
    order = sorted(range(len(classes)), key=classes.__getitem__)

    superclasses = dict(index.superclasses)
    subclasses = defaultdict(set, {iri: set(below) for iri, below in index.subclasses.items()})
    for iri, concept in definitions.items():
        # C ≡ A ⊓ … is under A, and C ≡ A ⊔ … is over it. Anonymous operands are not compared.
        parents, children = _names(conjuncts(concept)), _names(disjuncts(concept))
        above = frozenset(parents).union(*(superclasses.get(parent, ()) for parent in parents))
        subclasses[iri] = children.union(*(subclasses[child] for child in children))
        for below in subclasses[iri]:
            superclasses[below] = superclasses.get(below, frozenset()) | {iri}
        if above:
            superclasses[iri] = above
        for parent in above:
            subclasses[parent].add(iri)

    equivalences = (pair for iri, c in definitions.items() for pair in ((Named(iri), c), (c, Named(iri))))
    conditions = (
        (iri, part)
        for iri, concept in definitions.items()
        for part in disjuncts(concept)
        if not isinstance(part, Named)
    )
    closed = {iri for iri, concept in definitions.items() if depends_on_closed_world(index, concept)}
    return index.with_classes(
        classes=tuple(classes[number] for number in order),
        types=csr_array(types[order]),
        superclasses=superclasses,
        closed_classes=index.closed_classes | closed,
        rules=replace(index.rules, definitions=(*index.rules.definitions, *conditions)),
        tbox=replace(index.tbox, inclusions=(*index.tbox.inclusions, *equivalences)),
    )


def _names(operands: tuple[Concept, ...]) -> set[str]:
    return {operand.iri for operand in operands if isinstance(operand, Named)}
