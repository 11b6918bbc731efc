"""What two ontologies entail once an alignment joins them, found with no external reasoner."""
