"""A digest of what a user's function does: its code, and the helpers and values that it refers to.

Pickles will not do. They hold file names, line numbers and the order of sets, which differ between two runs of the
same script, and they refer to a module's function by its name alone.
"""

import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

_MUTATORS = frozenset({"add", "append", "appendleft", "extend", "insert", "setdefault", "update"})


def digest(function: object) -> str:
    """The same in every process, for one minor version of Python. It never calls the function."""
    return _Digester().of(function).hex()[:16]


class _Digester:
    def __init__(self) -> None:
        self._done: dict[int, tuple[object, bytes]] = {}
        """Holds each object too, so that no other can get its id."""

    def of(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, complex, str):
            return hashlib.sha256(ascii(value).encode()).digest()
        if id(value) not in self._done:
            self._done[id(value)] = value, b"a reference back"
            summed = hashlib.sha256(type(value).__qualname__.encode())
            with suppress(RecursionError):
                for piece in self._pieces(value):
                    summed.update(piece)
            self._done[id(value)] = value, summed.digest()
        return self._done[id(value)][1]

    def _pieces(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, bytes):
            yield value
        elif isinstance(value, set | frozenset):
            yield from sorted(map(self.of, value))
        else:
            yield from map(self.of, _contents(value))


def _contents(value: Any) -> Iterator[object]:
    match value:
        case list() | tuple():
            yield from value
        case dict():
            yield from value.items()
        case CodeType():
            yield from (value.co_code, value.co_consts, value.co_names, value.co_exceptiontable)
        case FunctionType():
            yield from _function_contents(value)
        case ModuleType():
            yield value.__name__
        case type():
            yield value.__qualname__
            if _is_users(value.__module__):
                yield value.__bases__
                yield from (each for each in vars(value).items() if _is_written(*each))
        case staticmethod() | classmethod():
            yield value.__func__
        case property():
            yield value.fget
        case _:
            yield from _object_contents(value)


def _is_written(name: str, member: object) -> bool:
    """Whether a class's author wrote this member. Python adds others, such as the number of its first line."""
    return not name.startswith("__") or isinstance(member, FunctionType)


def _function_contents(function: FunctionType) -> Iterator[object]:
    codes = list(_with_nested(function.__code__))
    variables = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            variables[name] = cell.cell_contents
    if _is_users(function.__globals__.get("__name__")):
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        loads = (each for code in codes for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
        names = (each.argval for each in loads)
        variables |= {name: function.__globals__[name] for name in names if name in function.__globals__}
    else:
        yield from (function.__module__, function.__qualname__)
    state = {name for code in codes for name in _changed_variables(code)}
    for value in (value for name, value in variables.items() if name not in state):
        yield value
        if isinstance(value, ModuleType) and _is_users(value.__name__):
            yield [vars(value).get(name) for code in codes for name in code.co_names]


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _changed_variables(code: CodeType) -> Iterator[str]:
    """Those that the code writes to, as in `calls += 1`, `log.append(x)` and `cache[key] = x`.

    They are left out, or a function would become another one merely by running.
    """
    instructions = list(dis.get_instructions(code))
    stores = {_start_of(each) for each in instructions if each.opname in ("STORE_SUBSCR", "STORE_ATTR")}
    for each, following in pairwise(instructions):
        is_changed = following.argval in _MUTATORS if following.opname in ("LOAD_METHOD", "LOAD_ATTR") else False
        is_loaded = each.opname in ("LOAD_GLOBAL", "LOAD_DEREF")
        if each.opname in ("STORE_GLOBAL", "STORE_DEREF") or (
            is_loaded and (is_changed or _start_of(each) in stores)
        ):
            yield each.argval


def _start_of(instruction: dis.Instruction) -> object:
    return instruction.positions and (instruction.positions.lineno, instruction.positions.col_offset)


def _object_contents(value: Any) -> Iterator[object]:
    kind = type(value)
    yield kind
    if isinstance(getattr(kind, "digest", None), property):  # A knowledge base.
        yield value.digest
        return
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # An open file or a lock has no content to compare.
        return
    if isinstance(reduced, str):  # It is pickled by name, as a function under `functools.cache` is.
        yield reduced, getattr(value, "__wrapped__", None)
        return
    for part in reduced:
        if isinstance(part, Mapping):
            yield {name: member for name, member in part.items() if not _is_cache(kind, name)}
        else:
            yield list(part) if isinstance(part, Iterator) else part


def _is_cache(kind: type, name: object) -> bool:
    """Whether an attribute fills as the object is used."""
    keeps_private_caches = kind.__module__.startswith(("ostend.", "scipy.sparse."))
    return isinstance(getattr(kind, str(name), None), cached_property) or (
        keeps_private_caches and str(name).startswith("_")
    )


def _is_users(module: str | None) -> bool:
    """False for Python, installed packages and ostend, whose code is known by its name."""
    package = str(module).partition(".")[0]
    if package == "ostend" or package in sys.builtin_module_names:
        return False
    file = getattr(sys.modules.get(str(module)), "__file__", None)
    return package == "__main__" or not (file or "").startswith(_library_folders())


@cache
def _library_folders() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()
