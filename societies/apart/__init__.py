"""Members that run apart, each in its own process with its own files. docs/societies.md says who learns what.

The `convener` is the process of `ostend society`. It draws the games, and passes each move on. It has a `remote`
stand-in for each member, whose own process is its `lodging`. `requests` has what passes between the two.
"""
