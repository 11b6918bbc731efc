"""The concepts that a search combines, and their values on the examples."""
