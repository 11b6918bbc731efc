import inspect
import re
from pathlib import Path

import click

import ostend
from ostend.cli import ostend as main

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
FUNCTIONS = {
    name: inspect.signature(getattr(ostend, name)).parameters
    for name in ostend.__all__
    if inspect.isfunction(getattr(ostend, name))
}
SETTINGS = re.findall(
    r"^\| `(\w+)` \| (?:`(\S+)`)? ?\| `(.+?)` \| (.+?) \|", (DOCS / "settings.md").read_text("utf-8"), re.MULTILINE
)
COMMANDS = {"merge": ["consensus merge", "learn"], "teach": ["teach", "learn"], "open_run": ["review"], "load": []}
"""Where a function's flags are, if not in the command of its name."""


def flags_of(words):
    command = main
    for word in words.split():
        command = command.get_command(click.Context(command), word)
    return {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}


def test_each_keyword_has_one_row():
    keywords = {name for own in FUNCTIONS.values() for name, each in own.items() if each.kind == each.KEYWORD_ONLY}
    assert sorted(row[0] for row in SETTINGS) == sorted(keywords)


def test_each_row_has_the_right_default_functions_and_flag():
    for keyword, flag, default, functions in SETTINGS:
        takers = {name: own[keyword] for name, own in FUNCTIONS.items() if keyword in own}
        if keyword == "learner":  # Elsewhere that is the second ontology.
            takers = {name: each for name, each in takers.items() if each.kind == each.KEYWORD_ONLY}
        assert sorted(functions.split(", ")) == sorted(takers), keyword
        optional = {
            name: each.default for name, each in takers.items() if each.default is not inspect.Parameter.empty
        }
        assert set(map(repr, optional.values())) == {default.replace('"', "'")}, keyword
        for name in optional:
            offered = {each for command in COMMANDS.get(name, [name]) for each in flags_of(command)}
            if flag and offered:
                assert flag in offered, (name, keyword)
            else:
                assert "--" + keyword.replace("_", "-") not in offered, (name, keyword)


def test_every_public_name_has_an_entry():
    text = "".join(page.read_text("utf-8") for page in DOCS.glob("api*.md"))
    assert set(re.findall(r"^::: ostend\.(\w+)$", text, re.MULTILINE)) == set(ostend.__all__) - {"__version__"}


def test_the_readme_leads_to_every_reference_page_and_the_guide_to_each_of_its_own():
    readme, start = ((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/guide/index.md"))
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []
    assert [page.name for page in DOCS.glob("guide/*.md") if f"({page.name})" not in start] == ["index.md"]
