"""The concepts that are worth trying on an index, built bottom-up once and without labels.

Feature f is an atom, `∃r.L` or `≥k r.L`, where L is an earlier literal. Literal 2f is the feature and 2f + 1 is
its negation, which is where ¬, ∀ and ≤ come from.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.model.concepts import TOP, AtLeast, Concept, Role, Some, negation
from ..clock import Clock
from ..fits import Language
from ..scoring.score import CLOSED_WORLD, COUNT, SYMBOL, VALUE, step_cost
from .atoms import Atoms, class_order, is_identifier, kinds_of, popular_roles, roles_of
from .batches import Features
from .bitsets import Words, fingerprints, firsts, lowest, pack_bits, spread, tally, transpose, unpack_bits
from .numeric import Scale, scales_of

_MOST_BITS = 1 << 28
_FEWEST_FEATURES, _MOST_FEATURES = 512, 4096
_LAYER_SHARES = (0.6, 0.85, 1.0)
"""How much of the remaining room the restrictions of depth 1, 2 and 3 may take."""
_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 64)
_COUNTED_FILLERS = 64
_DELAY_OF_COUNTS = 3 * SYMBOL
_QUANTILES = (0.25, 0.5, 0.75, 0.9, 0.98)
_MOST_VALUES = 48
_MOST_FILLERS = 256


@dataclass(frozen=True, slots=True)
class _Batch:
    words: Words
    recipes: list[Concept | tuple[Role, int, int]]
    open_costs: Ids
    """This and `closed` each have one column for the feature, and one for its negation."""
    closed: Bits
    alc: Bits


class Pool:
    def __init__(self, index: Index, language: Language) -> None:
        self.index = index
        self.language: Language = language
        self.roles: list[Role] = []
        self.scales: list[Scale] = []
        self.complete = True
        """Whether there was room for ∃r.A with every role and class."""
        self.shallow = 0
        """How many features there are of depth 0 and 1. They come first."""
        self._room = int(np.clip(_MOST_BITS // max(index.size, 1), _FEWEST_FEATURES, _MOST_FEATURES))
        self._everyone = pack_bits(np.ones(index.size, np.bool_))
        self._words = np.zeros((0, len(self._everyone)), np.uint64)
        self._recipes: list[Concept | tuple[Role, int, int]] = []
        self._open_costs = self._costs = np.zeros(0, np.int64)
        self._closed = self._alc = np.zeros(0, np.bool_)
        self._cheapest: dict[int, int] = {}
        self._prints: dict[Role, Words] = {}
        self._fillers: dict[Role, tuple[Ids, Ids, Words]] = {}
        self._concepts: dict[int, Concept] = {}
        self._stages = self._build()
        self._stages_done = 0
        self._last: tuple[Ids, Features] | None = None
        self._lock = Lock()

    def ready(self, clock: Clock) -> bool:
        """Builds as much of the pool as time allows, and says whether it is finished.

        A stage ticks the clock even if an earlier fit built it, so that a replay counts the same steps.
        """
        stage = 0
        while not clock.tick():
            with self._lock:
                if stage == self._stages_done:
                    if not next(self._stages, False):
                        return True
                    self._stages_done += 1
            stage += 1
        return False

    @cached_property
    def kinds(self) -> Ids:
        return kinds_of(self.index)

    @cached_property
    def class_order(self) -> Ids:
        return class_order(self.index)

    @cached_property
    def popular(self) -> dict[Role, Role]:
        return popular_roles(self.index)

    def features(self, individuals: Ids) -> Features:
        """Every literal, on these individuals. An alignment asks for the same ones, class after class."""
        last = self._last
        if last is None or not np.array_equal(last[0], individuals):
            last = self._last = individuals, self._features(individuals)
        return last[1]

    def _features(self, individuals: Ids) -> Features:
        holding = transpose(self._by_individual[individuals], len(self._words))
        everyone = pack_bits(np.ones(len(individuals), np.bool_))
        words = np.stack([holding, holding ^ everyone], axis=1).reshape(-1, len(everyone))
        return Features(words, self._costs, self.concept)

    def first_features(self, individuals: Ids, count: int) -> Words:
        """A row for each individual, with a bit for each of at least `count` features."""
        return self._by_individual[individuals, : -(-count // 64)]

    def first_costs(self, count: int) -> tuple[Ids, Ids]:
        """The costs of those features and then of their negations, with and without the closed-world surcharge."""
        literals = np.arange(2 * count).reshape(-1, 2).T.ravel()
        return self._costs[literals], self._open_costs[literals]

    def alc_literals(self, *, open_world: bool) -> Ids:
        return np.flatnonzero(self._alc & ~(self._closed & open_world))

    def fillers(self, role: Role, individuals: Ids, count: int) -> Features:
        """The `count` cheapest literals that differ among the role's fillers, on these `individuals`."""
        if role not in self._fillers:
            literals = self._distinct_on_range(role)[:_MOST_FILLERS]
            self._fillers[role] = (literals, *self._on_range(role, literals))
        literals, range_, words = self._fillers[role]
        literals = literals[:count]
        rows = words[np.searchsorted(range_, individuals), : -(-len(literals) // 64)]
        return Features(
            transpose(rows, len(literals)), self._costs[literals], lambda row: self.concept(int(literals[row]))
        )

    def concept(self, literal: int) -> Concept:
        if literal not in self._concepts:
            recipe = self._recipes[literal // 2]
            if isinstance(recipe, tuple):
                role, count, filler = recipe
                recipe = (
                    Some(role, self.concept(filler)) if count == 1 else AtLeast(count, role, self.concept(filler))
                )
            self._concepts[literal] = negation(recipe) if literal % 2 else recipe
        return self._concepts[literal]

    def _build(self) -> Iterator[bool]:
        self.roles = roles_of(self.index, self.language)
        yield True
        self.atoms = Atoms(self.index, self.language)
        yield True
        for property_ in self.index.columns if self.language == "full" else ():
            if self.index.columns[property_] and not is_identifier(self.index, property_):
                self.scales += scales_of(self.index, property_)
            yield True
        self._add([self._first_layer()], self._room)
        yield True
        newest = 0
        for share in _LAYER_SHARES if self.roles else ():
            room, first = int(share * (self._room - len(self._words))), len(self._words)
            yield from self._add_layer(newest, room)
            newest = first
            self.shallow = self.shallow or len(self._words)
        self._by_individual = np.ascontiguousarray(transpose(self._words, self.index.size))
        yield True

    def _first_layer(self) -> _Batch:
        atoms, room = self.atoms, self._room // 4
        plain, values = np.flatnonzero(~atoms.valued), np.flatnonzero(atoms.valued)
        self.complete = len(plain) <= room
        pooled = np.concatenate(
            [np.sort(plain[lowest(-atoms.sizes[plain], room)]), values[lowest(-atoms.sizes[values], _MOST_VALUES)]]
        )
        self.unpooled = np.ones(len(atoms.sizes), np.bool_)
        self.unpooled[pooled] = False
        starts, holders = atoms.holders.indptr, atoms.holders.indices
        words = [self._everyone, *(self._set(holders[starts[atom] : starts[atom + 1]]) for atom in pooled)]
        concepts: list[Concept | tuple[Role, int, int]] = [TOP, *map(atoms.concept, pooled.tolist())]
        for scale in self.scales[: room // (2 * len(_QUANTILES))]:
            for level in sorted(set(np.quantile(scale.levels, _QUANTILES, method="lower").tolist()) - {1}):
                words.append(self._set(scale.subjects[scale.levels >= level]))
                concepts.append(scale.threshold(level - 1, level))
        cuts = len(words) - len(pooled) - 1
        costs = np.concatenate([[SYMBOL - 1], atoms.costs[pooled], np.full(cuts, VALUE)])
        negated = np.arange(len(words)) > 0
        return _Batch(
            np.stack(words),
            concepts,
            np.stack([costs, costs + SYMBOL * negated], axis=1),
            np.stack([np.zeros_like(negated), negated], axis=1),
            costs <= SYMBOL,
        )

    def _add_layer(self, newest: int, room: int) -> Iterator[bool]:
        """Adds the cheapest restrictions whose fillers come from the layer that starts at feature `newest`."""
        offers = []
        for role in self.roles:
            literals = self._distinct_on_range(role)
            offers.append(literals[(literals >= 2 * newest) & (literals != 1)])
            yield True
        # Rank a filler by the cheaper of itself and its negation. Otherwise ∀r.A, which is ¬∃r.¬A, would come after
        # every ∃r.A. Among equal costs, the roles take turns.
        costs = [step_cost(role) + self._either_cost(own) for role, own in zip(self.roles, offers, strict=True)]
        turns = [own * _MOST_FEATURES + np.arange(len(own)) for own in costs]
        taken = np.zeros(sum(map(len, offers)), np.bool_)
        taken[lowest(np.concatenate(turns), room + room // 4)] = True
        if not newest and not taken[np.concatenate(offers) < 2 * (self.atoms.costs == SYMBOL).sum() + 2].all():
            self.complete = False
        batches = []
        masks = np.split(taken, np.cumsum([len(own) for own in offers]))
        for role, own, mask in zip(self.roles, offers, masks, strict=False):
            if mask.any():
                batches += self._restrictions(role, own[mask], counted=not newest and self.language == "full")
            yield True
        if batches:
            self._add(batches, room)
        yield True

    def _either_cost(self, literals: Ids) -> Ids:
        return np.minimum(self._costs[literals], self._costs[literals ^ 1] + CLOSED_WORLD)

    def _restrictions(self, role: Role, fillers: Ids, *, counted: bool) -> Iterator[_Batch]:
        matrix = self.index.matrix(role)
        range_, words = self._on_range(role, fillers)
        degrees = np.diff(matrix.indptr)
        domain, targets = np.flatnonzero(degrees), np.searchsorted(range_, matrix.indices)
        strips = np.split(words, range(4, words.shape[1], 4), axis=1)
        reached = np.hstack([np.bitwise_or.reduceat(strip[targets], matrix.indptr[domain]) for strip in strips])
        yield self._batch(role, 1, fillers, domain, reached)
        if counted and self._costs[fillers[0]] <= SYMBOL and len(domain := np.flatnonzero(degrees > 1)):
            classes = transpose(words, int((self._costs[fillers] <= SYMBOL).sum()))
            columns = np.sort(lowest(-tally(classes), _COUNTED_FILLERS))
            edges = csr_array((matrix.data, targets, matrix.indptr), shape=(self.index.size, len(range_)))[domain]
            counts = edges @ unpack_bits(classes[columns], len(range_)).T.astype(np.float32)
            most = counts.max(axis=0)
            # If individuals have, say, 12 or 13 fillers, none of the usual counts separates them, so add one that
            # does.
            means = np.ceil(counts.sum(axis=0, dtype=np.float64) / np.maximum(np.count_nonzero(counts, axis=0), 1))
            for count in sorted({*_COUNTS, *map(int, means[means > 1])}):
                if (attained := most >= count if count in _COUNTS else means == count).any():
                    yield self._batch(
                        role, count, fillers[columns[attained]], domain, pack_bits(counts[:, attained] >= count)
                    )

    def _batch(self, role: Role, count: int, fillers: Ids, domain: Ids, holding: Words) -> _Batch:
        words = np.zeros((self.index.size, holding.shape[1]), np.uint64)
        words[domain] = holding
        # ¬∃r.L is ∀r.¬L, but ¬(≥k r.L) is ≤k-1 r.L.
        inner = np.stack([fillers, fillers ^ (count == 1)], axis=1)
        return _Batch(
            transpose(words, len(fillers)),
            [(role, count, filler) for filler in fillers.tolist()],
            self._open_costs[inner] + step_cost(role) + COUNT * (count > 1),
            self._closed[inner] | np.array([count > 1, True]),
            self._alc[fillers] & (count == 1 and not role.inverse),
        )

    def _add(self, batches: list[_Batch], room: int) -> None:
        """Adds features, cheapest first.

        A feature is skipped if the pool already has its extension and that of its negation, each at no higher cost.
        """
        open_costs = np.concatenate([batch.open_costs for batch in batches])
        closed = np.concatenate([batch.closed for batch in batches])
        costs = open_costs + CLOSED_WORLD * closed
        prints = np.concatenate([fingerprints(batch.words) for batch in batches])
        keys = np.stack([prints, fingerprints(self._everyone[None]) - prints], axis=1).tolist()
        kept = np.zeros(len(costs), np.bool_)
        pairs = costs.tolist()
        recipes = [recipe for batch in batches for recipe in batch.recipes]
        # When room is short, counts are added last. A fit can still reach a count by editing ∃r.L, but it cannot
        # get ∃r.L from a count.
        counted = np.array([isinstance(recipe, tuple) and recipe[1] > 1 for recipe in recipes])
        delay = _DELAY_OF_COUNTS * (len(recipes) > room)
        for feature in np.argsort(costs.min(axis=1) + delay * counted, kind="stable").tolist():
            better = {
                k: c for k, c in zip(keys[feature], pairs[feature], strict=True) if c < self._cheapest.get(k, c + 1)
            }
            if better and room:
                self._cheapest.update(better)
                kept[feature] = True
                room -= 1
        masks = np.split(kept, np.cumsum([len(batch.words) for batch in batches]))
        self._words = np.concatenate([self._words, *(b.words[m] for b, m in zip(batches, masks, strict=False))])
        self._recipes += [recipes[feature] for feature in np.flatnonzero(kept)]
        self._open_costs = np.append(self._open_costs, open_costs[kept])
        self._closed = np.append(self._closed, closed[kept])
        self._costs = np.append(self._costs, costs[kept])
        self._alc = np.append(self._alc, np.concatenate([batch.alc for batch in batches])[kept].repeat(2))

    def _distinct_on_range(self, role: Role) -> Ids:
        """The cheapest literal with each extension among the role's fillers, cheapest first."""
        mask = self._set(self.index.matrix(role).indices)
        used = np.flatnonzero(mask)
        known = self._prints.get(role, np.zeros(0, np.uint64))
        fresh = [
            fingerprints(self._words[first : first + 256].take(used, axis=1) & mask[used])
            for first in range(len(known), len(self._words), 256)
        ]
        self._prints[role] = prints = np.concatenate([known, *fresh])
        order = np.argsort(self._costs, kind="stable")
        # No filler may have what `counts_the_sample` rejects.
        barred = np.zeros(len(self._recipes), np.bool_)
        for feature, recipe in enumerate(self._recipes if self.popular else ()):
            if isinstance(recipe, tuple) and recipe[0] in self.popular:
                barred[feature] = recipe[1] > 1 or self.popular[recipe[0]] == role
        order = order[~barred[order // 2]]
        return order[firsts(np.stack([prints, prints[0] - prints], axis=1).ravel()[order])]

    def _on_range(self, role: Role, literals: Ids) -> tuple[Ids, Words]:
        """The role's fillers, and a row for each that says which of the literals hold of it."""
        mask = self._set(self.index.matrix(role).indices)
        used = np.flatnonzero(mask)
        words = self._words[literals // 2].take(used, axis=1) ^ spread(literals % 2 == 1)
        return np.flatnonzero(unpack_bits(mask)), transpose(words)[unpack_bits(mask[used])]

    def _set(self, individuals: np.ndarray) -> Words:
        bits = np.zeros(self.index.size, np.bool_)
        bits[individuals] = True
        return pack_bits(bits)
