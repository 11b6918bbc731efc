"""Decisions that name a term which its ontology has since made obsolete, or dropped."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...ontologies.model.relations import Entity
from ...ontologies.vocabulary import Vocabulary
from ..correspondences import Comparison
from ..entities import entities_of, signature
from ..outline import Outline
from .candidates import LIKELY, CandidateRow, RowKey
from .decisions import Decision

_LONGEST_SUCCESSION = 20


@dataclass(frozen=True, slots=True)
class LostTerm:
    """Side 0 is the teacher's."""

    side: int
    entity: Entity
    is_gone: bool
    replacements: tuple[Entity, ...] = ()


@dataclass(frozen=True, slots=True)
class Stale:
    decision: Decision
    term: LostTerm
    successors: tuple[RowKey, ...]
    """The rows that may stand in its place. A decision on any of them settles it."""


class Releases:
    """The terms that the two ontologies now have."""

    def __init__(self, teacher: Outline, learner: Vocabulary) -> None:
        self._known = {entry.entity for entry in teacher}, set(entities_of(learner.index))
        self._obsolete: tuple[Mapping[str, Sequence[str]], ...] = (
            {entry.iri: entry.replaced_by for entry in teacher if entry.is_deprecated},
            {iri: learner.describe(iri).replaced_by for iri in learner.index.deprecated},
        )

    def lost(self, key: RowKey) -> list[LostTerm]:
        return [
            LostTerm(side, name, name not in self._known[side], self._replacements(side, name))
            for side, name in [(0, key[0]), *((1, each) for each in signature(key[2]))]
            if name not in self._known[side] or name.iri in self._obsolete[side]
        ]

    def sorted_out(
        self, standing: Mapping[RowKey, Decision], candidates: Sequence[CandidateRow]
    ) -> tuple[dict[RowKey, Decision], list[Stale]]:
        """The decisions that still apply, and the stale ones that nobody has settled."""
        lost = {key: terms for key in standing if (terms := self.lost(key))}
        live = {key: each for key, each in standing.items() if key not in lost}
        decided = {key for key, each in live.items() if each.verdict != "withdrawn"}
        rows = [
            *(key for key in decided if live[key].verdict == "accepted"),
            *(c.key for c in candidates if not c.rejected),
        ]
        at_end: dict[tuple[int, object], RowKey] = {}
        for key in reversed(rows) if lost else ():
            if key[1] is Comparison.EQUIVALENT:
                at_end[0, key[0]] = at_end[1, key[2]] = key
        found = (
            Stale(standing[key], terms[0], tuple(self._successors(key, terms, at_end)))
            for key, terms in lost.items()
            if standing[key].verdict != "withdrawn"
        )
        return live, [each for each in found if not _is_settled(each, live)]

    def _successors(
        self, key: RowKey, terms: Sequence[LostTerm], at_end: Mapping[tuple[int, object], RowKey]
    ) -> Iterator[RowKey]:
        """The row with the stated replacements, or else the one that its remaining end now has."""
        source, comparison, target = key
        stated = {term.side: term.replacements for term in terms}
        if all(stated.values()) and (isinstance(target, Entity) or 1 not in stated):
            yield from ((a, comparison, b) for a in stated.get(0, [source]) for b in stated.get(1, [target]))
        elif len(stated) == 1 and (row := at_end.get((1, target) if 0 in stated else (0, source))):
            yield row

    def _replacements(self, side: int, name: Entity) -> tuple[Entity, ...]:
        """A replacement may have been replaced in turn."""
        obsolete, iris = self._obsolete[side], [name.iri]
        for _ in range(_LONGEST_SUCCESSION):
            iris = list(dict.fromkeys(new for iri in iris for new in obsolete.get(iri, [iri])))
        entities = (type(name)(iri) for iri in iris if iri not in obsolete)
        return tuple(each for each in entities if each in self._known[side])


def with_successors(candidates: Sequence[CandidateRow], stale: Sequence[Stale]) -> list[CandidateRow]:
    """A replacement need not mean the same, so it is only proposed. After a rejection it waits outside."""
    rows = {each.key: each for each in candidates}
    for each in stale:
        for key in each.successors if each.term.replacements else ():
            row = rows.get(key) or CandidateRow(*key, LIKELY, rejected=True)
            if each.decision.verdict == "rejected":
                rows[key] = row.refused("a reviewer rejected the row that it replaces")
            else:
                rows[key] = replace(row, reason="it replaces a row with an obsolete term, and needs a new decision")
    return list(rows.values())


def _is_settled(stale: Stale, live: Mapping[RowKey, Decision]) -> bool:
    """Where the ontology names no replacement, only a later decision can have been meant as one."""
    since = 0 if stale.term.replacements else stale.decision.time
    decisions = (live[key] for key in stale.successors if key in live)
    return any(each.verdict != "withdrawn" and each.time >= since for each in decisions)
