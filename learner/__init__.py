"""Finding definitions from examples. It knows nothing of agents."""

import warnings

import lazy_loader

# The names in __init__.pyi are imported on first use, so that a command loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# OpenBLAS sometimes raises this flag on products of zeros and ones, whose results are right. NumPy's warnings
# differ only in their text; if that changes, the warning shows again and nothing else does.
warnings.filterwarnings("ignore", "invalid value encountered in matmul", RuntimeWarning, __name__)
