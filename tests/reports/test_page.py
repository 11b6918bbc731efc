"""The page in a real browser. Every test also checks that it asks for nothing, and reports no error."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from ostend.agents import Settings, align, teach
from ostend.protocols import messages as wire
from support import browsers
from support.dialogues import each, lines, pair
from support.runs import ESCAPES, MARKUP, command, cut, log, recorded, result_of, rewrite

STORED = Path(__file__).parents[1] / "stored/finished"
VOTES = {"one": "abcd", "two": "abce", "three": "afg"}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as launched:
        yield launched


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


@pytest.mark.slow
def test_a_lesson(visit, meals):
    page, result = visit(meals), result_of(meals)
    messages, events = lines(meals / "dialogue.jsonl"), lines(meals / "trace.jsonl")
    rounds = [event for event in events if event["event"] == "round"]
    expect(page.locator(".definition")).to_have_text(result["definition"])
    expect(section(page, "Audit")).to_contain_text(f"{result['quality']['recall']['draws']} draws; at least 0.9")
    expect(page.locator(".track .band")).to_have_count(2)
    overall = [re.compile(f": {r['errors']} of {r['known']} wrong") for r in rounds if r["answered"]]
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


def test_an_alignment_sorts_searches_and_filters_and_a_reload_keeps_that(visit, aligned):
    page = visit(aligned)
    table = section(page, "Correspondences")
    expect(column(table, 1)).to_have_text(["Even", "Odd", "next"])
    table.get_by_role("button", name="Support").click()
    expect(table.locator("tbody td:nth-child(4)")).to_have_text(["40", "40", "39"])
    table.get_by_role("button", name="Support").click()
    table.get_by_role("combobox").select_option("Classes")
    table.get_by_role("searchbox").fill("≡ PARI")
    for leave in (page.reload, lambda: table.get_by_role("link", name="Odd").click(), lambda: None):
        expect(column(table, 1)).to_have_text(["Odd", "Even"])
        expect(table.locator("[aria-sort=ascending]")).to_have_text("Support")
        expect(table.get_by_role("combobox")).to_have_value("Classes")
        expect(table.get_by_role("searchbox")).to_have_value("≡ PARI")
        expect(page).to_have_title("teacher.ttl teaches learner.ttl · ostend")
        leave()
        if "#lesson" in page.url:
            expect(page).to_have_title("Odd · ostend")
            page.get_by_role("link", name="All correspondences").click()
    expect(section(page, "Rejected")).to_contain_text(result_of(aligned)["rejected"][0]["reason"])
    expect(section(page, "Without a correspondence")).to_contain_text("Ghost")
    page.get_by_role("link", name="learner.ttl teaches teacher.ttl").click()
    page.get_by_role("link", name="Dispari").click()
    expect(page.get_by_role("heading", name="Dispari ≡ Odd")).to_be_visible()


def test_a_relation_has_both_sides_and_its_counterexamples(visit, aligned):
    page = visit(aligned)
    page.get_by_role("link", name="Odd").click()
    relation = page.get_by_label("Odd ≡ Dispari")
    expect(relation).to_contain_text("The teacher's Odd is the same as the learner's Dispari.")
    expect(relation).to_contain_text("In the teacher's only (1) · counterexamples")
    expect(relation.locator(".chip.wrong")).to_have_text(["x79"])
    page.go_back()
    page.get_by_role("link", name="Lucky").first.click()
    relation = page.get_by_label("Lucky ⊑ Pari")
    expect(relation).to_contain_text("In the learner's only (10 of 37)")
    expect(relation).not_to_contain_text("counterexamples")


def all_doubtful(run):
    """Which rows are doubtful depends on how confidence is calibrated, and that is not tested here."""
    rewrite(run / "result.json", lambda old: ["".join(old).replace('"doubtful": false', '"doubtful": true')])
    return run


def test_the_page_saves_the_file_that_the_terminal_does(visit, alignment, tmp_path):
    typed = shutil.copytree(alignment, tmp_path / "typed")
    assert command("review", typed, "--all", typed="a\nr\n").code == 0
    page = visit(all_doubtful(alignment))
    page.get_by_role("link", name="doubtful row").click()
    page.get_by_label("Even ≡ Pari").get_by_role("button", name="Accept").click()
    page.get_by_label("Odd ≡ Dispari").get_by_role("button", name="Reject").click()
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("2 of")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save 2 decisions").click()
    files = download.value.path(), typed / "decisions.sssom.tsv"
    saved, answered = (re.subn(r"=\d{4}-\d\d-\d\dT[\d:.]{12}Z", "", file.read_text("utf-8")) for file in files)
    # The terminal chose its rows, so its answers are a fair sample to learn from, and say so. The page's are not.
    assert answered[0].count("|by=terminal") == 2
    assert saved == (answered[0].replace("|by=terminal", ""), 2)


def test_an_expression_for_a_class_with_no_row(visit, alignment, tmp_path):
    page = visit(alignment)
    page.get_by_role("link", name="Ghost").click()
    page.get_by_label("Relation", exact=True).select_option("narrower")
    page.get_by_label("An expression for Ghost").fill("Pari and dopo some owl:Thing")
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save 1 decision").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert command("review", alignment, "--decisions", saved).code == 0
    [row] = [row for row in result_of(alignment)["correspondences"] if row["decision"] == "written"]
    assert (row["source_label"], row["relation"]) == ("Ghost", "narrower")

    # The run now has that decision, so the browser's own copy lapses.
    assert log("html", alignment, "--out", tmp_path / "page-0.html").code == 0
    page.reload()
    expect(page.get_by_role("button", name="Save 1 decision")).to_be_visible()
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)


def test_decisions_that_an_earlier_page_left_in_the_browser_are_kept(visit, alignment):
    page = visit(alignment)
    [row] = [row for row in result_of(alignment)["correspondences"] if row["source_label"] == "Odd"]
    entry = {"iri": row["source"], "stamp": ""}
    old = {
        "rows": {row["id"]: entry | {"decision": "rejected"}},
        "written": [entry | {"relation": "narrower", "typed": "not Pari"}],
    }
    page.evaluate("old => localStorage.setItem(`ostend-${index.directions[0].key}`, JSON.stringify(old))", old)
    page.reload()
    page.get_by_role("link", name="Odd").click()
    expect(page.get_by_role("button", name="Reject")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".written")).to_contain_text("Odd ⊑ not Pari")


def test_names_stay_whole_words_are_explained_and_a_warning_comes_first(visit, alignment):
    result, name = result_of(alignment), "Late-Registered_Conference_Participant".replace("-", "")
    row = result["correspondences"][0]
    row |= {"definition": "(dopo from Pari) o dopo", "evidence": ["holders"]}
    result["names"][row["source"]] = name
    result["notes"].append("the result rests on 9 guessed links, which nobody has reviewed")
    (alignment / "result.json").write_text(json.dumps(result))
    page = visit(alignment)
    for width in (640, 641, 720, 800):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.get_by_role("link", name=name).evaluate("link => link.getClientRects().length") == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(section(page, "Correspondences").locator(".glossary dt")).to_contain_text(["from", " o ", "holders"])
    expect(page.locator("header")).to_contain_text("9 guessed links")


def test_an_alignment_of_the_first_release_has_its_lessons(visit):
    page = visit(STORED / "align")
    page.get_by_role("link", name="Accepted", exact=True).click()
    expect(section(page, "Relations")).to_contain_text("Accepted ≡ Invitato or (esito some Si)")
    expect(page.locator(".message").first).to_contain_text("Do you know the class Accepted?")
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)


def test_known_errors_and_the_round_that_found_them(visit, tmp_path):
    kbs = pair(
        tmp_path,
        each(range(9), "i:x{n} a :Lucky .") + each(range(9, 40), "i:x{n} a :Other ."),
        each(range(12), "i:x{n} a :Pari .") + each(range(12, 40), "i:x{n} a :Altro ."),
    )
    teach(*kbs, "Lucky", transport="memory", out=tmp_path / "run")
    page = visit(tmp_path / "run")
    expect(section(page, "Outcome")).to_contain_text("9 confirmed, 3 known to be wrong")
    expect(page.locator(".history > li:not(.refuted)")).to_have_count(0)
    expect(page.locator(".dispute", has_text=re.compile(r"round \d+ still at the end")).first).to_be_visible()


def test_a_last_rewording_is_no_round(visit, tmp_path):
    def reworded(events):
        last = json.loads(events[-2])
        change = {"round": last["round"] + 1, "phase": "last fit", "definition": "B", "answered": 0, "audit": None}
        return [*events[:-1], json.dumps(last | change) + "\n", events[-1]]

    run = shutil.copytree(STORED / "teach", tmp_path / "run")
    rewrite(run / "trace.jsonl", reworded)
    page, beyond = visit(run), f"ound {result_of(run)['rounds'] + 1}"
    expect(page.locator(".history > li").last).to_contain_text(re.compile("Finally.*the audit holds for it"))
    assert beyond not in page.content() + log("show", run).out


def test_by_keyboard_alone(visit, aligned):
    page = visit(aligned)

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"the tab key does not reach {target}")

    tab_to(page.get_by_label("Search correspondences"))
    page.keyboard.type("odd")
    tab_to(link := page.get_by_role("link", name="Odd"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Odd", exact=True)).to_be_focused()
    tab_to(accept := page.get_by_role("button", name="Accept").first)
    page.keyboard.press("Space")
    expect(accept).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(link).to_be_focused()
    expect(section(page, "Correspondences").get_by_role("status")).to_have_text("1 of 3")
    expect(section(page, "Correspondences")).to_contain_text("accepted by you")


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
    expect(page.locator(".reading b")).to_have_text("one and two: 60%")
    page.reload()
    expect(column(table, 1)).to_have_text(["d = d", "e = e"])


def test_a_unanimous_mapping_is_found_as_it_is_shown(visit, merged):
    table = section(visit(merged({"one": ["same", "b"], "two": ["same", "c"]})), "Disputed mappings")
    table.get_by_role("searchbox").fill("same = same\tone, two")
    expect(column(table, 1)).to_have_text(["same = same"])


def test_the_terminal_and_the_page_round_alike(visit, merged):
    run = merged({"one": "abcdefg", "two": "abcdeh"})  # They share 5 of 8.
    expect(visit(run).locator(".heat button")).to_have_text(["63", "63"])
    assert re.search(r"two +63\b", log("show", run).out)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_cell_of_the_map_has_enough_contrast(visit, merged, scheme):
    page = visit(
        merged({f"m{size}": "abcdefghij"[:size] for size in range(1, 11)} | {"all": "abcdefghij"}),
        color_scheme=scheme,
    )
    ratios = page.evaluate("""() => {
      const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
      function luminance(colour) {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
        const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      }
      return [...document.querySelectorAll(".heat td:has(button)")].map((cell) => {
        const style = getComputedStyle(cell);
        const ratio = luminance(style.color) / luminance(style.backgroundColor);
        return Math.max(ratio, 1 / ratio);
      });
    }""")
    assert len(ratios) == 110 and min(ratios) >= 4.5
    page.set_viewport_size({"width": 390, "height": 740})
    page.locator(".heat button").last.focus()
    for _ in range(9):
        page.keyboard.press("ArrowLeft")
        name, focus = (page.locator(each).last.bounding_box() for each in (".heat tbody th", ".heat button:focus"))
        assert focus["x"] >= name["x"] + name["width"]


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_narrow_screen_never_scrolls_sideways(visit, meals, alignment, merged):
    all_doubtful(alignment)
    for run in (meals, alignment, merged(VOTES | {"long" * 30: ["a", "long" * 50]})):
        page = visit(run, viewport={"width": 320, "height": 640})
        open_everything(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page = visit(alignment, viewport={"width": 320, "height": 640})
    page.get_by_role("link", name="doubtful row").click()
    page.get_by_role("button", name="Accept").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_light_and_dark(visit, learned):
    def brightness(page, property_):
        colour = page.evaluate(f"getComputedStyle(document.body).{property_}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    light, dark = visit(learned, color_scheme="light"), visit(learned, color_scheme="dark")
    assert brightness(light, "backgroundColor") > 200 > 60 > brightness(light, "color")
    assert brightness(dark, "color") > 200 > 60 > brightness(dark, "backgroundColor")


@pytest.mark.slow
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
    page.get_by_role("link", name="C150", exact=True).focus()
    for _ in range(40):
        page.keyboard.press("Shift+Tab")
        heading = page.locator("th").first.bounding_box()
        assert page.locator(":focus").bounding_box()["y"] >= heading["y"] + heading["height"]
    page.get_by_role("searchbox").fill("c999")
    page.get_by_role("link", name="C999").click()
    expect(page).to_have_title("C999 · ostend")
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
