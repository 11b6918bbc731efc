"""Moved to `audit`."""

from .audit import Draws, Overlap, list_members, refute  # noqa: F401
