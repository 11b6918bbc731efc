"""What the matches so far lead one to expect: how many entities have a counterpart, and of what sort of name."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from ....ontologies.index import Bits, Floats, Ids, pack
from .. import weights
from ..entity_tables import EntityTable
from ..sparse import places
from . import Evidence, Pairs
from .members import Members
from .names import ALIKE, Names


class Expectations(Evidence):
    name, weights = "prior", weights.PRIOR

    def __init__(self, teacher: EntityTable, learner: EntityTable, names: Names, members: Members) -> None:
        super().__init__(teacher, learner)
        self._names, self._members = names, members
        numbers = learner.numbers
        found = [(number, numbers[each]) for number, each in enumerate(teacher.entities) if each in numbers]
        self._same_iris = np.array(found, np.int64).reshape(-1, 2).T
        self.alike_share = 0.0
        """Of the matches with common members, the share whose names are alike."""
        self.overall_share = 0.5
        """The same, of all matches."""

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return self._same_iris[0], self._same_iris[1]

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        teacher, learner, sources, targets = self.teacher, self.learner, pairs.sources, pairs.targets
        ends, chances = places(pairs.matched), np.asarray(pairs.matched.data, np.float64)
        # Where nearly all matches have like names, a pair with unlike names probably agrees by chance.
        own = chances * ~self._is_same_iri(*ends)
        is_alike, is_shown = self._names.likeness(*ends) > ALIKE, self._members.counts(*ends)[0] > 0
        self.alike_share = float((own * is_shown) @ is_alike / (own @ is_shown + 2.2))
        self.overall_share = float((own @ is_alike + 0.7) / (own.sum() + 1.4))
        unlike = unlikeness(self._names.likeness(sources, targets))
        has_members = self._members.counts(sources, targets)[0] > 0
        is_native = self._names.facts(sources, targets)["foreign"] == 0
        composed = np.isin(sources, list(teacher.compositions)) != np.isin(targets, list(learner.compositions))
        named_part = np.zeros(len(sources))
        for at in np.flatnonzero(composed & (unlike > 0.55) & has_members).tolist():
            named_part[at] = self._names_a_part(int(sources[at]), int(targets[at]))
        filled = _share(chances * is_shown, teacher.sizes > 0, (learner.sizes > 0) & ~learner.inverted)
        share = max(filled * is_shown.any(), _share(chances, teacher.sizes >= 0, ~learner.inverted))
        # A shared IRI suggests one meaning, but a row for a name that only the teacher populates is of no use.
        is_unfilled = (teacher.sizes[sources] > 0) & (learner.sizes[targets] == 0)
        other_kind = self._names.has_other_kind
        return {
            "pair": np.ones(len(sources)),
            "share": np.full(len(sources), logit(np.clip(share, 0.23, 0.95)) if len(chances) else 0),
            "property": 1.0 * (teacher.kinds[sources] > 0) * ~has_members,
            "shown": 1.0 * has_members,
            # One author's publisher is an individual, and another's a string. No row can say so.
            "other kind": 1.0 * (other_kind[0][sources] | other_kind[1][targets]) * ~has_members,
            "same IRI": np.where(is_unfilled, -1.0, 1.0) * self._is_same_iri(sources, targets),
            "unlike": unlike * has_members * self.alike_share,
            "unlike without members": unlike * ~has_members * is_native * self.overall_share**2,
            "composed": unlike * composed * self.alike_share,
            "named part": named_part,
        }

    def against_unlike(self, likeness: float, is_composed: bool) -> float:
        """The log odds against an expression with the right members and names that are only this alike."""
        weight = self.weights["unlike"] + self.weights["composed"] * is_composed
        return weight * self.alike_share * float(unlikeness(likeness))

    def _is_same_iri(self, sources: Ids, targets: Ids) -> Bits:
        return np.isin(pack(sources, targets), pack(*self._same_iris))

    def _names_a_part(self, source: int, target: int) -> bool:
        """Whether one of the two is in `compositions`, and the other is named like one of its parts."""
        parts = [(part, target) for part in self.teacher.compositions.get(source, ())]
        parts += [(source, part) for part in self.learner.compositions.get(target, ())]
        return bool((self._names.likeness(*np.array(parts).T) > ALIKE).any())


def unlikeness(likeness: Floats | float) -> Floats:
    return np.maximum(1 - np.multiply(likeness, 1.5), 0)


def _share(probabilities: Floats, first: Bits, second: Bits) -> float:
    """The share of the marked entities that is matched. The smaller side counts most, as it is the limit."""
    fewer, more = sorted((int(first.sum()), int(second.sum())))
    return float((probabilities.sum() + 1) / (fewer**0.8 * more**0.2 + 2))
