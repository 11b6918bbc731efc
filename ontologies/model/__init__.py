"""Expressions and values, as plain immutable data."""
