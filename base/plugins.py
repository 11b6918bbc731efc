"""Replaceable parts. Each is a function, or a name: built in, `module:name`, or a package's entry point."""

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from itertools import count
from pathlib import Path
from typing import Any

from .code_digests import digest
from .errors import InputError

Part = str | Callable[..., Any]


@dataclass(frozen=True, slots=True)
class Renamed:
    """A function under another name in tables and traces."""

    function: Callable[..., Any]
    name: str

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


def load(group: str, part: Part, built_in: Mapping[str, Any]) -> Any:
    """The function that a part stands for. Packages offer theirs in the entry point group `ostend.<group>`.

    This imports code, so a name must come from the user, never from a peer or a stored run.
    """
    if callable(part):
        return part
    if not isinstance(part, str):
        raise InputError(f"each of the {group} is a function or a name, not {type(part).__name__}")
    if part in built_in:
        return built_in[part]
    installed = {} if ":" in part else {point.name: point for point in entry_points(group=f"ostend.{group}")}
    if ":" not in part and part not in installed:
        known = ", ".join([*built_in, *sorted(installed)])
        raise InputError(f"{part!r} is none of the {group} ({known}); name your own as module:name")
    if ":" in part and "<" in part:
        raise InputError(f"cannot load {part}: a lambda or an inner function cannot be imported by name")
    # A console script, unlike `python`, does not look in the working directory. Last, it can shadow nothing.
    if ":" in part and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        function = installed[part].load() if part in installed else pkgutil.resolve_name(part)
    except Exception as error:
        raise InputError(f"cannot load {part}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{part} is not a function")
    return function


def portable(parts: Any) -> Any:
    """The parts, with the function itself for each `__main__:name`, which no other process could find."""
    if isinstance(parts, list):
        return list(map(portable, parts))
    is_local = isinstance(parts, str) and parts.startswith("__main__:")
    return Renamed(load("parts", parts, {}), parts) if is_local else parts


def short_name(part: Part) -> str:
    """What tables, traces and errors call a part."""
    match part:
        case str():
            return part
        case Renamed():
            return part.name
        case partial():
            return short_name(part.func)
    return getattr(part, "__name__", type(part).__name__).strip("<>")


def stored_name(part: Part) -> str:
    """What run.json calls a part: `module:name`, for a function."""
    if isinstance(part, str | Renamed):
        return short_name(part)
    named = part if hasattr(part, "__qualname__") else type(part)
    return f"{named.__module__}:{named.__qualname__}"


def stored_settings(settings: Mapping[str, Any], parts: Iterable[Any]) -> dict[str, Any]:
    """Settings for run.json, with a name for each function. `parts` are those among them, in lists or not.

    A name does not say what a function does, so `plugin_code` has a digest of each of the user's own. With it, a
    run folder refuses another function of the same name.
    """
    own = [part for part in _flattened(list(parts)) if callable(part) or (isinstance(part, str) and ":" in part)]
    code = [digest(load("parts", part, {})) for part in own]
    return _replaced(dict(settings), stored_name) | ({"plugin_code": code} if code else {})


def distinctly_named(parts: Any, taken: Iterable[str] = ()) -> Any:
    """The parts, in their lists, with a number for each function whose name is in use: `lambda`, `lambda_2`."""
    used = {*taken, *(part for part in _flattened(parts) if isinstance(part, str))}
    named: dict[int, Part] = {}

    def rename(function: Callable[..., Any]) -> Part:
        if id(function) not in named:
            usual = short_name(function)
            names = (f"{usual}_{number}" if number > 1 else usual for number in count(1))
            used.add(name := next(name for name in names if name not in used))
            named[id(function)] = function if name == usual else Renamed(function, name)
        return named[id(function)]

    return _replaced(parts, rename)


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _flattened(item)
    else:
        yield value


def _replaced(value: Any, replacement: Callable[[Any], Any]) -> Any:
    """With each function replaced, at any depth."""
    if isinstance(value, dict):
        return {key: _replaced(item, replacement) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replaced(item, replacement) for item in value]
    return replacement(value) if callable(value) else value
