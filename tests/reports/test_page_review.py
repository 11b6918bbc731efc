"""Reviewing on the page over several rounds and tabs, in both browsers."""

from functools import partial

import pytest

from ostend.agents import align
from support import browsers
from support.dialogues import each, pair
from support.runs import command, log, result_of

pytestmark = pytest.mark.slow
EVEN, ODD, NEXT = "Even ≡ Pari", "Odd ≡ Dispari", "next ≡ dopo"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def new_tab(request, tmp_path_factory):
    """Its tabs share their storage, as a person's do."""
    if request.param == "chromium":
        with browsers.chromium() as browser:
            yield partial(browsers.ChromiumTab, browser.new_context())
    else:
        downloads = tmp_path_factory.mktemp("downloads")
        with browsers.firefox(tmp_path_factory.mktemp("firefox"), downloads) as driver:
            yield partial(browsers.FirefoxTab, driver, downloads)


@pytest.fixture
def run(tmp_path):
    """A run that no other test has, since the browser keeps decisions by run. Pari and Gerade tie."""
    own = f'i:x0 rdfs:comment "{tmp_path.name} {tmp_path.stat().st_ino}" .'
    teacher = each(range(0, 40, 2), "i:x{n} a :Even ; :next i:y{n} .") + each(range(1, 40, 2), "i:x{n} a :Odd .")
    learner = each(range(0, 40, 2), "i:x{n} a :Pari, :Gerade ; :dopo i:y{n} .")
    learner += each(range(1, 40, 2), "i:x{n} a :Dispari .") + ":Pari rdfs:label 'Pari', 'Even'@en ."
    align(*pair(tmp_path, teacher + own, learner), transport="memory", out=tmp_path / "run")
    assert log("html", tmp_path / "run").code == 0
    return tmp_path / "run"


@pytest.fixture
def page(new_tab, run):
    return lambda: new_tab((run / "report.html").as_uri())


def decide(tab, button, row):
    tab.press(row.split()[0], within="Correspondences")
    tab.press(button, within=row)
    tab.press("← All")


def applied(tab, run):
    done = command("review", run, "--decisions", tab.save(run.parent / "saved.tsv"))
    assert done.code == 0, done.err
    result = result_of(run)
    rows = (*result["correspondences"], *result["rejected"])
    return {f"{row['source_label']} ≡ {row['definition']}": row["decision"] for row in rows if row["decision"]}


def test_a_second_round_in_the_open_tab_outlasts_a_reload(page, run):
    decide(tab := page(), "Accept", ODD)
    assert applied(tab, run) == {ODD: "accepted"}
    for button, row in (("Reject", ODD), ("Accept", EVEN), ("Reject", NEXT)):
        decide(tab, button, row)
    tab.reload()
    tab.wait_for("3 not saved")
    assert applied(tab, run) == {ODD: "rejected", EVEN: "accepted", NEXT: "rejected"}
    tab.reload()
    tab.wait_for("All are applied")


def test_three_tabs_give_three_decisions(page, run):
    tabs = [page(), page(), page()]
    for tab, row in zip(tabs, (EVEN, ODD, NEXT), strict=True):
        decide(tab, "Reject", row)
    tabs[0].wait_for("Save 3 decisions")
    assert applied(tabs[0], run) == dict.fromkeys((EVEN, ODD, NEXT), "rejected")


def test_an_old_tab_does_not_undo_a_later_answer_in_the_terminal(page, run):
    decide(tab := page(), "Accept", EVEN)
    assert command("review", run, "--all", typed="r\n").code == 0
    assert applied(tab, run) == {EVEN: "rejected"}


def test_the_later_equivalent_wins_and_choosing_again_changes_that(page, run):
    def equivalents():
        applied(tab, run)
        tab.reload()
        return [row["definition"] for row in result_of(run)["correspondences"] if row["source_label"] == "Even"]

    (tab := page()).press("Even")
    tab.type("Gerade")
    tab.press("Add")
    tab.press("Accept", within=EVEN)
    tab.wait_for("Your later choice, ≡ Pari, replaces it")
    assert equivalents() == ["Pari"]
    tab.press("Accept", within="Even ≡ Gerade")
    assert equivalents() == ["Gerade"]


def test_an_applied_decision_is_withdrawn_from_a_bookmark(new_tab, page, run):
    (tab := page()).press("Even")
    bookmark = tab.url()
    tab.double_click("Reject", within=EVEN)
    tab.wait_for("rejected by you · not saved")
    assert applied(tab, run) == {EVEN: "rejected"}
    tab.wait_for("rejected by you · saved, to apply")
    (tab := new_tab(bookmark)).wait_for("rejected by you · applied")
    assert "Odd" not in tab.text()
    tab.press("Withdraw", within=EVEN)
    assert applied(tab, run) == {}
    assert "#Even" in (run / "alignment.rdf").read_text("utf-8")


def test_a_typed_expression_is_saved_and_can_be_taken_back_from_the_old_tab(page, run):
    (tab := page()).press("Odd")
    tab.type("not Pari")
    tab.reload()
    assert applied(tab, run) == {"Odd ≡ not Pari": "written"}
    tab.press("Remove")
    assert applied(tab, run) == {}


def test_a_mistyped_expression_can_be_removed_after_it_was_refused(page, run):
    (tab := page()).press("Odd")
    tab.press("Reject", within=ODD)
    tab.type("Disparo")
    assert command("review", run, "--decisions", tab.save(run.parent / "typo.tsv")).is_error(2, "Dispari")
    tab.press("Remove")
    assert applied(tab, run) == {ODD: "rejected"}
