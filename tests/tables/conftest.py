import pytest

from support.databases import connected, postgresql


@pytest.fixture(scope="session")
def postgresql_url():
    with postgresql() as url:
        yield url


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request):
    url = request.getfixturevalue("postgresql_url") if request.param == "postgresql" else None
    with connected(request.param, url) as connection:
        yield connection


@pytest.fixture
def saved(tmp_path):
    """Saves lines that `|` separates as a file."""

    def save(name, text, encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.replace("|", "\n").encode(encoding))
        return path

    return save
