import shutil
from pathlib import Path

import pytest


@pytest.fixture
def books(tmp_path, monkeypatch):
    """The working directory holds the guide's library.ttl and shop.ttl."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[2] / "examples/tutorial", tmp_path / "books"))
