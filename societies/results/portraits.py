"""What one member makes of each word at the end: for result.json, the two tables and its ontology."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ...base.tables import inert, inert_iri, table_text
from ...ontologies.knowledge_base import Definition
from ...ontologies.model.concepts import Concept
from ...ontologies.writing.owl import definitions_turtle
from ...runs.memory import fresh_iri, provenance
from .. import schema
from ..environment.world import World
from ..learning.agent import Agent
from ..learning.lessons import word_iri
from ..player import Player
from .dissent import Camp, Stance


class Portrait:
    """Only ostend's own member keeps an account of who said what, so only it has disputes and other meanings."""

    def __init__(self, player: Player, world: World) -> None:
        self._player, self._world = player, world
        self._words = [word for word in world.words if word in player.meant]
        member = player.member
        self._stances = {word: Stance.of(member, word) for word in self._words} if isinstance(member, Agent) else {}

    def usage(self) -> dict[str, schema.WordUsage]:
        player = self._player
        return {
            word: self._stances[word].record()
            if self._stances
            else schema.WordUsage(definition=player.meant[word][1].definition, labels=player.labels_of(word))
            for word in self._words
        }

    def disputes(self) -> Iterator[tuple[str, ...]]:
        return (row for stance in self._stances.values() for row in stance.rows())

    def predictions(self) -> Iterator[tuple[str, str, str]]:
        player, world = self._player, self._world
        source = world.ontologies[player.group.name]
        held = source.topics & world.held_out[source.numbers]
        for word in self._words:
            for at in np.flatnonzero(player.meant[word][1].covered & held).tolist():
                yield player.name, word, source.kb.index.individuals[at]

    def ontology(self) -> str | None:
        """Its words as classes, recorded as `teach` records them. None if it describes no word by an expression.

        They are stated in the terms of the member's source, which the file imports, so that any tool can find
        their members.
        """
        player = self._player
        kb, origins = self._world.ontologies[player.group.name].kb, player.view.scope.origins
        definitions = {}
        for word in self._words:
            for rank, camp in enumerate(self._camps(word)):
                sides = (
                    origins[sorted(i for i in camp.labels if camp.labels[i] is side)] for side in (True, False)
                )
                concept = player.view.in_source_terms(camp.definition)
                label = f"{word} as {camp.witnesses[0]} means it" if rank else word
                recorded = provenance(kb, word_iri(word), camp.witnesses, *sides)
                definitions[fresh_iri(kb, word_iri(word), concept)] = Definition(concept, label, recorded)
        if not (definitions or isinstance(player.member, Agent)):
            return None
        imports = [source.base for source in kb.sources[: len(kb.ontology_iris)]]
        iri = f"urn:ostend:agent:{player.name}"
        return definitions_turtle(definitions, kb.vocabulary, imports=imports, ontology_iri=iri)

    def _camps(self, word: str) -> list[Camp]:
        """The member's own meaning, and then any others that it knows of."""
        if not isinstance(definition := self._player.meant[word][0], Concept):
            return []
        if (stance := self._stances.get(word)) is None:
            return [Camp((), {}, definition)]
        witnesses, labels = stance.agent.lexicon.camp(word)
        others = tuple(witness.name for witness in witnesses if witness.name != self._player.name)
        return [Camp(others, labels, definition), *stance.rivals]


def files_of(portraits: Mapping[str, Portrait]) -> dict[str, str]:
    predictions = (row for each in portraits.values() for row in each.predictions())
    disputes = (row for each in portraits.values() for row in each.disputes())
    return {
        "predictions.csv": _csv(("agent", "word", "individual"), predictions),
        "disputes.csv": _csv(("agent", "word", "individual", "part", "for", "against"), disputes),
        **{f"agents/{name}.ttl": text for name, each in portraits.items() if (text := each.ontology())},
    }


def _csv(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    guards = [inert_iri if column == "individual" else inert for column in heading]
    return table_text([guard(cell) for guard, cell in zip(guards, row, strict=True)] for row in (heading, *rows))
