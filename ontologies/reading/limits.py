"""Limits on the size of an ontology. docs/ontologies.md lists the same figures."""

MAX_FILE_BYTES = 2**30
"""One file, after it is decompressed and its XML entities are expanded."""
MAX_ENTITY_RATIO = 10
MAX_ENTITY_LENGTH = 64 * 2**10
MAX_XML_NESTING = 10_000
MAX_NESTING = 100
"""Brackets or elements, in the syntaxes whose parsers recurse."""
MAX_EXPRESSION_DEPTH = 50
MAX_EXPRESSION_PARTS = 100_000
MAX_FILES = 1_000
MAX_DERIVED_FACTS = 20_000_000
"""The pairs in one property, in the class hierarchy, or of individuals and their classes."""
MAX_PROPERTY_ROWS = 500_000_000
"""Individuals times properties that have facts, since each such property's matrix has a row for each individual."""
MAX_CLOSURE_ROUNDS = 5_000
MAX_DOWNLOAD_BYTES = 256 * 2**20
MAX_IRI_LENGTH = 64 * 2**10
MAX_PREFIX_RATIO = 50
"""The text of a file's distinct terms, once prefixes are expanded, against the file's size."""
