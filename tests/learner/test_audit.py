import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ostend.learner.validation.audit import Tally, cannot_agree, risk_of, rules_out

THRESHOLD = 0.05


@cache
def most_errors_that_pass(draws):
    errors = -1
    while rules_out(THRESHOLD, draws, errors + 1, risk_of(1)):
        errors += 1
    return errors


def chance_of_passing(population, wrong, most_draws=600, passes=lambda draws, errors: False):
    """Exactly, when drawing without replacement and looking after every draw."""
    alive, passed = np.array([1.0]), 0.0
    for drawn in range(min(population, most_draws)):
        next_is_wrong = np.clip((wrong - np.arange(drawn + 1)) / (population - drawn), 0, 1)
        alive = np.append(alive * (1 - next_is_wrong), 0) + np.append(0, alive * next_is_wrong)
        passing = max(most_errors_that_pass(drawn + 1) + 1, passes(drawn + 1, 0))
        passed += alive[:passing].sum()
        alive[:passing] = 0
    return passed


@pytest.mark.parametrize("population", [90, 120, 200, 400, 1000, 5000, 10**6])
def test_a_definition_just_past_the_threshold_rarely_passes(population):
    assert chance_of_passing(population, math.floor(THRESHOLD * population) + 1) <= risk_of(1)


def test_a_definition_that_is_99_percent_right_nearly_always_passes():
    assert chance_of_passing(10**6, 10**4) > 0.99


def test_a_clean_first_audit_takes_80_draws_at_most():
    assert not Tally(71, 0).passes(THRESHOLD, risk_of(1))
    assert Tally(80, 0).passes(THRESHOLD, risk_of(1))
    assert not Tally(80, 0).passes(THRESHOLD, risk_of(2))
    assert Tally(math.ceil(math.log(risk_of(4) / 2) / math.log1p(-THRESHOLD)), 0).passes(THRESHOLD, risk_of(4))


def test_an_exact_count_needs_no_margin():
    assert Tally(20, 1, exact=True).passes(THRESHOLD, risk_of(1))
    assert not Tally(19, 1, exact=True).passes(THRESHOLD, risk_of(1))
    assert Tally(20, 1, exact=True).lower_bound(risk_of(1)) == 0.95


@given(st.integers(1, 600), st.integers(0, 20))
def test_the_bound_clears_the_threshold_just_when_the_audit_passes(draws, errors):
    tally = Tally(draws + errors, errors)
    bound = tally.lower_bound(risk_of(1))
    assert 0 <= bound < tally.estimate
    assert (bound >= 1 - THRESHOLD) == tally.passes(THRESHOLD, risk_of(1))


@given(
    st.lists(st.tuples(st.integers(1, 12), st.integers(1, 12)), max_size=5),
    st.integers(1, 80),
    st.sampled_from([0, 0.05, 0.2]),
)
def test_inexpressible_is_claimed_only_if_no_choice_of_groups_agrees(groups, other_members, threshold):
    members = other_members + sum(group[0] for group in groups)

    def agrees(taken):
        right = other_members + sum(group[0] for group, take in zip(groups, taken, strict=True) if take)
        wrong = sum(group[1] for group, take in zip(groups, taken, strict=True) if take)
        return min(right / members, right / (right + wrong)) >= 1 - threshold

    possible = any(map(agrees, product([False, True], repeat=len(groups))))
    assert not (possible and cannot_agree(groups, members, threshold))
    if threshold == 0:
        assert cannot_agree(groups, members, threshold) == bool(groups)


@pytest.mark.parametrize("right", [70, 100, 181, 400, 3000])
def test_knowing_how_many_can_be_right_shortens_a_clean_audit_within_its_risk(right):
    def passes(draws, errors):
        return rules_out(THRESHOLD, draws, errors, risk_of(1), right)

    wrong = math.floor(THRESHOLD * right / (1 - THRESHOLD)) + 1
    assert chance_of_passing(right + wrong, wrong, passes=passes) <= risk_of(1)
    assert passes(71, 0)
