import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.properties import pair_search
from ostend.learner.properties.relations import RelationLearner, ValueLearner
from ostend.ontologies.index import pack, unpack
from ostend.ontologies.index.extensions import value_pairs
from ostend.ontologies.model.concepts import Named, Not, Role, Some, conjunction
from ostend.ontologies.model.literals import Literal
from ostend.ontologies.model.relations import Chain, DataProperty, Restricted, Union, expression_length
from support.indexes import make_index

NONE = np.zeros(0, np.int64)
writes, reviews, about, cites = map(Role, ("writes", "reviews", "about", "cites"))
name, title = DataProperty("name"), DataProperty("title")


@pytest.fixture(scope="module")
def index():
    rng = np.random.default_rng(0)
    people, papers, topics = (
        [f"{kind}{n:02}" for n in range(size)] for kind, size in (("p", 40), ("d", 60), ("t", 12))
    )

    def some(items, count):
        return rng.choice(items, count, replace=False).tolist()

    def links(firsts, seconds, count):
        return list(zip(rng.choice(firsts, count).tolist(), rng.choice(seconds, count).tolist(), strict=True))

    return make_index(
        {"Person": people, "Paper": papers, "Topic": topics}
        | {"Student": some(people, 18), "Accepted": some(papers, 35), "Short": some(papers, 25)},
        {
            "writes": links(people, papers, 120),
            "reviews": links(people, papers, 90),
            "about": links(papers, topics, 80),
            "cites": links(papers, papers, 45),
            "attends": [(person, "_:venue") for person in people],
            "hosts": [("_:venue", paper) for paper in papers],
        },
        {
            "name": [(each, Literal(each)) for each in people + topics],
            "title": [(each, Literal(each)) for each in papers],
        },
    )


@pytest.fixture(scope="module")
def learner(index):
    return RelationLearner(index, ClassLearner(index))


def code(literal):
    return zlib.crc32(literal.lexical.encode())


def rng():
    return np.random.default_rng(0)


def pair(index, first, second):
    return int(pack(index.ids[first], index.ids[second]))


def taught(learner, truth, rounds):
    """All the positives at once, then each round the pairs that the teacher denies."""
    negatives, start = NONE, None
    for _ in range(rounds):
        fit = learner.fit(Examples(truth, negatives), rng(), Clock(), start=start, exact=True)
        start, denied = fit.definition, np.setdiff1d(learner.members(fit.definition), truth)
        if not len(denied):
            break
        negatives = np.union1d(negatives, rng().permutation(denied)[:100])
    return fit


@pytest.mark.parametrize(
    ("target", "operator"),
    [
        (writes, "property"),
        (writes.inverted(), "property"),
        (Chain((writes, about)), "chain"),
        (Chain((reviews, writes.inverted())), "chain"),
        (Chain((Role("attends"), Role("hosts"))), "chain"),
        (Union((writes, reviews)), "union"),
        (Union((writes, Chain((reviews, cites)))), "union"),
        (Restricted(writes, Named("Student")), "restrict"),
        (Restricted(writes, Named("Student"), Named("Accepted")), "restrict"),
        (Restricted(Chain((writes, cites)), range=Named("Short")), "restrict"),
        (Restricted(Union((writes, reviews)), range=Named("Accepted")), "restrict"),
        (Union((Restricted(writes, Named("Student")), reviews)), "union"),
        (Chain((Restricted(writes, range=Named("Accepted")), about)), "restrict"),
        (Restricted(writes, range=conjunction([Named("Accepted"), Not(Named("Short"))])), "learn-ends"),
        (Restricted(cites, Some(cites.inverted(), Named("Paper"))), "learn-ends"),
    ],
)
def test_a_relation_is_learned_exactly_in_a_few_rounds(learner, target, operator):
    truth = learner.members(target)
    fit = taught(learner, truth, rounds=5)
    assert np.array_equal(learner.members(fit.definition), truth)
    assert expression_length(fit.definition) <= expression_length(target)
    assert (fit.errors, fit.steps[-1].operator) == (0, operator)


