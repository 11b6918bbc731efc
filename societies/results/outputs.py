"""What a finished society is written as: result.json, two tables, and an ontology for each agent."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...base.tables import inert, inert_iri, table_text
from ...ontologies.knowledge_base import Definition
from ...ontologies.model.concepts import length
from ...ontologies.notation import manchester
from ...ontologies.writing.owl import definitions_turtle
from ...runs.memory import fresh_iri, provenance
from .. import schema
from ..learning.agent import Agent
from ..learning.lessons import word_iri
from ..society import Society
from .dissent import Camp, Stance
from .measures import converged_at
from .scoring import Scorer


class Outputs:
    def __init__(self, society: Society, scorer: Scorer) -> None:
        self._society, self._scorer, self._world = society, scorer, society.world
        self._stances = {
            name: [Stance.of(agent, word) for word in society.world.words if word in agent.lexicon.entries]
            for name, agent in society.agents.items()
        }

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
            | {"converged_at": converged_at(curves, world.spec.converged)},
            words=list(map(self._word, world.words)),
            agents=[
                schema.AgentSummary(
                    name=name,
                    group=agent.group.name,
                    lying=agent.group.lying,
                    f1=self._scorer.society([agent]),
                    words={stance.word: stance.record() for stance in self._stances[name]},
                )
                for name, agent in self._society.agents.items()
            ],
            curves=list(curves),
            held_out=world.held_out_iris(),
            notes=list(notes),
            seconds=round(seconds, 3),
        )

    def files(self) -> dict[str, str]:
        disputes = (row for stances in self._stances.values() for each in stances for row in each.rows())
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
        definitions = {}
        for stance in self._stances[agent.name]:
            word, (witnesses, labels) = stance.word, agent.lexicon.camp(stance.word)
            others = tuple(witness.name for witness in witnesses if witness.name != agent.name)
            own = Camp(others, labels, agent.lexicon.entries[word].definition)
            for camp in (own, *stance.rivals):
                sides = (
                    origins[sorted(i for i in camp.labels if camp.labels[i] is side)] for side in (True, False)
                )
                concept = agent.view.in_source_terms(camp.definition)
                label = word if camp is own else f"{word} as {camp.witnesses[0]} means it"
                recorded = provenance(kb, word_iri(word), camp.witnesses, *sides)
                definitions[fresh_iri(kb, word_iri(word), concept)] = Definition(concept, label, recorded)
        imports = [source.base for source in kb.sources[: len(kb.ontology_iris)]]
        iri = f"urn:ostend:agent:{agent.name}"
        return definitions_turtle(definitions, kb.vocabulary, imports=imports, ontology_iri=iri)


def _csv(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    guards = [inert_iri if column == "individual" else inert for column in heading]
    return table_text([guard(cell) for guard, cell in zip(guards, row, strict=True)] for row in (heading, *rows))
