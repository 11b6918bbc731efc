"""Each operator, on a case that needs it."""

import numpy as np
import pytest

from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.yinyang import paper, propose
from ostend.learner.yinyang.descriptions import Algebra, Width
from ostend.learner.yinyang.methods import MAX_CONTRAST_DEPTH
from ostend.learner.yinyang.representatives import Representatives
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.model.concepts import (
    BOTTOM,
    TOP,
    AtLeast,
    Named,
    Not,
    Only,
    Role,
    Some,
    conjunction,
    depth,
    disjunction,
    length,
)
from support.indexes import make_index

A, B, C, D, X = map(Named, "ABCDX")
r, s = Role("r"), Role("s")


def both(*concepts):
    return conjunction(concepts)


def either(*concepts):
    return disjunction(concepts)


def graph(types, superclasses=None, **edges):
    """Classes as "A": "p1 p2", and roles as r="p1>a p1>b"."""
    pairs = {role: [edge.split(">") for edge in text.split()] for role, text in edges.items()}
    return make_index({name: text.split() for name, text in types.items()}, pairs, superclasses=superclasses)


def labelled(index):
    """The individuals p… are positives, and n… negatives."""
    return Examples(*(np.flatnonzero([name.startswith(initial) for name in index.individuals]) for initial in "pn"))


def learn(index, start=None):
    fit = paper(index, labelled(index), Clock(), start=start)
    return fit.definition, fit.errors, [step.operator for step in fit.steps]


def described(index, *names, depth=1):
    algebra = Algebra(index, (Width(8, 8),) * 3)
    representatives = Representatives(algebra, np.array([index.ids[name] for name in names]))
    return algebra, *(representatives.describe(position, depth) for position in range(len(names)))


def test_a_description_has_the_most_specific_classes_and_no_implied_filler():
    index = graph({"A": "p a", "C": "c", "X": "a"}, {"A": ["C"]}, r="p>a p>c", s="a>c")
    algebra, shallow = described(index, "p")
    assert algebra.concept(shallow) == both(A, Some(r, both(A, X)))
    algebra, deep = described(index, "p", depth=2)
    assert algebra.concept(deep) == both(A, Some(r, both(A, X, Some(s, C))))


def test_the_lcs_keeps_shared_ancestors_and_joins_fillers_in_pairs():
    index = graph({"A": "p1 a", "B": "p2 b", "X": "x"}, {"A": ["C"], "B": ["C"]}, r="p1>a p1>x p2>b p2>x", s="p1>x")
    algebra, first, second = described(index, "p1", "p2")
    assert algebra.concept(algebra.lcs(first, second)) == both(C, Some(r, C), Some(r, X))


def test_a_weakened_filler_goes_when_another_implies_it():
    algebra, description = described(graph({"A": "a", "B": "b"}, {"A": ["C"], "B": ["C"]}, r="p>a p>b"), "p")
    assert {algebra.concept(weaker) for weaker in algebra.climbed(description)} == {Some(r, A), Some(r, B)}


def test_a_residual_is_what_the_hypothesis_does_not_imply():
    algebra, example, hypothesis = described(graph({"A": "p h", "B": "p b", "C": "c"}, r="p>b p>c h>b"), "p", "h")
    assert algebra.concept(algebra.residual(example, hypothesis)) == both(B, Some(r, C))


def test_descriptions_stay_shallow_while_that_is_enough():
    index = graph({"A": "a", "B": "b", "C": "c"}, r="p>a n>b", s="a>c")
    assert learn(index) == (Some(r, A), 0, ["seed", "union"])


def test_descriptions_deepen_while_a_positive_and_a_negative_look_alike():
    index = graph({"A": "a", "B": "b"}, r="p>x n>y", s="x>a y>b")
    assert learn(index) == (Some(r, Some(s, A)), 0, ["seed", "union"])


def test_a_conjunct_is_dropped():
    assert learn(graph({"A": "p1 p2", "B": "p1 n"})) == (A, 0, ["seed", "drop", "union"])


def test_the_taxonomy_is_climbed():
    index = graph({"A": "p1", "B": "p2", "D": "n"}, {"A": ["C"], "B": ["C"]})
    assert learn(index) == (C, 0, ["seed", "climb", "union"])


def test_the_lcs_makes_several_weakenings_at_once():
    index = graph({"X": "p1 p2", "A": "p1", "B": "p1", "C": "p2", "D": "n"})
    assert learn(index) == (X, 0, ["seed", "lcs", "union"])


def test_a_counterfactual_brings_negation():
    index = graph({"A": "p n", "B": "n"})
    assert learn(index) == (both(A, Not(B)), 0, ["seed", "counterfactual", "union"])


def test_a_counterfactual_brings_universal_restriction():
    index = graph({"A": "a", "B": "b"}, r="p>a n>a n>b")
    assert learn(index) == (both(Some(r, A), Only(r, Not(B))), 0, ["seed", "counterfactual", "union"])


def test_a_conjunct_is_added_when_the_counterfactual_fails():
    # The negative has nothing that the positives lack, so no counterfactual can describe it.
    index = graph({"X": "p1 p2 n", "A": "a", "B": "b"}, {"A": ["C"], "B": ["C"]}, r="p1>a p2>b n>z")
    assert learn(index, start=X) == (both(X, Some(r, C)), 0, ["tune", "add-conjunct", "union"])


