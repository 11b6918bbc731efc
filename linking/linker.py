"""The rounds of linking: learn from the links so far, propose more pairs, weigh them all, and choose again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..base.collector import without_garbage_collection
from ..base.embeddings import Embed
from ..ontologies.index import Bits, Floats, Ids, pack, unpack
from ..ontologies.model.iris import ROW
from ..ontologies.vocabulary import Vocabulary
from .arrays import NO_IDS, Singles, among, distinct, is_best, maxima, sample, sums
from .candidates import find_candidates
from .census import Census
from .class_evidence import class_evidence
from .comparisons import Comparison, record
from .measures import choose_measures
from .neighbour_evidence import NO_SUPPORT, Adjacency, NeighbourEvidence, NeighbourModel
from .one_to_one import with_duplicates
from .profiles import Sides
from .regression import fit
from .value_evidence import ValueModel

MAX_ROUNDS = 25
SPREAD = 0.1
"""How far the links may be expected to move the weight of each kind of evidence from 1."""
ANSWER_SPREAD = 0.25
"""The same for a judge's answers, which are few and right."""
ANCHOR_ODDS = 7.5
"""Half of the first links keep at least these log odds."""
MOST_LIFT = 4.5
SLOPE = 8.0
"""Of close rivals, one loses this much of its log odds for each unit by which its whole record is less alike."""
_CLOSE = 4.0
_MANY_NEIGHBOURS, _MANY_MISSING = 5.0, 2.0
"""Beyond about these log odds, further neighbours that agree, or that one side lacks, add less and less."""
_MANY_ANCHORS = 100
_LEAST_JOINED = 0.2
_FIRST_ODDS = 3.0
_SETTLED = 0.003
_RECORD_WEIGHT = 0.5
"""The whole record repeats what its fields say."""
_FAINT = -2.2
"""A pair with lower log odds teaches nothing."""
_HINT, _SPARSE = -7.0, 0.2
_CERTAIN = 90.0
_EXAMPLES = 60_000


@dataclass(frozen=True, slots=True, eq=False)
class Weighing:
    """Every pair that was compared in a round, with its evidence."""

    pairs: Ids
    features: Singles
    """A row for what each measure says for a link, and one for what each says against; then the rest."""
    weights: Floats
    neighbours: NeighbourEvidence
    again: Floats
    own: Floats
    """The log odds before any answer counts, and before the pairs compete."""
    log_odds: Floats

    @property
    def spread(self) -> Floats:
        """How far answers may move each weight. The last is the constant."""
        return np.append(np.full(len(self.weights) - 1, ANSWER_SPREAD), 8 * ANSWER_SPREAD)

    @property
    def neighbour_weights(self) -> Floats:
        """What each linked neighbour added. A pair's strongest has one weight, and its others another."""
        found = self.neighbours
        best = is_best(found.candidates, found.weights)
        shrunk = self.features[-5] / (sums(found.candidates, found.weights * ~best, len(self.pairs)) + 1e-9)
        return found.weights * np.where(best, self.weights[-6], self.weights[-5] * shrunk[found.candidates])


