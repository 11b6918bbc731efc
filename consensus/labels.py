"""What is known about candidates: a reference, a part of one, or a person's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..alignments.correspondences import Alignment, Comparison, Correspondence
from ..alignments.entities import iri_of
from ..alignments.formats.reading import parse_mappings
from ..alignments.orientation import Pair, correction, named_pairs, rewritten, sides
from ..alignments.scoring import Score, score
from ..base.errors import InputError
from ..base.files import read_bytes
from ..ontologies.index import Bits
from .label_tables import label_table
from .tables import Candidate, VoteTable
from .tasks import REFERENCE, label_files

CORRECT, WRONG, UNKNOWN, UNSURE = 1, 0, -1, -2
Truth = NDArray[np.int8]
"""One of the four above for each candidate. UNKNOWN has no label, and UNSURE is labelled `?`."""


@dataclass(frozen=True, slots=True, eq=False)
class Labels:
    truth: Truth
    expected: int = 0
    """The correct mappings in the file, also those that no matcher proposed."""
    lists_wrong: bool = False
    """Whether the file is a table with wrong mappings too, so that absence from it says nothing."""
    notes: tuple[str, ...] = ()
    unproposed: tuple[tuple[str, Correspondence], ...] = ()
    """The correct mappings that no matcher proposed, each after its task. That is empty if it is not known."""

    def complete(self) -> Truth:
        """The labels as a complete reference.

        A mapping that it leaves out is wrong, unless it lists the wrong ones itself.
        """
        return np.where(self.truth == UNKNOWN, UNSURE if self.lists_wrong else WRONG, self.truth).astype(np.int8)

    def score(self, accepted: Bits) -> Score:
        """As OAEI does: recall is over the whole reference, and its `?` mappings do not count."""
        truth = self.complete()
        counted = truth[accepted & (truth != UNSURE)]
        return Score(int((counted == CORRECT).sum()), len(counted), self.expected)


def no_labels(table: VoteTable) -> Truth:
    return np.full(len(table.candidates), UNKNOWN, dtype=np.int8)


def read_labels(table: VoteTable, path: Path = REFERENCE) -> Labels:
    """From an Alignment file, SSSOM or a table. A bare name is looked for in each task's folder."""
    files = label_files(table.tasks, Path(path))
    truth, expected, lists_wrong, notes = no_labels(table), 0, False, {}
    unproposed = []
    for task, file in zip(table.tasks, files, strict=False):
        rows = [row for row, c in enumerate(table.candidates) if len(files) == 1 or c.task == task.name]
        candidates = [table.candidates[row] for row in rows]
        alignment, is_table, vouched = _read(file, candidates, table)
        owner = task.name if len(files) == len(table.tasks) else ""
        unproposed += [(owner, cell) for cell in vouched]
        truth[rows] = truth_of(candidates, alignment, file)
        expected += score(alignment, alignment).expected
        lists_wrong |= is_table and any(cell.refuted for cell in alignment.correspondences)
        for note in (*alignment.notes, *_on_strays(candidates, alignment, is_table, vouched)):
            notes.setdefault(note, []).append(file)
    if (truth == UNKNOWN).all():
        raise InputError(f"{files[0]} lists no mapping that a matcher proposed")
    summary = [
        f"{where[0]}{f' and {len(where) - 1} more' * (len(where) > 1)}: {note}" for note, where in notes.items()
    ]
    return Labels(truth, expected, lists_wrong, tuple(summary), tuple(unproposed))


def _read(
    path: Path, candidates: Sequence[Candidate], table: VoteTable
) -> tuple[Alignment, bool, list[Correspondence]]:
    """The labels, whether they are a table, and the correct mappings among them that no matcher proposed."""
    known = sides([(candidate.source, candidate.target) for candidate in candidates])
    found = parse_mappings(read_bytes(path), path)
    is_table = not isinstance(found, Alignment)
    alignment = rewritten(label_table(found, path, known) if is_table else found, table.rewrites)
    if not alignment.correspondences:
        raise InputError(f"{path} holds no mapping")
    alignment = correction(named_pairs(alignment), known, str(path), "the matchers").apply(alignment)
    # A short name that no matcher uses may be misspelt, and its namespace is a guess.
    spelt = {*known[0].iris, *known[1].iris, *(cell for row in found for cell in row.cells)} if is_table else None
    taken = {(candidate.source, candidate.target, candidate.comparison) for candidate in candidates}
    taken |= {(iri_of(c.source), iri_of(c.target), c.comparison) for c in alignment.correspondences if c.refuted}
    vouched = {
        (source, target, cell.comparison): Correspondence(source, target, cell.comparison, predicate=cell.predicate)
        for cell in alignment.correspondences
        if (source := iri_of(cell.source)) and (target := iri_of(cell.target))
        if cell.comparison not in (Comparison.UNSURE, Comparison.DISJOINT)
        if spelt is None or {source, target} <= spelt
    }
    return alignment, is_table, [cell for key, cell in vouched.items() if key not in taken]


def _on_strays(
    candidates: Sequence[Candidate], alignment: Alignment, is_table: bool, vouched: Sequence[Correspondence]
) -> list[str]:
    """A note on labels that decide nothing, which may be misspelt."""
    used = {(each.source, each.target) for each in (*candidates, *vouched)}
    typed = Alignment(tuple(cell for cell in alignment.correspondences if is_table or cell.refuted))
    if not (strays := [pair for pair in named_pairs(typed) if pair not in used]):
        return []
    return [f"no matcher proposed {len(strays)} of its mappings, such as {strays[0][0]} to {strays[0][1]}"]


def truth_of(candidates: Sequence[Candidate], alignment: Alignment, path: Path) -> list[int]:
    """A pair that is stated with another relation than the candidate's is wrong."""
    stated: dict[Pair, set[Comparison]] = {}
    denied: dict[Pair, set[Comparison]] = {}
    for cell in alignment.correspondences:
        if (source := iri_of(cell.source)) and (target := iri_of(cell.target)):
            (denied if cell.refuted else stated).setdefault((source, target), set()).add(cell.comparison)

    def label(candidate: Candidate) -> int:
        pair = (candidate.source, candidate.target)
        if candidate.comparison in denied.get(pair, ()):
            if candidate.comparison in stated.get(pair, ()):
                raise InputError(f"{path} marks {pair[0]} and {pair[1]} as both correct and wrong")
            return WRONG
        if pair not in stated:
            return UNKNOWN
        return UNSURE if Comparison.UNSURE in stated[pair] else int(candidate.comparison in stated[pair])

    return [label(candidate) for candidate in candidates]
