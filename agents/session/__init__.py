"""One side of one conversation."""
