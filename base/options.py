"""How a message names a setting: as a keyword in Python, and as a flag on the command line."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

_FLAGS = {
    "columns": "column",
    "open_names": "open",
    "type_properties": "type-property",
    "rewrites": "rewrite",
    "changes": "set",
}
"""The flags that are not their keyword with hyphens."""
_as_flags = False  # Not a context variable, since an agent's worker threads would not inherit that.


@contextmanager
def on_command_line() -> Iterator[None]:
    global _as_flags
    before, _as_flags = _as_flags, True
    try:
        yield
    finally:
        _as_flags = before


def option(keyword: str, value: object = None) -> str:
    """`link="auto"` or `--link auto`; with no value, `link=` or `--link`. A value of True is a switch."""
    if isinstance(value, dict):
        pairs = " ".join(shlex.quote(f"{key}={each}") for key, each in value.items())
        return f"{option(keyword)} {pairs}" if _as_flags else f"{keyword}={value!r}"
    if _as_flags:
        flag = "--" + _FLAGS.get(keyword, keyword.replace("_", "-"))
        return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"
    shown = "" if value is None else value if isinstance(value, int | float) else repr(str(value))
    return f"{keyword}={shown}"
