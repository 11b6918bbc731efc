"""Tables of typed columns: reading them from files, frames and databases, naming them in SQL, and writing them."""
