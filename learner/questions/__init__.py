"""Which individuals to ask about, and which to teach with."""
