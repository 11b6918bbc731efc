"""A run as one HTML file, which loads nothing and runs no script but its own."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ...base.errors import InputError
from ...base.files import reading, write_atomically
from .run_views import contents_of
from .runs import Run, only_run

FILE_NAME = "report.html"
_SCRIPTS = ("elements", "tables", "charts", "sequence", "lesson", "alignment", "consensus", "main")
_SIGNATURE = b'<meta name="generator" content="ostend">'


def write_page(path: Path, out: Path | None = None) -> Path:
    """An earlier page is replaced, and any other file is left alone."""
    run = only_run(path)
    out = out or run.path
    target = out / FILE_NAME if out.is_dir() else out
    if target.exists() and not _is_replaceable(target):
        raise InputError(f"{target} exists and is not a page of ostend's; choose another --out file, or delete it")
    write_atomically(target, render(run))
    return target


def render(run: Run) -> str:
    style = _part("page.css")
    script = '"use strict";\n' + "\n".join(_part(f"{name}.js") for name in _SCRIPTS)
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.from_string(_part("page.html")).render(
        contents=contents_of(run), style=style, script=script, style_hash=_hash(style), script_hash=_hash(script)
    )


def _is_replaceable(target: Path) -> bool:
    with reading(target, 2**40), target.open("rb") as file:
        start = file.read(1024)
    return not start or _SIGNATURE in start


def _part(name: str) -> str:
    return (files("ostend.reports") / "page" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
