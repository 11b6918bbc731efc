"""The agents together: who plays whom, and how their moves travel."""

import hashlib
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Protocol

from ..agents.session.shared import Met
from ..alignments.links import Keys
from ..base.errors import OstendError
from ..ontologies.index import Bits
from ..ontologies.model.concepts import Concept
from ..protocols.games import Move, Verdict, decode, encode, performative_of
from . import schema
from .environment.schedule import schedule
from .environment.world import World, meaning_in
from .member import Member
from .parts import SocietyParts
from .player import Participant, Player, Revision, Silent

SUCCESS_WINDOW = 1000
_QUICK_DRAWS = 10
"""After so many random speakers with nothing to say, each agent is tried in turn."""


class Wire(Protocol):
    """A network that carries the messages of agents in this process. In memory there is none."""

    def carry(self, sender: str, receiver: str, body: str, /, *, performative: str) -> str: ...

    def leave(self, name: str, /) -> None: ...


class Distant(Protocol):
    """The members that run apart."""

    def seat(self, name: str, society: "Society") -> Participant: ...

    def shared_names(self, group: str, peer: str) -> list[str]:
        """Those that a group in this process has in common with one of these members."""
        ...


class Society:
    """One exchange is held at a time, in a seeded order, so the result does not depend on the transport.

    A measure is a function of this object. `messages` collects the transcript, if it is a list.
    """

    def __init__(
        self, world: World, parts: SocietyParts, wire: Wire | None = None, distant: Distant | None = None
    ) -> None:
        self.world, self.settings, self.is_apart = world, parts.settings, distant is not None
        self.game = 0
        self.agents: dict[str, Member] = {}
        """Those that are present. For one that runs apart, this is a stand-in with a name and a group."""
        self.players: dict[str, Participant] = {}
        self.meanings: dict[str, dict[str, Bits]] = {}
        """For each agent and word, the topics that its definition covers, held-out ones included."""
        self.definitions: dict[str, dict[str, Revision]] = {}
        """For each agent and word, its latest revision."""
        self.outcomes: deque[bool] = deque(maxlen=SUCCESS_WINDOW)
        """Whether the agents agreed, for each of the last games in which the hearer had the individual."""
        self.departed = {"labels": 0, "lessons": 0}
        """What was spent on agents that have left."""
        self.losses: list[str] = []
        """A note for each member that fell silent."""
        self.rng = Random(f"games {world.seed}")
        self.events: list[schema.SocietyEvent] = []
        self.messages: list[str] | None = None
        self.folder: Path | None = None
        self.neighbours: dict[str, list[str]] | None = None if world.spec.is_complete else {}
        self.parts, self._wire, self._distant = parts, wire, distant
        _ = world.words  # A word that nobody has is an error now, before a folder is made.
        self._changes = deque(schedule(world))
        self._present: list[Participant] = []

    def advance(self, game: int) -> None:
        """Play up to this game. Changes scheduled right after it wait, so that a measurement comes before them."""
        while True:
            try:
                while self._changes and (self._changes[0].game == 0 or self._changes[0].game <= self.game < game):
                    self._apply(self._changes.popleft())
                if self.game >= game:
                    return
                stop = min(game, self._changes[0].game) if self._changes else game
                while self.game < stop and self._play():
                    pass
                self.game = stop
            except Silent as silent:
                self.lose(silent.name)

    def skip_to(self, game: int, present: Iterable[str]) -> None:
        """Apply the schedule up to this game without playing or learning, before a checkpoint is restored."""
        while self._changes and (self._changes[0].game == 0 or self._changes[0].game < game):
            self._apply(self._changes.popleft(), learning=False)
        for name in self.players.keys() - set(present):
            self._remove(name)
        self.game = game

    def lose(self, name: str) -> None:
        """A member that has fallen silent leaves. Its neighbours are linked in a row, as any leaver's are."""
        known = self.neighbours or {name: []}
        links = [(first, second) for first, second in pairwise(known[name]) if second not in known[first]]
        self.losses.append(f"{name} stopped answering at game {self.game:,}, and counts as having left")
        self._apply(schema.Left(game=self.game, agent=name, links=links, silent=True))

    def honest_agents(self) -> list[Member]:
        return [self.agents[name] for name, player in self.players.items() if not player.group.lying]

    def scored_players(self) -> list[Participant]:
        """The honest ones, less judges, whose meanings are known only as far as they were asked."""
        return [player for player in self._present if not (player.group.lying or player.on_demand)]

    def covered(self, agent: Member, definition: Concept) -> Bits:
        """The topics that one of an agent's definitions covers, held-out ones included."""
        return self.world.public(self.world.sources[agent.group.name], agent.seat.view.extension(definition))

    def shared_names(self, player: Player, peer: str) -> list[str]:
        if not isinstance(other := self.players[peer], Player):
            assert self._distant
            return self._distant.shared_names(player.group.name, peer)
        own, theirs = dict(player.view.scope.ids), Keys(other.view.scope.ids.items())
        return sorted(Met.of(own, theirs, self.world.spec.link).teacher.names)

    def revised(self, player: Participant, revision: Revision) -> None:
        world, name, word = self.world, player.name, revision.word
        covered = self.meanings[name][word] = world.public(world.sources[player.group.name], revision.covered)
        self.definitions[name][word] = revision
        self.events.append(
            schema.Revised(
                game=self.game,
                agent=name,
                word=word,
                cause=revision.cause,
                peer=revision.peer,
                definition=revision.definition,
                meaning=hashlib.sha256(world.sense(covered)).hexdigest()[:12],
                members=int(covered.sum()),
                labels=revision.labels,
                compared=int(covered[world.common].sum()),
            )
        )

    def _play(self) -> bool:
        """Play one game. Gives False if nobody has anything to say."""
        rng, present, choose = self.rng, self._present, self.parts.game
        if len(present) < 2:
            raise OstendError("fewer than two members still answer; start the others, and repeat the command")
        for attempt in range(_QUICK_DRAWS + len(present)):
            if attempt == _QUICK_DRAWS:
                present = rng.sample(present, len(present))
            speaker = rng.choice(present) if attempt < _QUICK_DRAWS else present[attempt - _QUICK_DRAWS]
            if (topic := choose(speaker, rng)) is not None and (hearer := self._hearer(speaker)):
                claim = speaker.claim(*topic, hearer.name)
                self.game += 1
                last = self._exchange(speaker, hearer, claim)
                if isinstance(last, Verdict) and last.answer == "teach":
                    self._exchange(speaker, hearer, speaker.teach(topic[0], hearer.name, self.game))
                return True
        return False

    def _hearer(self, speaker: Participant) -> Participant | None:
        if self.neighbours is None:
            hearer = self._present[self.rng.randrange(len(self._present) - 1)]
            return self._present[-1] if hearer is speaker else hearer
        neighbours = self.neighbours[speaker.name]
        return self.players[self.rng.choice(neighbours)] if neighbours else None

    def _exchange(self, sender: Participant, receiver: Participant, move: Move | None) -> Move | None:
        """Carry moves back and forth until one has no answer, and give that one."""
        last = None
        while move is not None:
            if self._wire is not None or self.messages is not None:
                body = encode(self.game, sender.name, receiver.name, move)
                if self._wire is not None:
                    body = self._wire.carry(sender.name, receiver.name, body, performative=performative_of(move))
                    move = decode(body).content
                if self.messages is not None:
                    self.messages.append(body)
            if isinstance(move, Verdict) and move.answer != "unshared":
                self.outcomes.append(move.answer == "yes")
            last, move = move, receiver.receive(sender.name, move, self.game)
            sender, receiver = receiver, sender
        return last

    def _apply(self, change: schema.ScheduledEvent, *, learning: bool = True) -> None:
        world = self.world
        match change:
            case schema.Joined():
                self._join(change, learning=learning)
            case schema.Left(agent=name) if name in self.players:  # It may have fallen silent before its time.
                self._remove(name)
                self.events.append(change.model_copy(update={"links": self._link(change.links)}))
                if self._wire is not None and learning:
                    self._wire.leave(name)
            case schema.Drifted(word=word):
                self.events.append(change)
                for group in change.groups:
                    world.meanings[group][word] = meaning_in(world.ontologies[group], change.meaning)
                for player in self._present if learning else ():
                    if isinstance(player, Player) and player.group.name in change.groups:
                        player.look(word, self.game)
            case _:
                pass

    def _join(self, change: schema.Joined, *, learning: bool) -> None:
        name, world = change.agent, self.world
        group = world.groups[change.group]
        if self._distant and group.jids:
            player = self._distant.seat(name, self)
        else:
            seat = self.parts.seat(name, group, world, self.folder)
            player = Player(seat, *self.parts.kind_of(group, name), world, self.parts.repair, self)
        self.players[name], self.agents[name] = player, player.member
        self.meanings[name], self.definitions[name] = {}, {}
        self._present.append(player)
        if self.neighbours is not None:
            self.neighbours[name] = []
        links = [peer for _, peer in self._link((name, peer) for peer in change.links)]
        self.events.append(change.model_copy(update={"member": player.kind, "links": links}))
        if not learning:
            return
        player.begin(self.game)
        if change.elder:
            elder = self.players[change.elder]
            for word in elder.members:
                self._exchange(elder, player, elder.teach(word, name, self.game))

    def _remove(self, name: str) -> None:
        player = self.players.pop(name)
        del self.agents[name], self.meanings[name], self.definitions[name]
        self._present.remove(player)
        self.departed["labels"] += player.labels_heard
        self.departed["lessons"] += player.lessons_taken
        if self.neighbours is not None:
            for peer in self.neighbours.pop(name):
                self.neighbours[peer].remove(name)

    def _link(self, edges: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Gives the edges that were made. The schedule may name an agent that has since fallen silent."""
        known: Mapping[str, list[str]] = self.neighbours or {}
        made = [(a, b) for a, b in edges if a in known and b in known and b not in known[a]]
        for first, second in made:
            known[first].append(second)
            known[second].append(first)
        return made
