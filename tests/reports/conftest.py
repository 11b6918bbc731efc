import shutil

import pytest

from ostend.agents import Settings, align, learn, teach
from ostend.agents.consensus import run_merge
from ostend.alignments.correspondences import Alignment, Correspondence
from ostend.alignments.formats.alignment_format import alignment_xml
from ostend.ontologies.knowledge_base import load
from support.dialogues import RESTAURANT, each, pair, papers
from support.runs import apart


@pytest.fixture(scope="session")
def meals(tmp_path_factory):
    """The restaurant's dialogue, which takes several definitions and an audit."""
    out = tmp_path_factory.mktemp("meals")
    sides = load(RESTAURANT / "owner.ttl"), load(RESTAURANT / "dietician.ttl")
    teach(*sides, "HighQuality", Settings(), transport="memory", out=out)
    return out


@pytest.fixture
def run(meals, tmp_path):
    """A copy to damage."""
    return shutil.copytree(meals, tmp_path / "run")


@pytest.fixture
def composed(tmp_path):
    return apart(*papers(tmp_path), "Accepted", tmp_path / "results")


@pytest.fixture(scope="session")
def aligned(tmp_path_factory):
    """Both ways. The learner cannot tell Lucky from other evens, lacks one Odd, and has no Ghost."""
    folder = tmp_path_factory.mktemp("aligned")
    teacher = (
        each(range(0, 80, 2), "i:x{n} a :Even ; :next i:y{n} .")
        + each(range(1, 80, 2), "i:x{n} a :Odd .")
        + each((0, 4, 8), "i:x{n} a :Lucky .")
        + "i:nobody a :Ghost ."
    )
    learner = (
        each(range(0, 80, 2), "i:x{n} a :Pari ; :dopo i:y{n} .")
        + each(range(1, 78, 2), "i:x{n} a :Dispari .")
        + "i:x79 a :Altro ."
    )
    align(*pair(folder, teacher, learner), transport="memory", both_ways=True, out=folder / "run")
    return folder / "run"


@pytest.fixture
def alignment(aligned, tmp_path):
    """A copy to review."""
    return shutil.copytree(aligned, tmp_path / "alignment")


@pytest.fixture
def learned(tmp_path):
    learn(papers(tmp_path)[1], ["x0", "x3", "x6"], ["x1", "x2", "x4"], out=tmp_path / "learned")
    return tmp_path / "learned"


@pytest.fixture
def merged(tmp_path):
    """Gives a consensus of matchers, from the names that each maps to themselves."""

    def merge(proposals):
        for matcher, names in proposals.items():
            cells = tuple(
                Correspondence(f"http://a.example/#{name}", f"http://b.example/#{name}") for name in names
            )
            (tmp_path / f"{matcher}.rdf").write_text(alignment_xml(Alignment(cells)), "utf-8")
        run_merge([tmp_path / f"{matcher}.rdf" for matcher in proposals], out=tmp_path / "merged")
        return tmp_path / "merged"

    return merge
