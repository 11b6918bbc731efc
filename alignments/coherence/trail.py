"""A record of changes, so that they can be undone in reverse order."""

from collections.abc import Callable, Hashable
from typing import Any


class Trail:
    """It records nothing until `start`, since what the two ontologies say alone is never taken back."""

    def __init__(self) -> None:
        self._undos: list[Callable[[Any], object]] = []
        self._arguments: list[object] = []
        self._is_recording = False

    def __len__(self) -> int:
        return len(self._undos)

    def start(self) -> None:
        self._is_recording = True

    def record(self, undo: Callable[[Any], object], argument: object) -> None:
        if self._is_recording:
            self._undos.append(undo)
            self._arguments.append(argument)

    def undo_to(self, length: int) -> None:
        while len(self._undos) > length:
            self._undos.pop()(self._arguments.pop())

    def append(self, items: list, item: object) -> None:
        items.append(item)
        self.record(list.pop, items)

    def add(self, items: set, item: Hashable) -> None:
        if item not in items:
            items.add(item)
            self.record(items.discard, item)

    def put(self, table: dict, key: Hashable, value: object = None) -> bool:
        """False, and no change, if the key is there already."""
        if key in table:
            return False
        table[key] = value
        self.record(table.pop, key)
        return True
