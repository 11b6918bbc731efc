"""Every path of restrictions up to some depth, enumerated from the far end.

Depth 0 is the atoms, on all that the examples reach. Depth d + 1 is ∃r.F for each role r and each F of depth d, and
takes one pass over the edges for 64 paths at a time. No label is looked at, so no step has to pay by itself.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.model.concepts import TOP, Concept, Named, Role, Some, negation
from ..features.batches import Features
from ..features.bitsets import Words, fingerprints, firsts, lowest, pack_bits, spaced, tally, transpose
from ..features.neighbourhood import Frontier, row_entries, row_sizes
from ..problem import Problem
from ..scoring.luck import LEVEL, log_chance, log_choices

DEEPEST = 32
"""Well within the nesting that a definition may have when it is read back."""
_EXAMPLES_A_SIDE = 56
_MOST_CLASSES = 1024
_KEPT_A_DEPTH = 4
_SIFTING, _MANY_PATHS = 8, 500
"""Sifting out repeats makes a layer this much dearer, so it ends once there are many paths and few repeats."""
_ENOUGH_LABELS = 40


class Ball:
    """The individuals that some examples reach, nearest first, as far as `most_edges` edges go."""

    def __init__(self, index: Index, examples: Ids, roles: Sequence[Role], most_edges: int, radius: int) -> None:
        places = np.full(index.size, -1)
        places[examples] = np.arange(len(examples))
        self.ends = [len(examples)]
        """How many individuals lie within each radius."""
        self.closed = False
        """Whether no edge leaves the ball."""
        shells, edges = [examples], {role: [(examples[:0], examples[:0])] for role in roles}
        while not self.closed and len(self.ends) <= radius:
            most_edges -= sum(int(row_sizes(index.matrix(role), shells[-1]).sum()) for role in roles)
            if most_edges < 0:
                break
            for role in roles:
                owners, fillers = row_entries(index.matrix(role), shells[-1])
                edges[role].append((owners + self.ends[-1] - len(shells[-1]), fillers))
            reached = np.concatenate([examples[:0], *(own[-1][1] for own in edges.values())])
            shells.append(np.unique(reached[places[reached] < 0]))
            places[shells[-1]] = self.ends[-1] + np.arange(len(shells[-1]))
            self.ends.append(self.ends[-1] + len(shells[-1]))
            self.closed = not len(shells[-1])
        self.individuals = Frontier(index, np.concatenate(shells))
        pairs = {role: np.concatenate(own, axis=1) for role, own in edges.items()}
        self.edges = {role: (own[0], places[own[1]]) for role, own in pairs.items() if own.size}

    def classes(self, most: int) -> Features:
        """⊤ and the classes that have members here: the commonest, if there are more than `most`."""
        individuals = self.individuals
        counts = individuals.class_counts(np.ones(individuals.size, np.bool_))
        rows = np.sort(lowest(-counts, min(most, int(np.count_nonzero(counts)))))
        numbers = np.full(len(counts), len(rows) + 1)
        numbers[rows] = 1 + np.arange(len(rows))
        bits = np.zeros((len(rows) + 2, individuals.size), np.bool_)
        bits[0] = bits[numbers[individuals.types[1]], individuals.types[0]] = True
        concepts = [TOP, *(Named(individuals.index.classes[row]) for row in rows)]
        return Features.unpriced(pack_bits(bits[:-1]), concepts.__getitem__)

    def some(self, role: Role, fillers: Words, size: int) -> Words:
        """∃r.F on the first `size` individuals. Both tables have a row for an individual and a bit for each F."""
        owners, targets = self.edges[role]
        count = np.searchsorted(owners, size)
        starts = np.flatnonzero(np.diff(owners[:count], prepend=-1))
        result = np.zeros((size, fillers.shape[1]), np.uint64)
        if fillers.shape[1] < 16:
            result[owners[starts]] = np.bitwise_or.reduceat(fillers[targets[:count]], starts)
            return result
        # reduceat is slow on wide rows, so these take everybody's first filler, then everybody's second, and so on.
        ends = np.append(starts[1:], count)
        while len(starts):
            result[owners[starts]] |= fillers[targets[starts]]
            starts, ends = starts[starts + 1 < ends] + 1, ends[starts + 1 < ends]
        return result


def best_paths(problem: Problem, roles: Sequence[Role], most_words: int, *, negations: bool) -> list[Concept]:
    """The paths, or negations of paths, that best tell a sample of the examples apart: a few of each depth.

    It ends at the first depth with a path that makes no error.
    """
    shown = sample(problem, _EXAMPLES_A_SIDE)
    labels, found = problem.labels[shown], []
    sides = pack_bits(np.array([labels, ~labels]))
    ball = Ball(problem.index, problem.individuals[shown], roles, most_words // 32, DEEPEST)
    for layer in layers(ball, most_words, negations=negations):
        positives, negatives = (tally(layer.words & side) for side in sides)
        leans = positives * (~labels).sum() - negatives * labels.sum()
        rows = lowest(-np.abs(leans), _KEPT_A_DEPTH).tolist()
        own = [layer.concept(row) if leans[row] > 0 else negation(layer.concept(row)) for row in rows]
        found += zip(np.abs(leans[rows]).tolist(), own, strict=True)
        is_perfect = abs(leans[rows[0]]) == labels.sum() * (~labels).sum()
        if problem.clock.tick() or (is_perfect and not all(len(problem.mistakes(path)) for path in own)):
            break
    return [path for _, path in sorted(found, key=lambda pair: -pair[0])[: 2 * _KEPT_A_DEPTH]]


def needs_wide_search(problem: Problem) -> bool:
    """Whether to try all paths or truth tables, which a noisy dialogue could not afford in each of its rounds.

    Yes if errors remain in a first fit or an exact one. Otherwise only if there are enough labels to support a deep
    definition, and the best so far does not beat luck.
    """
    if problem.best.errors and (problem.start is None or problem.exact):
        return True
    best = problem.best.definition
    luck = log_chance(problem.holds(best), problem.labels) + log_choices(problem.index, best)
    return len(problem.labels) >= _ENOUGH_LABELS and luck > LEVEL


def sample(problem: Problem, count: int) -> Ids:
    """The positions of evenly spaced examples of each label, and of some that the best so far gets wrong."""
    wrong = problem.holds(problem.best.definition) != problem.labels
    groups = (problem.labels, count), (~problem.labels, count), (wrong, count // 4)
    return np.unique(np.concatenate([spaced(np.flatnonzero(group), most) for group, most in groups]))


def layers(ball: Ball, most_words: int, *, negations: bool) -> Iterator[Features]:
    """On the examples: the paths of depth 0, 1, 2 and so on, until none is new or they would pass `most_words`.

    With `negations` a filler may be negated, which gives every mix of ∃ and ∀. Only the examples need the last
    layer, and only their fillers the one before, so the ball shrinks as the layers grow.
    """
    atoms, roles, radius = ball.classes(_MOST_CLASSES).distinct(), list(ball.edges), len(ball.ends) - 1
    layer, seen = _Layer.of(atoms.words, ball.ends[-1], atoms.concept), fingerprints(atoms.words)
    is_whole, has_repeats = ball.closed, True
    for _ in range(DEEPEST + 1):
        yield layer.on_first(ball.ends[0])
        count = len(roles) * len(layer.used) * (1 + negations)
        room = 64 * most_words // max(count, 1) // (_SIFTING if has_repeats else 1)
        is_whole &= ball.ends[-1] <= room
        if not is_whole:
            radius = min(radius, int(np.searchsorted(ball.ends, room, "right"))) - 1
        if radius < 0 or not 0 < count * _SIFTING <= most_words:
            return
        layer = layer.deeper(ball, ball.ends[radius], negations=negations)
        if has_repeats:
            words = transpose(layer.table)
            # Zero is the fingerprint of an empty path.
            known, prints = np.append(seen if is_whole else seen[:0], np.uint64(0)), fingerprints(words)
            new = firsts(np.append(known, prints)) - len(known)
            if not len(new := new[new >= 0]):
                return
            has_repeats = len(new) < _MANY_PATHS or 4 * len(new) < 3 * layer.used.sum()
            layer, seen = layer.only(words, new), np.append(known, prints[new])


@dataclass(frozen=True, slots=True)
class _Layer:
    """The paths of one depth: a row of `table` for each individual, and a bit for each path."""

    table: Words
    used: Bits
    """Which bits are paths. The rest pad a word, and are zero."""
    concept: Callable[[int], Concept]

    @staticmethod
    def of(words: Words, size: int, concept: Callable[[int], Concept]) -> "_Layer":
        table = np.ascontiguousarray(transpose(words, size))
        return _Layer(table, np.arange(64 * table.shape[1]) < len(words), concept)

    def only(self, words: Words, rows: Ids) -> "_Layer":
        concept = self.concept
        return _Layer.of(words[rows], len(self.table), lambda row: concept(int(rows[row])))

    def on_first(self, size: int) -> Features:
        return Features.unpriced(transpose(self.table[:size]), self.concept).take(np.flatnonzero(self.used))

    def deeper(self, ball: Ball, size: int, *, negations: bool) -> "_Layer":
        signs = [self.table, self.table ^ pack_bits(self.used)] if negations else [self.table]
        steps = [(role, sign) for role in ball.edges for sign in range(len(signs))]
        filler, each = self.concept, len(self.used)

        def concept(bit: int) -> Concept:
            (role, is_negated), inner = steps[bit // each], filler(bit % each)
            return Some(role, negation(inner) if is_negated else inner)

        table = np.hstack([ball.some(role, signs[sign], size) for role, sign in steps])
        return _Layer(table, np.tile(self.used, len(steps)), concept)
