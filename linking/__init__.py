"""Finding the individuals that two graphs share, when no name or key says so."""
