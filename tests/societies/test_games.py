import csv
import sys
from collections import defaultdict
from statistics import fmean

import pytest

from ostend.agents import teach
from ostend.ontologies.knowledge_base import load
from ostend.societies.running import run_society
from support.dialogues import lines
from support.societies import FRUITS, TRAITS, TRUTH, WORLD, beliefs, play, society_file


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    return play(folder, games=1500), folder / "run"


def test_agents_learn_together_what_none_could_alone(played):
    result, _ = played
    assert result["f1"]["society"] >= max(0.97, result["f1"]["pooled"] - 0.01) > result["f1"]["alone"] + 0.1
    assert result["success"] >= 0.98 and result["measures"]["converged_at"] is not None
    assert result["measures"]["diversity"] < 0.05 < result["curves"][0]["diversity"]


def test_the_scores_follow_from_the_files(played):
    result, run = played
    called, held = defaultdict(set), set(result["held_out"])
    for row in csv.DictReader((run / "predictions.csv").open()):
        called[row["agent"]].add((row["word"], row["individual"]))
    truth = {(word, iri) for word in TRUTH for iri in TRUTH[word] & held}
    assert len(held) == 24 and held < FRUITS.keys() and len(called) == 6
    f1 = fmean(2 * len(pairs & truth) / (len(pairs) + len(truth)) for pairs in called.values())
    assert result["f1"]["society"] == pytest.approx(f1, abs=1e-6)
    moves = [line["content"] for line in lines(run / "dialogue.jsonl")]
    answers = [move["answer"] for move in moves if move["type"] == "verdict"]
    assert len(answers) == 1500 and result["success"] == answers[-1000:].count("yes") / 1000
    reports = [report for move in moves for report in move.get("reports", ())]
    assert result["measures"]["labels"] == sum(len(r["members"]) + len(r["non_members"]) for r in reports)


def test_only_labels_that_somebody_saw_are_passed_on(played):
    seen, word = defaultdict(set), None
    for line in lines(played[1] / "dialogue.jsonl"):
        word = line["content"].get("word", word)
        for report in line["content"].get("reports", ()):
            assert set(report["members"]) <= TRUTH[word] and TRUTH[word].isdisjoint(report["non_members"])
            seen[report["source"]].update(report["members"], report["non_members"])
    assert {len(sample) for sample in seen.values()} == {round(0.06 * 216)}


def test_each_agent_has_its_own_names_and_none_is_said(played):
    result, run = played
    for agent, belief in beliefs(result, "Sweet").items():
        assert belief["definition"] == f"Large_{agent} and not Sour_{agent}"
    transcript = (run / "dialogue.jsonl").read_text()
    assert not any(trait in transcript for trait in TRAITS)


def test_agents_avoid_deprecated_terms(tmp_path):
    path = society_file(tmp_path, words=["Sweet"], agents=2, sample=0.5, games=0)
    with (tmp_path / "orchard.ttl").open("a") as file:
        file.write(":Big <http://www.w3.org/2002/07/owl#deprecated> true .\n")
        file.writelines(f"<{iri}> a :Big .\n" for iri, traits in FRUITS.items() if "Large" in traits)
    assert beliefs(run_society(path), "Sweet")["a1"]["definition"] == "Large_a1 and not Sour_a1"


def test_an_agents_ontology_loads_and_can_be_taught_on(played, tmp_path):
    kb = load(played[1] / "agents/a1.ttl")
    recorded = kb.annotations[kb.vocabulary.find("LearnedSweet", "class")]
    assert set(recorded["member"]) < TRUTH["Sweet"] and "a1" not in recorded["teacher"]
    society_file(tmp_path)
    assert set(teach(kb, tmp_path / "orchard.ttl", "LearnedSweet", transport="memory").members) == TRUTH["Sweet"]


@pytest.mark.slow
def test_held_out_individuals_are_never_spoken_of(tmp_path):
    groups = [{"name": "seer", "sample": 1}, {"name": "pupil", "sample": 0, "individuals": 0.7}]
    path = society_file(tmp_path, agents=3, liars=1, groups=groups, generations=2, game="yes-or-no", held_out=0.3)
    with (tmp_path / "orchard.ttl").open("a") as file:
        file.writelines(f"<{iri}> <http://www.w3.org/2002/07/owl#sameAs> <{iri}-alias> .\n" for iri in FRUITS)
    result = run_society(path, out=tmp_path / "run")
    transcript = (tmp_path / "run/dialogue.jsonl").read_text()
    assert all(
        f'"type":"{kind}"' in transcript for kind in ("claim", "testimony", "examples", "proposal", "sample")
    )
    named = {iri for iri in FRUITS if iri.removeprefix(WORLD) in transcript}
    assert len(result["held_out"]) == 72 and named == FRUITS.keys() - result["held_out"]


