"""What axioms entail: the built-in closure, and HermiT."""
