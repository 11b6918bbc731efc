"""YinYang as a proposer: what it describes, how much work it may do, and what it offers."""

from collections.abc import Iterator
from itertools import accumulate, combinations, islice

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import (
    And,
    Concept,
    Only,
    Or,
    Some,
    conjunction,
    conjuncts,
    disjunction,
    disjuncts,
    length,
    negation,
    normal_form,
)
from ..features.holes import Hole, holes
from ..features.neighbourhood import Frontier
from ..fits import Step
from ..problem import Problem, Proposal
from ..search.paths import DEEPEST, best_paths, needs_wide_search, sample
from ..search.simplification import simplify_on
from .descriptions import Algebra
from .induction import Induction
from .representatives import Representatives
from .tables import Place, Table, common_classes, describe, evidence

_EXAMPLES_A_SIDE = 256
_ROOM = 384
_PATH_WORDS = 1 << 21
_SHORT = 15
_MOST_MERGERS = 10
_MOST_CONTRASTED = 4
_CONTRASTS, _COLOURING_WORK = 500, 200_000


def by_yinyang(problem: Problem) -> Iterator[Proposal]:
    """For use with no other proposer."""
    if problem.pool.ready(problem.clock):
        yield from _propose(problem, thorough=True)


def by_quick_yinyang(problem: Problem) -> Iterator[Proposal]:
    """For use after the beam, where that has left errors or a long first definition."""
    best = problem.best
    is_long = problem.start is None and length(best.definition) > _SHORT
    if (best.errors or is_long) and problem.pool.ready(problem.clock):
        yield from _propose(problem, thorough=False)


def _propose(problem: Problem, *, thorough: bool) -> Iterator[Proposal]:
    forwards = [role for role in problem.pool.roles if not role.inverse]
    is_deep = forwards and (thorough or needs_wide_search(problem))
    paths = best_paths(problem, forwards, _PATH_WORDS, negations=False) if is_deep else []
    yield from (Proposal(path, "lcs") for path in paths[:1])
    if not problem.best.errors and problem.best.definition in paths:
        return
    table, starts = _with_start(_table(problem, paths), problem.start)
    induction = Induction(problem, thorough=thorough)
    unions = list(accumulate(induction.cover(table, starts), lambda first, second: disjunction((first, second))))
    for union in dict.fromkeys([min(unions, key=lambda u: problem.judge(u).score), unions[-1]] if unions else []):
        yield _simplified(problem, union, (*induction.steps, Step("union", union)))
    if problem.exact and 0 < problem.best.errors <= _MOST_CONTRASTED and (mended := _with_absent_facts(problem)):
        yield _simplified(problem, mended, (*problem.best.steps, Step("absent-facts", mended)))


def _simplified(problem: Problem, concept: Concept, before: tuple[Step, ...]) -> Proposal:
    """Parts that were learned one by one may be one: ∀r.(A ⊔ B), the lcs of ∀r.A and ∀r.B, is also shorter."""
    merged: Concept | None = normal_form(concept)
    while merged is not None:
        concept = simplify_on(problem.frontier, merged, problem.labels, problem.clock)
        errors = len(problem.mistakes(concept))
        options = (option for hole in holes(concept, problem.frontier) for option in _mergers(hole))
        merged = next((option for option in options if len(problem.mistakes(option)) <= errors), None)
    return Proposal(concept, "simplify", before)


def _mergers(hole: Hole) -> Iterator[Concept]:
    """∃r.C ⊓ ∃r.D as ∃r.(C ⊓ D), and ∀r.C ⊔ ∀r.D as ∀r.(C ⊔ D): shorter, and seldom told apart by an example."""
    if not isinstance(hole.part, And | Or):
        return
    join, kind = (conjunction, Some) if isinstance(hole.part, And) else (disjunction, Only)
    restrictions = [operand for operand in hole.part.operands if isinstance(operand, kind)]
    for first, second in islice(combinations(restrictions, 2), _MOST_MERGERS):
        if first.role == second.role:
            others = [operand for operand in hole.part.operands if operand not in (first, second)]
            yield hole.put(join((*others, kind(first.role, join((first.filler, second.filler))))))


def _table(problem: Problem, paths: list[Concept]) -> Table:
    """The descriptions of a sample: what the pool has, and the deep paths, exact cuts and classes that it lacks."""
    pool, shown = problem.pool, sample(problem, _EXAMPLES_A_SIDE)
    everyone, is_whole = np.arange(len(shown)), len(shown) == len(problem.labels)
    frontier = problem.frontier if is_whole else Frontier(problem.index, problem.individuals[shown])
    place = Place(frontier, everyone, everyone, problem.labels[shown])
    table = describe(place, problem.features if is_whole else pool.features(frontier.ids), _ROOM)
    classes = common_classes(place, 0 if pool.complete else _ROOM // 2)
    return table.plus([*classes, *paths, *_thresholds(problem)])[0]


def _thresholds(problem: Problem) -> list[Concept]:
    """The best cuts of the few scales whose best cuts say most."""
    labels, cuts = problem.labels, []
    for scale in problem.pool.scales:
        seen, ranks = np.unique(scale.at(problem.individuals), return_inverse=True)
        if len(seen) > 2:
            above = [
                np.bincount(ranks[own], minlength=len(seen))[:0:-1].cumsum()[::-1] for own in (labels, ~labels)
            ]
            says = evidence(above[0], above[1], int(labels.sum()), int((~labels).sum()))
            cuts.append((says.max(), scale, seen[says.argmax() :][:2].tolist()))
    return [scale.threshold(*gap) for _, scale, gap in sorted(cuts, key=lambda cut: -cut[0])[:8]]


def _with_start(table: Table, start: Concept | None) -> tuple[Table, list[Ids]]:
    """The conjuncts of the definition being tuned become columns, and each of its disjuncts a hypothesis."""
    starts = []
    for disjunct in disjuncts(normal_form(start)) if start else ():
        table, columns = table.plus(conjuncts(disjunct))
        starts.append(columns)
    return table, starts


def _with_absent_facts(problem: Problem) -> Concept | None:
    """The best definition, with what sets each of its few mistakes apart in ALC, however far away that lies."""
    definition, labels = problem.best.definition, problem.labels
    representatives = Representatives(Algebra(problem.index, ()), problem.individuals, _CONTRASTS)
    for wrong in np.flatnonzero(problem.holds(definition) != labels)[:, None]:
        others = np.flatnonzero(labels != labels[wrong])
        if not representatives.telling_depth(wrong, others, DEEPEST, _COLOURING_WORK)[1]:
            return None
        apart = representatives.apart(int(wrong[0]), others)
        definition = (
            disjunction((definition, apart)) if labels[wrong] else conjunction((definition, negation(apart)))
        )
    return definition
