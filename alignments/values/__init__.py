"""How the values of two sides correspond, learned from the individuals that they share."""
