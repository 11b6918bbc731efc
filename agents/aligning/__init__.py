"""Concluding an alignment from what a teacher told, and reviewing it."""
