"""Generated problems that give a greedy search no gradient: no part of the right definition pays by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from ..learner.fits import Examples
from ..ontologies.index import Bits, Ids, Index
from ..ontologies.index.extensions import extension
from ..ontologies.model.concepts import Concept, Named, Not, Role, Some, conjunction, disjunction

_NAMESPACE = "http://example.org/hard#"


@dataclass(frozen=True, slots=True)
class HardProblem:
    index: Index
    target: Concept
    subjects: Ids
    """The individuals from which examples are drawn. The rest are only fillers."""

    def examples(self, count: int, seed: int, noise: float = 0) -> Examples:
        """As many members as non-members, of which the share `noise` get the wrong label."""
        rng, held = np.random.default_rng(seed), extension(self.index, self.target)[self.subjects]
        chosen = np.concatenate([rng.permutation(self.subjects[side])[: count // 2] for side in (held, ~held)])
        labels = np.isin(chosen, self.subjects[held])
        labels[rng.permutation(len(chosen))[: round(noise * len(chosen))]] ^= True
        return Examples(np.sort(chosen[labels]), np.sort(chosen[~labels]))

    def f1(self, definition: Concept) -> float:
        found, true = (extension(self.index, each)[self.subjects] for each in (definition, self.target))
        return float(2 * (found & true).sum() / (found.sum() + true.sum()))


def path(depth: int, seed: int, size: int = 3000) -> HardProblem:
    """∃r₁.∃r₂.….A in a random graph of three properties and eight classes.

    With an even seed each individual has one filler for each property, so nothing short of the whole path says
    anything. With an odd seed it has 1.5 on average.
    """
    rng = np.random.default_rng(seed)
    while True:
        degrees = rng.poisson(1.5, (3, size)) if seed % 2 else np.ones((3, size), np.int64)
        edges = [(np.repeat(np.arange(size), own), rng.integers(size, size=own.sum())) for own in degrees]
        index = _index(rng.random((8, size)) < (0.03 if seed % 2 else 0.25), edges)
        target = _behind(rng.integers(3, size=depth).tolist(), _class(int(rng.integers(8))))
        if size / 20 <= extension(index, target).sum():
            return HardProblem(index, target, np.arange(size))


def wide(width: int, seed: int, size: int = 2000) -> HardProblem:
    """A conjunction of classes, of which each non-member lacks one. Ten more classes are random."""
    rng = np.random.default_rng(seed)
    types, target = _lacking_one(width, np.arange(size) >= size // 2, rng)
    return HardProblem(_index(types, []), target, np.arange(size))


def wide_filler(width: int, seed: int, size: int = 600) -> HardProblem:
    """∃r.(a conjunction of classes). Each subject has `width` fillers, and all but a member's one lack a class."""
    rng = np.random.default_rng(seed)
    lacking = np.ones((size, width), np.bool_)
    lacking[np.arange(size // 2), rng.integers(width, size=size // 2)] = False
    types, filler = _lacking_one(width, lacking.ravel(), rng)
    edges = np.repeat(np.arange(size), width), size + np.arange(size * width)
    return HardProblem(_index(np.pad(types, ((0, 0), (size, 0))), [edges]), _behind([0], filler), np.arange(size))


def parity(width: int, seed: int, size: int = 2000) -> HardProblem:
    """Being in an odd number of some classes, among ten random ones."""
    rng = np.random.default_rng(seed)
    classes = [_class(row) for row in rng.permutation(10)[:width].tolist()]
    target = disjunction(
        conjunction(each if sign else Not(each) for each, sign in zip(classes, signs, strict=True))
        for signs in product((0, 1), repeat=width)
        if sum(signs) % 2
    )
    return HardProblem(_index(rng.random((10, size)) < 0.5, []), target, np.arange(size))


def twins(depth: int, seed: int) -> HardProblem:
    """Two copies of a random layered graph, which differ in one class of one individual in the last layer."""
    rng, width = np.random.default_rng(seed), 4
    half = width * (depth + 1)
    subjects = np.repeat(np.arange(half - width), 2)
    fillers = (subjects // width + 1) * width + rng.integers(width, size=len(subjects))
    roles = rng.integers(3, size=len(subjects))
    end, steps = 0, []
    for _ in range(depth):
        end, steps = int(fillers[2 * end]), [*steps, int(roles[2 * end])]
    types = np.tile(rng.random((5, half)) < 0.4, 2)
    types[0] = np.arange(2 * half) == end
    edges = [(subjects[roles == role], fillers[roles == role]) for role in range(3)]
    both = [(np.append(firsts, firsts + half), np.append(seconds, seconds + half)) for firsts, seconds in edges]
    return HardProblem(_index(types, both), _behind(steps, _class(0)), np.array([0, half]))


def _lacking_one(width: int, lacking: Bits, rng: np.random.Generator) -> tuple[Bits, Concept]:
    types = rng.random((width + 10, len(lacking))) < 0.5
    rows = rng.permutation(len(types))[:width]
    types[rows] = True
    types[rows[rng.permutation(lacking.sum()) % width], np.flatnonzero(lacking)] = False
    return types, conjunction(map(_class, rows.tolist()))


def _class(row: int) -> Named:
    return Named(f"{_NAMESPACE}A{row:03}")


def _behind(roles: list[int], concept: Concept) -> Concept:
    for role in reversed(roles):
        concept = Some(Role(f"{_NAMESPACE}r{role}"), concept)
    return concept


def _index(types: Bits, edges: Sequence[tuple[Ids, Ids]]) -> Index:
    size = types.shape[1]
    roles: Mapping[str, csr_array] = {
        f"{_NAMESPACE}r{role}": csr_array(
            csr_array((np.ones(len(pairs[0]), np.bool_), pairs), shape=(size, size)), dtype=np.float32
        )
        for role, pairs in enumerate(edges)
    }
    individuals = tuple(f"{_NAMESPACE}i{number:06}" for number in range(size))
    return Index(
        individuals, size, tuple(_class(row).iri for row in range(len(types))), csr_array(types), roles, {}
    )
