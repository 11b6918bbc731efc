"""Moved to `neighbourhood`."""

from .neighbourhood import Frontier, Link, row_entries, row_sizes  # noqa: F401