@pytest.mark.parametrize(
    "target",
    [
        title,
        Restricted(name, Named("Student")),
        Chain((about, name)),
        Chain((writes.inverted(), name)),
        Union((name, title)),
        Restricted(Chain((writes, title)), Named("Student")),
    ],
)
def test_a_data_property_is_learned_from_coded_values(index, target):
    learner = ValueLearner(index, ClassLearner(index), code)
    truth = np.array(sorted(int(pack(subject, code(value))) for subject, value in value_pairs(index, target)))
    assert np.array_equal(learner.members(target), truth)
    assert taught(learner, truth, rounds=5).definition == target
    assert learner.named() == [name, title]


def test_on_equal_evidence_the_property_with_fewer_pairs_wins():
    index = make_index({}, {"knows": [("a", "b"), ("a", "c")], "loves": [("a", "b")]})
    examples = Examples(np.array([pair(index, "a", "b")]), NONE)
    learner = RelationLearner(index, ClassLearner(index))
    fit = learner.fit(examples, rng(), Clock())
    assert (fit.definition, fit.rivals[0]) == (Role("loves"), Role("knows"))
    disputed = learner.questions(fit, examples, NONE, 5, rng(), Clock())
    assert disputed.tolist() == [pair(index, "a", "c")]
    assert not len(learner.questions(fit, examples, disputed, 5, rng(), Clock()))


def test_questions_find_a_restriction_that_no_example_showed(learner):
    target = Restricted(writes, Named("Student"))
    truth = learner.members(target)
    examples = Examples(truth[::6], NONE)
    asked = learner.questions(learner.fit(examples, rng(), Clock()), examples, NONE, 10, rng(), Clock())
    assert len(asked) == 10
    examples = Examples(np.union1d(examples.positives, np.intersect1d(asked, truth)), np.setdiff1d(asked, truth))
    assert learner.fit(examples, rng(), Clock()).definition == target


def test_a_few_wrong_labels_do_not_lengthen_the_definition(learner):
    truth = learner.members(Chain((Role("attends"), Role("hosts"))))
    examples = Examples(np.union1d(truth[2:], learner.members(about)[:2]), truth[:2])
    fit = learner.fit(examples, rng(), Clock())
    assert (fit.definition, fit.errors) == (Chain((Role("attends"), Role("hosts"))), 4)


def test_no_class_is_learned_for_an_end_if_many_errors_would_remain(learner, monkeypatch):
    """The papers at the second end are those of a short class, and others that nothing describes."""
    written = learner.members(writes)
    described = learner.members(Restricted(writes, range=conjunction([Named("Accepted"), Named("Short")])))
    truth = np.union1d(described, written[unpack(written)[1] % 5 == 0])

    def operator():
        return learner.fit(Examples(truth, np.setdiff1d(written, truth)), rng(), Clock()).steps[-1].operator

    assert operator() != "learn-ends"
    monkeypatch.setattr(pair_search, "_LEFT_BY_LEARNED_ENDS", 1)
    assert operator() == "learn-ends"


def test_pairs_that_nothing_joins_are_beyond_every_definition():
    index = make_index({}, {"writes": [("a", "b")], "about": [("b", "c")], "cites": [("c", "d")]})
    learner = RelationLearner(index, ClassLearner(index))
    apart = Examples(np.array([pair(index, "a", "d")]), np.array([pair(index, "d", "a")]))
    fit = learner.fit(apart, rng(), Clock())
    assert (fit.errors, len(learner.members(fit.definition))) == (1, 0)
    [group] = learner.lookalikes(
        Examples(np.union1d(apart.positives, learner.members(writes)), apart.negatives), Clock()
    )
    assert (group.positives.tolist(), group.negatives.tolist()) == (
        apart.positives.tolist(),
        apart.negatives.tolist(),
    )
    assert learner.lookalikes(Examples(learner.members(Chain((writes, about))), NONE), Clock()) == []


def test_a_chain_past_the_limit_is_never_proposed(learner, monkeypatch):
    everyone = Chain((Role("attends"), Role("hosts")))
    monkeypatch.setattr(pair_search, "MAX_CHAIN_PAIRS", 40 * 60 - 1)
    fit = learner.fit(Examples(learner.members(everyone), NONE), rng(), Clock())
    assert fit.errors > 0
    assert "attends" not in repr((fit.definition, fit.rivals))


