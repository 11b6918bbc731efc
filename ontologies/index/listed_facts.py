"""The derived facts that no query can spell out, so that an exported query must list them."""

from dataclasses import replace

from scipy.sparse import csr_array

from ..model.concepts import Concept, HasSelf, HasValue, Named, Top
from ..model.tbox import TBox
from ..reasoning.closure import Closure, Interpretation
from . import Rules
from .matrices import from_pairs


def with_listed_facts(
    rules: Rules, tbox: TBox, asserted: Interpretation, model: Interpretation, named: tuple[str, ...]
) -> Rules:
    """They follow from an individual's anonymous class, or from a `value` or `Self` link as a step of a path.

    They are found by closing the `asserted` facts again without those two. `named` are the individuals with IRIs.
    """
    hierarchy, steps = asserted.hierarchy, _steps_of_paths(tbox)
    skipped: set[Concept] = {
        each for each in hierarchy.consequences if isinstance(each, HasValue | HasSelf) and each.role.iri in steps
    }
    plain = [number for concept, number in hierarchy.rows.items() if isinstance(concept, Named | Top)]
    types = csr_array(from_pairs(plain, plain, (len(hierarchy.rows),) * 2) @ asserted.types)
    if not skipped and types.nnz == asserted.types.nnz:
        return rules
    spelt = Closure(tbox, hierarchy, skipped).close(replace(asserted, types=types)).certain

    def missing(whole: csr_array, part: csr_array) -> list[tuple[int, int]]:
        return sorted(zip(*(each.tolist() for each in csr_array(whole > part).nonzero()), strict=True))

    classes, count = hierarchy.classes, len(named)
    return replace(
        rules,
        listed_members=tuple(
            (classes[row], named[member])
            for row, member in missing(model.types, spelt.types)
            if row < len(classes) and member < count
        ),
        listed_links=tuple(
            (iri, named[first], named[second])
            for iri, links in model.links.items()
            for first, second in missing(links, spelt.links[iri])
            if max(first, second) < count
        ),
        listed_values=tuple(
            (iri, named[holder], model.table.literals[value])
            for iri, values in model.data.items()
            for holder, value in missing(values, spelt.data[iri])
            if holder < count
        ),
    )


def _steps_of_paths(tbox: TBox) -> set[str]:
    """The properties whose links can be a step of a chain or of a transitive property."""
    found = {step.iri for steps, _ in tbox.role_inclusions if len(steps) > 1 for step in steps}
    while more := {steps[0].iri for steps, head in tbox.role_inclusions if head.iri in found} - found:
        found |= more
    return found
