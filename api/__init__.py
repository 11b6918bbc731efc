"""Agree on what a class means by example, align ontologies, link individuals, and simulate societies."""
