"""A run as one HTML file, which loads nothing and runs no script but its own."""

import base64
import hashlib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ...base.errors import InputError
from ...base.files import reading, write_atomically
from ...runs.folder import set_aside
from ..logs.runs import StoredRun, only_run
from .runs import contents_of
from .society import society_contents

FILE_NAME = "report.html"
_COMMON_PARTS = "page.css elements.js address.js plot.js"
_SOCIETY_PARTS = "society.css society_charts.js society.js"
_OTHER_PARTS = (
    "tables.js charts.js sequence.js lesson.js alignment.js decisions.js review.js consensus.js links.js main.js"
)
MAX_PAGE_BYTES = 2**32
_CHECKSUM = b"\n<!-- sha256 "
_OLD_PAGE = b'<meta name="generator" content="ostend">'
"""The mark of a page of ostend 0.1.0."""


def write_page(path: Path, out: Path | None = None) -> Path:
    """An earlier page is replaced, unless it has been edited. Any other file is left alone."""
    run = only_run(path)
    out = out or run.path
    target, page = out / FILE_NAME if out.is_dir() else out, _render(run).encode()
    if target.exists():
        _make_way(target)
    write_atomically(target, page + _checksum(page))
    return target


def _render(run: StoredRun) -> str:
    is_society = run.manifest.command == "society"
    contents = society_contents(run) if is_society else contents_of(run)
    parts = f"{_COMMON_PARTS} {_SOCIETY_PARTS if is_society else _OTHER_PARTS}".split()
    style = "\n".join(_part(name) for name in parts if name.endswith(".css"))
    script = '"use strict";\n' + "\n".join(_part(name) for name in parts if name.endswith(".js"))
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    hashes = {"style_hash": _hash(style), "script_hash": _hash(script)}
    template = environment.from_string(_part("page.html"))
    return template.render(contents=contents, version=version("ostend"), style=style, script=script, **hashes)


def _checksum(page: bytes) -> bytes:
    """A page can be written anywhere, so it carries its own checksum."""
    return _CHECKSUM + hashlib.sha256(page).hexdigest().encode() + b" -->\n"


def _make_way(target: Path) -> None:
    """Raises InputError unless the file is an unedited page, or one of 0.1.0, which is kept as a backup."""
    with reading(target, MAX_PAGE_BYTES):
        old = target.read_bytes()
    page = old.rpartition(_CHECKSUM)[0]
    if not old or old == page + _checksum(page):
        return
    if _OLD_PAGE not in old[:1024]:
        raise InputError(
            f"{target} exists and is not a page as ostend wrote it; choose another --out file, or delete it"
        )
    set_aside(target)


def _part(name: str) -> str:
    return (files("ostend.reports") / "page" / "static" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
