"""The failures that ostend explains in one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class OstendError(Exception):
    """A failure whose message names the cause. The command exits with 1."""


class InputError(OstendError):
    """A file, name or setting that the user must change. The command exits with 2."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file, key or step at fault in front of an InputError's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
