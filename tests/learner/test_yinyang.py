"""Each operator, on a case that needs it."""

import numpy as np
import pytest

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.yinyang import paper
from ostend.learner.yinyang.descriptions import Algebra, Width
from ostend.learner.yinyang.paper import MAX_CONTRAST_DEPTH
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
from ostend.scenarios import hard_problems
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


def test_hubs_in_a_cycle_give_a_short_consistent_definition():
    rng = np.random.default_rng(0)
    fillers, hubs = [f"x{n}" for n in range(3000)], ["p1", "p2", "n1", "n2"]
    types = {f"K{n}": rng.choice(fillers, 1500, replace=False).tolist() for n in range(12)}
    edges = [(hub, filler) for hub in hubs for filler in rng.choice(fillers, 2000, replace=False).tolist()]
    index = make_index(types, {"r": edges, "s": [edge[::-1] for edge in edges]})
    definition, errors, _ = learn(index)
    assert errors == 0
    assert length(definition) < 2000


def alone(index, examples=None, *, language="alc", clock=None, **options):
    learner = ClassLearner(index, language=language, method="yinyang")
    return learner.fit(examples or labelled(index), np.random.default_rng(0), clock or Clock(), **options)


def labelled_by(index, concept, among=200):
    held = extension(index, concept)[:among]
    return Examples(np.flatnonzero(held), np.flatnonzero(~held))


def random_graph(classes, share, degree, size=1200):
    rng = np.random.default_rng(0)
    names = [f"x{number:04}" for number in range(size)]
    types = {name: [each for each in names if rng.random() < share] for name in classes}
    edges = {role: [(each, names[at]) for each in names for at in rng.integers(size, size=degree)] for role in "rs"}
    return make_index(types, edges)


def test_the_paper_method_keeps_what_the_tolerant_one_drops():
    index = graph({"A": "a", "B": "p1 p2 n2", "X": "p1 p2 n1", "C": "c"}, r="p1>a p2>a n1>c")
    assert learn(index)[0] == both(B, X, Some(r, A))
    best = alone(index, exact=True)
    assert (length(best.definition), best.errors) == (3, 0)


def test_inverse_properties_are_followed_only_in_the_full_language():
    index = graph({"A": "a", "B": "b"}, r=" ".join(f"a>p{n} b>n{n}" for n in range(10)))
    assert alone(index, language="full").definition == Some(r.inverted(), A)
    assert alone(index).errors == 10


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize(
    ("make", "size"), [(hard_problems.path, 7), (hard_problems.wide, 12), (hard_problems.wide_filler, 12)]
)
def test_deep_and_wide_definitions_are_found_through_noise(make, size, noise):
    problem = make(size, seed=0)
    assert alone(problem.index, problem.examples(200, 0, noise)).definition == problem.target


def test_a_tree_is_put_together_from_its_paths():
    index = random_graph("ABCD", 0.45, 2)
    target = Some(r, both(A, Some(s, both(B, Some(r, both(C, Some(s, both(A, D))))))))
    assert alone(index, labelled_by(index, target, 400)).definition == target


def test_each_of_two_wide_conjunctions_grows_from_its_own_seed():
    rng, names = np.random.default_rng(0), [f"K{number}" for number in range(20)]
    types = {name: [] for name in names}
    for number in range(400):
        own = names[:10] if number % 2 else names[10:]
        held = {*own, *rng.choice(names, 8)} - ({own[number // 2 % 10]} if number >= 200 else set())
        for name in held:
            types[name].append(f"x{number}")
    index, target = make_index(types), either(both(*map(Named, names[:10])), both(*map(Named, names[10:])))
    assert alone(index, labelled_by(index, target, 400)).definition == target


def test_a_counterfactual_learns_what_every_filler_must_have():
    index = random_graph("ABCD", 0.5, 2)
    target = both(D, Only(r, either(A, B, C)))
    fit = alone(index, labelled_by(index, target))
    assert fit.definition == target
    assert "counterfactual" in [step.operator for step in fit.steps]


def test_tuning_keeps_the_parts_that_descriptions_lack():
    index = random_graph("ABCD", 0.6, 4)
    start = AtLeast(2, r, both(A, B))
    fit = alone(index, labelled_by(index, both(start, Not(C))), language="full", start=start)
    assert fit.definition == both(start, Not(C))


def test_an_exact_fit_says_what_is_absent_at_any_depth():
    # Both have every path of ∃, and differ only in which paths start from one filler.
    chains = " ".join(f"x{who}{step}>x{who}{step + 1}" for who in "pn" for step in range(10))
    ends = "xp10>a xp10>b xp10>c xn10>a xn10>b xn10>c xn10>ab xp10>abc xn10>abc"
    index = graph({"A": "a ab abc", "B": "b ab abc", "C": "c abc"}, r=f"p>xp0 n>xn0 {chains} {ends}")
    fit = alone(index, exact=True)
    assert (fit.errors, depth(fit.definition)) == (0, 12)
    assert "absent-facts" in [step.operator for step in fit.steps]


def test_the_work_does_not_grow_with_the_examples():
    def steps(count):
        rng, clock = np.random.default_rng(0), Clock()
        names = [f"{'pn'[n % 2]}{n}" for n in range(count)]
        types = {f"K{n}": rng.choice(names, count // 2, replace=False).tolist() for n in range(20)}
        alone(make_index(types), clock=clock)
        return clock.steps

    assert steps(10_000) < 3 * steps(600)
