"""Populations of agents that learn each other's words by playing games.

`running` reads a `spec`, builds its `environment`, and has a `society` play. Each agent in it is `learning`, by the
game and the repair in `rules`. `results` measures them, and `schema` has the stored forms.
"""
