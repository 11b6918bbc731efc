"""Learning properties from pairs."""
