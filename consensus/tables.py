"""The vote table: every mapping that some matcher proposed, in one task or several pooled."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..alignments.correspondences import Alignment, CellEntity, Comparison
from ..alignments.entities import MINTED_EXPRESSION, iri_of
from ..alignments.formats.reading import read_alignment
from ..alignments.orientation import Rewrites, reconciled, rewritten
from ..base.errors import InputError
from ..ontologies.index import Ids
from .tasks import Task, find_tasks, matcher_name
from .votes import Votes

MAX_MATCHERS = 256

_NO_VOTE = (Comparison.DISJOINT, Comparison.UNSURE)


@dataclass(frozen=True, slots=True)
class Candidate:
    task: str
    source: str
    target: str
    comparison: Comparison
    voters: tuple[str, ...]
    predicate: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class VoteTable:
    tasks: tuple[Task, ...]
    candidates: tuple[Candidate, ...]
    votes: Votes
    ontologies: Mapping[str, tuple[str, str]]
    """For each task, the IRIs of its two ontologies, if a file names them."""
    rewrites: Rewrites
    """Applied to the matchers' files, and so also to labels for them."""
    notes: tuple[str, ...]

    @property
    def matchers(self) -> tuple[str, ...]:
        return self.votes.matchers


def read_votes(paths: Sequence[Path], *, rewrites: Mapping[str, str] = {}) -> VoteTable:
    """From the matchers' files for one task, or from task folders, pooled on the matchers that all have."""
    return read_tasks(find_tasks([Path(path) for path in paths]), rewrites)


def read_tasks(tasks: Sequence[Task], rewrites: Rewrites) -> VoteTable:
    names, notes = _common_matchers(tasks)
    outputs: dict[str, dict[str, Alignment]] = {}
    for task in tasks:
        notes += task.notes
        files = [file for file in task.files if matcher_name(file).casefold() in names]
        votable = [_votable(rewritten(read_alignment(file), rewrites)) for file in files]
        read = reconciled(votable, [str(file) for file in files])
        outputs[task.name] = {}
        for file, alignment in zip(files, read, strict=True):
            outputs[task.name][names[matcher_name(file).casefold()]] = alignment
            notes += [f"{file}: {note}" for note in alignment.notes]
    silent = [name for name in names.values() if not any(task[name].correspondences for task in outputs.values())]
    matchers = tuple(name for name in names.values() if name not in silent)
    if silent and len(matchers) < 2:
        raise InputError(f"a vote needs two matchers, and no mapping comes from {', '.join(silent)}")
    notes += [f"{name} proposes no mapping, so it is not counted as a matcher" for name in silent]
    candidates, votes = _tabulate(outputs, matchers)
    ontologies = {task: _ontologies(alignments.values()) for task, alignments in outputs.items()}
    return VoteTable(tuple(tasks), candidates, votes, ontologies, dict(rewrites), tuple(notes))


def _common_matchers(tasks: Sequence[Task]) -> tuple[dict[str, str], list[str]]:
    """Each matcher's name as first spelt, by its folded form, and a note on those that some task lacks."""
    stems = [matcher_name(file) for task in tasks for file in task.files]
    spelling = {stem.casefold(): stem for stem in reversed(stems)}
    seen = Counter(stem.casefold() for stem in stems)
    common = {key: spelling[key] for key in sorted(seen) if seen[key] == len(tasks)}
    if len(common) < 2:
        found = f"only {', '.join(common.values())}" if common else "none"
        where = "is given" if len(tasks) == 1 else "is in every task folder"
        left_out = "".join(f"; {note}" for task in tasks[:1] for note in task.notes[:1])
        raise InputError(f"a vote needs at least two matchers, and {found} {where}{left_out}")
    if len(common) > MAX_MATCHERS:
        raise InputError(f"{len(common)} matchers are more than the limit of {MAX_MATCHERS}")
    dropped = [spelling[key] for key in sorted(seen) if key not in common]
    return common, [f"left out, as not every task has them: {', '.join(dropped)}"] if dropped else []


def _votable(alignment: Alignment) -> Alignment:
    cells = tuple(
        cell
        for cell in alignment.correspondences
        if _is_name(cell.source) and _is_name(cell.target) and not cell.refuted and cell.comparison not in _NO_VOTE
    )
    left = len(alignment.correspondences) - len(cells)
    notes = (f"complex, denied or unsure mappings cast no vote ({left} of them)",) if left else ()
    return replace(alignment, correspondences=cells, notes=alignment.notes + notes)


def _is_name(entity: CellEntity) -> bool:
    """The SSSOM that `ostend align` writes has a made-up IRI for each expression, which is in no ontology."""
    iri = iri_of(entity)
    return bool(iri and not iri.startswith(MINTED_EXPRESSION))


def _tabulate(
    outputs: Mapping[str, Mapping[str, Alignment]], matchers: tuple[str, ...]
) -> tuple[tuple[Candidate, ...], Votes]:
    proposals: dict[tuple[str, str, str], list[tuple[int, float, tuple[Comparison, str]]]] = {}
    for task, alignments in outputs.items():
        for column, matcher in enumerate(matchers):
            for cell in alignments[matcher].correspondences:
                key = (task, str(iri_of(cell.source)), str(iri_of(cell.target)))
                proposals.setdefault(key, []).append((column, cell.confidence, (cell.comparison, cell.predicate)))
    confidences = np.full((len(proposals), len(matchers)), np.nan)
    candidates = []
    for row, key in enumerate(sorted(proposals)):
        strongest = {column: confidence for column, confidence, _ in sorted(proposals[key])}
        for column, confidence in strongest.items():
            confidences[row, column] = confidence
        comparison, predicate = _relation([relation for _, _, relation in proposals[key]])
        candidates.append(Candidate(*key, comparison, tuple(matchers[column] for column in strongest), predicate))
    sources = _numbered([(candidate.task, candidate.source) for candidate in candidates])
    targets = _numbered([(candidate.task, candidate.target) for candidate in candidates])
    equivalent = np.array([candidate.comparison is Comparison.EQUIVALENT for candidate in candidates])
    return tuple(candidates), Votes(matchers, confidences, sources, targets, equivalent)


def _relation(proposed: list[tuple[Comparison, str]]) -> tuple[Comparison, str]:
    """A matcher that repairs its output may weaken `=` to `<` or `>`.

    So the relation is `=` if any one matcher says so.
    """
    equivalent = (Comparison.EQUIVALENT, "")
    return equivalent if equivalent in proposed else max(proposed, key=proposed.count)


def _numbered(keys: list[tuple[str, str]]) -> Ids:
    numbers: dict[tuple[str, str], int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def _ontologies(alignments: Collection[Alignment]) -> tuple[str, str]:
    named = Counter((a.source_ontology, a.target_ontology) for a in alignments if a.source_ontology)
    return max(sorted(named), key=named.__getitem__, default=("", ""))
