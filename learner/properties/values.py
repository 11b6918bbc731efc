"""Moved to `relations`."""

from .relations import ValueLearner  # noqa: F401
