"""Audits in a common order, and lessons that end in an approximation."""

import numpy as np
import pytest
from scipy.stats import chisquare

import ostend
from ostend.agents import Settings, Syllabus, simulate
from ostend.agents.session.ledger import Ledger
from ostend.agents.session.shared import SharedNames
from ostend.base.order import CommonOrder
from ostend.ontologies.index import pack
from ostend.ontologies.vocabulary import Vocabulary
from support.dialogues import each, lines, pair, papers
from support.indexes import make_index
from support.two_agents import Agents

FIVE = SharedNames(list("edcba"), np.arange(5))


def test_the_ranks_are_those_of_the_docs():
    order = CommonOrder(FIVE.in_order, "0" * 32, "f" * 32)
    assert f"{order.ranks(np.array([4]))[0]:016x}" == "b14be01ccb46ac20"
    assert f"{order.ranks(pack([3], [2]), pairs=True)[0]:016x}" == "c4b121352ee32c3e"


@pytest.mark.parametrize("fixed", [0, 1])
def test_with_one_share_fixed_every_order_is_as_likely(fixed):
    shares = (("0" * 32, f"{n:032x}")[:: 1 - 2 * fixed] for n in range(2400))
    orders = [CommonOrder(FIVE.in_order, *both).arranged(FIVE.ids) for both in shares]
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 120 and chisquare(counts).pvalue > 0.001


def test_a_clean_audit_asks_nothing_beyond_the_teachers_draws_and_counts_what_they_imply(tmp_path):
    agents = Agents(tmp_path, papers(tmp_path, 3000), "Accepted").talk()
    [finding] = agents.learning.findings()
    said = [message["content"]["type"] for message in lines(tmp_path / "teacher/dialogue.jsonl")]
    assert "proposal" not in said[said.index("sample") :]
    assert (finding.status, finding.audit.precision) == ("agreed", finding.audit.recall)
    assert finding.labels < 100
    assert finding.disclosed["implied"] == finding.evidence.size - finding.labels > 100


def test_a_class_that_is_taught_again_costs_only_the_audit(tmp_path):
    facts = each(range(900), "i:x{n} a :Paper .") + each(range(300), "i:x{n} a t:Accepted .")
    [finding] = Agents(tmp_path, pair(tmp_path, facts, facts), "Accepted").talk().learning.findings()
    assert (finding.status, finding.labels) == ("known", finding.audit.recall.draws)
    assert finding.labels < 72


def test_a_property_is_audited_in_the_common_order_too(tmp_path):
    sides = ("".join(f"i:x{n} :{name} i:x{n * 7 % 500} .\n" for n in range(500)) for name in ("knows", "conosce"))
    [finding] = Agents(tmp_path, pair(tmp_path, *sides), "knows").talk().learning.findings()
    assert (finding.status, finding.definition) == ("agreed", "conosce")
    assert finding.labels < 100 and finding.disclosed["implied"] > 10_000


def test_under_a_guess_cap_no_cut_stands_in_for_guesses(tmp_path):
    ledger = Ledger(200, tmp_path / "guesses.txt")
    [finding] = Agents(tmp_path, papers(tmp_path, 3000), "Accepted", guesses=ledger).talk().learning.findings()
    assert (finding.status, finding.disclosed["implied"]) == ("agreed", 0)
    assert finding.disclosed["learner"] == ledger.spent > 50


def partly_expressible(shares, settings):
    """Groups of 1,000, of which these shares are members."""
    groups = [[f"urn:i{group}-{n}" for n in range(1000)] for group in range(len(shares))]
    members = [each for group, share in zip(groups, shares, strict=True) for each in group[: int(1000 * share)]]
    teacher = make_index({"urn:Item": [each for group in groups for each in group], "urn:T": members})
    learner = make_index({f"urn:G{n}": group for n, group in enumerate(groups)})
    return simulate(Syllabus(Vocabulary(teacher), settings).offer("urn:T"), Vocabulary(learner))[0]


@pytest.mark.parametrize("seed", range(2))
def test_an_approximation_has_the_best_f1_and_tight_bounds(seed):
    # G0 alone makes the fewest errors, with an F1 of .62. With G1 and G2 it is .70.
    finding = partly_expressible([0.8, 0.45, 0.45, 0.05, 0.02], Settings(seed=seed))
    assert (finding.status, len(finding.covered)) == ("approximate", 3000)
    for measured, true in ((finding.quality.precision, 1700 / 3000), (finding.quality.recall, 1700 / 1770)):
        assert measured.estimate - 0.07 < measured.lower_bound <= true
    assert finding.labels < 800


def test_learn_does_not_miss_most_of_a_rare_class(tmp_path):
    # G0 alone makes the fewest errors, and has 36 of the 376 members.
    sizes, members = (40, 800, 3000), (36, 320, 20)
    facts = "".join(each(range(size), f"i:g{at}-{{n}} a :G{at} .") for at, size in enumerate(sizes))
    positives, negatives = (
        [f"g{at}-{n}" for at, size in enumerate(sizes) for n in range(size) if (n < members[at]) == label]
        for label in (True, False)
    )
    result = ostend.learn(pair(tmp_path, facts, facts)[1], positives, negatives)
    assert (result.status, len(result.covered)) == ("fitted", 840)
    assert result["cross_validation"]["recall"] > 0.9


def test_a_class_that_nothing_predicts_is_no_approximation():
    assert partly_expressible([0.6, 0.6, 0.6], Settings()).status in ("stalled", "inexpressible")


def test_the_open_mode_has_no_word_for_an_approximation(tmp_path):
    taught = each(range(2000), "i:x{n} a :Item .") + each(range(800), "i:x{n} a :T .")
    kbs = pair(tmp_path, taught, each(range(2000), "i:x{n} a :Thing .") + each(range(100, 900), "i:x{n} a :L ."))
    agents = Agents(tmp_path, kbs, "T", Settings(open_names=True)).talk()
    assert (agents.learning.findings()[0].status, agents.teaching.summary().status) == ("approximate", "stalled")
    assert '"share"' not in agents.texts()[0]
