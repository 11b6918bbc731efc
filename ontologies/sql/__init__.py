"""Expressions over tables, as SQL."""
