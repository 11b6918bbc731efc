"""Vectors for short texts, close together if the texts mean the same, in whatever language."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INSTALL = "pip install 'ostend[embeddings]'"

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
"""Gives a row of length 1 for each text."""
_COSINES_AT_ONCE = 2**24


def embedder(model: bool | str = True) -> Embed:
    """`model` is a name on the Hugging Face hub or a folder; True means `MODEL`. First use downloads it."""
    if not find_spec("sentence_transformers"):
        raise InputError(f"embeddings need an extra: {INSTALL}")
    name = model if isinstance(model, str) else MODEL

    def embed(texts: Sequence[str]) -> Vectors:
        # Sorted, so that a text's batch, and with it the rounding, does not depend on the order given.
        places = {text: place for place, text in enumerate(sorted(set(texts)))}
        vectors = _model(name).encode([*places] or [""], batch_size=128, normalize_embeddings=True)
        return np.asarray(vectors, np.float32)[[places[text] for text in texts]]

    return embed


@cache
def _model(name: str) -> Any:
    import_module("transformers").logging.disable_progress_bar()
    load = import_module("sentence_transformers").SentenceTransformer
    try:
        try:
            return load(name, local_files_only=True)  # Once it is downloaded, the hub hears of no further run.
        except OSError:
            return load(name)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the embedding model {name}: {str(error).splitlines()[0]}") from error


def nearest(ours: Vectors, theirs: Vectors, count: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """For each of our rows, up to `count` of theirs with the highest cosines, best first, and those cosines."""
    count = min(count, len(theirs))
    columns, cosines = np.zeros((len(ours), count), np.int64), np.zeros((len(ours), count), np.float32)
    step = max(_COSINES_AT_ONCE // max(len(theirs), 1), 1)
    for start in range(0, len(ours) if count else 0, step):
        block = ours[start : start + step] @ theirs.T
        best = np.argpartition(-block, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), 1, kind="stable"), 1)
        columns[start : start + step], cosines[start : start + step] = best, np.take_along_axis(block, best, 1)
    return columns, cosines
