"""The modes of `--link`: how each is written, and which keys it gives to a side."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ...base.errors import InputError
from ...base.options import option
from ...base.wording import excerpt, near_names, printable, suggestion
from ...ontologies.index import Ids
from ...ontologies.vocabulary import Vocabulary, decoded, local_name
from .files import LINKS, check_letter_case, learner_keys, read_links, teacher_keys
from .individual_keys import Keys
from .key_properties import KeyProperty, promising_keys, property_keys

_WORDS: tuple[Literal["iri", "local-name", "auto"], ...] = ("iri", "local-name", "auto")
_KEY = re.compile(r"(?:loose-)?key:", re.IGNORECASE)
_BETWEEN_KEYS = re.compile(rf"\s+or\s+(?={_KEY.pattern})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Link:
    mode: Literal["iri", "local-name", "key", "file", "auto"] = "iri"
    properties: tuple[KeyProperty, ...] = ()
    path: Path | None = None
    swapped: bool = False
    """Whether the table gives the learner's names first."""
    table: str | None = field(default=None, repr=False)
    """For `auto`, once it is `resolved`: the links that were found, as links.tsv holds them."""

    def __str__(self) -> str:
        if self.path is not None:
            text = str(self.path)
            if self.swapped:
                return f"swapped:{text}"
            return (
                f"./{text}"
                if _mode_named(text) or _KEY.match(text) or text.lower().startswith("swapped:")
                else text
            )
        return " or ".join(map(str, self.properties)) or self.mode

    @property
    def is_table(self) -> bool:
        return self.mode == "file" or self.table is not None

    @property
    def is_private(self) -> bool:
        """Whether it is `auto` with no links found yet, which two agents then find at their meeting."""
        return self.mode == "auto" and self.table is None

    @property
    def on_wire(self) -> Literal["iri", "local-name", "key", "auto"]:
        """Only the learner holds a table, so to the teacher it looks like plain IRIs."""
        return "iri" if self.mode == "file" or self.is_table else self.mode

    def reversed(self) -> "Link":
        """The same link, for when teacher and learner change places."""
        swapped = (self.path is not None or self.table is not None) and not self.swapped
        return replace(self, properties=tuple(key.reversed() for key in self.properties), swapped=swapped)


def parse_link(text: str | Path | Link | Mapping[str, Any]) -> Link:
    """`iri`, `local-name`, `auto`, keys joined by `or`, a result of `link`, or a file, still unopened."""
    if isinstance(text, Link):
        return text
    if isinstance(text, Path):
        return Link("file", path=text)
    if not isinstance(text, str):
        return _found_link(text)
    if mode := _mode_named(text):
        return Link(mode)
    if _KEY.match(text):
        return Link("key", tuple(dict.fromkeys(map(_parse_key, _BETWEEN_KEYS.split(text)))))
    if text.lower().startswith("swapped:"):
        return Link("file", path=Path(text.partition(":")[2]), swapped=True)
    if not re.search(r"[./\\]", text) and not os.path.isfile(text):  # noqa: PTH113 (never raises)
        hint = suggestion(near_names(text, _WORDS, 1))
        raise InputError(
            f"the link {excerpt(text)} is not {', '.join(_WORDS)}, key:PROPERTY=PROPERTY or a file{hint}"
        )
    return Link("file", path=Path(text))


def _found_link(result: Any) -> Link:
    """A stored result's file is read, since somebody may have reviewed it."""
    if not isinstance(result, Mapping) or result.get("command") != "link" or not hasattr(result, "files"):
        raise InputError(f"{option('link')} is a mode, a file or the result of `link`, not {type(result).__name__}")
    found: Any = result
    if found.folder is not None and found["links"]:
        return Link("file", path=found.folder / LINKS)
    return Link("auto", table=found.files()[LINKS])


def joined_links(texts: Sequence[str]) -> str:
    """Repeated --link options as one link."""
    texts = list(dict.fromkeys(texts))
    if len(texts) > 1 and not all(map(_KEY.match, texts)):
        raise InputError(
            f"{option('link')} is given as {excerpt(texts[0])} and as {excerpt(texts[1])}; "
            "only keys can be combined"
        )
    return " or ".join(texts) or "iri"


