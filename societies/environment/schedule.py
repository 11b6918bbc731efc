"""Who meets whom, and all that is scheduled to change. None of it depends on what the agents learn."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from random import Random

import networkx as nx

from ...base.errors import InputError, located
from ...base.wording import excerpt
from .. import schema
from ..spec import Change, Spec
from .world import World, meaning_in


def _founding_network(spec: Spec, names: list[str], rng: Random) -> "nx.Graph[str]":
    """A complete network is left without edges, as it would take the square of the agents to list them."""
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(names)
    count, places = len(names), rng.sample(names, len(names))
    if spec.edges:
        graph.add_edges_from((first, second) for first, second in spec.edges)
    elif spec.network in ("ring", "chain"):
        graph.add_edges_from(pairwise(names) if spec.network == "chain" else pairwise([*names, names[0]]))
    elif spec.network == "small-world":
        drawn = nx.connected_watts_strogatz_graph(count, min(spec.degree, count), spec.rewiring, 10_000, rng)
        graph.add_edges_from((places[first], places[second]) for first, second in drawn.edges)
    elif spec.network == "scale-free":
        drawn = nx.barabasi_albert_graph(count, min(spec.degree // 2, count - 1), rng)
        graph.add_edges_from((places[first], places[second]) for first, second in drawn.edges)
    return graph


def schedule(world: World) -> list[schema.ScheduledEvent]:
    """In order. The founders join at game 0. A change at game N comes after that game."""
    return list(_Planner(world).events())


class _Planner:
    def __init__(self, world: World) -> None:
        self._world, self._spec, self._rng = world, world.spec, Random(f"network {world.seed}")
        self._groups = {name: group for group in world.groups.values() for name in group.names}
        """Of the agents that are present, oldest first."""
        self._taken = {name.lower() for name in self._groups}
        self._numbers = Counter({name: group.count for name, group in world.groups.items()})
        self._graph = _founding_network(world.spec, list(self._groups), self._rng)

    def events(self) -> Iterator[schema.ScheduledEvent]:
        spec, earlier = self._spec, set[str]()
        for name, group in self._groups.items():
            links = [peer for peer in self._graph[name] if peer in earlier]
            yield schema.Joined(game=0, agent=name, group=group.name, lying=group.lying, links=links)
            earlier.add(name)
        births = len(self._groups) * (spec.generations - 1)
        # Each item is a game, the change's number in the file (0 for a birth), and how often it has come before.
        # Births are spread evenly, and stop early enough to give the last generation a whole lifetime.
        planned = [(max(1, spec.games * (n + 1) // (births + len(self._groups))), 0, 0) for n in range(births)]
        for number, change in enumerate(spec.changes, start=1):
            planned += [(game, number, turn) for turn, game in enumerate(change.games(spec.games))]
        for game, number, turn in sorted(planned):
            with located(f"changes {number}"):
                yield from self._change(spec.changes[number - 1], game, turn) if number else self._birth(game)

    def _change(self, change: Change, game: int, turn: int) -> Iterator[schema.ScheduledEvent]:
        world = self._world
        if change.word is not None:
            text = change.meaning[turn % len(change.meaning)]
            groups = [
                name
                for name in world.ontologies
                if change.group in (None, name) and change.word in world.meanings[name]
            ]
            if change.group and world.groups[change.group].jids:
                raise InputError(f"word: {change.group} runs apart, so only its own files say what its words mean")
            if not groups:
                raise InputError(
                    f"word: no agent{' of that group' * bool(change.group)} sees {excerpt(change.word)}"
                )
            with located("meaning"):
                for name in groups if turn < len(change.meaning) else ():
                    meaning_in(world.ontologies[name], text)
            yield schema.Drifted(game=game, word=change.word, meaning=text, groups=groups)
        for _ in range(change.join):
            yield self._join(change.group or ("a" if "a" in world.groups else next(iter(world.groups))), game)
        for _ in range(change.leave):
            present = [name for name, group in self._groups.items() if change.group in (None, group.name)]
            if not present or len(self._groups) <= 2:
                raise InputError(f"leave: too few agents are left at game {game:,}")
            yield self._leave(self._rng.choice(present), game, mend=True)

    def _birth(self, game: int) -> Iterator[schema.ScheduledEvent]:
        elder = next(iter(self._groups))
        yield self._join(self._groups[elder].name, game, elder)
        yield self._leave(elder, game, mend=False)

    def _join(self, group_name: str, game: int, elder: str | None = None) -> schema.Joined:
        group, name = self._world.groups[group_name], ""
        if group.jids:
            raise InputError(f"join: {group_name} runs apart, so no agent can join that group")
        while not name or name.lower() in self._taken:
            self._numbers[group_name] += 1
            name = group.numbered(self._numbers[group_name])
        links = list(self._graph[elder]) if elder else self._acquaintances()
        self._taken.add(name.lower())
        self._groups[name] = group
        self._graph.add_node(name)
        self._graph.add_edges_from((name, peer) for peer in links)
        return schema.Joined(game=game, agent=name, group=group_name, lying=group.lying, links=links, elder=elder)

    def _acquaintances(self) -> list[str]:
        """A newcomer's neighbours, chosen so that the network keeps its kind."""
        spec, present = self._spec, list(self._groups)
        if spec.is_complete:
            return []
        if spec.network == "chain":
            return [name for name in present if len(self._graph[name]) < 2][-1:] or present[-1:]
        if spec.network == "scale-free":
            weights = [len(self._graph[name]) + 1e-9 for name in present]
            return list(dict.fromkeys(self._rng.choices(present, weights, k=spec.degree // 2)))
        first = self._rng.choice(present)
        return [first, *self._graph[first]][: 2 if spec.network == "ring" else spec.degree]

    def _leave(self, name: str, game: int, *, mend: bool) -> schema.Left:
        """With `mend`, the leaver's neighbours are linked in a row, so that the network stays connected."""
        neighbours = list(self._graph[name])
        links = [pair for pair in pairwise(neighbours) if mend and not self._graph.has_edge(*pair)]
        del self._groups[name]
        self._graph.remove_node(name)
        self._graph.add_edges_from(links)
        return schema.Left(game=game, agent=name, links=links)
