"""Errors, files and tables, which every other package uses."""
