"""What is measured as a society plays."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real
from statistics import fmean

import numpy as np

from ...base import plugins
from ...base.errors import InputError, located
from ...ontologies.index import Bits
from ...ontologies.model.concepts import length
from ..schema import Measurements
from ..society import Society
from .scoring import Scorer

MeasureFunction = Callable[[Society], float | None]


def success(society: Society) -> float | None:
    return fmean(society.outcomes) if society.outcomes else None


def diversity(society: Society) -> float | None:
    """Of the individuals that either of two agents calls by a word, the share that only one of them does."""
    distances = []
    for table in _meanings_by_word(society):
        calling = np.sum(table, axis=0, dtype=np.int64)
        disputed, agreed = (calling * (len(table) - calling)).sum(), (calling * (calling - 1) // 2).sum()
        distances += [disputed / (disputed + agreed)] if disputed + agreed else []
    return _mean(distances)


def meanings(society: Society) -> float | None:
    return _mean(len({bits.tobytes() for bits in table}) for table in _meanings_by_word(society))


def definition_length(society: Society) -> float | None:
    return _mean(
        length(entry.definition) for agent in society.honest_agents() for entry in agent.lexicon.entries.values()
    )


def labels(society: Society) -> int:
    return society.departed["labels"] + sum(agent.labels_heard for agent in society.agents.values())


def lessons(society: Society) -> int:
    return society.departed["lessons"] + sum(agent.lessons_taken for agent in society.agents.values())


def converged_at(curves: Sequence[Measurements], level: float) -> float | None:
    """The first measurement from which success stays at this level."""
    game = None
    for point in reversed(curves):
        if (point["success"] or 0) < level:
            break
        game = point["game"]
    return game


class Measures:
    """The built-in measures, and those that the society's file adds."""

    def __init__(self, society: Society) -> None:
        self._society = society
        self.scorer = scorer = Scorer(society)
        self._measures: dict[str, MeasureFunction] = {
            "success": success,
            "f1": lambda _: scorer.society(),
            "f1_alone": lambda _: scorer.alone(),
            "f1_pooled": lambda _: scorer.pooled(),
            "diversity": diversity,
            "meanings": meanings,
            "length": definition_length,
            "labels": labels,
            "lessons": lessons,
            "agents": lambda society: len(society.agents),
        }
        with located("measures"):
            reserved = ("game", "converged_at")
            for part in plugins.distinctly_named(society.world.spec.measures, (*self._measures, *reserved)):
                if (name := plugins.short_name(part)) in reserved:
                    raise InputError(f"{name} is measured already")
                self._measures[name] = plugins.load("measures", part, self._measures)

    def take(self) -> Measurements:
        return {name: _number(name, measure(self._society)) for name, measure in self._measures.items()}


def _number(name: str, value: object) -> float | None:
    if value is not None and not isinstance(value, Real):
        raise InputError(f"measures: {name} gave {type(value).__name__}, not a number or None")
    return round(float(value), 6) if value is not None and math.isfinite(value) else None


def _meanings_by_word(society: Society) -> Iterator[list[Bits]]:
    own, common = [society.meanings[agent.name] for agent in society.honest_agents()], society.world.common
    for word in society.world.words:
        if table := [each[word][common] for each in own if word in each]:
            yield table


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None
