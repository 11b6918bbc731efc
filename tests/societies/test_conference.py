import pytest

from ostend.scenarios.running import run_scenario


@pytest.mark.slow
def test_the_five_conference_ontologies_learn_words_on_demand(data):
    result = run_scenario("conference-society", changes={"games": 8})
    taught = [belief for agent in result["agents"] for belief in agent["words"].values() if belief["teachers"]]
    assert len(result["agents"]) == 5 and taught and result["f1"]["society"] > result["f1"]["alone"] == 0
