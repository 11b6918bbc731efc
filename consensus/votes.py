"""Who proposed what, as numbers."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..ontologies.index import Bits, Floats, Ids


@dataclass(frozen=True, slots=True, eq=False)
class Votes:
    """A row for each candidate mapping, and a column for each matcher. It holds no IRI."""

    matchers: tuple[str, ...]
    confidences: Floats
    """NaN where the matcher did not propose the candidate."""
    sources: Ids
    """Equal for the candidates of one task that share their source."""
    targets: Ids
    equivalent: Bits
    """False for a candidate whose relation is not `=`."""

    def __len__(self) -> int:
        return len(self.confidences)

    @property
    def cast(self) -> Bits:
        return ~np.isnan(self.confidences)

    @property
    def counts(self) -> Ids:
        return self.cast.sum(axis=1)

    def of(self, matchers: Collection[str]) -> tuple["Votes", Ids]:
        """The votes of these matchers alone, named in any letter case, and the rows that still have one."""
        wanted = {name.casefold() for name in matchers}
        columns = [at for at, name in enumerate(self.matchers) if name.casefold() in wanted]
        columns.sort(key=lambda at: self.matchers[at].casefold())
        rows = np.flatnonzero(self.cast[:, columns].any(axis=1))
        names = tuple(self.matchers[at] for at in columns)
        confidences = self.confidences[rows][:, columns]
        return Votes(names, confidences, self.sources[rows], self.targets[rows], self.equivalent[rows]), rows

    def agreement(self) -> Floats:
        """The Jaccard similarity of each two matchers' mappings."""
        cast = self.cast.astype(float)
        both = cast.T @ cast
        sizes = both.diagonal()
        return both / np.maximum(sizes[:, None] + sizes - both, 1)

    def mean_agreement(self) -> float:
        return float(self.agreement()[np.triu_indices(len(self.matchers), 1)].mean())


def best_rival(groups: Ids, strengths: Floats | Ids) -> Floats:
    """For each row, the greatest strength among the other rows of its group, or 0 if it is alone."""
    order = np.lexsort((-strengths, groups))
    ranked = strengths[order]
    leads = np.r_[True, groups[order][1:] != groups[order][:-1]]
    leader = ranked[leads][np.cumsum(leads) - 1]
    runner_up = np.r_[np.where(leads[1:], 0, ranked[1:]), 0]
    rivals = np.empty(len(order))
    rivals[order] = np.where(leads, runner_up, leader)
    return rivals
