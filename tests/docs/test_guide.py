import re

import pytest

from support.guide import PAGES, ROOT, Step, follow, steps_of


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_gives_the_output_that_it_shows(page, tmp_path, request):
    steps = steps_of(page.read_text("utf-8"))
    if any("ostend scenario" in step.source or "ostend.scenario" in step.source for step in steps):
        request.getfixturevalue("data")  # Otherwise the scenario would download its files.
    follow(steps, tmp_path)
    faults = [fault for step in steps for fault in step.faults()]
    assert not faults, "\n\n".join(faults)
    results = [each for step in steps for each in step.displays if "Result: " in each["text/plain"][:30]]
    assert all("<b>" in each["text/html"] for each in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_block_of_a_page_is_a_step(page):
    assert any(step.shown for step in steps_of(page.read_text("utf-8")))


@pytest.mark.parametrize(
    ("shown", "holds"),
    [("a  1\nc 3", True), ("a … 3", True), ("a 2", False), ("c 3\na 1", False), ("a . b", False)],
)
def test_shown_output_is_held_to_its_text_and_order(shown, holds):
    assert (not Step("command", "", shown, printed="a 1\nb 2\nc 3").faults()) == holds


@pytest.mark.slow
def test_the_python_in_the_readme_runs(tmp_path):
    [cell] = steps_of(re.search(r"```python\n.*?```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[0])
    follow([cell], tmp_path)
    assert re.search(r"print\(.*  # (.*)", cell.source)[1] == cell.printed.splitlines()[0]
