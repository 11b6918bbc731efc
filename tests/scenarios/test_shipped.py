import json
import subprocess
import sys

import numpy as np
import pytest

from ostend.ontologies.knowledge_base import load
from ostend.scenarios.academic import academic_turtle
from ostend.scenarios.catalogue import SHIPPED, open_scenario
from ostend.scenarios.restaurant import restaurant_turtle
from ostend.scenarios.running import run_scenario


def ostend(*arguments):
    return subprocess.run([sys.executable, "-m", "ostend.cli", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("restaurant/owner", restaurant_turtle),
        ("restaurant/dietician", restaurant_turtle),
        ("academic/english", academic_turtle),
        ("academic/italian", academic_turtle),
    ],
)
def test_the_shipped_ontologies_are_what_their_generators_write(name, write):
    assert (SHIPPED / f"{name}.ttl").read_text() == write(name.split("/")[1])


def test_the_list_names_every_scenario():
    listed = json.loads(ostend("scenario", "--list", "--json").stdout)["scenarios"]
    names = [scenario["name"] for scenario in listed]
    assert names == sorted(path.stem for path in SHIPPED.glob("*.toml")) and {"anatomy", "zoo"} < set(names)
    assert [scenario["name"] for scenario in listed if not scenario["downloads"]] == [
        "academic",
        "restaurant",
        "restaurant-chain",
    ]


@pytest.mark.slow
def test_the_demo_shows_each_round_over_xmpp(tmp_path):
    done = ostend("demo", "--out", str(tmp_path))
    result = json.loads((tmp_path / "result.json").read_text())
    assert done.returncode == 0, done.stderr
    assert result["status"] == "agreed" and result["definition"] in done.stdout
    assert all(f"round {number} " in done.stderr for number in range(1, result["rounds"] + 1))
    assert (tmp_path / "dialogue.jsonl").stat().st_size


def test_every_academic_class_has_its_own_members_and_is_learned_as_its_translation():
    english = load(SHIPPED / "academic/english.ttl").index
    assert len(np.unique(english.types.toarray(), axis=0)) == len(english.classes) == 20
    result = run_scenario("academic", transport="memory")
    assert result["checks"]["expect_each"] == {"count": 27, "unmet": []}


def test_the_restaurant_is_learned_in_both_directions(tmp_path):
    result = run_scenario("restaurant", transport="memory", out=tmp_path)
    assert result["status"] == "agreed"
    assert [step["checks"]["expect"]["differing"] for step in result["steps"]] == [0, 0]
    assert json.loads((tmp_path / "dietician-teaches/result.json").read_text())["step"] == "dietician-teaches"


def test_the_two_meanings_of_high_quality_differ():
    owner, dietician = (
        load(SHIPPED / f"restaurant/{side}.ttl").index.instances(
            f"http://example.org/restaurant/{side}#HighQuality"
        )
        for side in ("owner", "dietician")
    )
    assert min((owner & dietician).sum(), (owner & ~dietician).sum(), (dietician & ~owner).sum()) > 20


@pytest.mark.usefixtures("data")
class TestPublicData:
    def test_oaei_206(self):
        institution, everything = run_scenario("oaei-206", transport="memory")["steps"]
        assert (institution["support"], institution["checks"]["expect"]["differing"]) == (2, 0)
        assert any(iri.endswith("diteur") for iri in institution["ties"])
        assert everything["checks"]["reference"]["correct"] >= 19

    def test_conference(self):
        result = run_scenario("conference", step="accepted-paper", transport="memory")
        assert (result["status"], result["checks"]["expect"]["differing"]) == ("agreed", 0)

    def test_dblp_acm(self):
        result = run_scenario("dblp-acm", transport="memory")
        links = result["checks"]["links"]
        assert (result["status"], result["definition"]) == ("agreed", "SIGMOD_Record")
        assert links["expected"] == 2224 and links["precision"] > 0.99 and links["recall"] > 0.85

    def test_dblp_keeps_every_record_and_its_accents(self):
        index = load(open_scenario("dblp-acm").file("dblp")).index
        assert index.instances("http://example.org/dblp#Publication").sum() == 2616
        assert "http://example.org/dblp/person/M._Tamer_%C3%96zsu" in index.ids

    @pytest.mark.slow
    def test_anatomy(self):
        done = ostend("scenario", "anatomy")
        assert done.returncode == 0, done.stderr
        assert "0.9199" in done.stdout  # The F1 of three votes.
