"""Reviewing links on the page, in a real browser."""

from pathlib import Path

import pytest

import ostend
from support import browsers
from support.runs import command

INPUTS = Path(__file__).parents[1] / "inputs/relatives-and-editions"


@pytest.mark.slow
def test_a_link_that_is_rejected_on_the_page_stays_out(tmp_path):
    files = INPUTS / "a.ttl", INPUTS / "b.ttl"
    ostend.link(*files, out=tmp_path / "run")
    assert command("log", "html", tmp_path / "run").code == 0
    with browsers.chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "run/report.html").as_uri())
        page.get_by_role("searchbox").fill("caleb gliglabre")
        assert page.locator("table.records td", has_text="113 Lavar Lane").count() == 2
        page.get_by_role("button", name="Different").click()
        page.reload()
        with page.expect_download() as download:
            page.get_by_role("button", name="Save the links").click()
        download.value.save_as(saved := tmp_path / "reviewed.tsv")
    again = ostend.link(*files, seeds=saved)
    assert len(again.links) == 24
    assert "http://a.example/a6" not in {link.teacher for link in again.links}
