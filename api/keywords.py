"""The settings that the public functions take as keywords. A function refuses any that it would ignore."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar

from .agents.settings import Openings, Settings, Transport
from .base.errors import InputError
from .base.plugins import Part
from .base.wording import near_names, suggestion
from .learner.fits import Language, Method
from .ontologies.knowledge_base import KnowledgeBase, load

P = ParamSpec("P")
R = TypeVar("R")


class Loading(TypedDict, total=False):
    reasoner: Literal["hermit"] | None
    fetch_imports: bool
    cache: bool
    type_properties: Sequence[str]
    subclass_properties: Sequence[str]
    columns: Mapping[str, str] | None
    encoding: str | None


class Searching(TypedDict, total=False):
    seed: int
    language: Language
    method: Method
    proposers: Sequence[Part] | Part
    selector: Part
    time_limit: float | None


class Asking(TypedDict, total=False):
    threshold: float | None
    max_labels: int | None
    max_rounds: int
    questions: Part


class Meeting(TypedDict, total=False):
    link: str | Path | Mapping[str, Any]
    least_shared: int | None
    most_shared: int | None
    allow_values: bool
    transport: Transport


class LearnKeywords(Searching, Loading, total=False):
    exact: bool


class JudgedKeywords(Asking, Searching, Loading, total=False):
    positives: str | Path | Iterable[Any] | None
    negatives: str | Path | Iterable[Any] | None


class TaughtKeywords(Meeting, Asking, Searching, Loading, total=False):
    examples: Openings
    open_names: bool
    revise: bool


class TeachKeywords(TaughtKeywords, JudgedKeywords, total=False):
    pass


class AlignKeywords(Meeting, Searching, Loading, total=False):
    members: int | None
    threshold: float | None
    max_labels: int | None


class ScenarioKeywords(Asking, Searching, Loading, total=False):
    examples: Openings


class UnusedKeyword(InputError, TypeError):
    """A keyword that the function does not have, or that would have no effect on this call."""


_DEFAULTS = {"allow_values": True, "transport": "memory"} | {
    name: each.default for taker in (Settings, load) for name, each in inspect.signature(taker).parameters.items()
}


def takes(keywords: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Where `**settings` are this TypedDict: refuse other keywords, and show these in help and completion."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        more = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(name), annotation=kind)
            for name, kind in keywords.__annotations__.items()
        ]
        known = [each.name for each in (*own, *more)]

        @wraps(function)
        def checked(*arguments: P.args, **given: P.kwargs) -> R:
            for name in given:
                if name not in known:
                    hint = suggestion([f"{near}=" for near in near_names(name, known, 1, 75)])
                    raise UnusedKeyword(f"{function.__name__} has no use for {name}={hint}")
            return function(*arguments, **given)

        vars(checked)["__signature__"] = signature.replace(parameters=[*own, *more])
        return checked

    return decorate


def allow_only(given: Mapping[str, Any], keywords: Any, situation: str) -> None:
    if unused := [name for name in given if name not in keywords.__annotations__]:
        raise UnusedKeyword(f"{unused[0]}= has no effect {situation}")


def settings_of(given: Mapping[str, Any]) -> Settings:
    return Settings(**{name: value for name, value in given.items() if name in Settings.__dataclass_fields__})


def loading_in(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in Loading.__annotations__}


def loaded(given: Mapping[str, Any], *sources: Any) -> list[KnowledgeBase]:
    """A knowledge base for each source. A property that is named for two sides need only be on one."""
    loading = loading_in(given)
    if loading and all(isinstance(each, KnowledgeBase) for each in sources):
        raise UnusedKeyword(f"{next(iter(loading))}= has no effect on what is already loaded; give it to load")
    return [
        each if isinstance(each, KnowledgeBase) else load(each, **loading, lenient_names=len(sources) > 1)
        for each in sources
    ]
