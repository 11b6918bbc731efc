"""The agents together: who plays whom, and how their moves travel."""

import hashlib
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Protocol

import numpy as np

from ..agents.settings import Settings
from ..base import plugins
from ..base.errors import located
from ..ontologies.index import Bits
from ..ontologies.model.concepts import Concept
from ..ontologies.notation import manchester
from ..protocols.games import Move, Verdict, decode, encode, performative_of
from . import schema
from .environment.schedule import schedule
from .environment.world import World
from .learning.agent import Agent
from .rules import GAMES, REPAIRS, Game, Repair
from .spec import Spec

SUCCESS_WINDOW = 1000
_QUICK_DRAWS = 10
"""After so many random speakers with nothing to say, each agent is tried in turn."""


class Wire(Protocol):
    """A network that carries the agents' messages. In memory there is none."""

    def carry(self, sender: str, receiver: str, body: str, /, *, performative: str) -> str: ...

    def leave(self, name: str, /) -> None: ...


def load_parts(spec: Spec) -> tuple[Settings, Game, Repair]:
    """The learner's settings, the game and the repair rule. Raises InputError for a name that does not load."""
    with located("proposers, selector or questions"):
        settings = Settings(
            link=spec.link,
            language=spec.language,
            threshold=spec.threshold,
            max_labels=spec.max_labels,
            proposers=tuple(spec.proposers),
            selector=spec.selector,
            questions=spec.questions,
        )
        settings.parts  # noqa: B018 (This loads them.)
    with located("game"):
        game = plugins.load("games", spec.game, GAMES)
    with located("repair"):
        return settings, game, plugins.load("repairs", spec.repair, REPAIRS)


class Society:
    """One exchange is held at a time, in a seeded order, so the result does not depend on the transport.

    A measure is a function of this object. `messages` collects the transcript, if it is a list.
    """

    def __init__(self, world: World, wire: Wire | None = None) -> None:
        spec = world.spec
        self.world = world
        self.game = 0
        self.agents: dict[str, Agent] = {}
        self.meanings: dict[str, dict[str, Bits]] = {}
        """For each agent and word, the topics that its definition covers, held-out ones included."""
        self.outcomes: deque[bool] = deque(maxlen=SUCCESS_WINDOW)
        """Of the last games in which the hearer had the individual."""
        self.departed = {"labels": 0, "lessons": 0}
        """What was spent on agents that have left."""
        self.rng = Random(f"games {world.seed}")
        self.events: list[schema.SocietyEvent] = []
        self.messages: list[str] | None = None
        self.settings, self._choose, self._repair = load_parts(spec)
        self._wire = wire
        self._changes = deque(schedule(world))
        self._present: list[Agent] = []
        self._neighbours: dict[str, list[str]] | None = None if spec.is_complete else {}

    def advance(self, game: int) -> None:
        """Play up to this game. Changes scheduled right after it wait, so that a measurement comes before them."""
        while True:
            while self._changes and (self._changes[0].game == 0 or self._changes[0].game <= self.game < game):
                self._apply(self._changes.popleft())
            if self.game >= game:
                return
            stop = min(game, self._changes[0].game) if self._changes else game
            while self.game < stop and self._play():
                pass
            self.game = stop

    def skip_to(self, game: int) -> None:
        """Apply the schedule up to this game without playing or learning, before a checkpoint is restored."""
        while self._changes and (self._changes[0].game == 0 or self._changes[0].game < game):
            self._apply(self._changes.popleft(), learning=False)
        self.game = game
        self.events.clear()

    def honest_agents(self) -> list[Agent]:
        return [agent for agent in self.agents.values() if not agent.group.lying]

    def covered(self, agent: Agent, definition: Concept) -> Bits:
        """The topics that one of an agent's definitions covers, held-out ones included."""
        return self.world.public(self.world.sources[agent.group.name], agent.view.extension(definition))

    def _play(self) -> bool:
        """Play one game. Gives False if nobody has anything to say."""
        rng, present = self.rng, self._present
        for attempt in range(_QUICK_DRAWS + len(present)):
            if attempt == _QUICK_DRAWS:
                present = rng.sample(present, len(present))
            speaker = rng.choice(present) if attempt < _QUICK_DRAWS else present[attempt - _QUICK_DRAWS]
            if (topic := self._choose(speaker, rng)) is not None and (hearer := self._hearer(speaker)):
                self.game += 1
                last = self._exchange(speaker, hearer, speaker.claim(*topic))
                if isinstance(last, Verdict) and last.answer == "teach":
                    self._exchange(speaker, hearer, speaker.teach(topic[0], hearer, self.game))
                return True
        return False

    def _hearer(self, speaker: Agent) -> Agent | None:
        if self._neighbours is None:
            hearer = self._present[self.rng.randrange(len(self._present) - 1)]
            return self._present[-1] if hearer is speaker else hearer
        neighbours = self._neighbours[speaker.name]
        return self.agents[self.rng.choice(neighbours)] if neighbours else None

    def _exchange(self, sender: Agent, receiver: Agent, move: Move | None) -> Move | None:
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
        self.events.append(change)
        match change:
            case schema.Joined(agent=name, group=group):
                agent = Agent(name, world.groups[group], world, self.settings, self._repair, self._revised)
                self.agents[name], self.meanings[name] = agent, {}
                self._present.append(agent)
                if self._neighbours is not None:
                    self._neighbours[name] = []
                self._link([(name, peer) for peer in change.links])
                for word, meaning in world.meanings[group].items() if learning else ():
                    agent.look(word, meaning, self.game)
                if learning and change.elder:
                    elder = self.agents[change.elder]
                    for word in elder.members:
                        self._exchange(elder, agent, elder.teach(word, agent, self.game))
            case schema.Left(agent=name):
                agent = self.agents.pop(name)
                del self.meanings[name]
                self._present.remove(agent)
                self.departed["labels"] += agent.labels_heard
                self.departed["lessons"] += agent.lessons_taken
                if self._neighbours is not None:
                    for peer in self._neighbours.pop(name):
                        self._neighbours[peer].remove(name)
                self._link(change.links)
                if self._wire is not None and learning:
                    self._wire.leave(name)
            case schema.Drifted(word=word):
                for group in change.groups:
                    world.meanings[group][word] = world.meaning(world.sources[group], change.meaning)
                for agent in self._present if learning else ():
                    if agent.group.name in change.groups:
                        agent.look(word, world.meanings[agent.group.name][word], self.game)

    def _link(self, edges: Sequence[tuple[str, str]]) -> None:
        if self._neighbours is None:
            return
        for first, second in edges:
            self._neighbours[first].append(second)
            self._neighbours[second].append(first)

    def _revised(self, agent: Agent, word: str, cause: schema.Cause, peer: str | None) -> None:
        definition = agent.lexicon.entries[word].definition
        covered = self.meanings[agent.name][word] = self.covered(agent, definition)
        compared = covered[self.world.common]
        self.events.append(
            schema.Revised(
                game=self.game,
                agent=agent.name,
                word=word,
                cause=cause,
                peer=peer,
                definition=manchester(definition, agent.view.vocabulary),
                meaning=hashlib.sha256(np.packbits(compared).tobytes()).hexdigest()[:12],
                members=int(compared.sum()),
                labels=len(agent.lexicon.camp(word)[1]),
            )
        )
