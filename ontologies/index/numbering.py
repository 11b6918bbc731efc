"""Ids for individuals that depend on what the graph says, and not on how it was written."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..model.iris import BLANK, NIL, OWL
from ..reading.entities import Entities
from ..reading.triples import Triples
from . import Ids
from .matrices import from_rows

_REFINEMENTS = 32


@dataclass(frozen=True)
class Numbering:
    individuals: tuple[str, ...]
    named_count: int
    aliases: dict[str, int]
    ids: Ids
    """For each node of the graph, or -1."""


def number_individuals(triples: Triples, entities: Entities) -> Numbering:
    """Individuals that owl:sameAs joins get one id, under the first of their IRIs."""
    names, size = triples.names, len(triples.names)
    # rdf:nil counts as a blank node, or any two ontologies with lists would seem to share an individual.
    anonymous = triples.blanks | triples.named(NIL)
    named = sorted(np.flatnonzero(entities.individuals & ~anonymous).tolist(), key=names.__getitem__)
    blank = np.flatnonzero(entities.individuals & anonymous)
    if len(blank):
        blank = blank[np.argsort(_fingerprints(triples, entities, named)[blank], kind="stable")]
    nodes = np.concatenate([np.array(named, dtype=np.int64), blank])
    same = triples.linked(OWL + "sameAs")
    same = same[entities.individuals[same].all(axis=1)]
    groups = connected_components(from_rows(same, size), directed=False)[1][nodes]
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    ids = np.full(size, -1)
    ids[nodes] = np.searchsorted(kept, firsts)[group_of]
    named_count = int(np.searchsorted(kept, len(named)))
    individuals = [names[node] for node in nodes[kept[:named_count]].tolist()]
    individuals += [f"{BLANK}b{number}" for number in range(len(kept) - named_count)]
    merged = np.setdiff1d(np.arange(len(named)), kept)
    return Numbering(tuple(individuals), named_count, {names[n]: int(ids[n]) for n in nodes[merged].tolist()}, ids)


def _fingerprints(triples: Triples, entities: Entities, named: list[int]) -> np.ndarray:
    """A hash of each blank node's surroundings, by colour refinement. Nodes with equal hashes are alike."""
    blanks = triples.blanks
    colours = np.zeros(len(blanks), dtype=np.uint64)
    colours[named] = np.arange(1, len(named) + 1, dtype=np.uint64)
    types = entities.types[blanks[entities.types[:, 0]] & ~blanks[entities.types[:, 1]]]
    np.add.at(colours, types[:, 0], _hashes([triples.names[node] for node in types[:, 1].tolist()]))
    for iri, rows in entities.values.items():
        rows = rows[blanks[rows[:, 0]]]
        np.add.at(colours, rows[:, 0], _hashes([f"{iri} {triples.literals[n]}" for n in rows[:, 1].tolist()]))
    edges = []
    for iri, rows in entities.links.items():
        for direction, oriented in ((">", rows), ("<", rows[:, ::-1])):
            if len(oriented := oriented[blanks[oriented[:, 0]]]):
                edges.append((oriented, _hashes([direction + iri])))
    distinct = 0
    for _ in range(_REFINEMENTS):
        refined = np.where(blanks, _mixed(colours), colours)
        for rows, label in edges:
            np.add.at(refined, rows[:, 0], _mixed(colours[rows[:, 1]] ^ label))
        colours, previous = refined, distinct
        if (distinct := len(np.unique(colours[blanks & entities.individuals]))) == previous:
            break
    return colours


def _hashes(texts: list[str]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), dtype="<u8")


def _mixed(numbers: np.ndarray) -> np.ndarray:
    for _ in range(2):
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return numbers
