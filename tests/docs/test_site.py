import subprocess
import sys
from pathlib import Path

import pytest

from support.browsers import chromium

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert built.returncode == 0, built.stderr
    return folder


def test_the_api_comes_from_the_docstrings(site):
    page = (site / "api.html").read_text("utf-8")
    assert "Teach a class by example" in page and '<a href="settings.html">Settings</a>' in page


def test_no_page_loads_anything_from_another_host(site):
    requested = []
    with chromium() as browser:
        page = browser.new_context(offline=True).new_page()
        page.on("request", lambda request: requested.append(request.url))
        for path in (*site.glob("*.html"), *site.glob("guide/*.html")):
            page.goto(path.as_uri())
    assert any(url.endswith(".png") for url in requested)
    assert [url for url in requested if not url.startswith(("file:", "data:", "blob:"))] == []
