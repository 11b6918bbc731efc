"""The page in a real browser. Every test also checks that it asks for nothing, and reports no error."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from ostend.agents import Settings, align, teach
from ostend.protocols import messages as wire
from support.dialogues import each, lines, pair
from support.requirements import program
from support.runs import ESCAPES, MARKUP, cut, log, recorded, result_of

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
VOTES = {"one": "abcd", "two": "abce", "three": "afg"}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=[*FLAGS.split(), "--disable-sync"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    pages, faults = [], []

    def open_(run, **options):
        target = tmp_path / f"page-{len(pages)}.html"
        assert log("html", run, "--out", target).code == 0
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda request: request.url.startswith(target.as_uri()) or faults.append(request.url))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(target.as_uri())
        return page

    yield open_
    for page in pages:
        page.close()
    assert faults == []


def section(page, name):
    return page.get_by_role("region", name=name, exact=True)


def open_everything(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => { details.open = true; })")
    expect(page.locator("details:not(:has(.content))")).to_have_count(0)


def column(table, number):
    return table.locator(f"tbody td:nth-child({number}) > :first-child")


def test_a_lesson(visit, meals):
    page, result = visit(meals), result_of(meals)
    messages, events = lines(meals / "dialogue.jsonl"), lines(meals / "trace.jsonl")
    rounds = [event for event in events if event["event"] == "round"]
    expect(page.locator(".definition")).to_have_text(result["definition"])
    expect(section(page, "Audit")).to_contain_text(f"{result['quality']['recall']['draws']} draws; at least 0.9")
    expect(page.locator(".track .band")).to_have_count(2)
    overall = [re.compile(f": {r['errors']} of {r['known']} wrong") for r in rounds]
    expect(page.locator(".plot .overall title")).to_have_text(overall)
    points = page.locator(".plot .fresh title")
    expect(points).to_have_text(
        [re.compile(f": {r['wrong']} of {r['answered']} wrong") for r in rounds if r["answered"]]
    )

    definitions = [
        r["definition"] for n, r in enumerate(rounds) if not n or r["definition"] != rounds[n - 1]["definition"]
    ]
    expect(page.locator(".history .now")).to_have_text(definitions)
    expect(page.locator(".history ins").first).to_be_visible()
    expect(page.locator(".message .seq")).to_have_text([str(message["seq"]) for message in messages[:60]])
    expect(page.locator(".content")).to_have_count(0)

    open_everything(page)
    first_steps = [event["operator"] for event in events if event["event"] == "step" and event["round"] == 1]
    expect(page.locator(".steps").first.locator(".chip")).to_have_text(first_steps)
    members = page.locator(".message").nth(2).locator(".chip.member")
    assert [chip.get_attribute("title") for chip in members.all()] == messages[2]["content"]["members"]
    dispute = next(dispute for round_ in rounds for dispute in round_["disputed"])
    facts = page.locator(".dispute", has_text=dispute["individual"]).first.locator(".fact")
    expect(facts).to_have_text([line.strip() for line in dispute["explanation"]])


def test_an_alignment_sorts_searches_and_filters(visit, aligned):
    page = visit(aligned)
    table = section(page, "Correspondences")
    expect(column(table, 1)).to_have_text(["Even", "Lucky", "Odd", "next"])
    table.get_by_role("button", name="Support").click()
    expect(table.locator("tbody td:nth-child(4)")).to_have_text(["20", "20", "6", "3"])
    table.get_by_role("button", name="Support").click()
    expect(table.locator("[aria-sort=ascending]")).to_have_text("Support")
    table.get_by_role("searchbox").fill("PARI")
    expect(column(table, 1)).to_have_text(["Lucky", "Odd", "Even"])
    table.get_by_role("combobox").select_option("Narrower or broader")
    expect(column(table, 1)).to_have_text(["Lucky"])
    expect(section(page, "Without a correspondence")).to_contain_text("Ghost")
    page.get_by_role("link", name="learner.ttl teaches teacher.ttl").click()
    page.get_by_role("link", name="Dispari").click()
    expect(page.locator(".definition")).to_have_text("Odd")


def test_by_keyboard_alone(visit, aligned):
    page = visit(aligned)

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"the tab key does not reach {target}")

    tab_to(page.get_by_label("Search correspondences"))
    page.keyboard.type("lucky")
    tab_to(link := page.get_by_role("link", name="Lucky"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Lucky")).to_be_focused()
    expect(section(page, "Disputed individuals")).to_contain_text("at the end")
    tab_to(page.locator(".message summary").nth(2))
    page.keyboard.press("Space")
    expect(page.locator(".message .chip.member").first).to_be_visible()
    page.go_back()
    expect(link).to_be_focused()
    expect(section(page, "Correspondences").get_by_role("status")).to_have_text("1 of 4")


def test_a_consensus(visit, merged):
    page = visit(merged(VOTES))
    table = section(page, "Disputed mappings")
    assert sorted(column(table, 1).all_inner_texts()) == [f"{name} = {name}" for name in "bcdefg"]
    page.keyboard.press("Tab")
    expect(page.get_by_label("one and three: 16.7%")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("one and two: 60%")).to_be_focused()
    page.keyboard.press("Enter")
    expect(column(table, 1)).to_have_text(["d = d", "e = e"])


def test_runs_that_lack_a_part(visit, composed, learned, run):
    expect(visit(composed).locator(".definition")).to_have_text(result_of(composed / "learner")["definition"])
    expect(section(visit(composed / "teacher"), "Outcome")).to_contain_text("never sees a definition")
    expect(visit(learned).locator(".definition")).to_have_text(result_of(learned)["definition"])
    cut(run, 7)
    page = visit(run)
    expect(section(page, "Outcome")).to_contain_text("unfinished")
    expect(page.locator(".message")).to_have_count(7)
    (run / "dialogue.jsonl").unlink()
    expect(section(visit(run), "Outcome")).to_contain_text("unfinished")


def test_markup_in_names_and_labels_stays_text(visit, tmp_path, merged):
    name, label = quote(MARKUP, safe=""), json.dumps(MARKUP + " label")
    marked = f"<http://example.org/shared#{name}{{n}}>"
    teacher, learner = pair(
        tmp_path,
        each(range(6), f"{marked} a <http://example.org/teacher#{name}> .")
        + each(range(6, 20), f"{marked} a :Other ."),
        each(range(7), f"{marked} a <http://example.org/learner#{name}> ; rdfs:label {label} .")
        + each(range(7, 20), f"{marked} a :Altro ."),
    )
    teach(
        teacher, learner, f"http://example.org/teacher#{name}", Settings(), transport="memory", out=tmp_path / "a"
    )
    align(teacher, learner, transport="memory", out=tmp_path / "b")
    said = [
        wire.Offer(iri=MARKUP, link="local-name"),
        wire.Reply(known=False, count=1),
        wire.Examples(members=(MARKUP + ESCAPES,)),
        wire.MoreExamples(count=1),
        wire.Refusal(reason=MARKUP),
    ]
    votes = merged({"<img src=x onerror=alert(3)>": ["a", name], "two": "ab", "three": "ac"})
    pages = [visit(run) for run in (tmp_path / "a", tmp_path / "b", recorded(tmp_path / "c", said), votes)]
    for page in pages:
        open_everything(page)
        text = page.locator("main").inner_text()
        assert MARKUP in text and "\u202e" not in text
        assert page.locator("img, main script").count() == 0
    assert pages[0].title() == f"{MARKUP} · ostend"
    expect(section(pages[0], "Disputed individuals")).to_contain_text(f"{MARKUP} label")


def test_the_policy_stops_what_escaping_might_miss(browser, run):
    assert log("html", run).code == 0
    file = run / "report.html"
    (run / "other.js").write_text("window.ran = true")
    injected = (
        '<script>window.ran = true</script><script src="other.js"></script><img src=x onerror="window.ran = true">'
    )
    file.write_text(file.read_text("utf-8").replace("<main>", injected + "<main>"), "utf-8")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(file.as_uri())
        expect(page.get_by_role("heading", name="HighQuality")).to_be_visible()
        assert page.evaluate("window.ran") is None


def test_a_narrow_screen_never_scrolls_sideways(visit, meals, aligned, merged):
    for run in (meals, aligned, merged(VOTES | {"long" * 30: ["a", "long" * 50]})):
        page = visit(run, viewport={"width": 320, "height": 640})
        open_everything(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_light_and_dark(visit, learned):
    def brightness(page, property_):
        colour = page.evaluate(f"getComputedStyle(document.body).{property_}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    light, dark = visit(learned, color_scheme="light"), visit(learned, color_scheme="dark")
    assert brightness(light, "backgroundColor") > 200 > 60 > brightness(light, "color")
    assert brightness(dark, "color") > 200 > 60 > brightness(dark, "backgroundColor")


def test_a_thousand_classes_and_100_000_names_are_drawn_as_needed(visit, tmp_path):
    said = []
    for lesson in range(1000):
        said += [
            wire.Offer(iri=f"urn:class:C{lesson}", remaining=999 - lesson),
            wire.Reply(known=False, count=150),
            wire.Examples(members=tuple(f"urn:thing:n{lesson * 100 + n}" for n in range(150))),
            wire.Outcome(status="agreed", labels=150, rounds=1),
        ]
    page = visit(recorded(tmp_path / "large", said))
    expect(page.get_by_role("status")).to_have_text("1,000 of 1,000")
    assert page.locator("main *").count() < 2000
    page.get_by_role("button", name="Show 100 more of 900").click()
    expect(page.locator("tbody tr")).to_have_count(200)
    page.get_by_role("searchbox").fill("c999")
    page.get_by_role("link", name="C999").click()
    open_everything(page)
    expect(page.locator(".chip.member")).to_have_count(100)
    page.get_by_label("Find an individual").fill("n100049")
    expect(page.locator(".message")).to_have_count(1)
    open_everything(page)
    expect(page.locator(".chip.member")).to_have_text(["n100049"])


def test_the_page_replaces_only_a_page_and_holds_no_path(meals, run):
    assert log("html", run).out == f"{run / 'report.html'}\n"
    first = (run / "report.html").read_text("utf-8")
    assert log("html", run).code == 0 and (run / "report.html").read_text("utf-8") == first
    assert "dietician.ttl" in first and "restaurant/dietician.ttl" not in first
    assert log("html", run, "--out", run / "result.json").is_error(2, "is not a page as ostend wrote it")
    assert result_of(run) == result_of(meals)
