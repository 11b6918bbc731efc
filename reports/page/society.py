"""A society as the JSON that the page draws."""

import base64
import math
from array import array
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.wording import printable
from ...protocols.games import UNNAMED
from ...societies import schema
from ..logs.games import ANSWERS, Exchange, History, claimed_name
from ..logs.runs import StoredRun
from ..logs.speech import NameGroup
from .contents import Contents, NumberedNames, PageJson

_ENDINGS = (*ANSWERS, "lesson", "unanswered")
MAX_LISTED_NAMES = 3_000_000
"""In all the messages. Past this, a message shows how many labels it gave, but not which."""


def society_contents(run: StoredRun) -> Contents:
    names = NumberedNames()
    try:
        return Contents(index=_SocietyData(run, names).index(), names=names)
    except (KeyError, OverflowError) as error:
        raise InputError(f"the logs in {run.home} are damaged: {printable(str(error))} is out of place") from None


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


class _SocietyData:
    """Agents, words, individuals and texts are numbered, and the games are packed in columns."""

    def __init__(self, run: StoredRun, names: NumberedNames) -> None:
        self._run, self._names = run, names
        self._agents: dict[str, dict[str, Any]] = {}
        self._words, self._meanings, self._texts = _numbering(), _numbering(), _numbering()
        self._edges: list[list[int]] = []
        self._games = {name: array("I") for name in ("game", "speaker", "hearer", "word", "individual", "answer")}
        self._messages: dict[int, list[list[Any]]] = {}
        self._revisions: list[list[Any]] = []
        self._drifts: list[list[Any]] = []
        self._curves: list[schema.Measurements] = []
        self._listed = 0
        self._counts_own_members = True
        for happening in History(run.home).read():
            if isinstance(happening, Exchange):
                self._add_exchange(happening)
            else:
                self._add_event(happening)

    def index(self) -> PageJson:
        settings, document = self._run.manifest.settings, self._run.result()
        result = schema.SocietySummary.read(document) if document else None
        self._place(is_round=not settings.get("edges") and settings.get("network") in ("complete", "ring", "chain"))
        several_sources = any(each.get("files") or each.get("jids") for each in settings.get("groups") or ())
        return {
            "title": printable(str(settings.get("title") or "A society")),
            "seed": self._run.manifest.seed,
            "finished": bool(result),
            "converged": result.measures.get("converged_at") if result else None,
            "last": max([1, *self._games["game"][-1:], *(int(point["game"] or 0) for point in self._curves[-1:])]),
            "agents": list(self._agents.values()),
            "edges": self._edges,
            "words": list(map(printable, self._words)),
            "texts": list(map(printable, self._texts)),
            "endings": _ENDINGS,
            "replies": ANSWERS,
            "games": {name: _packed(column) for name, column in self._games.items()},
            "messages": self._messages,
            "revisions": self._revisions,
            "drifts": self._drifts,
            "curves": self._curves,
            "beliefs": {agent.name: agent.to_json()["words"] for agent in result.agents} if result else {},
            "scores": {word.word: word.f1 for word in result.words} if result else {},
            "agentScores": {agent.name: agent.f1 for agent in result.agents} if result else {},
            "severalSources": several_sources,
            "countsOwnMembers": self._counts_own_members or not several_sources,
            "notes": result.notes if result else [],
        }

    def _number(self, agent: str) -> int:
        return self._agents[agent]["number"]

    def _individual(self, name: str) -> int:
        return self._names.number(claimed_name(name) if name == UNNAMED else name)

    def _add_exchange(self, exchange: Exchange) -> None:
        claim, answer, row = exchange.claim, exchange.answer, len(self._games["game"])
        values = (
            exchange.game,
            *map(self._number, exchange.agents),
            self._words[exchange.word],
            self._individual(claim.individual) if claim else 0,
            2 * _ENDINGS.index(answer) + bool(claim and claim.holds),
        )
        for column, value in zip(self._games.values(), values, strict=True):
            column.append(value)
        # The page words a claim and its answer by itself, from the columns.
        if len(exchange.messages) > 2 and (speeches := list(exchange.speeches())[2 if claim else 0 :]):
            self._messages[row] = [
                [self._number(speaker), self._texts[speech.sentence], *map(self._group, speech.groups)]
                for speaker, speech in speeches
            ]

    def _group(self, group: NameGroup) -> list[int]:
        """Its heading and its tone, and then its names."""
        self._listed += len(group.names)
        names = group.names if self._listed <= MAX_LISTED_NAMES else ()
        return [self._texts[group.heading], self._texts[group.tone], *map(self._names.number, names)]

    def _add_event(self, event: schema.SocietyEvent) -> None:
        match event:
            case schema.Joined(agent=name, elder=elder):
                number = len(self._agents)
                place = self._agents[elder]["place"] if elder else number
                known = {"name": printable(name), "group": printable(event.group), "lying": event.lying}
                known |= {"member": printable(event.member), "elder": self._number(elder) if elder else None}
                self._agents[name] = known | {"number": number, "place": place, "joined": event.game, "left": None}
                self._edges += [[number, self._number(peer), event.game] for peer in event.links]
            case schema.Left(agent=name):
                self._agents[name] |= {"left": event.game, "silent": event.silent}
                self._edges += [[*map(self._number, pair), event.game] for pair in event.links]
            case schema.Drifted():
                self._drifts.append(
                    [
                        event.game,
                        self._words[event.word],
                        printable(event.meaning),
                        list(map(printable, event.groups)),
                    ]
                )
            case schema.Revised():
                who = (
                    self._number(event.agent),
                    self._words[event.word],
                    event.cause,
                    event.peer and printable(event.peer),
                )
                what = self._meanings[event.meaning], self._texts[event.definition], event.members
                self._counts_own_members &= event.compared is not None
                self._revisions.append([event.game, *who, *what])
            case schema.Measured():
                self._curves.append({"game": event.game, **event.values})

    def _place(self, *, is_round: bool) -> None:
        """Give each agent a point in the drawing of the network. A successor takes its elder's."""
        agents = list(self._agents.values())
        places = list(dict.fromkeys(agent["place"] for agent in agents))
        turns = (2 * math.pi * at / len(places) for at in range(len(places)))
        points: Any = {place: (math.sin(turn), -math.cos(turn)) for place, turn in zip(places, turns, strict=True)}
        if not is_round and places:
            import networkx as nx  # It is slow to import, and no other page needs it.

            graph = nx.Graph()
            graph.add_nodes_from(places)
            graph.add_edges_from(
                (agents[first]["place"], agents[second]["place"]) for first, second, _ in self._edges
            )
            points = nx.spring_layout(graph, iterations=max(5, min(100, 20_000 // len(places))), seed=0)
        for agent in agents:
            agent["x"], agent["y"] = (round(float(part), 3) for part in points[agent["place"]])


def _packed(column: "array[int]") -> dict[str, Any]:
    width = np.min_scalar_type(max(column, default=0)).itemsize
    return {"width": width, "data": base64.b64encode(np.array(column, dtype=f"<u{width}").tobytes()).decode()}
