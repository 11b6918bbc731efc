"""Functions as plug-ins: how they are named, and how a run folder tells them apart."""

import os
import subprocess
import sys

import pytest

from ostend.agents.api import teach
from ostend.agents.replay import replay
from ostend.agents.settings import Settings
from ostend.base.code_digests import digest
from ostend.base.errors import InputError
from ostend.ontologies.manchester import parse
from ostend.societies import rules
from ostend.societies.running import run_society
from support.graphs import load_turtle, write_turtle
from support.societies import society_file


def cell(source, name="<cell>"):
    """Runs source as a notebook does, and gives the `f` that it defines."""
    exec(compile(source, name, "exec"), scope := {"__name__": "__main__"})
    return scope["f"]


VARIABLE = [
    "f = lambda x: x + {}",
    "def f(x, k={}): return k",
    "def f(x, *, k={}): return k",
    "K = {}\ndef f(x): return [K for _ in x]",
    "def helper(): return {}\ndef f(x): return helper() + f(x)",
    "f = (lambda k: lambda x: k)(dict(weights=[{}]))",
    "from functools import partial\nf = partial(max, {})",
    "from functools import cache\n@cache\ndef f(x): return {}",
    "from functools import singledispatch\n@singledispatch\ndef g(x): return {}\ndef f(x): return g(x)",
    "import numpy as np\nw = np.arange(5000)\nw[2500] = {}\ndef f(x): return w @ x",
    "class F:\n def __init__(self, k): self.k = k\n def __call__(self): return self.k\nf = F({})",
    "class F:\n def go(self): return self.other()\n def other(self): return {}\nf = F().go",
    "import dataclasses as d\n@d.dataclass(slots=True)\nclass F:\n k: int\n def __call__(self): ...\nf = F({})",
    "from sklearn.tree import DecisionTreeClassifier as T\nt = T(max_depth={})\nf = lambda x: t",
]


@pytest.mark.parametrize("source", VARIABLE)
def test_a_digest_follows_what_a_function_does_and_not_where_it_stands(source):
    first = digest(cell(source.format(1)))
    assert first == digest(cell("\n# again\n" + source.format(1), "<another cell>"))
    assert first != digest(cell(source.format(2)))


def test_a_digest_is_the_same_in_every_process():
    code = (
        "from ostend.base.code_digests import digest; import sys; S = set('abcdefg');"
        "print(digest(lambda x: x in {'p', 'q', 'r', 's'} or x in S or sys.stdout))"
    )
    hashing = (os.environ | {"PYTHONHASHSEED": seed} for seed in "12")
    assert len({subprocess.check_output([sys.executable, "-c", code], env=env) for env in hashing}) == 1


def test_running_does_not_make_a_function_another_one(tmp_path):
    f = cell(
        "log, memo, n = [], {'calls': 0}, 0\n"
        "def f(x):\n global n\n n += 1\n log.append(x)\n memo['calls'] += 1\n return parse('A', kb.vocabulary)"
    )
    f.__globals__.update(parse=parse, kb=load_turtle(tmp_path, ":x a :A ."))
    before = digest(f)
    f(1)
    assert digest(f) == before
    f.__globals__.update(kb=load_turtle(tmp_path, ":y a :A ."))
    assert digest(f) != before


@pytest.fixture
def lesson(tmp_path):
    facts = [f":x{n} a :{'AB'[n % 2]}, :{'CD'[n // 2 % 2]} ." for n in range(24)]
    teacher = write_turtle(tmp_path / "t.ttl", "".join(f":x{n} a :{'Y' if n % 4 else 'X'} ." for n in range(24)))
    learner = write_turtle(tmp_path / "l.ttl", "".join(facts))
    return lambda **parts: teach(teacher, learner, "X", Settings(**parts), transport="memory", out=tmp_path / "run")


def test_a_run_folder_refuses_another_function_of_the_same_name(lesson, tmp_path):
    source = "def f(problem, candidates): return candidates[{}]"
    first = lesson(selector=cell(source.format(0))).to_json()
    assert lesson(selector=cell(source.format(0))).to_json() == first
    with pytest.raises(InputError, match="differs in: plugin_code"):
        lesson(selector=cell(source.format(-1)))
    with pytest.raises(InputError, match="add --load-parts"):
        replay(tmp_path / "run")


def test_a_run_folder_notices_that_a_named_module_was_edited(lesson, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (file := tmp_path / "edited_part.py").write_text("def f(problem, candidates): return candidates[0]")
    lesson(selector="edited_part:f")
    file.write_text("def f(problem, candidates): return candidates[-1]")
    del sys.modules["edited_part"]
    with pytest.raises(InputError, match="differs in: plugin_code"):
        lesson(selector="edited_part:f")


def test_a_society_takes_functions_and_names_its_measures_after_them(tmp_path):
    def crowd(society):
        return len(society.agents)

    def run(factor):
        parts = {
            "measures": (crowd, lambda society: 1, lambda society: factor * society.game),
            "game": lambda speaker, rng: rules.naming(speaker, rng),
            "repair": lambda dispute: [],
            "selector": lambda problem, candidates: candidates[0],
        }
        return run_society(path, changes=parts, out=tmp_path / "run")

    path = society_file(tmp_path, agents=2, games=10, words=["Sweet"])
    result = run(3)
    assert [result["measures"][name] for name in ("crowd", "lambda", "lambda_2")] == [2, 1, 30]
    assert run(3) == result
    with pytest.raises(InputError, match="differs in: plugin_code"):
        run(4)
