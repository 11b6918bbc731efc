"""Agree on what a class means by example, align ontologies, link individuals, and simulate societies.

>>> import ostend
>>> result = ostend.teach("library.ttl", "shop.ttl", "Novel", link="local-name")
>>> result.definition
'shelf some FictionShelf'

Start with `teach`, `learn`, `align`, `link` or `society`. Each gives a `Result`, with `to_frame()` and `files()`.
"""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that importing ostend takes no time.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