@pytest.mark.parametrize("last_step", [1, 3, 10])
def test_a_fit_cut_short_still_counts_its_errors(learner, last_step):
    truth = learner.members(Union((writes, Chain((reviews, cites)))))
    fit = learner.fit(Examples(truth, NONE), rng(), Clock(last_step=last_step))
    assert fit.errors == len(np.setdiff1d(truth, learner.members(fit.definition))) < len(truth)


def test_an_index_with_no_properties_gives_the_empty_relation():
    index = make_index({"A": ["a", "b"]})
    examples = Examples(np.array([pair(index, "a", "b")]), NONE)
    for learner in (RelationLearner(index, ClassLearner(index)), ValueLearner(index, ClassLearner(index), code)):
        fit = learner.fit(examples, rng(), Clock())
        assert (fit.definition, fit.errors, learner.named()) == (learner.nothing, 1, [])
        assert not len(learner.members(fit.definition))


def test_a_huge_chain_that_few_negatives_refute_loses_to_a_small_property_that_misses_more(learner):
    everyone, written = learner.members(Chain((Role("attends"), Role("hosts")))), learner.members(writes)
    others = rng().permutation(np.setdiff1d(everyone, written))
    examples = Examples(np.union1d(written, others[:60]), np.sort(others[60:100]), complete=True)
    definition = learner.fit(examples, rng(), Clock(), exact=True).definition
    assert np.isin(written, learner.members(definition)).all()
    assert len(learner.members(definition)) < len(everyone) / 4


def test_a_few_denied_pairs_in_a_sample_do_not_empty_the_definition(learner):
    everyone = Chain((Role("attends"), Role("hosts")))
    sample = rng().permutation(learner.members(everyone))[:60]
    fit = learner.fit(Examples(np.sort(sample[3:]), np.sort(sample[:3])), rng(), Clock())
    assert (fit.definition, fit.errors) == (everyone, 3)


nodes = st.sampled_from("abcdef")
edge_sets = st.sets(st.tuples(nodes, nodes), max_size=10)


@settings(max_examples=60)
@given(edge_sets, edge_sets, st.sets(nodes), st.sets(nodes), edge_sets, edge_sets, st.booleans())
def test_what_the_search_claims_is_true_of_the_pairs_that_it_defines(r, s, first, second, wanted, unwanted, exact):
    index = make_index({"Thing": "abcdef", "A": first, "B": second}, {"r": r, "s": s})
    learner = RelationLearner(index, ClassLearner(index))
    positives, negatives = (
        np.array(sorted(pair(index, *each) for each in side), np.int64) for side in (wanted, unwanted - wanted)
    )
    examples = Examples(positives, negatives)

    def mistakes(definition):
        covered = learner.members(definition)
        return len(np.setdiff1d(positives, covered)), len(np.intersect1d(negatives, covered))

    fit = learner.fit(examples, rng(), Clock(), exact=exact)
    assert fit.errors == sum(mistakes(fit.definition))
    assert fit == learner.fit(examples, rng(), Clock(), exact=exact)
    for group in learner.lookalikes(examples, Clock()):
        assert not np.isin([*group.positives, *group.negatives], learner.members(fit.definition)).any()


@pytest.mark.parametrize("exact", [False, True])
def test_a_chain_is_not_added_for_the_sake_of_one_pair(exact):
    truth = [(f"p{n}", f"c{n}") for n in range(100)]
    index = make_index({}, {"deathPlace": [("p0", "c1"), *truth[1:]], "near": [("c0", "c1")]})
    positives = np.sort([pack(index.ids[first], index.ids[second]) for first, second in truth])
    examples = Examples(positives, pack([index.ids["p0"]], [index.ids["c1"]]))
    found = RelationLearner(index, ClassLearner(index)).fit(examples, rng(), Clock(), exact=exact)
    assert (found.definition, found.errors) == (Role("deathPlace"), 2)


def test_an_exact_fit_adds_no_property_for_one_stray_pair_in_a_hundred():
    truth = [(f"p{n}", f"c{n}") for n in range(100)]
    index = make_index({}, {"deathPlace": truth[1:], "visited": truth[:1]})
    positives = np.sort([pack(index.ids[first], index.ids[second]) for first, second in truth])
    examples = Examples(positives, pack([index.ids["p0"]], [index.ids["c1"]]))
    found = RelationLearner(index, ClassLearner(index)).fit(examples, rng(), Clock(), exact=True)
    assert (found.definition, found.errors) == (Role("deathPlace"), 1)
