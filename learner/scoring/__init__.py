"""The score, and the selector that chooses among proposals."""