def test_the_lcs_of_added_conjuncts_falls_back_to_a_union_if_it_covers_a_negative():
    index = graph({"X": "p1 p2 n", "A": "a", "B": "b"}, r="p1>a p2>b n>z")
    expected = both(X, either(Some(r, A), Some(r, B)))
    assert learn(index, start=X) == (expected, 0, ["tune", "add-conjunct", "union"])


def test_absent_facts_are_the_last_resort():
    index = graph({"A": "a ab", "B": "ab"}, r="p>a p>ab n>ab")
    definition, errors, operators = learn(index)
    assert (errors, operators) == (0, ["seed", "absent-facts", "union"])
    assert Some(r, Not(B)) in definition.operands


def test_a_second_disjunct_covers_what_the_first_cannot():
    index = graph({"A": "p1 n1", "B": "p1 n2", "C": "p2 n3", "D": "p2"}, r="p1>x")
    definition, errors, _ = learn(index, start=both(A, B))
    assert (definition, errors) == (either(both(A, B), both(C, D)), 0)


def test_tuning_repairs_only_the_disjunct_that_is_wrong():
    index = graph({"A": "p1", "B": "p2 n1", "C": "n1", "D": "n2"})
    assert learn(index, start=either(A, B, D)) == (
        either(A, both(B, Not(C))),
        0,
        ["tune", "counterfactual", "union"],
    )


def test_a_start_outside_alc_is_ignored():
    index = graph({"A": "p"}, r="p>a p>b n>a")
    assert learn(index, start=AtLeast(2, r, TOP)) == learn(index)


def test_the_majority_decides_among_indistinguishable_examples():
    definition, errors, operators = learn(graph({"A": "p1 p2 n1", "B": "p3 n2 n3"}))
    assert (definition, errors, operators[0]) == (A, 2, "indistinguishable")


@pytest.mark.parametrize(("steps", "errors"), [(MAX_CONTRAST_DEPTH, 0), (MAX_CONTRAST_DEPTH + 1, 1)])
def test_a_difference_is_found_as_far_away_as_the_limit(steps, errors):
    chains = ([start, *(f"x{start}{step}" for step in range(1, steps + 1))] for start in "pn")
    edges = " ".join(f"{chain[step]}>{chain[step + 1]}" for chain in chains for step in range(steps))
    definition, found, _ = learn(graph({"A": f"xp{steps}"}, r=edges))
    assert found == errors
    assert errors or depth(definition) == steps


def test_with_one_side_empty():
    index = graph({"A": "a b"})
    nobody, everyone = np.zeros(0, np.int64), np.arange(2)
    assert paper(index, Examples(everyone, nobody), Clock()).definition == A
    assert paper(index, Examples(nobody, everyone), Clock()).definition == BOTTOM
    assert propose(index, Examples(nobody, nobody), Clock())[0].errors == 0


def test_hubs_in_a_cycle_give_a_short_consistent_definition():
    rng = np.random.default_rng(0)
    fillers, hubs = [f"x{n}" for n in range(3000)], ["p1", "p2", "n1", "n2"]
    types = {f"K{n}": rng.choice(fillers, 1500, replace=False).tolist() for n in range(12)}
    edges = [(hub, filler) for hub in hubs for filler in rng.choice(fillers, 2000, replace=False).tolist()]
    index = make_index(types, {"r": edges, "s": [edge[::-1] for edge in edges]})
    definition, errors, _ = learn(index)
    assert errors == 0
    assert length(definition) < 2000


def test_the_paper_method_overfits_where_a_proposal_is_simplified():
    index = graph({"A": "a", "B": "p1 p2 n2", "X": "p1 p2 n1", "C": "c"}, r="p1>a p2>a n1>c")
    assert learn(index)[0] == both(B, X, Some(r, A))
    best = propose(index, labelled(index), Clock())[0]
    assert (length(best.definition), best.errors, best.steps[-1].operator) == (3, 0, "simplify")


def test_proposals_follow_inverse_properties_only_in_the_full_language():
    index = graph({"A": "a", "B": "b"}, r="a>p b>n")
    assert propose(index, labelled(index), Clock())[0].definition == Some(r.inverted(), A)
    assert propose(index, labelled(index), Clock(), language="alc")[0].errors == 1


def test_a_proposal_keeps_the_counts_of_the_definition_that_it_tunes():
    index = graph({"A": "n2"}, r="p>a p>b n1>a n2>a n2>b")
    start = AtLeast(2, r, TOP)
    assert propose(index, labelled(index), Clock(), start=start)[0].definition == both(Not(A), start)


def test_the_work_of_a_proposal_does_not_grow_with_the_examples():
    def steps(count):
        rng = np.random.default_rng(0)
        names = [f"{'pn'[n % 2]}{n}" for n in range(count)]
        index = make_index({f"K{n}": rng.choice(names, count // 2, replace=False).tolist() for n in range(20)})
        clock, examples = Clock(), labelled(index)
        for fit in propose(index, examples, clock):
            held = extension(index, fit.definition)
            assert fit.errors == (~held[examples.positives]).sum() + held[examples.negatives].sum()
        return clock.steps

    assert steps(10_000) < 2 * steps(400)
