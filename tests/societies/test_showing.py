"""`log show`, and the page in a real browser."""

import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from ostend.reports.logs.games import History
from support.dialogues import lines
from support.runs import ESCAPES, MARKUP, log
from support.societies import browsing, play

ODD = MARKUP + ESCAPES
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shown")
    changes = [{"at": 200, "word": "Sweet", "meaning": "Waxy"}, {"at": 100, "join": 1}]
    keys = {"words": ["Sweet"], "meanings": {ODD: "Red"}, "groups": [{"name": "pupil", "sample": 0}], "title": ODD}
    play(folder, agents=4, games=400, sample=0.04, network="small-world", changes=changes, **keys)
    return folder / "run"


def first_repair(run):
    """The claim of the first game in which labels were passed on, and those labels."""
    messages = lines(run / "dialogue.jsonl")
    at = next(n for n, line in enumerate(messages) if line["content"].get("reports"))
    claim = next(line for line in reversed(messages[:at]) if line["content"]["type"] == "claim")
    return claim, messages[at]["content"]["reports"][0]


def test_the_log_is_filtered_by_agent_word_and_game(run):
    whole = log("show", run).out
    assert (
        "a5 joins" in whole and "Sweet now means Waxy" in whole and "Held-out F1" in whole and "\x1b" not in whole
    )
    shown = log("show", run, "--agent", "pupil", "--word", "sweet").out
    games = re.findall(r"^game .* → .*", shown, re.MULTILINE)
    assert games and all("pupil" in game and game.endswith("Sweet.") for game in games)
    assert "pupil: Teach me that word." in shown and re.search(r"pupil: .* \(\d+ labels, \d+ rounds?\)", shown)
    assert "script" not in shown and "a1 takes" not in shown
    claim, report = first_repair(run)
    single = log("show", run, "--game", claim["game"], "--full").out
    assert single.count("→") == 1 and all(name in single for name in report["members"] + report["non_members"])
    assert log("show", run, "--agent", "nobody").is_error(2, "nothing in this run matches nobody")


def test_several_births_after_one_game_are_shown_in_order(tmp_path):
    play(tmp_path, agents=2, generations=3, games=2, words=["Sweet"], sample=0.2)
    shown = re.findall(r"^game 1  (a\d joins|a\d leaves|a\d → a\d: Do)", log("show", tmp_path).out, re.MULTILINE)
    assert shown[:6] == ["a3 joins", "a1 → a3: Do", "a1 leaves", "a4 joins", "a2 → a4: Do", "a2 leaves"]
    assert log("html", tmp_path).code == 0


def test_follow_waits_for_a_society_to_start(run, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: shutil.copytree(run, tmp_path / "later"))
    followed = log("show", tmp_path / "later", "--follow", "--agent", "pupil")
    assert "Waiting" in followed.err and followed.out == log("show", run, "--agent", "pupil").out


def test_a_log_that_a_resumed_run_cuts_back_is_not_shown_twice(run, tmp_path):
    history, found = History(tmp_path), []
    whole = (run / "trace.jsonl").read_bytes()
    for end in (len(whole) // 2, len(whole) // 4, len(whole)):
        (tmp_path / "trace.jsonl").write_bytes(whole[:end])
        found += history.read()
    assert found == list(History(tmp_path).read())


@pytest.fixture
def page(run, tmp_path):
    with browsing(run, tmp_path) as page:
        yield page


@pytest.mark.slow
def test_the_page_moves_through_time_and_down_to_one_game(page, run):
    network, meanings, curves, history = (
        page.get_by_role("region", name=name)
        for name in ("Network", "Meanings over time", "Curves", "An agent's history")
    )
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    page.get_by_label("Word", exact=True).select_option(label="Sweet")
    expect(network.locator(".node")).to_have_count(6)
    expect(meanings).to_contain_text("Since game 200 it means Waxy for every agent")
    expect(meanings.locator(".senses code").first).to_contain_text("Waxy_")

    page.get_by_label("Time", exact=True).fill("0")
    expect(network.locator(".node")).to_have_count(5)
    expect(network.locator(".node.hue-none")).to_have_count(1)
    expect(curves).to_contain_text("labels spent0")
    expect(meanings).not_to_contain_text("Since game")

    claim, report = first_repair(run)
    page.get_by_label("Game", exact=True).fill(str(claim["game"]))
    page.get_by_label("Word", exact=True).select_option(index=int(claim["content"]["word"] != "Sweet"))
    network.locator(".node", has_text=claim["sender"]).locator("circle").click()
    history.locator("summary").first.click()
    expect(history.locator("details").first).to_contain_text(f"{claim['sender']} → {claim['receiver']}")
    expect(history.locator("details").first).to_contain_text(report["non_members"][0].partition("#")[2])

    expect(page).to_have_url(re.compile(f"agent={claim['sender']}"))
    page.reload()
    expect(page.get_by_label("Time", exact=True)).to_have_value(str(claim["game"]))
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_timeout(200)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
