"""What is known about candidates: a reference, a part of one, or a person's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..alignments.correspondences import Alignment, Comparison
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

    def complete(self) -> Truth:
        """Taken as a whole reference: what it leaves out is wrong, unless it lists the wrong mappings itself."""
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
    for task, file in zip(table.tasks, files, strict=False):
        rows = [row for row, c in enumerate(table.candidates) if len(files) == 1 or c.task == task.name]
        candidates = [table.candidates[row] for row in rows]
        alignment, is_table = _read(file, candidates, table)
        truth[rows] = truth_of(candidates, alignment, file)
        expected += score(alignment, alignment).expected
        lists_wrong |= is_table and any(cell.refuted for cell in alignment.correspondences)
        for note in (*alignment.notes, *_unproposed(candidates, alignment, is_table)):
            notes.setdefault(note, []).append(file)
    if (truth == UNKNOWN).all():
        raise InputError(f"{files[0]} lists no mapping that a matcher proposed")
    summary = [
        f"{where[0]}{f' and {len(where) - 1} more' * (len(where) > 1)}: {note}" for note, where in notes.items()
    ]
    return Labels(truth, expected, lists_wrong, tuple(summary))


def _read(path: Path, candidates: Sequence[Candidate], table: VoteTable) -> tuple[Alignment, bool]:
    known = sides([(candidate.source, candidate.target) for candidate in candidates])
    found = parse_mappings(read_bytes(path), path)
    is_table = not isinstance(found, Alignment)
    alignment = rewritten(label_table(found, path, known) if is_table else found, table.rewrites)
    if not alignment.correspondences:
        raise InputError(f"{path} holds no mapping")
    return correction(named_pairs(alignment), known, str(path), "the matchers").apply(alignment), is_table


def _unproposed(candidates: Sequence[Candidate], alignment: Alignment, is_table: bool) -> list[str]:
    """A note on labels that decide nothing, which may be misspelt. A reference is expected to have some."""
    proposed = {(candidate.source, candidate.target) for candidate in candidates}
    typed = Alignment(tuple(cell for cell in alignment.correspondences if is_table or cell.refuted))
    if not (strays := [pair for pair in named_pairs(typed) if pair not in proposed]):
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
