"""The links that were found, each with its reasons."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..base.records import Count, Record, Share
from ..base.tables import inert, table_text
from ..ontologies.index import Bits, unpack
from ..ontologies.vocabulary import Vocabulary
from .arrays import ranks, sums
from .linker import SURE, Weighing, weigh_pairs
from .one_to_one import one_to_one
from .profiles import IDENTIFIER, NAME, Profiles
from .value_evidence import SAME

_DOUBTFUL = -SURE
_LEAST_WEIGHT = 1.0
"""Evidence that multiplies the odds by less than e is not given as a reason."""
_SHOWN = 60


class FoundLink(Record):
    teacher: str
    learner: str
    confidence: Share
    reasons: list[str]
    made_from: list[str]
    """The properties of either side without which it would be more likely wrong than right."""


class PropertyPair(Record):
    teacher: str
    learner: str
    links: Count
    """For how many links it is a reason."""


class Linking(Record):
    teacher_individuals: Count
    learner_individuals: Count
    properties: list[PropertyPair]
    links: list[FoundLink]
    doubtful: list[FoundLink]
    """Pairs that might be links, and are not taken as such."""


def link_table(links: Iterable[FoundLink], answer: str = "") -> str:
    """The text of links.tsv. `answer` fills the column `match`, in which a reviewer writes yes or no."""
    header = "teacher", "learner", "confidence", "match", "made_from", "reasons"
    rows = (
        (
            link.teacher,
            link.learner,
            link.confidence,
            answer,
            " ".join(link.made_from),
            inert("; ".join(link.reasons)),
        )
        for link in links
    )
    return table_text([header, *rows], "\t")


@dataclass(frozen=True, slots=True)
class _LinkReason:
    names: tuple[str, str]
    weight: float
    detail: str


def find_links(teacher: Vocabulary, learner: Vocabulary, seed: int = 0) -> Linking:
    weighing = weigh_pairs(teacher, learner, seed)
    ours, theirs = unpack(weighing.pairs)
    linked = weighing.log_odds > SURE
    open_ = ~np.isin(ours, ours[linked]) & ~np.isin(theirs, theirs[linked])
    doubtful = open_ & (weighing.log_odds > _DOUBTFUL) & (ranks(ours, weighing.log_odds) < 2)
    reasons = defaultdict(list)
    for candidate, reason in _LinkReasons(teacher, learner, weighing).of(linked | doubtful):
        reasons[candidate].append(reason)

    needs = _needed_properties(weighing, linked | doubtful)

    def found(candidate: int) -> FoundLink:
        given = sorted(reasons[candidate], key=lambda reason: -reason.weight)
        texts = [f"{' ~ '.join(dict.fromkeys(reason.names))}: {reason.detail}" for reason in given]
        return FoundLink(
            teacher=teacher.index.individuals[ours[candidate]],
            learner=learner.index.individuals[theirs[candidate]],
            confidence=round(float(expit(weighing.log_odds[candidate])), 4),
            reasons=["the same IRI"] if weighing.same_iri[candidate] else texts or ["no other is left"],
            made_from=sorted(needs[candidate]),
        )

    uses = Counter(reason.names for candidate in np.flatnonzero(linked).tolist() for reason in reasons[candidate])
    return Linking(
        teacher_individuals=teacher.index.named_count,
        learner_individuals=learner.index.named_count,
        properties=[PropertyPair(teacher=t, learner=u, links=count) for (t, u), count in uses.most_common()],
        links=list(map(found, np.flatnonzero(linked).tolist())),
        doubtful=list(map(found, np.flatnonzero(doubtful).tolist())),
    )


def _needed_properties(weighing: Weighing, wanted: Bits) -> dict[int, set[str]]:
    """For each wanted pair, the properties without whose evidence it would be more likely wrong than right."""
    pairs, values, neighbours = weighing.pairs, weighing.values, weighing.neighbours
    ends, needs = unpack(pairs), defaultdict(set)
    for side, (profiles, edges) in enumerate(zip(weighing.profiles, weighing.edges, strict=True)):
        fields = profiles.entry_fields[(values.ours, values.theirs)[side]]
        roles = profiles.own_fields + edges.roles[(neighbours.ours, neighbours.theirs)[side]] // 2
        for field in np.union1d(fields, roles).tolist():
            by_value, by_link = fields == field, roles == field
            share = sums(values.candidates[by_value], values.weights[by_value], len(pairs))
            share += sums(neighbours.candidates[by_link], neighbours.weights[by_link], len(pairs))
            helped = wanted & (share > 0)
            if profiles.fields[field] == IDENTIFIER or not helped.any():
                continue
            # The weight of missing neighbours is not recorded by property, so all of it is removed.
            without = weighing.own_log_odds - share - neighbours.against * by_link.any()
            near = np.flatnonzero(np.isin(ends[0], ends[0][helped]) | np.isin(ends[1], ends[1][helped]))
            for candidate in near[helped[near] & (one_to_one(pairs[near], without[near]) <= 0)].tolist():
                needs[candidate].add(profiles.fields[field])
    return needs


class _LinkReasons:
    def __init__(self, teacher: Vocabulary, learner: Vocabulary, weighing: Weighing) -> None:
        self._weighing = weighing
        self._names = [
            {iri: vocabulary.short(iri) for iri in side.fields} | {NAME: "name", IDENTIFIER: IDENTIFIER}
            for vocabulary, side in zip((teacher, learner), weighing.profiles, strict=True)
        ]

    def of(self, wanted: Bits) -> Iterator[tuple[int, _LinkReason]]:
        yield from self._of_values(wanted)
        yield from self._of_neighbours(wanted)

    def _of_values(self, wanted: Bits) -> Iterator[tuple[int, _LinkReason]]:
        values, (first, second) = self._weighing.values, self._weighing.profiles
        rows = wanted[values.candidates] & (values.weights >= _LEAST_WEIGHT)
        columns = (values.candidates, values.ours, values.theirs, values.cosines, values.weights)
        fields = first.entry_fields, second.entry_fields
        for candidate, left, right, cosine, weight in zip(*(each[rows].tolist() for each in columns), strict=True):
            iris = first.fields[fields[0][left]], second.fields[fields[1][right]]
            detail = self._text(first, left) + (f" ~ {self._text(second, right)}" if cosine < SAME else "")
            yield candidate, _LinkReason((self._names[0][iris[0]], self._names[1][iris[1]]), weight, detail)

    def _of_neighbours(self, wanted: Bits) -> Iterator[tuple[int, _LinkReason]]:
        neighbours, edges = self._weighing.neighbours, self._weighing.edges
        rows = wanted[neighbours.candidates] & (neighbours.weights >= _LEAST_WEIGHT)
        columns = neighbours.candidates, edges[0].roles[neighbours.ours], edges[1].roles[neighbours.theirs]
        groups = defaultdict(list)
        for *key, weight in zip(*(each[rows].tolist() for each in (*columns, neighbours.weights)), strict=True):
            groups[tuple(key)].append(weight)
        for (candidate, *roles), weights in groups.items():
            iris = edges[0].properties[roles[0] // 2], edges[1].properties[roles[1] // 2]
            ours, theirs = ("inverse " * (roles[n] % 2) + self._names[n][iris[n]] for n in (0, 1))
            detail = f"{len(weights)} linked neighbour{'s' * (len(weights) > 1)}"
            yield candidate, _LinkReason((ours, theirs), sum(weights), detail)

    def _text(self, side: Profiles, entry: int) -> str:
        start, end = side.values.indptr[entry : entry + 2]
        numbers: list[int] = side.values.indices[start:end].tolist()
        return " / ".join(self._weighing.texts.texts[number] for number in numbers)[:_SHOWN]