def test_the_seed_decides_the_run_and_measuring_does_not(tmp_path):
    path = society_file(tmp_path, agents=3, games=150)
    one, again = (run_society(path, changes={"measure_every": every}) for every in (7, 150))
    assert one["agents"] == again["agents"] and one["held_out"] != run_society(path, seed=1)["held_out"]


def test_with_no_repair_agents_stay_as_they_were_and_one_label_at_a_time_is_frugal(tmp_path, played):
    alone = play(tmp_path / "none", repair="none", games=200)
    assert alone["f1"]["society"] == alone["f1"]["alone"] and alone["measures"]["labels"] == 0
    frugal = play(tmp_path / "label", repair="label", games=1500)
    assert frugal["f1"]["society"] > frugal["f1"]["alone"] + 0.1
    assert frugal["measures"]["labels"] < played[0]["measures"]["labels"] / 2


@pytest.mark.parametrize(
    ("network", "edges"),
    [
        ("ring", 6),
        ("chain", 5),
        ("Small world", 12),
        ("scale_free", 8),
        ([["a1", f"a{n}"] for n in range(2, 7)], 5),
    ],
)
def test_agents_meet_only_their_neighbours(tmp_path, network, edges):
    play(tmp_path, network=network, games=300, repair="none", words=["Sweet"], sample=0.2)
    joins = [event for event in lines(tmp_path / "run/trace.jsonl") if event["event"] == "join"]
    links = {frozenset((event["agent"], peer)) for event in joins for peer in event["links"]}
    met = {frozenset((line["sender"], line["receiver"])) for line in lines(tmp_path / "run/dialogue.jsonl")}
    assert met == links and len(links) == edges


def test_a_share_of_the_vocabulary_and_of_the_individuals(tmp_path):
    result = play(tmp_path, vocabulary=0.4, individuals=0.5, agents=3, games=300, sample=0.3)
    assert result["f1"]["society"] < result["f1"]["pooled"] - 0.05
    for agent in result["agents"]:
        text = " ".join(belief["definition"] for belief in agent["words"].values())
        assert sum(trait in text for trait in TRAITS) <= 4
    answers = [line["content"].get("answer") for line in lines(tmp_path / "run/dialogue.jsonl")]
    assert 100 < answers.count("unshared") < 200


def test_agents_with_their_own_files_learn_each_others_words_on_demand(tmp_path):
    for side, word, trait in (("north", "Ripe", "Big"), ("south", "Sweet", "Grande")):
        facts = (
            f"<http://{side}.example/{iri.removeprefix(WORLD)}> a :{name} ."
            for iri, traits in FRUITS.items()
            for name in ("Fruit", *(trait + each for each in traits), *[word] * (iri in TRUTH[word]))
        )
        (tmp_path / f"{side}.ttl").write_text("\n".join([f"@prefix : <http://{side}.example/#> .", *facts]))
    groups = [{"name": side, "files": f"{side}.ttl"} for side in ("north", "south")]
    result = play(tmp_path, world=None, agents=None, sample=None, groups=groups, link="local-name", games=100)
    assert result["f1"] == {"alone": 0, "society": 1, "pooled": 1} and result["measures"]["lessons"] == 2
    sweet = beliefs(result, "Sweet")
    assert (sweet["north"]["definition"], sweet["north"]["teachers"]) == ("BigLarge and not BigSour", ["south"])
    assert sweet["south"]["definition"] == "Sweet"


def test_users_add_measures_games_and_repair_rules(tmp_path, monkeypatch):
    (tmp_path / "own_rules.py").write_text(
        "def first(speaker, rng):\n    return 'Sweet', speaker.topics[0]\n"
        "def everything(dispute):\n    return dispute.witnesses\n"
        "def doubled(society):\n    return 2 * society.game\n"
        "def text(society):\n    return 'many'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "own_rules", raising=False)
    play(tmp_path / "repair", games=100, repair="own_rules:everything")
    assert (
        max(len(line["content"].get("reports", ())) for line in lines(tmp_path / "repair/run/dialogue.jsonl")) > 2
    )
    result = play(tmp_path, games=40, game="own_rules:first", measures="own_rules:doubled")
    moves = [line["content"] for line in lines(tmp_path / "run/dialogue.jsonl")]
    assert len({(move["word"], move["individual"]) for move in moves if move["type"] == "claim"}) == 1
    assert [point["own_rules:doubled"] for point in result["curves"]] == list(range(0, 81, 2))
    with pytest.raises(Exception, match="measures: own_rules:text gave str"):
        run_society(tmp_path / "society.toml", changes={"measures": "own_rules:text"})


def test_predictions_keep_an_iri_that_looks_like_a_formula(tmp_path):
    path, world = society_file(tmp_path, games=50), tmp_path / "orchard.ttl"
    world.write_text(world.read_text().replace(f"<{WORLD}fruit", "<geo:51.1,-0."))
    result = run_society(path, out=tmp_path / "run")
    predicted = {row["individual"] for row in csv.DictReader((tmp_path / "run/predictions.csv").open())}
    assert predicted and predicted <= set(result["held_out"])
