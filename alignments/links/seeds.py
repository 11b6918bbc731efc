"""Links that the user already knows, from which others are found."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.options import option
from ...base.tables import table_text
from ...ontologies.index import Ids, pack
from ...ontologies.vocabulary import Vocabulary
from .files import LinkFile, individual_named, read_links

Seeds = str | Path | Iterable[Any]
"""A file of links, pairs of names, or a frame whose first two columns hold them."""


def read_seeds(seeds: Seeds) -> LinkFile:
    if isinstance(seeds, str | Path):
        return read_links(Path(seeds))
    rows: Any = seeds
    if hasattr(rows, "to_frame") and not hasattr(rows, "dtype"):
        rows = rows.to_frame()
    if hasattr(rows, "itertuples"):
        rows = rows.iloc[:, :2].itertuples(index=False)
    pairs = list(rows.items() if isinstance(rows, dict) else rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{option('seeds')} is a file of links, or pairs of the teacher's name and the learner's")
    named = sorted((str(ours), str(theirs)) for ours, theirs in pairs)
    return read_links(Path("seeds"), table_text([("teacher", "learner"), *named], "\t"))


def seed_pairs(links: LinkFile, teacher: Vocabulary, learner: Vocabulary) -> tuple[Ids, Ids, list[str]]:
    """The known links and the denied ones, packed and sorted, and any note.

    In a reviewed `links.tsv`, only the rows that were answered count.
    """
    answered = [pair for pair in links.pairs if pair.made_from is None]
    listed = [(pair.teacher, pair.learner) for pair in (answered if answered or links.denied else links.pairs)]

    def resolved(names: Iterable[tuple[str, str]]) -> Ids:
        found = ((individual_named(teacher, ours), individual_named(learner, theirs)) for ours, theirs in names)
        return np.unique(pack(*np.array([pair for pair in found if None not in pair], np.int64).reshape(-1, 2).T))

    known, denied = resolved(listed), resolved(links.denied)
    if not len(known):
        known = resolved((theirs, ours) for ours, theirs in listed)
    if not len(known) + len(denied):
        raise InputError(f"{links.path} names no pair of one of the teacher's individuals and one of the learner's")
    lost = len(set(listed)) - len(known)
    return known, denied, [f"{links.path}: seeds that name no pair of individuals: {lost:,}"] * (lost > 0)
