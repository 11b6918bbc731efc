"""A time limit that can be replayed."""

import time
from collections.abc import Callable


class Clock:
    """Counts steps of work, and expires at a deadline or at a given step.

    Work is otherwise deterministic, so a replay that is told at which step a run expired repeats that run.
    """

    def __init__(
        self,
        seconds: float | None = None,
        *,
        last_step: int | None = None,
        on_expiry: Callable[[int], None] | None = None,
    ) -> None:
        self.steps = 0
        self.expired = False
        self._deadline: float | None = None
        self._last_step = last_step
        self._on_expiry = on_expiry
        self.start(seconds)

    def start(self, seconds: float | None) -> None:
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def extend(self, seconds: float) -> None:
        """Give back time that was spent waiting."""
        if self._deadline is not None:
            self._deadline += seconds

    def tick(self) -> bool:
        """Take one step, and say whether time is up. Once it is, it stays so."""
        if not self.expired:
            self.steps += 1
            if self._last_step is not None:
                self.expired = self.steps >= self._last_step
            else:
                self.expired = self._deadline is not None and time.monotonic() >= self._deadline
            if self.expired and self._on_expiry:
                self._on_expiry(self.steps)
        return self.expired
