import numpy as np
import pytest

from ostend.base import embeddings
from ostend.base.errors import InputError


def test_nearest_rows_come_best_first():
    theirs = np.array([[1, 0], [0, 1], [0.6, 0.8]], np.float32)
    columns, cosines = embeddings.nearest(theirs[:2], theirs, 2)
    assert columns.tolist() == [[0, 2], [1, 2]]
    assert cosines[:, 1] == pytest.approx([0.6, 0.8])


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"ostend\[embeddings\]"):
        embeddings.embedder()
