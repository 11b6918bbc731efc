"""The learner's role, with what only it uses."""
