"""Shorter definitions that are right about every example that the long one was right about."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import (
    BOTTOM,
    TOP,
    And,
    AtLeast,
    AtMost,
    Concept,
    Named,
    Not,
    Only,
    Or,
    Role,
    Some,
    conjunction,
    disjunction,
    length,
    normal_form,
)
from ..clock import Clock
from ..features.holes import holes
from ..features.neighbourhood import Frontier
from ..fits import Examples

# Trying every single edit takes time quadratic in the length, so longer definitions are only pruned.
_MAX_EDITED_LENGTH = 24


def simplify(index: Index, concept: Concept, examples: Examples, clock: Clock) -> Concept:
    """Drop or lift parts while no example gets worse, and prefer a named class with the same extension."""
    frontier = Frontier(index, np.concatenate([examples.positives, examples.negatives]))
    labels = np.arange(frontier.size) < len(examples.positives)
    held = frontier.holds(concept)
    if len(rows := _separating_classes(frontier, held & labels, ~held & ~labels)) > 1:
        members = extension(index, concept)
        for row in rows[np.diff(index.types.indptr)[rows] == np.count_nonzero(members)]:
            if np.array_equal(index.instances(index.classes[row]), members):
                return concept if isinstance(concept, Named) else Named(index.classes[row])
    return simplify_on(frontier, normal_form(concept), labels, clock)


def simplify_on(frontier: Frontier, concept: Concept, labels: Bits, clock: Clock) -> Concept:
    """`simplify`, for a concept in normal form and a frontier of examples."""
    while not clock.tick():
        held = frontier.holds(concept)
        inside, outside = held & labels, ~held & ~labels
        shorter = factored(prune(frontier, concept, inside, outside))
        if length(shorter) < length(concept):
            concept = shorter
            continue
        edits = _edits(frontier, concept) if length(concept) <= _MAX_EDITED_LENGTH else ()
        for edit, is_shorter in edits:
            now = frontier.holds(edit)
            if now[inside].all() and not now[outside].any() and (is_shorter or (now != held).any()):
                concept = edit
                break
        else:
            break
    return concept


def prune(frontier: Frontier, concept: Concept, inside: Bits, outside: Bits) -> Concept:
    """Keep only what makes the concept true of `inside` and false of `outside`, as it must be already.

    Each part is told which individuals depend on it, so that one pass over the expression is enough.
    """
    if not outside.any():
        return TOP
    if not inside.any():
        return BOTTOM
    if isinstance(concept, Named):
        return concept
    if len(rows := _separating_classes(frontier, inside, outside)):
        indptr = frontier.index.types.indptr
        return Named(frontier.index.classes[rows[np.argmin(indptr[rows + 1] - indptr[rows])]])
    match concept:
        case And(operands):
            return conjunction(_needed(frontier, operands, inside, outside, deciding=False))
        case Or(operands):
            return disjunction(_needed(frontier, operands, inside, outside, deciding=True))
        case Some(role, filler) | Only(role, filler) | AtLeast(_, role, filler) | AtMost(_, role, filler):
            hop = frontier.hop(role)
            held = hop.beyond.holds(filler)
            if isinstance(concept, AtMost):
                inside, outside = outside, inside
            stay_in = hop.beyond.marked(hop.fillers[inside[hop.subjects]]) & held
            stay_out = hop.beyond.marked(hop.fillers[outside[hop.subjects]]) & ~held
            pruned = prune(hop.beyond, filler, stay_in, stay_out)
            return concept if pruned is filler else replace(concept, filler=pruned)
        case _:
            return concept


def _separating_classes(frontier: Frontier, inside: Bits, outside: Bits) -> Ids:
    has_all = frontier.class_counts(inside) == np.count_nonzero(inside)
    return np.flatnonzero(has_all & (frontier.class_counts(outside) == 0))


def _needed(
    frontier: Frontier, operands: tuple[Concept, ...], inside: Bits, outside: Bits, *, deciding: bool
) -> list[Concept]:
    """The pruned operands of a junction, where one operand with the value `deciding` settles an individual."""
    open_ = inside if deciding else outside
    settles = (np.array([frontier.holds(operand) for operand in operands]) == deciding) & open_
    costs = np.array([length(operand) + 1 for operand in operands]) ** 0.5
    chosen: list[int] = []
    gains, left = settles.sum(axis=1), open_
    while gains.any():
        chosen.append(int(np.argmax(gains / costs)))
        gains = gains - settles[:, left & settles[chosen[-1]]].sum(axis=1)
        left = left & ~settles[chosen[-1]]
    kept: list[Concept] = []
    backers = settles[chosen].sum(axis=0)
    for position in reversed(chosen):
        backers -= settles[position]
        if (own := open_ & (backers == 0)).any():
            kept.append(prune(frontier, operands[position], *((own, outside) if deciding else (inside, own))))
            backers += frontier.holds(kept[-1]) == deciding
    return kept


def factored(concept: Concept) -> Concept:
    """An equivalent concept that says shared parts once."""
    match concept:
        case And(operands) | Or(operands):
            return _factored_junction(type(concept), list(map(factored, operands)))
        case Some(_, filler) | Only(_, filler) | AtLeast(_, _, filler) | AtMost(_, _, filler):
            return replace(concept, filler=factored(filler))
        case _:
            return concept


def _factored_junction(kind: type[And | Or], operands: list[Concept]) -> Concept:
    outer, inner, dual, merging = (
        (disjunction, conjunction, And, Some) if kind is Or else (conjunction, disjunction, Or, Only)
    )
    # ∃r.C ⊔ ∃r.D ≡ ∃r.(C ⊔ D), and ∀r.C ⊓ ∀r.D ≡ ∀r.(C ⊓ D)
    fillers: dict[Role, list[Concept]] = defaultdict(list)
    for operand in operands:
        if isinstance(operand, merging):
            fillers[operand.role].append(operand.filler)
    operands = [operand for operand in operands if not isinstance(operand, merging)]
    operands += [
        merging(role, factored(outer(group)) if len(group) > 1 else group[0]) for role, group in fillers.items()
    ]
    # (C ⊓ D) ⊔ (C ⊓ E) ≡ C ⊓ (D ⊔ E), and its dual
    factors = [operand.operands if isinstance(operand, dual) else (operand,) for operand in operands]
    counts = Counter(factor for group in factors for factor in group)
    shared = max(counts, key=lambda factor: (counts[factor] - 1) * (length(factor) + 1))
    if counts[shared] == 1:
        return outer(operands)
    rests = outer(inner(factor for factor in group if factor != shared) for group in factors if shared in group)
    return outer([inner([shared, rests]), *(inner(group) for group in factors if shared not in group)])


def _edits(frontier: Frontier, concept: Concept) -> Iterator[tuple[Concept, bool]]:
    """Each concept one edit away, and whether it is shorter. Those that are not climb the class hierarchy."""
    for hole in holes(concept, frontier):
        if hole.parent in (And, Or):
            yield hole.put(TOP if hole.parent is And else BOTTOM), True
        if isinstance(hole.part, AtLeast):
            yield hole.put(Some(hole.part.role, hole.part.filler)), True
        if isinstance(hole.part, Named) and hole.parent is not Not:
            for ancestor in sorted(frontier.index.superclasses.get(hole.part.iri, ())):
                yield hole.put(Named(ancestor)), False
