"""The page in a real browser: what it states is held to the run's files, and its controls are used as people do."""

import json
import re
from collections import Counter
from itertools import combinations

import pytest
from playwright.sync_api import expect

from support.dialogues import lines
from support.societies import TRUTH, WORLD, browsing, play, society_file, with_trait

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)
PHONE = {"width": 390, "height": 740}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two groups with their own files, a liar, a tree, a newcomer, a leaver, and a change for one group only."""
    folder = tmp_path_factory.mktemp("page")
    society_file(folder)
    facts = (f"<{iri}> a <urn:x#Fruit>{', <urn:x#Rare>' * (iri in with_trait('Wild'))} ." for iri in TRUTH["Ripe"])
    (folder / "ripe.ttl").write_text("\n".join([*facts, f"<{WORLD}own> a <urn:x#Rare> ."]))
    groups = [
        {"name": "fisherman", "count": 2},
        {"name": "oak", "member": "tree"},
        {"name": "shop", "files": "ripe.ttl", "words": ["Rare"]},
    ]
    changes = [
        {"at": 150, "word": "Sweet", "meaning": "Waxy", "group": "fisherman"},
        {"at": 100, "join": 1},
        {"at": 200, "leave": 1, "group": "a"},
    ]
    keys = {"words": ["Sweet"], "sample": 0.2, "max_labels": 15, "network": "small-world", "measure_every": 50}
    play(folder, agents=8, liars=1, games=300, groups=groups, changes=changes, **keys)
    return folder / "run"


@pytest.fixture
def page(run, tmp_path):
    with browsing(run, tmp_path) as page:
        yield page


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def opened(region):
    """Its text, with every list shown in full."""
    while (more := region.locator(".more:not([hidden]) button, details.names:not([open]) > summary")).count():
        more.first.click()
    expect(region.locator("details.names:not(:has(.content))")).to_have_count(0)
    return " ".join(region.inner_text().split())


def choose(page, word, game):
    page.get_by_label("Word", exact=True).select_option(label=word)
    page.get_by_label("Game", exact=True).fill(str(game))


def held_at(run, word, game):
    held = {}
    for event in (each for each in lines(run / "trace.jsonl") if each["game"] <= game):
        if event["event"] == "revision" and event["word"] == word:
            held[event["agent"]] = event
        elif event["event"] == "leave":
            held.pop(event["agent"], None)
    return held


def result_of(run):
    return json.loads((run / "result.json").read_text())


@pytest.mark.parametrize(("word", "game"), [("Sweet", 40), ("Sweet", 300), ("Rare", 300)])
def test_each_definition_is_its_holders_own(page, run, word, game):
    choose(page, word, game)
    meanings, held, listed = card(page, "Meanings over time"), held_at(run, word, game), []
    opened(meanings)
    for sense in meanings.locator(".senses > li").all():
        names = sense.locator("button.link").all_inner_texts()
        assert sense.locator("b").inner_text().split()[0] == str(len(names))
        assert len({held[name]["meaning"] for name in names}) == 1
        listed += names
        for wording in sense.locator(".wording").all():
            first, *others = wording.locator("button.link").all_inner_texts()
            shown = wording.locator("code").inner_text()
            assert shown == held[first]["definition"]
            assert all(held[name]["definition"] == shown.replace(f"_{first}", f"_{name}") for name in others)
            assert all(f"· {held[name]['members']} member" in wording.inner_text() for name in (first, *others))
    assert sorted(listed) == sorted(held)
    if word == "Rare":  # Its own class has a member that nobody else has.
        spoken = (TRUTH["Ripe"] & with_trait("Wild")) | {f"{WORLD}own"}
        assert held["shop"]["members"] == len(spoken) > held["shop"]["compared"]


def test_the_figures_words_and_agents_are_the_results(page, run):
    result, trace = result_of(run), lines(run / "trace.jsonl")
    outcome = opened(card(page, "Outcome")).lower()
    for name, key in {"success": "success", "held-out f1": "f1", "agents alone": "f1_alone"}.items():
        assert f"{name} {result['measures'][key]:.3f}" in outcome
    assert f"labels spent {result['measures']['labels']:,.0f}" in outcome
    expect(page.locator(".subtitle")).to_have_text(f"{len(result['agents'])} agents · 2 words · 300 games · seed 0")

    opened(card(page, "Words"))
    for word, row in zip(result["words"], card(page, "Words").locator(".roster > li").all(), strict=True):
        name, latest, settled = word["word"], {}, 0
        for event in (each for each in trace if each["event"] == "revision" and each["word"] == name):
            settled = event["game"] if latest.get(event["agent"]) != event["meaning"] else settled
            latest[event["agent"]] = event["meaning"]
        holders, text = sum(len(sense["agents"]) for sense in word["meanings"]), " ".join(row.inner_text().split())
        assert re.match(
            rf"{name} settled at game {settled} · {len(word['meanings'])} meanings? among {holders} ", text
        )
        assert f"held-out F1 {word['f1']:.3f}" in text
        usages = [agent["words"].get(name) for agent in result["agents"] if not agent["lying"]]
        dissent = Counter(other for usage in usages if usage for other in usage["dissenters"])
        assert {other: int(count) for other, count in re.findall(r"(\w+) \(for (\d+)", text)} == dissent
        assert dissent["liar"] or name != "Sweet"

    (left,) = (event["agent"] for event in trace if event["event"] == "leave")
    agents = opened(card(page, "Agents"))
    assert f"lie liar joined a8 (game 100) left {left} (game 200)" in agents
    assert "oak kind tree" in agents and "liar lies about 100% of the individuals" in agents
    for agent in result["agents"]:
        assert re.search(rf"\b{agent['name']} ((?!held-out).)*held-out F1 {agent['f1']:.3f}", agents)

    page.get_by_label("Game", exact=True).fill("120")
    point, curves = result["curves"][2], opened(card(page, "Curves"))
    titles = {"f1": "held-out F1", "success": "success", "labels": "labels spent", "f1_tree": "f1_tree"}
    for key, title in titles.items():
        shown = re.search(rf"{title} ([\d,.]+)", curves)[1]
        assert float(shown.replace(",", "")) == pytest.approx(point[key], abs=5.1e-4)


def test_a_history_counts_every_game_that_was_played(page, run):
    messages, history = lines(run / "dialogue.jsonl"), card(page, "An agent's history")
    for agent in result_of(run)["agents"]:
        name, usage = agent["name"], agent["words"].get("Sweet")
        history.get_by_label("Agent").select_option(label=name)
        answers = Counter(
            messages[at + 1]["content"]["answer"]
            for at, line in enumerate(messages)
            if line["content"]["type"] == "claim"
            and line["content"]["word"] == "Sweet"
            and name in (line["sender"], line["receiver"])
        )
        failed, text = answers["no"] + answers["teach"], " ".join(history.inner_text().split())
        assert (
            f"played {answers.total()} games on Sweet up to game 300: {answers['yes']} agreed, {failed} failed"
            in text
        )
        assert history.locator(".senses code").all_inner_texts()[-1] == usage["definition"]
        assert f"labels {usage['labels']}" in text and ("agreed core" in text) == (name != "oak")
        assert name == "oak" or f"agreed core {usage['core']} individual" in text


def test_a_change_is_stated_of_its_own_group_and_its_line_has_a_key(page):
    meanings = card(page, "Meanings over time")
    choose(page, "Sweet", 150)
    expect(meanings).to_contain_text(
        "Since game 150 it means Waxy for the group fisherman only: fisherman1, fisherman2"
    )
    for region in (meanings, card(page, "Curves")):
        expect(region.locator(".drift-key")).to_be_visible()
    choose(page, "Rare", 300)
    expect(meanings.locator(".drift-key")).to_be_hidden()


def test_typing_a_game_leaves_the_page_and_the_digits_alone_and_a_bookmark_opens(page):
    page.evaluate("scrollTo(0, 700)")
    box = page.get_by_label("Game", exact=True)
    page.mouse.click(*(box.bounding_box()[axis] + 10 for axis in "xy"))
    page.keyboard.press("Control+A")
    page.keyboard.type("0450")
    expect(box).to_have_value("0450")
    assert page.evaluate("scrollY") == 700
    page.keyboard.press("Enter")
    expect(box).to_have_value("300")
    page.goto(f"{page.url.partition('#')[0]}#?game=77&word=Rare&agent=oak")
    expect(box).to_have_value("77")
    expect(card(page, "An agent's history")).to_contain_text(re.compile("oak played .* on Rare up to game 77"))


def test_on_a_phone_names_and_the_focus_stay_visible_and_a_tap_leads_to_the_history(page):
    page.set_viewport_size(PHONE)
    names, nodes = (
        page.locator(selector).evaluate_all(
            "all => all.map(each => each.getBBox()).map(b => [b.x, b.y, b.width, b.height])"
        )
        for selector in (".node text", ".node :is(circle, rect)")
    )
    assert len(names) >= len(nodes) - 1 > 8
    for first, second in [*combinations(names, 2), *((name, node) for name in names for node in nodes)]:
        overlaps = [
            min(first[i] + first[i + 2], second[i] + second[i + 2]) - max(first[i], second[i]) for i in (0, 1)
        ]
        assert min(overlaps) < 1
    page.locator(".node", has_text="oak").locator("circle").click()
    expect(card(page, "An agent's history").get_by_text("oak played")).to_be_attached()
    expect(page.get_by_role("heading", name="An agent's history")).to_be_in_viewport()
    for _ in range(25):
        focus, bar = (page.locator(selector).bounding_box() for selector in (":focus", ".controls"))
        assert focus["y"] >= bar["y"] + bar["height"]
        page.keyboard.press("Shift+Tab")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_any_of_many_agents_can_be_found(tmp_path):
    play(tmp_path, agents=60, member="memoriser", games=20, words=["Sweet"])
    with browsing(tmp_path / "run", tmp_path) as page:
        page.get_by_label("Find an agent").fill("a57")
        card(page, "Agents").get_by_role("button", name="a57").click()
        expect(card(page, "An agent's history")).to_contain_text("a57 played")
