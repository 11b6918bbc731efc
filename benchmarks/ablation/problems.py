"""Generated classes and relations to learn, each made from a seed."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.sparse import csr_array, random_array

from ostend.learner.scoring.score import needs_closed_world
from ostend.ontologies.index import Index, value_columns
from ostend.ontologies.index.extensions import extension, pairs
from ostend.ontologies.model.concepts import (
    TOP,
    AtLeast,
    Concept,
    DataSome,
    DataValue,
    Named,
    Not,
    Only,
    Role,
    Some,
    conjunction,
    disjunction,
    negation,
)
from ostend.ontologies.model.literals import BOOLEAN, INTEGER, STRING, Datatype, Facet, Literal
from ostend.ontologies.model.relations import Chain, Relation, Restricted, Union
from ostend.scenarios import hard_problems
from ostend.scenarios.generated import VOCABULARY, generate_index, random_concept
from ostend.scenarios.hard_problems import HardProblem

SIZE = 2000


@cache
def world(seed: int, size: int = SIZE) -> Index:
    return generate_index(size, seed)


@cache
def large_world(seed: int) -> Index:
    """60 classes and 20 properties, whose restrictions of depth 2 overflow the pool."""
    rng = np.random.default_rng(seed)
    links = (random_array((SIZE, SIZE), density=1.5 / SIZE, rng=rng) > 0 for _ in range(20))
    roles = {f"r{n:02}": csr_array(own, dtype=np.float32) for n, own in enumerate(links)}
    return replace(_classes(rng.random((60, SIZE)) < 0.2), roles=roles)


def _classes(types: np.ndarray) -> Index:
    names = tuple(f"C{n:03}" for n in range(len(types)))
    return Index(tuple(f"i{n:04}" for n in range(SIZE)), SIZE, names, csr_array(types), {}, {})


def named(seed: int) -> HardProblem:
    index = world(seed // 20)
    large = np.flatnonzero(np.diff(index.types.indptr) >= 100)
    return _over_all(index, Named(index.classes[np.random.default_rng(seed).choice(large)]))


def alc(seed: int, parts: int = 4, share: tuple[float, float] = (0.05, 0.6)) -> HardProblem:
    index = world(seed // 20)
    return _over_all(index, random_concept(index, np.random.default_rng(seed), parts=parts, share=share))


def small(seed: int) -> HardProblem:
    """So few individuals that a part may hold of only one or two."""
    index = world(seed // 20, 120)
    return HardProblem(index, random_concept(index, np.random.default_rng(seed), parts=4), np.arange(index.size))


def large_vocabulary(seed: int) -> HardProblem:
    index = large_world(seed // 20)
    return _over_all(index, random_concept(index, np.random.default_rng(seed), parts=2))


def wide_union(seed: int) -> HardProblem:
    index = _classes(np.random.default_rng(seed).integers(200, size=SIZE) == np.arange(200)[:, None])
    return _over_all(index, disjunction(map(Named, index.classes[:100])))


def rich(seed: int, parts: int = 2, depth: int = 1) -> HardProblem:
    """Parts that have values, counts, inverses or compound fillers."""
    index, rng = world(seed // 20), np.random.default_rng(seed)

    def join(parts: list[Concept]) -> Concept:
        return (conjunction if rng.random() < 0.6 else disjunction)(parts)

    def atom() -> Concept:
        low = int(rng.integers(10, 70))
        match rng.integers(8):
            case 0:
                return DataValue(VOCABULARY + "active", Literal("true", BOOLEAN))
            case 1 | 2:
                facets = Facet(">=", Literal(str(low), INTEGER)), Facet("<=", Literal(str(low + 25), INTEGER))
                return DataSome(VOCABULARY + "size", Datatype(INTEGER, facets[: rng.integers(1, 3)]))
            case 3 | 4 | 5:
                return Named(f"{VOCABULARY}T{rng.integers(1, 5)}")
            case _:
                return Named(index.classes[rng.integers(len(index.classes))])

    def part(depth: int) -> Concept:
        """One that holds of some individuals and not of most."""
        while depth and rng.random() < 0.8:
            role = Role(list(index.roles)[rng.integers(len(index.roles))], bool(rng.random() < 0.25))
            filler = join([part(int(rng.integers(depth))) for _ in range(rng.integers(1, 4))])
            count, only = int(rng.integers(2, 4)), conjunction((Some(role, TOP), Only(role, filler)))
            found = (Some(role, filler), Some(role, filler), only, AtLeast(count, role, filler))[rng.integers(4)]
            if extension(index, found).mean() > 0.04:
                return found
        return atom()

    while True:
        target = join([part(depth) for _ in range(rng.integers(1, parts + 1))])
        if 0.05 <= extension(index, target).mean() <= 0.7:
            return _over_all(index, target)


def one_restriction(seed: int) -> HardProblem:
    """A large count, or a threshold on fillers, that the pool is unlikely to hold."""
    index, rng = world(seed // 20), np.random.default_rng(seed)
    role = Role(VOCABULARY + str(rng.choice(["r1", "r4"])), bool(rng.random() < 0.3))
    facets = (Facet(side, Literal(str(rng.integers(10) + at), INTEGER)) for side, at in ((">=", 40), ("<=", 55)))
    filler = DataSome(VOCABULARY + "size", Datatype(INTEGER, tuple(facets)[: seed % 3]))
    return _over_all(index, Some(role, filler) if seed % 3 else AtLeast(5, role, TOP))


@cache
def flat_world(seed: int) -> Index:
    return _classes(np.random.default_rng(seed).random((40, SIZE)) < 0.5)


def boolean(seed: int) -> HardProblem:
    """A union of two to four conjunctions of two to four classes, or the negation of one."""
    index, rng = flat_world(seed // 20), np.random.default_rng(seed)
    terms = [rng.choice(index.classes[:12], rng.integers(2, 5), replace=False) for _ in range(rng.integers(2, 5))]
    target = disjunction(conjunction(map(Named, term.tolist())) for term in terms)
    return _over_all(index, negation(target) if seed % 2 else target)


def no_gradient(seed: int) -> HardProblem:
    kinds = (hard_problems.path, 6), (hard_problems.wide_filler, 12), (hard_problems.parity, 4)
    make, size = (*kinds, (partial(hard_problems.wide, size=200), 30))[seed % 4]
    return make(size, seed // 4)


def existential(seed: int) -> HardProblem:
    """Only ⊓, ⊔ and ∃, as in most definitions that people write."""
    index, rng = world(seed // 20), np.random.default_rng(seed)
    while needs_closed_world(target := random_concept(index, rng)):
        pass
    return _over_all(index, target)


def one_kind(seed: int) -> HardProblem:
    """A kind of individual without one of its subclasses. No example is of another kind."""
    rng = np.random.default_rng(seed)
    kinds, branches = rng.integers(3, size=SIZE), rng.integers(4, size=SIZE)
    index = _classes(
        np.array([(kinds == k) & np.isin(branches, b) for k in range(3) for b in (range(4), *range(4))])
    )
    target = conjunction((Named(index.classes[0]), Not(Named(index.classes[1]))))
    return HardProblem(index, target, np.flatnonzero(kinds == 0))


def among_tiny_classes(seed: int) -> HardProblem:
    """A rare class in a small world, in which each individual is also a class of its own."""
    index = world(seed // 20, 120)
    target = random_concept(index, np.random.default_rng(seed), parts=2, share=(0.05, 0.2))
    own = tuple(f"urn:own:{number:03}" for number in range(index.size))
    types = csr_array(np.vstack([index.types.toarray(), np.eye(index.size, dtype=np.bool_)]))
    return HardProblem(replace(index, classes=index.classes + own, types=types), target, np.arange(index.size))


def among_names(seed: int) -> HardProblem:
    """Each individual also has a name that few share, and ten numbers that mean nothing."""
    problem, rng = alc(seed, parts=3), np.random.default_rng(seed)
    return replace(problem, index=_with_names(problem.index, rng))


def _with_names(index: Index, rng: np.random.Generator) -> Index:
    kinds = {"urn:name": STRING} | {f"urn:number{n}": INTEGER for n in range(10)}
    columns = {
        iri: value_columns(enumerate(Literal(str(value), kind) for value in rng.integers(SIZE // 4, size=SIZE)))
        for iri, kind in kinds.items()
    }
    return replace(index, columns={**index.columns, **columns})


def _over_all(index: Index, target: Concept) -> HardProblem:
    return HardProblem(index, target, np.arange(SIZE))


def random_relation(index: Index, rng: np.random.Generator) -> Relation:
    def role() -> Role:
        return Role(list(index.roles)[rng.integers(len(index.roles))], bool(rng.random() < 0.25))

    def end() -> Named:
        return Named(index.classes[rng.integers(len(index.classes))])

    def path() -> Relation:
        bare = role() if rng.random() < 0.6 else Chain((role(), role()))
        return (bare, Restricted(bare, end()), Restricted(bare, range=end()), Restricted(bare, end(), end()))[
            rng.integers(4)
        ]

    while True:
        parts = [path() for _ in range(1 + (rng.random() < 0.3))]
        if len(set(parts)) == len(parts) and all(len(pairs(index, part)) >= 10 for part in parts):
            return Union(tuple(parts)) if len(parts) > 1 else parts[0]


def with_compound_end(index: Index, rng: np.random.Generator) -> Relation:
    while True:
        role, end = Role(list(index.roles)[rng.integers(len(index.roles))]), random_concept(index, rng, depth=1)
        relation = Restricted(role, end)
        if not isinstance(end, Named) and 50 <= len(pairs(index, relation)) <= 0.8 * len(pairs(index, role)):
            return relation
