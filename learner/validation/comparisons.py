"""Moved to `bounds`."""

from .bounds import broader, narrower, settle_ties, ties  # noqa: F401
