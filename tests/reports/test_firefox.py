"""The page's main paths in Firefox."""

import json

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys

from support import browsers
from support.runs import command, log, result_of


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory, downloads):
    with browsers.firefox(tmp_path_factory.mktemp("firefox"), downloads) as driver:
        yield driver


def visit(firefox, run, target):
    assert log("html", run, "--out", target).code == 0
    firefox.navigate(target.as_uri())


def texts(firefox, selector):
    return [element.text for element in firefox.find_elements(By.CSS_SELECTOR, selector)]


def press(firefox, title):
    firefox.find_element(By.XPATH, f"//*[self::a or self::button][starts-with(., '{title}')]").click()


@pytest.mark.slow
def test_a_lesson(firefox, meals, tmp_path):
    visit(firefox, meals, tmp_path / "page.html")
    assert texts(firefox, ".definition") == [result_of(meals)["definition"]]
    assert firefox.find_elements(By.CSS_SELECTOR, ".plot .point")
    firefox.find_elements(By.CSS_SELECTOR, ".message summary")[2].click()
    assert len(texts(firefox, ".message .chip.member")) >= 3


@pytest.mark.slow
def test_a_list_outlasts_a_reload(firefox, aligned, tmp_path):
    visit(firefox, aligned, tmp_path / "page.html")
    press(firefox, "Support")
    press(firefox, "Support")
    firefox.find_element(By.CSS_SELECTOR, "input[type=search]").send_keys("pari")
    firefox.refresh()
    assert texts(firefox, "[aria-label=correspondences] td a") == ["Odd", "Even"]


@pytest.mark.slow
def test_a_review_is_saved_and_applied(firefox, alignment, downloads, tmp_path):
    visit(firefox, alignment, tmp_path / "page.html")
    press(firefox, "Odd")
    press(firefox, "Reject")
    assert firefox.title == "Odd · ostend"
    firefox.find_element(By.CSS_SELECTOR, "form input").send_keys("Dispari or Altro", Keys.ENTER)
    firefox.refresh()
    press(firefox, "Save 2 decisions")
    saved = downloads / "decisions.sssom.tsv"
    Wait(firefox, 60).until(lambda _: saved.exists() and saved.stat().st_size)
    result = json.loads(command("review", alignment, "--decisions", saved, "--json").out)
    rows = [row["definition"] for row in result["correspondences"] if row["source"].endswith("Odd")]
    assert rows == ["Altro or Dispari"]


@pytest.mark.slow
def test_a_consensus(firefox, merged, tmp_path):
    visit(firefox, merged({"one": "abcd", "two": "abce", "three": "afg"}), tmp_path / "page.html")
    firefox.find_element(By.CSS_SELECTOR, "[aria-label='one and two: 60%']").click()
    assert texts(firefox, ".reading b") == ["one and two: 60%"]
    assert texts(firefox, "[aria-label=mappings] td > code") == ["d = d", "e = e"]
