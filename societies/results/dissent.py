"""Where an agent stands on a word: its agreed core, its disputed part, who dissents, and what they mean."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...ontologies.model.concepts import Concept
from ...ontologies.notation import manchester
from .. import schema
from ..learning import trust
from ..learning.agent import Agent
from ..learning.lexicon import Lexicon

_ATTESTED = 30
"""With fewer labels, a definition might fit a faction by luck."""
_MOST_RIVALS = 3


@dataclass(frozen=True, slots=True)
class Camp:
    """Witnesses that mean the same, with the definition that their labels give."""

    witnesses: tuple[str, ...]
    labels: trust.Labelling
    definition: Concept


def _rivals(lexicon: Lexicon, dissenters: list[trust.Witness]) -> Iterator[Camp]:
    """The groups of dissenters whose labels a definition explains, and who so have a meaning of their own."""
    for faction in trust.factions(dissenters, trust.SLIPS)[:_MOST_RIVALS]:
        if len(labels := trust.vote(faction)) >= _ATTESTED:
            definition = lexicon.fit(labels, None)
            if trust.errors(labels, lexicon.covered(definition)) <= trust.SLIPS * sum(labels.values()):
                yield Camp(tuple(sorted({witness.name for witness in faction})), labels, definition)


@dataclass(frozen=True)
class Stance:
    agent: Agent
    word: str
    rivals: list[Camp]
    dissenters: list[str]
    core: list[int]
    disputed: list[int]

    @classmethod
    def of(cls, agent: Agent, word: str) -> "Stance":
        """The disputed part is where labels or meanings differ. The core is the members elsewhere."""
        lexicon, scope = agent.lexicon, agent.view.scope
        (camp, labels), dissenters, own = lexicon.camp(word), lexicon.dissenters(word), lexicon.members(word)
        # A witness that contradicts nearly every label is left out here, or everything would count as disputed.
        heard = [each for each in dissenters if trust.disagreement(each.labels, labels) < 1 - trust.SLIPS]
        rivals = list(_rivals(lexicon, heard))
        disputed = np.zeros(len(own), dtype=np.bool_)
        for witness in (*camp, *heard):
            individuals = list(witness.labels)
            disputed[individuals] |= own[individuals] != list(witness.labels.values())
        for rival in rivals:
            disputed |= lexicon.covered(rival.definition) != own
        parts = (
            np.flatnonzero(bits[: len(scope.names)] & scope.topics).tolist() for bits in (own & ~disputed, disputed)
        )
        return cls(agent, word, rivals, sorted({each.name for each in dissenters}), *parts)

    def record(self) -> schema.WordUsage:
        vocabulary, entry = self.agent.view.vocabulary, self.agent.lexicon.entries[self.word]
        camp, labels = self.agent.lexicon.camp(self.word)
        return schema.WordUsage(
            definition=manchester(entry.definition, vocabulary),
            labels=len(labels),
            teachers=entry.teachers,
            witnesses={each.name: round(each.weight, 2) for each in camp[::-1] if each.name != self.agent.name},
            core=len(self.core),
            disputed=len(self.disputed),
            dissenters=self.dissenters,
            other_meanings=[
                schema.OtherMeaning(
                    witnesses=list(camp.witnesses), definition=manchester(camp.definition, vocabulary)
                )
                for camp in self.rivals
            ],
        )

    def rows(self) -> Iterator[tuple[str, ...]]:
        """Its lines of disputes.csv, of which a word that is not in dispute has none."""
        witnesses, iris = self.agent.lexicon.witnesses(self.word), self.agent.view.scope.index.individuals
        for part, individuals in (("core", self.core), ("disputed", self.disputed)) if self.disputed else ():
            for at in individuals:
                sides = (sorted({w.name for w in witnesses if w.labels.get(at) is side}) for side in (True, False))
                yield self.agent.name, self.word, iris[at], part, *map(" ".join, sides)
