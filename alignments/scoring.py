"""Precision, recall and F1, as OAEI computes them."""

from dataclasses import dataclass

from pydantic import ConfigDict, computed_field, with_config

from .correspondences import Alignment, CellEntity, Comparison
from .entities import untyped

CellKey = tuple[CellEntity, CellEntity, Comparison]
"""Equal for two correspondences that say the same."""


@with_config(ConfigDict(extra="ignore"))
@dataclass(frozen=True, slots=True)
class Score:
    """Counts, so that adding the scores of several tasks pools them. A result.json holds the three rates too."""

    correct: int = 0
    found: int = 0
    expected: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.correct + other.correct, self.found + other.found, self.expected + other.expected)

    @computed_field
    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else 0.0

    @computed_field
    @property
    def recall(self) -> float:
        return self.correct / self.expected if self.expected else 0.0

    @computed_field
    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.found + self.expected) if self.correct else 0.0


def score(alignment: Alignment, reference: Alignment) -> Score:
    """A mapping is correct if the reference has it with the same relation."""
    found, expected = compared(alignment, reference)
    return Score(len(found & expected), len(found), len(expected))


def compared(alignment: Alignment, reference: Alignment) -> tuple[set[CellKey], set[CellKey]]:
    """The mappings of each that count: not those refuted, nor the pairs that the reference marks `?`."""
    stated = _keys(reference)
    ignored = {(source, target) for source, target, comparison in stated if comparison is Comparison.UNSURE}
    found = {key for key in _keys(alignment) if key[:2] not in ignored}
    return found, {key for key in stated if key[:2] not in ignored}


def _keys(alignment: Alignment) -> set[CellKey]:
    cells = alignment.correspondences
    return {(untyped(cell.source), untyped(cell.target), cell.comparison) for cell in cells if not cell.refuted}
