"""The rounds of linking: learn from the links so far, propose more pairs, weigh them all, and choose again."""

from dataclasses import dataclass

import numpy as np

from ..ontologies.index import Bits, Floats, Ids, unpack
from ..ontologies.vocabulary import Vocabulary
from .arrays import ranks, sums
from .candidates import find_candidates
from .class_evidence import class_evidence
from .neighbour_evidence import NO_SUPPORT, Adjacency, NeighbourEvidence, NeighbourModel
from .one_to_one import one_to_one
from .profiles import Profiles, Texts, profiles_of
from .value_evidence import ValueEvidence, ValueModel

SURE = float(np.log(9))
"""The log-odds that a link needs: a confidence of 0.9."""
MAX_ROUNDS = 10
_SETTLED = 0.001
_LEAST_UNSHARED = 0.1
"""However many are linked, this share of each kind is assumed to have no partner."""
_WINDOW = 4
_CERTAIN = 1000.0


@dataclass(frozen=True, slots=True, eq=False)
class Weighing:
    """Every pair that was compared in the last round, with its evidence."""

    profiles: tuple[Profiles, Profiles]
    edges: tuple[Adjacency, Adjacency]
    texts: Texts
    pairs: Ids
    own_log_odds: Floats
    """Before the pairs compete."""
    log_odds: Floats
    same_iri: Bits
    values: ValueEvidence
    neighbours: NeighbourEvidence


def weigh_pairs(teacher: Vocabulary, learner: Vocabulary, seed: int) -> Weighing:
    rng = np.random.default_rng(seed)
    first, second, texts = profiles_of(teacher, learner)
    edges = Adjacency(teacher.index), Adjacency(learner.index)
    ids = learner.index.ids
    given = np.unique(
        np.array([i << 32 | ids[iri] for iri, i in teacher.index.ids.items() if iri in ids], np.int64)
    )
    found = find_candidates(first, second, texts, rng)
    alike = np.union1d(found.pairs, given)
    links = np.union1d(found.pairs[found.anchors], given)
    plausible = found.pairs[found.plausible]
    links = np.union1d(links, plausible[NeighbourModel(*edges, links).adjoins_link(plausible)])
    links = links[_is_best(links, np.isin(links, given).astype(np.float64))]
    odds, support = np.full(len(links), SURE), NO_SUPPORT
    model = ValueModel(first, second, texts, links, rng)
    for round_ in range(1, MAX_ROUNDS + 1):
        graph = NeighbourModel(*edges, links, odds, support)
        pairs = np.unique(np.concatenate([alike, links, graph.proposals()]))
        same_iri = np.isin(pairs, given)
        prior, populations = _prior(first, second, pairs, links)
        linked = np.isin(pairs, links)
        values, neighbours = model.evidence(pairs, linked), graph.evidence(pairs, populations)
        own = (
            prior
            + neighbours.against
            + class_evidence(first.classes, second.classes, pairs, linked)
            + _CERTAIN * same_iri
        )
        own += sum(sums(each.candidates, each.weights, len(pairs)) for each in (values, neighbours))
        own -= _overconfidence(first, second, pairs, linked, own)
        log_odds = one_to_one(pairs, own)
        chosen = (log_odds > 0) & _is_best(pairs, log_odds)
        changes = len(np.setxor1d(links, pairs[chosen]))
        links, odds = pairs[chosen], log_odds[chosen]
        if round_ == MAX_ROUNDS or (round_ > 1 and changes <= _SETTLED * len(links)):
            log_odds[(log_odds > 0) & ~chosen] = 0
            return Weighing((first, second), edges, texts, pairs, own, log_odds, same_iri, values, neighbours)
        owed = chosen[neighbours.candidates]
        keys = edges[0].keys[neighbours.ours[owed]]
        support = np.sort(keys), neighbours.weights[owed][np.argsort(keys)]
    raise AssertionError("the last round returns")


def _is_best(pairs: Ids, scores: Floats) -> Bits:
    ours, theirs = unpack(pairs)
    return (ranks(ours, scores) == 0) & (ranks(theirs, scores) == 0)


def _overconfidence(first: Profiles, second: Profiles, pairs: Ids, linked: Bits, log_odds: Floats) -> Floats:
    """How far to lower the log-odds of each kind, because their parts are not independent.

    A linked individual's runner-up shows how high a wrong pair scores for an individual with no partner. The
    threshold rises until such pairs would be under a tenth of the links just above it.
    """
    ours, theirs = unpack(pairs)
    kinds, lowered = first.kinds[ours], np.zeros(len(pairs))
    rivals = np.isin(ours, ours[linked]) & ~linked
    rivals &= ranks(ours, np.where(rivals, log_odds, -np.inf)) == 0
    bars = SURE + np.arange(0, 60, 0.5)
    for kind in np.unique(kinds[linked]):
        links = linked & (kinds == kind)
        others = np.count_nonzero(second.kinds == np.bincount(second.kinds[theirs[links]]).argmax())
        unlinked = np.count_nonzero(first.kinds == kind) - links.sum(), max(others - links.sum(), 0)
        scale = unlinked[0] / links.sum() * unlinked[1] / others
        false, found = (
            np.diff(np.searchsorted(np.sort(log_odds[rows]), [bars, bars + _WINDOW]), axis=0)[0]
            for rows in (rivals & (kinds == kind), links)
        )
        lowered[kinds == kind] = bars[np.argmax(scale * false <= 0.1 * found + 0.5)] - SURE
    return lowered


def _prior(first: Profiles, second: Profiles, pairs: Ids, links: Ids) -> tuple[Floats, Floats]:
    """Each pair's prior log-odds, from how many of its kinds are linked, and the size of the larger kind."""
    log_odds, populations = np.zeros(len(pairs)), np.zeros(len(pairs))
    for side, end, linked in zip((first, second), unpack(pairs), unpack(links), strict=True):
        sizes = np.bincount(side.kinds)
        shared = np.bincount(side.kinds[linked], minlength=len(sizes))
        unshared = np.maximum(sizes - shared, _LEAST_UNSHARED * sizes + 1)
        log_odds += (np.log(shared + 0.01) / 2 - np.log(unshared))[side.kinds[end]]
        populations = np.maximum(populations, sizes[side.kinds[end]])
    return log_odds, populations
