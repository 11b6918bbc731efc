import doctest
import inspect
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner

import ostend
from ostend.cli import ostend as command

ROOT = Path(__file__).parents[2]
BOOKS = "library.ttl", "shop.ttl"
DOCUMENTED = [name for name in ostend.__all__ if ">>>" in (getattr(ostend, name).__doc__ or "")]
SLOW = ("experiment", "scenario")


def test_importing_loads_nothing_heavy():
    code = "import sys, ostend; print(ostend.__version__, *sys.modules)"
    shown, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert shown == version("ostend")
    assert not {"numpy", "pandas", "pydantic", "owlready2", "spade"} & set(modules)


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.slow] * (n in SLOW)) for n in DOCUMENTED])
def test_the_examples_in_docstrings_run(books, name):
    text = inspect.getdoc(getattr(ostend, name))
    test = doctest.DocTestParser().get_doctest(text, {"ostend": ostend, "Path": Path}, name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_every_function_has_an_example():
    assert {name for name in ostend.__all__ if inspect.isfunction(getattr(ostend, name))} <= set(DOCUMENTED)


def test_settings_show_in_the_signature():
    parameters = inspect.signature(ostend.teach).parameters
    assert (parameters["link"].default, parameters["transport"].default) == ("iri", "memory")
    assert "examples" not in inspect.signature(ostend.align).parameters


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ostend.learn("shop.ttl", ["emma"], link="iri"), "learn has no use for link="),
        (lambda: ostend.align(*BOOKS, max_rounds=3), "align has no use for max_rounds="),
        (lambda: ostend.teach(*BOOKS, "Novel", exact=True), "teach has no use for exact="),
        (lambda: ostend.teach(*BOOKS, "Novel", treshold=0), "did you mean threshold="),
        (lambda: ostend.teach(*BOOKS, "Novel", positives=["emma"]), "no effect when the teacher is an ontology"),
        (lambda: ostend.teach(bool, "shop.ttl", "Novel", link="iri"), "no effect when the teacher is a judge"),
        (lambda: ostend.learn(ostend.load("shop.ttl"), ["emma"], reasoner="hermit"), "already loaded"),
        (lambda: ostend.evaluate("a.rdf", reference="b.rdf", link="auto"), "no effect without ontologies="),
        (lambda: ostend.teach(*BOOKS, "Novel", max_labels=0), "max_labels= must be 1 or more"),
        (lambda: ostend.teach(*BOOKS, "Novel"), "link='local-name' would match 27"),
        (lambda: ostend.society(world="library.ttl", words="Novel", agent=3, games=9), "did you mean agents"),
    ],
)
def test_errors_name_keywords(books, call, message):
    with pytest.raises(ostend.InputError, match=re.escape(message)):
        call()


def test_the_same_errors_name_flags_in_a_command(books):
    def error(*more):
        return str(
            CliRunner().invoke(command, ["teach", *BOOKS, "Novel", "--transport", "memory", *more]).exception
        )

    assert "--link local-name would match 27" in error()
    assert "--max-labels must be" in error("--max-labels", "0")


def test_help_is_in_groups_and_lists_only_what_is_used():
    shown = CliRunner().invoke(command, ["align", "--help"]).output
    assert "Loading:" in shown and "--time-limit" in shown
    assert "--max-rounds" not in shown and "--examples" not in shown
