"""What a finished society is written as: result.json, two tables, and an ontology for each agent."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ..agents.learner.memory import fresh_iri, provenance
from ..alignments.sssom import inert
from ..ontologies.knowledge_base import Definition
from ..ontologies.model.concepts import length
from ..ontologies.notation import manchester
from ..ontologies.owl import definitions_turtle
from ..ontologies.reading.terms import OSTEND, OWL, TYPE
from . import schema, trust
from .agent import Agent
from .lessons import word_iri
from .lexicon import Camp
from .measures import Scorer, converged_at
from .society import Society
from .views import in_source_terms

_REAL = 0.1
"""Dissent counts as a meaning when a definition gets at most this share of its labels wrong."""


@dataclass(frozen=True)
class Standing:
    """Where one agent stands on one word, among its witnesses."""

    agent: Agent
    word: str
    rivals: list[Camp]
    dissenters: list[str]
    core: list[int]
    disputed: list[int]

    @classmethod
    def of(cls, agent: Agent, word: str) -> "Standing":
        """The disputed part is where labels or meanings differ. The core is the members elsewhere."""
        lexicon, scope = agent.lexicon, agent.view.scope
        camps, own = list(lexicon.other_meanings(word)), lexicon.covered(lexicon.entries[word].definition)
        rivals = [
            c for c in camps if trust.errors(c.labels, lexicon.covered(c.definition)) <= _REAL * len(c.labels)
        ]
        said = np.zeros((2, len(own)), dtype=np.bool_)
        for witness in lexicon.witnesses(word):
            said[np.array(list(witness.labels.values()), dtype=np.int64), list(witness.labels)] = True
        disputed = np.any(
            [said[0] & said[1], *(lexicon.covered(camp.definition) != own for camp in rivals)], axis=0
        )
        core, disputed = (
            np.flatnonzero(bits[: len(scope.names)] & scope.topics) for bits in (own & ~disputed, disputed)
        )
        dissenters = sorted({name for camp in camps for name in camp.witnesses})
        return cls(agent, word, rivals, dissenters, core.tolist(), disputed.tolist())

    def record(self) -> schema.Belief:
        vocabulary, entry = self.agent.view.vocabulary, self.agent.lexicon.entries[self.word]
        camp, labels = self.agent.lexicon.camp(self.word)
        return schema.Belief(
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
        witnesses, iris = self.agent.lexicon.witnesses(self.word), self.agent.view.scope.index.individuals
        for part, individuals in (("core", self.core), ("disputed", self.disputed)) if self.disputed else ():
            for at in individuals:
                sides = (sorted({w.name for w in witnesses if w.labels.get(at) is side}) for side in (True, False))
                yield self.agent.name, self.word, iris[at], part, *map(" ".join, sides)


class Outputs:
    def __init__(self, society: Society, scorer: Scorer) -> None:
        self._society, self._scorer, self._world = society, scorer, society.world
        self._standings = {
            name: [Standing.of(agent, word) for word in society.world.words if word in agent.lexicon.entries]
            for name, agent in society.agents.items()
        }

    def result(self, curves: Sequence[schema.Values], seconds: float) -> schema.SocietyResult:
        world, last = self._world, curves[-1]
        notes = (f"{s.kb.sources[0].path.name}: {note}" for s in world.distinct_sources for note in s.kb.notes)
        return schema.SocietyResult(
            title=world.spec.title,
            seed=world.seed,
            games=self._society.game,
            success=last["success"],
            f1=schema.Scores(alone=last["f1_alone"], society=last["f1"], pooled=last["f1_pooled"]),
            measures={name: value for name, value in last.items() if name != "game"}
            | {"converged_at": converged_at(curves, world.spec.converged)},
            words=list(map(self._word, world.words)),
            agents=[
                schema.Member(
                    name=name,
                    group=agent.group.name,
                    lying=agent.group.lying,
                    f1=self._scorer.society([agent]),
                    words={standing.word: standing.record() for standing in self._standings[name]},
                )
                for name, agent in self._society.agents.items()
            ],
            curves=list(curves),
            held_out=world.held_out_iris(),
            notes=list(notes),
            seconds=round(seconds, 3),
        )

    def files(self) -> dict[str, str]:
        disputes = (row for standings in self._standings.values() for each in standings for row in each.rows())
        return {
            "predictions.csv": _csv(("agent", "word", "individual"), self._predictions()),
            "disputes.csv": _csv(("agent", "word", "individual", "part", "for", "against"), disputes),
            **{f"agents/{name}.ttl": self._ontology(agent) for name, agent in self._society.agents.items()},
        }

    def _word(self, word: str) -> schema.WordSummary:
        society, senses = self._society, dict[bytes, list[Agent]]()
        for name, agent in society.agents.items():
            if word in society.meanings[name]:
                senses.setdefault(society.meanings[name][word][self._world.common].tobytes(), []).append(agent)
        meanings = []
        for members, agents in sorted(senses.items(), key=lambda sense: -len(sense[1])):
            briefest = min(agents, key=lambda agent: length(agent.lexicon.entries[word].definition))
            definition = manchester(briefest.lexicon.entries[word].definition, briefest.view.vocabulary)
            meanings.append(
                schema.Sense(agents=[a.name for a in agents], definition=definition, members=sum(members))
            )
        return schema.WordSummary(word=word, f1=self._scorer.society(words=[word]), meanings=meanings)

    def _predictions(self) -> Iterator[tuple[str, str, str]]:
        world = self._world
        held_out = {source: world.held_out_of(source) for source in world.distinct_sources}
        for name, agent in self._society.agents.items():
            iris, meanings = held_out[world.sources[agent.group.name]], self._society.meanings[name]
            for word in filter(meanings.__contains__, world.words):
                yield from (
                    (name, word, iris[at]) for at in np.flatnonzero(meanings[word] & world.held_out).tolist()
                )

    def _ontology(self, agent: Agent) -> str:
        """Its words as classes, recorded as `teach` records them. They are stated in the terms of the agent's
        source, which the file imports, so that any tool can find their members."""
        kb, origins = self._world.sources[agent.group.name].kb, agent.view.scope.origins
        definitions, recorded = {}, list[Triple]()
        for standing in self._standings[agent.name]:
            word, (camp, labels) = standing.word, agent.lexicon.camp(standing.word)
            own = Camp(
                tuple(w.name for w in camp if w.name != agent.name), labels, agent.lexicon.entries[word].definition
            )
            for each in (own, *standing.rivals):
                sides = (
                    origins[sorted(i for i in each.labels if each.labels[i] is side)] for side in (True, False)
                )
                concept = in_source_terms(agent.view, each.definition)
                label = word if each is own else f"{word} as {each.witnesses[0]} means it"
                iri = fresh_iri(kb, word_iri(word), concept)
                definitions[iri] = Definition(concept, label)
                for name, texts in provenance(kb, word_iri(word), each.witnesses, *sides).items():
                    subject, verb = NamedNode(iri), NamedNode(OSTEND + name)
                    recorded.append(Triple(verb, NamedNode(TYPE), NamedNode(OWL + "AnnotationProperty")))
                    recorded += (Triple(subject, verb, Literal(text)) for text in texts)
        imports = [source.base for source in kb.sources[: len(kb.ontology_iris)]]
        classes = definitions_turtle(
            definitions, kb.vocabulary, imports=imports, ontology_iri=f"urn:ostend:agent:{agent.name}"
        )
        # The labels are most of the file, and pyoxigraph writes them many times faster than rdflib.
        return classes + (serialize(dict.fromkeys(recorded), format=RdfFormat.TURTLE) or b"").decode()


def _csv(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in (heading, *rows))
    return text.getvalue()
