"""Finds a replaceable part by name: built in, `module:name`, or an installed package's entry point."""

import pkgutil
import sys
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from .errors import InputError


def load(group: str, name: str, built_in: Mapping[str, Any]) -> Any:
    """The callable of that name. Packages offer theirs in the entry point group `ostend.<group>`.

    This imports code, so the name must come from the user, never from a peer or a stored run.
    """
    if name in built_in:
        return built_in[name]
    installed = {} if ":" in name else {point.name: point for point in entry_points(group=f"ostend.{group}")}
    if ":" not in name and name not in installed:
        known = ", ".join([*built_in, *sorted(installed)])
        raise InputError(f"{name!r} is none of the {group} ({known}); name your own as module:name")
    # A console script, unlike `python`, does not look in the working directory. Last, it can shadow nothing.
    if ":" in name and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        part = installed[name].load() if name in installed else pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not callable(part):
        raise InputError(f"{name} is not a function")
    return part
