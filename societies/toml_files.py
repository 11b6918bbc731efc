"""The TOML files that describe societies, scenarios and experiments, read with errors of one line."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError, model_validator

from ..base.errors import InputError
from ..base.files import reading
from ..base.plugins import Part, portable
from ..base.wording import excerpt, near_names, suggestion

MAX_TOML_BYTES = 2**20

T = TypeVar("T")
D = TypeVar("D", bound="TomlFile")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


OneOrMore = Annotated[list[T], BeforeValidator(_listed)]


def folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def as_name(value: Any, usual: Callable[[Any], Any] = folded) -> Any:
    """The name of a user's own part keeps its spelling. Any other gets the `usual` one of the built-in parts."""
    if not isinstance(value, str) or value == usual(value) or ":" in value:
        return value
    return value if any(point.group.startswith("ostend.") for point in entry_points(name=value)) else usual(value)


def as_key(value: Any) -> Any:
    return folded(value).replace("-", "_") if isinstance(value, str) else value


def _part(value: Any) -> Part:
    if not (isinstance(value, str) or callable(value)):
        raise ValueError(f"should be a name or a function, not {excerpt(repr(value))}")
    return portable(value)


NameOrFunction = Annotated[Part, PlainValidator(_part)]
PartSetting = Annotated[NameOrFunction, BeforeValidator(as_name)]


class Section(BaseModel):
    """A TOML table. Its keys may be in any letter case, and have hyphens as the command's options do."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("should be a table")
        known = [field.alias or name for name, field in cls.model_fields.items()]
        renamed = {}
        for key, value in table.items():
            name = as_key(key)
            if name not in known:
                hint = suggestion(near_names(name, known, 1, 65)) or f"; the keys are {', '.join(known)}"
                raise ValueError(f"unknown key {excerpt(key)}{hint}")
            if name in renamed:
                raise ValueError(f"{name} is given twice")
            if any(isinstance(part, str) and "\0" in part for part in _listed(value)):
                raise ValueError(f"{name} holds a null character")
            renamed[name] = value
        return renamed


class TomlFile(Section):
    format: Literal[1] = 1
    title: str = ""
    description: str = ""


def read_toml(path: Path, model: type[D], changes: Mapping[str, Any] = {}) -> D:
    """`changes` replace keys at the top of the file."""
    try:
        with reading(path, MAX_TOML_BYTES):
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            replaced = set(map(as_key, changes))
            kept = {key: value for key, value in table.items() if as_key(key) not in replaced}
            return validated(model, {**kept, **changes}, path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def validated(model: type[D], table: Mapping[str, Any], place: object) -> D:
    try:
        return model.model_validate(_as_in_toml(table))
    except ValidationError as error:
        raise InputError(f"{place}: {_first_problem(error)}") from error


def _as_in_toml(value: Any) -> Any:
    """From Python, a value may also come as a tuple, a range, a path, or one of NumPy's."""
    if callable(value):
        return value
    if isinstance(value, Mapping):
        return {key: _as_in_toml(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_as_in_toml, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(_place(problem["loc"])).removeprefix(", ")
    if problem["type"] == "missing":
        return f"{place} is missing"
    if problem["type"] == "list_type" and isinstance(problem["input"], dict) and len(problem["loc"]) == 1:
        return f"write [[{place}]], with two pairs of brackets"
    message = str(problem.get("ctx", {}).get("error") or problem["msg"].removeprefix("Input "))
    if isinstance(problem["input"], str | int | float) and problem["type"] != "value_error":
        message += f", not {excerpt(repr(problem['input']))}"
    return f"{place}: {message}" if place else message


def _place(location: tuple[int | str, ...]) -> Iterator[str]:
    for part in location:
        yield f" {part + 1}" if isinstance(part, int) else f", {excerpt(part)}"
