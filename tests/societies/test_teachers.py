"""Several teachers: liars, noise and second meanings."""

import csv

import numpy as np
import pytest

import ostend
from ostend.societies.environment.sight import observations
from ostend.societies.environment.world import World, load_ontologies
from ostend.societies.learning.trust import HeardLabels, majority
from ostend.societies.seat import Labels
from ostend.societies.spec import read_spec
from support.societies import TRUTH, beliefs, play, society_file, with_trait

SWEET = {"words": ["Sweet"], "agents": None, "games": 500}
OTHER = {"Sweet": "Large and Round"}


@pytest.mark.slow
@pytest.mark.parametrize("lying", [1, 0.4])
def test_liars_are_found_out_and_cost_little(tmp_path, lying):
    result = play(tmp_path, agents=7, liars=2, lying=lying, sample=0.25, words=["Sweet"])
    assert result["f1"]["society"] == 1
    honest = [belief for name, belief in beliefs(result, "Sweet").items() if name.startswith("a")]
    assert all(belief["dissenters"] == ["liar1", "liar2"] and not belief["other_meanings"] for belief in honest)
    assert all(belief["core"] > 0 for belief in honest)


def test_two_meanings_are_kept_apart_with_their_core_and_disputed_part(tmp_path):
    groups = [{"name": "cook", "sample": 1}, {"name": "grocer", "sample": 1, "meanings": OTHER}]
    result = play(tmp_path, groups=[*groups, {"name": "pupil", "sample": 0}], **SWEET)
    pupil = beliefs(result, "Sweet")["pupil"]
    (other,) = pupil["other_meanings"]
    meanings = {"cook": "Large_pupil and not Sour_pupil", "grocer": "Large_pupil and Round_pupil"}
    assert sorted(pupil["teachers"]) == ["cook", "grocer"] and pupil["dissenters"] == other["witnesses"]
    assert other["definition"] == meanings.pop(other["witnesses"][0]) and [pupil["definition"]] == [
        *meanings.values()
    ]
    rows = [row for row in csv.DictReader((tmp_path / "run/disputes.csv").open()) if row["agent"] == "pupil"]
    first, second = (
        s - set(result["held_out"]) for s in (TRUTH["Sweet"], with_trait("Large") & with_trait("Round"))
    )
    assert {row["individual"] for row in rows if row["part"] == "core"} == first & second
    assert {row["individual"] for row in rows if row["part"] == "disputed"} == first ^ second


@pytest.mark.slow
def test_an_agent_sides_with_the_teachers_that_agree_with_what_it_saw(tmp_path):
    groups = [{"name": "cook", "count": 5}, {"name": "grocer", "count": 3, "meanings": OTHER}]
    result = play(tmp_path, groups=groups, sample=0.25, **SWEET | {"games": 1000})
    for name, belief in beliefs(result, "Sweet").items():
        is_cook = name.startswith("cook")
        assert belief["definition"] == f"Large_{name} and {'not Sour' if is_cook else 'Round'}_{name}"
        assert belief["dissenters"] and all(other.startswith("cook") != is_cook for other in belief["dissenters"])


@pytest.mark.slow
@pytest.mark.parametrize("first", ["cook1", "grocer"])
def test_a_pupil_that_saw_nothing_follows_the_larger_camp(tmp_path, first):
    groups = [{"name": "cook", "count": 2}, {"name": "grocer", "meanings": OTHER}, {"name": "pupil", "sample": 0}]
    edges = [[first, "pupil"], *([name, "pupil"] for name in ("cook1", "cook2", "grocer") if name != first)]
    pupil = beliefs(play(tmp_path, groups=groups, sample=1, network=edges, **SWEET), "Sweet")["pupil"]
    assert (pupil["definition"], pupil["dissenters"]) == ("Large_pupil and not Sour_pupil", ["grocer"])


@pytest.mark.slow
def test_noise_is_outvoted_and_is_no_second_meaning(tmp_path):
    result = play(tmp_path, noise=0.08, sample=0.2, words=["Sweet"], agents=8, games=400)
    assert result["f1"]["society"] >= 0.97
    assert not any(belief["other_meanings"] for belief in beliefs(result, "Sweet").values())


def test_noise_near_the_boundary_falls_on_near_misses(tmp_path):
    def mistakes(noise_at):
        meanings = {"Rare": "Red and Soft and Large"}
        spec = read_spec(society_file(tmp_path, meanings=meanings, sample=1, noise=0.1, noise_at=noise_at))
        world = World(spec, 0, load_ontologies(spec, tmp_path.joinpath))
        group, meaning = world.groups["a"], world.meanings["a"]["Rare"]
        view = world.view(group, "a1")
        seen = observations(0, "a1", group, view, "Rare", meaning)
        wrong = [at for at, label in seen.items() if label != meaning.members[view.scope.origins[at]]]
        assert 12 <= len(wrong) <= 32
        has = [sum(view.scope.names[at] in with_trait(trait) for trait in ("Red", "Soft", "Large")) for at in wrong]
        return np.mean(np.array(has) >= 2)

    assert mistakes("boundary") == 1 and mistakes("random") < 0.8


@pytest.mark.slow
def test_pupils_that_saw_nothing_outvote_a_liar_who_forges_reports(tmp_path):
    teachers = [{"name": "teacher", "count": 2}, {"name": "liar", "lying": 1}]
    result = play(tmp_path, groups=[*teachers, {"name": "pupil", "count": 2, "sample": 0}], sample=0.4, **SWEET)
    for name, belief in beliefs(result, "Sweet").items():
        if name.startswith("pupil"):
            assert belief["definition"] == f"Large_{name} and not Sour_{name}" and belief["dissenters"] == ["liar"]


def test_the_majority_is_of_witnesses_in_person_and_a_tie_has_none():
    truth, lies = {1: True, 2: False}, {1: False, 2: True}
    tie = [HeardLabels("liar", "liar", 0, lies), HeardLabels("ann", "ann", 0, truth)]
    echoes = [HeardLabels("bob", "liar", 0, lies), HeardLabels("dupe", "dupe", 0, lies, hearsay=True)]
    assert majority({"Sweet": tie + echoes}) == {}
    bob = HeardLabels("bob", "bob", 0, truth)
    assert majority({"Sweet": tie + echoes, "Ripe": [tie[1], bob]})["Sweet"] == truth


def test_a_few_first_hand_labels_correct_a_lesson_and_do_not_discard_it(tmp_path):
    agents = {}
    groups = [{"name": "seer", "sample": 0.9}, {"name": "pupil", "sample": 0}]
    keys = SWEET | {"games": 3, "groups": groups}
    ostend.society(society_file(tmp_path, **keys), measures=[lambda society: agents.update(society.agents)])
    pupil = agents["pupil"]
    before, (lesson,) = pupil.describe("Sweet"), pupil.lexicon.entry("Sweet").accounts
    first, second = [at for at, label in lesson.labels.items() if label][:2]
    pupil.learn("Sweet", Labels({first: False, second: True}, "passer-by", "passer-by"))
    pupil.disagree("Sweet", first, "passer-by")
    assert lesson.hearsay and pupil.describe("Sweet") == before and not pupil.lexicon.entry("Sweet").apart
