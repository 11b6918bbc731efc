"""A society as the problem of an experiment, in a form that any process can be sent."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import InputError, located
from ...societies.parts import load_parts
from ...societies.running import run_society
from ...societies.spec import Spec, read_spec
from ..catalogue import SHIPPED, locate, open_scenario
from .design import Condition, Design

PLAYED = "games_played"


@dataclass(frozen=True, slots=True)
class SocietyProblem:
    spec: Spec
    paths: Mapping[str, Path]
    """Where each file is that the society names, under any condition."""
    files: Sequence[Path]
    targets: tuple[str, ...] = ("",)

    def run(self, condition: Condition, seed: int) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The measures at the end, and as the run went."""
        began = time.thread_time()
        result = run_society(self.spec, seed=seed, changes=condition, locate=self.paths.__getitem__)
        seconds = round(time.thread_time() - began, 3)
        final = {"status": result["status"], **_renamed(result["measures"]), "seconds": seconds}
        return final, list(map(_renamed, result["curves"]))


def societies_of(design: Design, base: Path, announce: Callable[[str], None]) -> dict[str, SocietyProblem]:
    """A name is a society's file, or a scenario that ships. Every condition is checked before any runs."""
    problems = {}
    for name in design.society:
        path = locate(name, SHIPPED, "scenario", base)
        if path.parent == SHIPPED:
            spec, find = open_scenario(name, announce).society()
        else:
            spec, find = read_spec(path), path.parent.joinpath
        named: set[str] = set()
        for condition in design.conditions():
            changed = spec.changed(condition, place := f"{name} under [sweep]")
            with located(place):
                if changed.jids:
                    raise InputError("an experiment cannot run members apart; give their groups files")
                load_parts(changed)
            named.update(changed.world, *(group.files for group in changed.groups))
        paths = {file: find(file).resolve() for file in sorted(named)}
        if path.stem in problems:
            raise InputError(f"two societies are named {path.stem}; drop or rename one")
        problems[path.stem] = SocietyProblem(spec, paths, [path, *paths.values()])
    return problems


def _renamed(measures: Mapping[str, Any]) -> dict[str, Any]:
    """A table has columns for both factors and measures, so no measure may have a key's name."""
    names = {name: f"measured_{name}" for name in Spec.model_fields} | {"game": PLAYED}
    return {names.get(name, name): value for name, value in measures.items()}
