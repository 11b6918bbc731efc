"""How long an agent waits, and how much it takes from one peer."""

import time
from dataclasses import dataclass

RESEND_SECONDS = 2.0
RESEND_BYTES_A_SECOND = 1000
"""A third of what ejabberd passes by default."""
HURRIED_RESENDS = 5
MAX_CONVERSATIONS = 8
"""Open at once, with one peer."""
MAX_WAITING_MESSAGES = 16
"""In one conversation's mailbox."""


@dataclass(frozen=True, slots=True)
class Timeouts:
    """In seconds; `math.inf` waits for ever."""

    server: float = 30
    """For the first login."""
    outage: float = 300
    """For a server that was lost."""
    peer: float = 300
    """For a sign of life, counted only while this agent is logged in."""


class TokenBucket:
    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._tokens, self._counted = float(burst), time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        self._tokens = min(self._burst, self._tokens + (now - self._counted) * self._per_second)
        self._counted = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True

    def refund(self) -> None:
        self._tokens += 1
