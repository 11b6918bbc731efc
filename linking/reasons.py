"""Why each pair is thought to be a link, in words, and which properties it needs."""

from collections import Counter, defaultdict

import numpy as np

from ..ontologies.index import Ids, pack, unpack
from ..ontologies.vocabulary import Vocabulary
from .arrays import maxima, sums
from .facts import IDENTIFIER, NAME, Path
from .linker import Linker, Weighing
from .measures import SAME

_LEAST_WEIGHT = 1.0
"""Evidence that changes the odds by less than a factor of e is no reason, unless the values are this alike."""
_ALIKE = 0.5
_SHOWN = 60


def field_name(vocabulary: Vocabulary, path: Path) -> str:
    special = {NAME: "name", IDENTIFIER: IDENTIFIER}
    return " / ".join(", ".join(special.get(iri) or vocabulary.short(iri) for iri in step.split()) for step in path)


class Reasons:
    """For the pairs at the positions `wanted`, in that order."""

    def __init__(self, linker: Linker, found: Weighing, wanted: Ids, is_link: np.ndarray) -> None:
        self._linker, self._found, self._wanted, self._is_link = linker, found, wanted, is_link
        self._given: list[list[tuple[float, str]]] = [[] for _ in wanted]
        self._shares: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(wanted), np.float32))
        self.uses = Counter[tuple[str, str]]()
        """For how many links each pair of properties is a reason."""
        self._of_values()
        self._of_neighbours()

    def texts(self) -> list[list[str]]:
        """The strongest first, and last what speaks against."""
        return [[text for _, text in sorted(each, reverse=True)] for each in self._given]

    def needs(self) -> list[list[str]]:
        """The properties of either side without which a pair would be more likely wrong than right."""
        found: list[list[str]] = [[] for _ in self._wanted]
        weighing, ours = self._found, unpack(self._found.pairs)[0]
        # Without a property, a rival would no longer lose for the neighbours that it lacks.
        rivals = np.where(
            weighing.log_odds > 0, 0, weighing.own - weighing.weights[-4:-2] @ weighing.features[-4:-2]
        )
        odds = np.minimum(weighing.log_odds, weighing.own - maxima(ours, rivals, self._linker.edges[0].size)[ours])[
            self._wanted
        ]
        for iri in sorted(self._shares.keys() - {IDENTIFIER}):
            for at in np.flatnonzero(self._shares[iri] > np.maximum(odds - _LEAST_WEIGHT, 0)).tolist():
                found[at].append(iri)
        return found

    def _of_values(self) -> None:
        linker, measures = self._linker, self._linker.values.measures
        count, pairs = len(measures), self._found.pairs[self._wanted]
        weighed = self._found.features[: 2 * count, self._wanted] * self._found.weights[: 2 * count, None]
        for_link, likeness = weighed[:count], linker.values.likeness(pairs)
        # What whole records say comes from their fields, and is shared out among them.
        of_fields = for_link[[each.fields is not None for each in measures]].sum(axis=0)
        grown = for_link.sum(axis=0) / (of_fields + 1e-9)
        for row, measure in enumerate(measures):
            weights = for_link[row] + weighed[count + row]
            if measure.fields is None:
                for at in np.flatnonzero((weights >= _LEAST_WEIGHT) & ((row > 0) | (of_fields < 1))).tolist():
                    self._given[at].append((0, f"{measure.comparison.name}: {likeness[row, at]:.0%} alike"))
                continue
            paths = [side.paths[field] for side, field in zip(linker.sides.profiles, measure.fields, strict=True)]
            for iri in {iri for path in paths for step in path for iri in step.split()}:
                self._shares[iri] += for_link[row] * grown
            names = field_name(linker.vocabularies[0], paths[0]), field_name(linker.vocabularies[1], paths[1])
            name = " ~ ".join(dict.fromkeys(names)) + f" ({measure.comparison.name})" * measure.comparison.is_own
            # A field keeps little weight where the whole record has said the same, and is a reason nonetheless.
            shown = np.flatnonzero(
                (np.abs(weights) >= _LEAST_WEIGHT) | ((likeness[row] >= _ALIKE) & (weights >= 0))
            )
            self.uses[names] += int((self._is_link & (weights >= 0))[shown].sum())
            values = [self._values(n, measure.entries[n][end[shown]]) for n, end in enumerate(unpack(pairs))]
            for at, weight, same, ours, theirs in zip(
                shown.tolist(),
                weights[shown].tolist(),
                (likeness[row, shown] >= SAME).tolist(),
                *values,
                strict=True,
            ):
                alike = ours if same and not measure.comparison.is_own else f"{ours} ~ {theirs}"
                self._given[at].append(
                    (weight, f"{name}: {alike}" if weight >= 0 else f"but {name}: {ours} ≠ {theirs}")
                )

    def _values(self, side: int, entries: Ids) -> list[str]:
        values, spellings = self._linker.sides.profiles[side].values[entries], self._linker.sides.texts.spellings
        texts, ends = [spellings[each] for each in values.indices.tolist()], values.indptr.tolist()
        return [" / ".join(texts[ends[n] : ends[n + 1]])[:_SHOWN] for n in range(len(entries))]

    def _of_neighbours(self) -> None:
        found, edges = self._found.neighbours, self._linker.edges
        places = np.full(len(self._found.pairs), -1)
        places[self._wanted] = np.arange(len(self._wanted))
        rows = np.flatnonzero(places[found.candidates] >= 0)
        roles, groups = np.unique(pack(edges[0].roles[found.ours], edges[1].roles[found.theirs])[rows], False, True)
        keys, same, counts = np.unique(pack(groups, places[found.candidates[rows]]), False, True, True)
        weights, (groups, ats) = sums(same, self._found.neighbour_weights[rows], len(keys)), unpack(keys)
        starts = np.searchsorted(groups, np.arange(len(roles) + 1))
        for group, both in enumerate(np.transpose(unpack(roles)).tolist()):
            part = slice(starts[group], starts[group + 1])
            iris = [side.properties[role // 2] for side, role in zip(edges, both, strict=True)]
            for iri in set(iris):
                self._shares[iri][ats[part]] += weights[part]
            ours, theirs = (
                "inverse " * (both[n] % 2) + self._linker.vocabularies[n].short(iris[n]) for n in (0, 1)
            )
            name = " ~ ".join(dict.fromkeys((ours, theirs)))
            for at, weight, count in zip(*(each[part].tolist() for each in (ats, weights, counts)), strict=True):
                if weight >= _LEAST_WEIGHT:
                    self._given[at].append((weight, f"{name}: {count} linked neighbour{'s' * (count > 1)}"))
                    self.uses[ours, theirs] += bool(self._is_link[at])
