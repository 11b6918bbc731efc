"""What a finished society is written as: result.json, two tables, and an ontology for each agent."""

import math
from collections.abc import Sequence

from .. import schema
from ..apart.remote import RemotePlayer
from ..player import Player, Silent
from ..society import Society
from .measures import convergence
from .portraits import Portrait, files_of
from .scoring import Scorer


class Outputs:
    """A member that runs apart writes its own files, and tells only its part of result.json."""

    def __init__(self, society: Society, scorer: Scorer) -> None:
        self._society, self._scorer, self._world = society, scorer, society.world
        self._portraits: dict[str, Portrait] = {}
        self._usage: dict[str, dict[str, schema.WordUsage]] = {}
        for name, player in list(society.players.items()):
            if isinstance(player, Player):
                self._portraits[name] = Portrait(player, society.world)
                self._usage[name] = self._portraits[name].usage()
            elif isinstance(player, RemotePlayer):
                try:
                    self._usage[name] = player.finish()
                except Silent:
                    society.lose(name)

    def result(self, curves: Sequence[schema.Measurements], seconds: float) -> schema.SocietySummary:
        world, last = self._world, curves[-1]
        notes = (f"{s.kb.sources[0].path.name}: {note}" for s in world.distinct_sources for note in s.kb.notes)
        return schema.SocietySummary(
            title=world.spec.title,
            seed=world.seed,
            games=self._society.game,
            success=last["success"],
            f1=schema.Scores(alone=last["f1_alone"], society=last["f1"], pooled=last["f1_pooled"]),
            measures={name: value for name, value in last.items() if name != "game"}
            | convergence(curves, world.spec.converged),
            words=list(map(self._word, world.words)),
            agents=[
                schema.AgentSummary(
                    name=name,
                    group=player.group.name,
                    lying=player.group.lying,
                    f1=None if player.on_demand else self._scorer.society([player]),
                    words=self._usage[name],
                    member=player.kind,
                )
                for name, player in self._society.players.items()
            ],
            curves=list(curves),
            held_out=world.held_out_iris(),
            notes=[*notes, *self._society.losses],
            seconds=round(seconds, 3),
        )

    def files(self) -> dict[str, str]:
        return files_of(self._portraits)

    def _word(self, word: str) -> schema.WordSummary:
        society, senses = self._society, dict[bytes, list[str]]()
        for name, meanings in society.meanings.items():
            if word in meanings:
                senses.setdefault(self._world.sense(meanings[word]), []).append(name)
        found = [self._sense(word, names) for names in sorted(senses.values(), key=lambda names: -len(names))]
        return schema.WordSummary(word=word, f1=self._scorer.society(words=[word]), meanings=found)

    def _sense(self, word: str, names: list[str]) -> schema.Sense:
        revisions = {name: self._society.definitions[name][word] for name in names}
        by = min(names, key=lambda name: revisions[name].length or math.inf)
        members = int(self._society.meanings[by][word].sum())
        return schema.Sense(agents=names, definition=revisions[by].definition, members=members, by=by)
