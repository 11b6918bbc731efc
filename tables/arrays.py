"""Arrow's arrays of text, and the few conversions to and from NumPy that tables need."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
from numpy.typing import NDArray

pc: Any = pyarrow.compute  # Its functions are made at import, so a type checker knows none of them.

NUMBER = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"
_DIGITS = 14
"""The significant digits that arithmetic on doubles leaves intact."""


def texts(values: Any) -> pa.Array:
    return pa.array(values, pa.string())


def whole(array: Any) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def bits(array: pa.Array) -> NDArray[np.bool_]:
    """A null is false."""
    return array.fill_null(False).to_numpy(zero_copy_only=False)


def matching(array: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return bits(pc.match_substring_regex(array, pattern))


def places(array: pa.Array, among: pa.Array) -> NDArray[np.int32]:
    """Where each value is in `among`, or -1."""
    return pc.index_in(array, value_set=among, skip_nulls=True).fill_null(-1).to_numpy()


def taken(array: pa.Array, positions: np.ndarray) -> pa.Array:
    """Position -1 gives a null."""
    return array.take(pa.array(positions, mask=positions < 0))


def only(array: pa.Array, kept: NDArray[np.bool_]) -> pa.Array:
    """With nulls in place of the others."""
    return pc.if_else(pa.array(kept), array, pa.scalar(None, array.type))


def encoded(array: pa.Array) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct values, and each cell's place among them, or -1."""
    found = pc.dictionary_encode(array)
    return found.dictionary, found.indices.fill_null(-1).to_numpy()


def floats(array: pa.Array) -> NDArray[np.float64]:
    """NaN for what is no number."""
    numbers = only(array, matching(array, r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"))
    return numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)


def number_texts(numbers: NDArray[np.float64]) -> pa.Array:
    """With no exponent, and without the noise of binary fractions: 0.3 for 0.1 + 0.2."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(_DIGITS - np.ceil(np.log10(np.abs(numbers))), 0, 22)
        numbers = np.round(numbers * scale) / scale + 0.0
    written = pa.array(numbers, mask=~np.isfinite(numbers)).cast(pa.string())
    if (powers := matching(written, "e")).any():
        plain = [np.format_float_positional(each, trim="-") for each in numbers[powers]]
        written = pc.replace_with_mask(written, pa.array(powers), texts(plain))
    return written


def decimals(array: pa.Array) -> NDArray[np.int64]:
    """How many digits each number has after its point."""
    point = pc.find_substring(array, ".").fill_null(-1).to_numpy()
    return np.where(point < 0, 0, pc.binary_length(array).fill_null(0).to_numpy() - point - 1).astype(np.int64)
