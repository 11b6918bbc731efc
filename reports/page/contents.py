"""The JSON that a page holds, and that its scripts draw."""

from dataclasses import dataclass, field
from typing import Any

from ...protocols.messages import Name
from ..logs.speech import full_name, short_name

PageJson = dict[str, Any]


class NumberedNames:
    """The same individuals are named again and again, so the page lists each once and refers to it by number."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, str]] = []
        """A short name and a full one, which is empty if it would be the same."""
        self._numbers: dict[object, int] = {}

    def number(self, name: Name, link: str = "iri") -> int:
        if (number := self._numbers.get(name)) is None:
            number = self._numbers[name] = len(self.rows)
            short, full = short_name(name, link), full_name(name)
            self.rows.append((short, "" if full == short else full))
        return number

    def labelled(self, label: str, iri: str) -> int:
        if (number := self._numbers.setdefault((label, iri, None), len(self.rows))) == len(self.rows):
            self.rows.append((label, iri))
        return number


@dataclass(slots=True)
class Contents:
    """The page parses `index` at once, and a lesson or the names only when they are opened."""

    index: PageJson = field(default_factory=dict)
    lessons: list[PageJson] = field(default_factory=list)
    names: NumberedNames = field(default_factory=NumberedNames)
