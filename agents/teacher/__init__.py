"""The teacher's role, with what only it uses."""
