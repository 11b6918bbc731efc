"""OWL as Turtle, and revised copies of an ontology."""
