"""Populations of agents that learn each other's words by playing games.

`running` reads a `spec`, builds its `environment`, and has a `society` play. Each agent in it is a `member`, for
which a `player` makes the moves. It may be ours (`learning`), a baseline, a judge or a user's, and may run `apart`.
`rules` has the games and repairs, `results` the measures, and `schema` the stored forms.
"""
