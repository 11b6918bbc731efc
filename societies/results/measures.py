"""What is measured as a society plays."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from numbers import Real
from statistics import fmean

import numpy as np

from ...base import plugins
from ...base.errors import InputError, OstendError, located
from ...ontologies.index import Bits
from ..member import Member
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
        calling = np.array(table)[:, society.world.common].sum(axis=0, dtype=np.int64)
        disputed, agreed = (calling * (len(table) - calling)).sum(), (calling * (calling - 1) // 2).sum()
        distances += [disputed / (disputed + agreed)] if disputed + agreed else []
    return _mean(distances)


def meanings(society: Society) -> float | None:
    return _mean(
        len(set(map(society.world.sense, {bits.tobytes(): bits for bits in table}.values())))
        for table in _meanings_by_word(society)
    )


def definition_length(society: Society) -> float | None:
    own = (society.definitions[player.name].values() for player in society.scored_players())
    return _mean(revision.length for revisions in own for revision in revisions if revision.length is not None)


def labels(society: Society) -> int:
    return society.departed["labels"] + sum(player.labels_heard for player in society.players.values())


def lessons(society: Society) -> int:
    return society.departed["lessons"] + sum(player.lessons_taken for player in society.players.values())


def convergence(curves: Sequence[Measurements], level: float) -> Measurements:
    """The first measurement from which success stays at this level, and the labels spent until then."""
    first: Measurements = {}
    for point in reversed(curves):
        if (point["success"] or 0) < level:
            break
        first = point
    return {"converged_at": first.get("game"), "converged_labels": first.get("labels")}


class Measures:
    """The built-in measures, and those that the society's file adds."""

    def __init__(self, society: Society) -> None:
        self.society = society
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
        kinds = dict.fromkeys(kind for each in society.parts.kinds.values() for kind, _ in each if kind != "judge")
        for kind in kinds if len(kinds) > 1 else ():
            self._measures.setdefault(f"f1_{kind}", partial(self._f1_of_kind, kind))
        with located("measures"):
            reserved = ("game", "converged_at", "converged_labels")
            for part in plugins.distinctly_named(society.world.spec.measures, (*self._measures, *reserved)):
                if (name := plugins.short_name(part)) in reserved:
                    raise InputError(f"{name} is measured already")
                self._measures[name] = plugins.load("measures", part, self._measures)

    def take(self) -> Measurements:
        return {name: _number(name, self._value(name)) for name in self._measures}

    def _value(self, name: str) -> object:
        try:
            return self._measures[name](self.society)
        except AttributeError as error:
            if isinstance(error.obj, Member):
                kind = type(error.obj).__name__
                raise OstendError(f"measures: {name} reads {error.name}, which a {kind} does not have") from error
            raise

    def _f1_of_kind(self, kind: str, society: Society) -> float | None:
        return self.scorer.society(player for player in society.scored_players() if player.kind == kind)


def _number(name: str, value: object) -> float | None:
    if value is not None and not isinstance(value, Real):
        raise InputError(f"measures: {name} gave {type(value).__name__}, not a number or None")
    return round(float(value), 6) if value is not None and math.isfinite(value) else None


def _meanings_by_word(society: Society) -> Iterator[list[Bits]]:
    own = [society.meanings[player.name] for player in society.scored_players()]
    for word in society.world.words:
        if table := [each[word] for each in own if word in each]:
            yield table


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None
