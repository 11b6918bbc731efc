"""Aligning two whole ontologies through the dialogue."""