def _mode_named(text: str) -> Literal["iri", "local-name", "auto"] | None:
    word = re.sub(r"[\s_-]", "", text.lower())
    return next((mode for mode in _WORDS if mode.replace("-", "") == word), None)


def _parse_key(text: str) -> KeyProperty:
    kind, _, names = text.partition(":")
    match = re.fullmatch(r"\s*(<[^>]*>|[^=]*[^=\s])\s*(?:=\s*(\S.*?)\s*)?", names)
    if match is None:
        raise InputError(f"cannot read the link {excerpt(text)}; write key:TEACHER_PROPERTY=LEARNER_PROPERTY")
    return KeyProperty(match[1], match[2] or match[1], loose=kind.lower() != "key")


def resolved(link: Link, teacher: Vocabulary, learner: Vocabulary) -> Link:
    """The link, after the work that needs both ontologies: finding links for `auto`, and checking a file.

    A table's rows have no IRIs of their own, so `iri` gives way to a key that both tables have, or else to `auto`.
    """
    if link.mode == "iri" and (teacher.index.tabular or learner.index.tabular):
        from .table_keys import common_key

        link = Link("key", (key,)) if (key := common_key(teacher, learner)) else Link("auto")
    if link.path is not None:
        check_letter_case(read_links(link.path), ("teacher", teacher), ("learner", learner))
    if link.mode != "auto" or link.table is not None:
        return link
    from ...linking.found import find_links, link_table  # It imports scikit-learn, which takes a second.

    return replace(link, table=link_table(find_links(teacher, learner).links))


def keys(vocabulary: Vocabulary, link: Link, side: Literal["teacher", "learner"], salt: str) -> Keys:
    """One side's keys. It looks only at its own property, and only the learner reads a table."""
    ids = vocabulary.index.ids
    if link.is_table and side == "teacher":
        return teacher_keys(vocabulary)
    if link.is_table:
        links = read_links(link.path or Path(LINKS), link.table)
        # Finding no link is an outcome, while a file that holds none is a mistake.
        return learner_keys(vocabulary, links, link.swapped) if links.pairs or link.path else Keys(())
    if link.mode == "local-name":
        return Keys((printable(decoded(local_name(iri))), individual) for iri, individual in ids.items())
    return property_keys(vocabulary, link.properties, side, salt) if link.mode == "key" else Keys(ids.items())


def shared(teacher: Vocabulary, learner: Vocabulary, link: Link) -> tuple[Ids, Ids]:
    """The linked individuals as parallel arrays of ids, one to one and in the teacher's order."""
    return keys(teacher, link, "teacher", "").matched(keys(learner, link, "learner", ""))


def link_advice(teacher: Vocabulary, learner: Vocabulary) -> str:
    """Which modes would link how many individuals, as the end of a sentence."""

    def count(link: Link) -> int:
        return len(shared(teacher, learner, link)[0])

    counts = {mode: count(Link(mode)) for mode in ("iri", "local-name")}
    if counts["local-name"] <= counts["iri"]:
        del counts["local-name"]
    by_name = max(counts.values())
    for loose in promising_keys(teacher, learner):
        options = {str(key): count(Link("key", (key,))) for key in (replace(loose, loose=False), loose)}
        best = max(options, key=options.__getitem__)
        # A pair of properties is worth naming only if it clearly beats names, which are safer.
        if options[best] > 2 * by_name:
            counts[best] = options[best]
    ranked = sorted((mode for mode in counts if counts[mode]), key=lambda mode: -counts[mode])
    advice = ", and ".join(f"{option('link', mode)} would match {counts[mode]:,}" for mode in ranked)
    if by_name:
        return advice
    remedy = f"try {option('link', 'auto')}, or give {option('link')} a file of pairs"
    return f"{advice or 'no IRI, local name or value matches'}; {remedy}"