class Linker:
    """`known` and `denied` are packed and sorted pairs that the user has settled."""

    @without_garbage_collection()
    def __init__(
        self,
        teacher: Vocabulary,
        learner: Vocabulary,
        seed: int = 0,
        *,
        known: Ids = NO_IDS,
        denied: Ids = NO_IDS,
        comparisons: Sequence[Comparison] = (),
        embed: Embed | None = None,
    ) -> None:
        self.vocabularies, self._rng, self._comparisons = (
            (teacher, learner),
            np.random.default_rng(seed),
            comparisons,
        )
        self.sides = Sides.of(teacher, learner, embed)
        self.edges = Adjacency(teacher.index), Adjacency(learner.index)
        self.candidates = find_candidates(self.sides, self._rng)
        ids = learner.index.ids
        equal = [(i, ids[iri]) for iri, i in teacher.index.ids.items() if iri in ids and not iri.startswith(ROW)]
        self.same_iri = distinct(pack(*np.array(equal, np.int64).reshape(-1, 2).T))
        self._known, self._denied = distinct(known, self.same_iri), denied
        self._lift = MOST_LIFT
        self.answers: dict[int, bool] = {}
        self.weighing: Weighing | None = None
        """None until there are links to learn from."""

    def settled(self, truth: bool) -> Ids:
        """The pairs that are known to be links, or known not to be."""
        answered = np.array([pair for pair, answer in self.answers.items() if answer == truth], np.int64)
        return distinct(self._known if truth else self._denied, answered)

    def run(self) -> None:
        """Start from the first links, and go round until the links settle."""
        believed = self._first_links()
        if not len(believed):
            self.weighing = None
            return
        quiet, rivals = self._rivals(believed)
        chosen = believed[sample(len(believed), 1_000, self._rng)]
        self.values = ValueModel(
            self.sides, choose_measures(self.sides, chosen, rivals, self._comparisons, self._rng)
        )
        odds, support = np.full(len(believed), _FIRST_ODDS), NO_SUPPORT
        sources, self._lift = (believed, odds), MOST_LIFT
        for round_ in range(MAX_ROUNDS):
            links = believed[odds > 0]
            graph = NeighbourModel(*self.edges, *sources, support)
            pairs = distinct(
                self.candidates.pairs, believed, graph.proposals(), self.settled(True), self.settled(False)
            )
            chances = np.zeros(len(pairs))
            chances[np.searchsorted(pairs, believed)] = expit(odds)
            census = Census(self.sides.profiles, pairs, chances, quiet, first=round_ == 0)
            self.weighing = found = self._chosen(self._weighed(pairs, chances, census, graph))
            believed, odds = pairs[found.log_odds > _FAINT], found.log_odds[found.log_odds > _FAINT]
            changes = len(np.setxor1d(links, believed[odds > 0], assume_unique=True))
            # After a few rounds, only links that still spread are worth more.
            spreading = round_ < 5 or (odds > 0).sum() > (1 + _SETTLED) * len(links)
            if (round_ and changes <= _SETTLED * len(links)) or not spreading or not (odds > 0).any():
                break
            sources = self._to_spread_from(found)
            owed = among(pairs, sources[0])[found.neighbours.candidates]
            keys = self.edges[0].keys[found.neighbours.ours[owed]]
            support = np.sort(keys), found.neighbour_weights[owed][np.argsort(keys)]

    def reconsider(self) -> None:
        """Take in new answers, without the cost of further rounds."""
        if self.weighing is not None:
            self.weighing = self._chosen(self.weighing)

    def _to_spread_from(self, found: Weighing) -> tuple[Ids, Floats]:
        """While links are sparse, unlikely pairs count too: two that are neighbours are seldom both an accident."""
        kept = found.log_odds > 0
        if kept.sum() < _SPARSE * min(side.size for side in self.edges):
            kept |= (found.log_odds > _HINT) & _bests(found.pairs, found.log_odds).all(axis=0)
        return found.pairs[kept], found.log_odds[kept]

    def _first_links(self) -> Ids:
        known = self.settled(True)
        links = distinct(self.candidates.anchors, known)
        links = distinct(links, self._adjoining(self.candidates.clear, links))
        if self.sides.embed is not None:
            # Names in two languages are less alike than names in one, so the test against luck rejects most.
            # But few lucky pairs are neighbours of one another on both sides.
            mutual = self.candidates.mutual
            joined = self._adjoining(mutual, mutual)
            if len(joined) >= _LEAST_JOINED * len(mutual) + 4:
                links = distinct(links, joined)
        links = links[~among(links, self.settled(False))]
        given = among(links, known)
        return links[given | _bests(links, given.astype(np.float64)).all(axis=0)]

    def _adjoining(self, pairs: Ids, links: Ids) -> Ids:
        return NeighbourModel(*self.edges, links, np.zeros(len(links)), NO_SUPPORT).adjoining(pairs)

    def _rivals(self, links: Ids) -> tuple[int, Ids]:
        """The end whose other candidates are less alike, and so seldom duplicates; and some of those."""
        pairs, found = self.candidates.pairs, []
        links_seen = links[sample(len(links), 1_000, self._rng)]
        for end, own, other in zip(unpack(pairs), unpack(links_seen), self.sides.profiles[::-1], strict=True):
            rivals = pairs[among(end, distinct(own)) & ~among(pairs, links)]
            found.append((np.nansum(record(self.sides, *unpack(rivals)) ** 4) / other.size, rivals))
        quiet = int(found[1][0] < found[0][0])
        return quiet, found[quiet][1][sample(len(found[quiet][1]), 3_000, self._rng)]

    def _weighed(self, pairs: Ids, chances: Floats, census: Census, graph: NeighbourModel) -> Weighing:
        values = self.values.evidence(pairs, chances, census.wrong)
        # A difference that a field has counted is not counted again for the whole record.
        values[0] -= np.maximum(np.minimum(values[0], 0), np.minimum(values[1:], 0).sum(axis=0))
        neighbours = graph.evidence(pairs, census.population)
        strongest = maxima(neighbours.candidates, neighbours.weights, len(pairs))
        rest = sums(neighbours.candidates, neighbours.weights, len(pairs)) - strongest
        rest, against = _damped(rest, _MANY_NEIGHBOURS), -_damped(-neighbours.against, _MANY_MISSING)
        classes = class_evidence(
            self.sides.profiles[0].classes, self.sides.profiles[1].classes, pairs, chances > 0.5
        )
        parts = np.maximum(values, 0), np.minimum(values, 0), strongest, rest, against, classes
        features = np.vstack([*parts, np.ones(len(pairs))], dtype=np.float32)
        start, spread = np.ones(len(features)), np.full(len(features), SPREAD)
        start[-1], spread[-1] = 0, 5 * SPREAD
        # The links so far were found by their values, or by having the same neighbours. So they would teach that
        # neighbours are of no use, and that a missing one is fatal.
        spread[-6], spread[-5:-2] = SPREAD / 20, SPREAD / 4
        if any(each.fields for each in self.values.measures):
            start[[0, len(values)]] = _RECORD_WEIGHT
        # Doubtful pairs are no examples here, since they would confirm their own errors.
        right = chances * (chances > 0.5)
        seen = np.flatnonzero(right + census.wrong > 0.01)
        seen = seen[sample(len(seen), _EXAMPLES, self._rng)]
        weights = fit(features[:, seen], census.base[seen], right[seen], census.wrong[seen], start, spread)
        weights[:-1] = np.maximum(weights[:-1], 0)
        own = weights.astype(np.float32) @ features + np.log(census.prior)
        own -= SLOPE * _shortfall(pairs, own, self.values.likeness(pairs)[0])
        # Rivals overstate the risk where look-alikes come in clusters, as two plants on one site do: a source that
        # has one mostly has both. The test against luck has shown that most first links are right, so all the odds
        # are lifted until theirs are high. After the first round the lift never grows, or it would feed on the
        # wrong links that it lets in.
        anchors = own[among(pairs, self.candidates.anchors)]
        needed = ANCHOR_ODDS - float(np.median(anchors)) if len(anchors) >= _MANY_ANCHORS else 0
        lift = max(min(needed, self._lift), 0)
        self._lift = MOST_LIFT if census.is_first else lift
        # Further partners get up to half of it, as far as duplicates are the rule on their side.
        again = census.again / np.exp(lift * np.maximum(1 - census.duplicates, 0.5))
        return Weighing(pairs, features, weights, neighbours, again, own + lift, own)

    def _chosen(self, found: Weighing) -> Weighing:
        """Let the answers correct the weights, and the pairs compete."""
        pairs, own = found.pairs, np.minimum(found.own, _CERTAIN)
        if self.answers:
            asked = np.searchsorted(pairs, list(self.answers))
            truths = np.array(list(self.answers.values()), float)
            expected = np.clip(with_duplicates(pairs, own, found.again)[asked], -8, 8)
            change = fit(found.features[:, asked], expected, truths, 1 - truths, 0 * found.weights, found.spread)
            own = np.minimum(own + change.astype(np.float32) @ found.features, _CERTAIN)
        known = among(pairs, self.settled(True))
        own = np.where(known, 2 * _CERTAIN, np.where(among(pairs, self.settled(False)), -_CERTAIN, own))
        log_odds = with_duplicates(pairs, own, found.again)
        # A pair of two individuals that each have a better partner would merge two things.
        bests, ends = _bests(pairs, log_odds), unpack(pairs)
        log_odds[~bests.any(axis=0)] = -_CERTAIN
        for best, end, other, side in zip(bests, ends, ends[::-1], self.sides.profiles[::-1], strict=True):
            # A duplicate is of the same kind as the record that it doubles, and is not one of its parts.
            kinds = sums(end, side.kinds[other] * best, 1)[end]
            log_odds[(kinds != side.kinds[other]) & (sums(end, best & (log_odds > 0), 1)[end] > 0)] = -_CERTAIN
        return replace(found, log_odds=np.where(known, _CERTAIN, log_odds))


def _damped(log_odds: Floats, scale: float) -> Floats:
    return scale * np.log1p(np.maximum(log_odds, 0) / scale)


def _shortfall(pairs: Ids, log_odds: Floats, cosines: Singles) -> Floats:
    """How far each pair's cosine lies below the best among the close rivals at each of its ends.

    Levels of likeness are coarse, and the highest are often pooled. So without this, `Palm Springs International
    Airport` would fit `Palm Beach International` as well as it fits `Palm Springs International`.
    """
    found = np.zeros(len(pairs))
    for end in unpack(pairs):
        size = int(end.max(initial=0)) + 1
        close = log_odds > maxima(end, log_odds, size, -np.inf)[end] - _CLOSE
        found += np.fmax(maxima(end[close], cosines[close], size)[end] - cosines, 0)
    return found


def _bests(pairs: Ids, scores: Floats) -> Bits:
    """For each end, whether the pair is its best."""
    return np.array([is_best(end, scores) for end in unpack(pairs)])
