"""What every result has: its result.json, its exports, a table, and a display."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from ..base.errors import InputError
from ..base.files import reading
from ..base.records import Record
from ..base.wording import excerpt
from .folder import MAX_INPUT_BYTES

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..ontologies.knowledge_base import KnowledgeBase

S = TypeVar("S", bound=Record)
Files = Mapping[str, Any]
"""The content of each file by its name: text, or bytes for an image."""
Learner = Callable[[], "KnowledgeBase"]
"""Gives the learner's knowledge base as it was before the run. A table of a stored run needs none to be loaded."""

_BINARY = (".png", ".pdf")
_SHOWN_ROWS = 10


class Result(dict[str, Any], Generic[S]):
    """What a run found. It is the dictionary that `result.json` stores, and each key is an attribute too.

    A fresh result, a repeated call with the same `out=`, and `open_run` give equal results. Timings do not count.

    >>> result = ostend.learn("shop.ttl", ["emma", "dracula", "kidnapped"], ["lamia", "underwoods"], out="novels")
    >>> result["status"], result.labels
    ('fitted', 5)
    >>> result == ostend.open_run("novels")
    True
    """

    _schema: ClassVar[type[Record]]
    _exports: ClassVar[tuple[str, ...]] = ()
    """Patterns for the files of a run folder that `files` gives."""

    def __init__(
        self,
        record: S | Mapping[str, Any],
        folder: Path | None = None,
        *,
        learner: Learner | None = None,
        files: Callable[[], Files] | None = None,
    ) -> None:
        """With no `files`, they are read from the folder."""
        super().__init__(record.to_json() if isinstance(record, Record) else record)
        if isinstance(record, Record):
            vars(self)["summary"] = record
        self.folder = folder
        """The run folder, if there is one."""
        self._learner = learner
        self._files = files or partial(_decoded, _read(folder, self._exports))

    @cached_property
    def summary(self) -> S:
        """The content of `result.json` as a typed model."""
        return self._schema.read(dict(self), (self.folder or Path()) / "result.json")  # pyright: ignore[reportReturnType]

    @cached_property
    def learner(self) -> "KnowledgeBase":
        """The learner's knowledge base, as it was before the run."""
        if self._learner is None:
            raise InputError(f"a run of `{self['command']}` has no learner's knowledge base")
        return self._learner()

    @cached_property
    def kb(self) -> "KnowledgeBase":
        """The learner's knowledge base, with any classes that it learned."""
        return self._with_learned()

    def files(self) -> dict[str, Any]:
        """The content of each export by its file name, with a run folder or without. It changes nothing."""
        return dict(self._files())

    def to_json(self) -> dict[str, Any]:
        """What `result.json` holds, as a plain dictionary."""
        return dict(self)

    def to_frame(self) -> "DataFrame":
        """The result as a pandas table."""
        raise NotImplementedError

    def _with_learned(self) -> "KnowledgeBase":
        return self.learner

    def _headline(self) -> str:
        raise NotImplementedError

    def _facts(self) -> Iterable[tuple[str, str]]:
        return ()

    def _preview(self) -> "DataFrame":
        return self.to_frame()

    def __getattr__(self, name: str) -> Any:
        if name in self._schema.model_fields:
            return getattr(self.summary, name)
        if name in self:
            return self[name]
        return object.__getattribute__(self, name)  # It raises the usual error, or the one inside a property.

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._schema.model_fields})

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Result):
            return _timeless(self) == _timeless(other)
        return isinstance(other, dict) and _plain(self) == _plain(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {excerpt(self._headline(), 140)}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))  # IPython would otherwise list the whole dictionary.

    def _repr_html_(self) -> str:
        facts = [*self._facts(), *(("note", note) for note in self.get("notes", ()))]
        lines = "".join(f"<div><b>{escape(name)}</b> {escape(text)}</div>" for name, text in facts)
        table = self._preview()
        rows = table.head(_SHOWN_ROWS).to_html(index=False, na_rep="", border=0) if len(table) else ""
        more = f"<div>The first {_SHOWN_ROWS} of {len(table):,} rows; see to_frame().</div>"
        # Without these classes, a notebook would read two dollar signs in users' names as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._headline())}</b></p>'
            f"{lines}{rows}{more if len(table) > _SHOWN_ROWS else ''}</div>"
        )


def frame(rows: Iterable[Mapping[str, Any]], columns: Iterable[str] | None = None) -> "DataFrame":
    """With `columns`, it has those and no others, even if there are no rows."""
    from pandas import DataFrame  # Slow to import, and commands need none of it.

    return DataFrame(list(rows), columns=None if columns is None else list(columns))


def _read(folder: Path | None, patterns: Iterable[str]) -> dict[str, bytes]:
    contents: dict[str, bytes] = {}
    if folder is None:
        return contents
    for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
        if path.is_file() and not path.suffix.startswith(".bak"):
            with reading(path, MAX_INPUT_BYTES):
                contents[path.relative_to(folder).as_posix()] = path.read_bytes()
    return contents


def _decoded(contents: Mapping[str, bytes]) -> Files:
    return {
        name: content if name.endswith(_BINARY) else content.decode(errors="replace")
        for name, content in contents.items()
    }


def _plain(document: Mapping[str, Any], **decoding: Any) -> Any:
    """As JSON would bring it back, so that a tuple equals its list."""
    return json.loads(json.dumps(document), **decoding)


def _timeless(document: Mapping[str, Any]) -> Any:
    return _plain(document, object_hook=lambda each: {key: each[key] for key in each if key != "seconds"})
