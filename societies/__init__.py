"""Populations of agents that play naming games and teach each other."""
