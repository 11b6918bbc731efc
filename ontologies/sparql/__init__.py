"""Writing expressions as SPARQL, and answering queries."""
