from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from ostend.agents import Settings, Syllabus, simulate
from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.ontologies.index.extensions import extension, members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import (
    TOP,
    And,
    AtLeast,
    DataSome,
    DataValue,
    HasValue,
    Named,
    Not,
    Only,
    Or,
    Role,
    Some,
    is_alc,
    length,
    subconcepts,
)
from ostend.ontologies.model.literals import BOOLEAN, INTEGER, Datatype, Facet, Literal
from ostend.scenarios.generated import generate_index
from support.dialogues import RESTAURANT
from support.indexes import make_index
from support.lessons import NEGATIVES, POSITIVES, examples_of, fit, labelled_by

A, B, C, D = map(Named, "ABCD")
R, S = Role("r"), Role("s")
ITEMS = {"Item": POSITIVES + NEGATIVES}

FORTIES = (Facet(">=", Literal("40", INTEGER)), Facet("<=", Literal("49", INTEGER)))


@pytest.fixture(scope="module")
def world():
    return generate_index(1500, 0, "")


def some(role, filler):
    return Some(Role(role), Named(filler) if isinstance(filler, str) else filler)


def learned(index, **options):
    return fit(index, examples_of(index), **options).definition


def test_a_common_superclass_beats_the_union_of_its_subclasses():
    types = {f"A{number}": [name] for number, name in enumerate(POSITIVES)}
    assert learned(make_index(ITEMS | types, superclasses={name: ["A"] for name in types})) == A


def test_blank_nodes_are_fillers():
    links = [(name, f"_:{name}") for name in POSITIVES + NEGATIVES]
    index = make_index(
        ITEMS | {"A": [f"_:{p}" for p in POSITIVES], "B": [f"_:{n}" for n in NEGATIVES]}, {"r": links}
    )
    assert learned(index) == Some(R, A)


def test_a_boolean_counts_in_every_spelling():
    flags = zip(POSITIVES + NEGATIVES, ["true", "1", "true", "false", "0", "false"], strict=True)
    index = make_index(ITEMS, values={"d": [(name, Literal(flag, BOOLEAN)) for name, flag in flags]})
    assert isinstance(learned(index), DataValue)
    assert members(index, learned(index)).tolist() == examples_of(index).positives.tolist()


def test_a_shared_string_or_individual_is_used():
    shared = [(p, "x") for p in POSITIVES] + [(n, "y") for n in NEGATIVES]
    assert learned(make_index(ITEMS, {"r": shared})) == HasValue(R, "x")
    strings = make_index(ITEMS, values={"d": [(name, Literal(text)) for name, text in shared]})
    assert learned(strings) == DataValue("d", Literal("x"))


@pytest.mark.parametrize("method", ["default", "beam"])
def test_a_rule_whose_first_steps_mend_nothing_is_found(method):
    rows = {"".join(map(str, bits)): bits for bits in product((0, 1), repeat=6)}
    index = make_index(
        {name: [row for row in rows if rows[row][at]] for at, name in enumerate("ABCDEF")} | {"G": rows}
    )
    target = Or((And((A, B, C)), D))
    assert fit(index, labelled_by(index, target), method=method).definition == target


@pytest.mark.parametrize(
    "target",
    [
        some("r1", And((Named("T1"), Named("T2"), Not(Named("T3"))))),
        And((Named("A"), Only(Role("r1"), And((some("r4", Or((Named("T1"), Named("T2")))), Not(Named("T5"))))))),
        some("r1", some("r4", some("r6", "T3"))),
        Some(Role("r1", inverse=True), Named("T2")),
        AtLeast(2, Role("r1"), Named("T1")),
        AtLeast(5, Role("r1"), TOP),
        some("r1", DataSome("size", Datatype(INTEGER, (Facet(">=", Literal("63", INTEGER)),)))),
        DataSome("size", Datatype(INTEGER, FORTIES)),
        some("r1", DataSome("size", Datatype(INTEGER, FORTIES))),
    ],
    ids=[
        "filler",
        "nested",
        "depth-3",
        "inverse",
        "count",
        "large-count",
        "inner-threshold",
        "interval",
        "inner-interval",
    ],
)
def test_the_full_language_is_reached(world, target):
    found = fit(world, labelled_by(world, target), method="beam")
    assert found.errors == 0
    assert np.array_equal(extension(world, found.definition), extension(world, target))
    assert length(found.definition) <= length(target)


@pytest.mark.parametrize("method", ["default", "yinyang", "beam", "paper"])
def test_alc_holds_strictly(world, method):
    target = Or((AtLeast(3, Role("r1"), TOP), Some(Role("r4", inverse=True), Named("T4"))))
    found = fit(world, labelled_by(world, target, 40), language="alc", method=method, start=target)
    assert all(map(is_alc, (found.definition, *found.rivals)))


def test_alc_wins_on_equal_evidence():
    ages = [(name, Literal(str(age), INTEGER)) for age, name in enumerate(POSITIVES + NEGATIVES)]
    index = make_index(
        ITEMS | {"A": [*POSITIVES, "n1"], "B": ["x"]},
        {"r": [(name, "x") for name in (*POSITIVES, "n2")]},
        {"age": ages},
    )
    assert is_alc(learned(index))
    assert fit(index, examples_of(index)).errors == 0


def test_an_open_world_definition_wins_on_equal_evidence():
    index = make_index({"A": [*POSITIVES, "n1"], "B": [*POSITIVES, "n2"], "C": NEGATIVES})
    assert learned(index) == And((A, B))


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("datatype", [INTEGER, "http://www.w3.org/2001/XMLSchema#string"])
def test_examples_are_never_listed(exact, datatype):
    names = [f"i{number:02}" for number in range(12)]
    index = make_index(
        {"Item": names},
        {"r": [(name, f"own-{name}") for name in names]},
        {"id": [(name, Literal(name[1:], datatype)) for name in names]},
    )
    found = fit(index, examples_of(index, [names[2], names[8]], names[:2] + names[3:8] + names[9:]), exact=exact)
    assert found.errors
    assert not any(isinstance(part, DataValue | HasValue) for part in subconcepts(found.definition))


def test_an_interval_is_not_drawn_around_one_member():
    names = [f"i{number:02}" for number in range(24)]
    sizes = [(name, Literal(str(7 * number), INTEGER)) for number, name in enumerate(names)]
    index = make_index({"Item": names, "A": names[:8]}, values={"size": sizes})
    positives = [*names[:8], names[16]]
    found = fit(index, examples_of(index, positives, sorted({*names} - {*positives})), exact=True)
    assert (found.definition, found.errors) == (Named("A"), 1)


def test_flipped_labels_are_not_fitted(world):
    target = And((Named("T1"), some("r1", "T2")))
    clean = labelled_by(world, target, 500)
    flipped = np.random.default_rng(0).choice(500, 40, replace=False)
    noisy = Examples(np.setxor1d(clean.positives, flipped), np.setxor1d(clean.negatives, flipped))
    found = fit(world, noisy)
    assert (found.definition, found.errors) == (target, 40)


def test_exact_mode_pays_for_the_last_error():
    names = [f"i{number:02}" for number in range(20)]
    types = {
        "A": names[:9],
        "B": names[9:14],
        "C": [names[9], *names[14:17]],
        "D": [names[9], "i10", "i14"],
        "E": names,
    }
    types["B"].append("i15")
    types["D"].append("i17")
    index = make_index(types)
    examples = examples_of(index, names[:10], names[10:])
    assert fit(index, examples).definition == A
    assert fit(index, examples, exact=True).definition == Or((A, And((B, C, D))))


def test_with_no_negatives_the_definition_is_specific():
    index = make_index(ITEMS | {"A": [*POSITIVES, "n1"], "B": [*POSITIVES, "n2"]})
    assert fit(index, examples_of(index, POSITIVES, [])).definition == And((A, B))
    index = make_index({"A": ["x"]}, {"r": [(p, "x") for p in POSITIVES[:2]], "s": [("n1", "n2")]})
    assert members(index, fit(index, examples_of(index, POSITIVES[:2], [])).definition).size == 2


def test_a_start_that_fits_as_well_is_kept():
    index = make_index(ITEMS | {"A": [*POSITIVES, "n1"], "B": [*POSITIVES, "n1"], "C": ["n2"]})
    start = And((B, Not(C)))
    assert learned(index, start=start) == start
    assert learned(index, start=Named("Item")) == A


def test_steps_name_their_operators(world):
    found = fit(world, labelled_by(world, some("r1", And((Named("T1"), Named("T2"))))), method="beam")
    assert "refine" in [step.operator for step in found.steps]
    assert found.steps[-1].definition == found.definition


def test_earlier_fits_change_neither_the_result_nor_the_ticks(world):
    first, second = (labelled_by(world, And((Named(name), some("r1", "T2"))), 80) for name in ("T1", "T3"))
    used, fresh, clocks = ClassLearner(world), ClassLearner(world), (Clock(), Clock())
    rng = np.random.default_rng(0)
    used.fit(first, rng, Clock(last_step=9))
    used.fit(first, rng, Clock())
    assert used.fit(second, rng, clocks[0]) == fresh.fit(second, rng, clocks[1])
    assert clocks[0].steps == clocks[1].steps


def test_the_best_so_far_is_returned_whenever_time_runs_out(world):
    examples = labelled_by(world, And((Named("T1"), some("r1", "T2"))), 80)
    learner, full, rng = ClassLearner(world), Clock(), np.random.default_rng(0)
    learner.fit(examples, rng, full)
    errors = []
    for last_step in (1, *range(full.steps // 2, full.steps + 12, 12)):
        found = learner.fit(examples, rng, Clock(last_step=last_step))
        assert found.errors == len(
            np.setxor1d(members(world, found.definition).clip(max=80), [*examples.positives, 80])
        )
        errors.append(found.errors)
    assert errors[0] > errors[-1] == 0


def test_a_rare_filler_is_found_among_thousands_of_classes():
    types = {f"K{number}": [f"x{number}a", f"x{number}b"] for number in range(3000)} | {"Rare": ["rare"]}
    links = [(f"i{number}", f"x{number}a") for number in range(3000)]
    index = make_index(types, {"r": [*links, ("i1", "rare"), ("i2", "rare")], "s": [("i1", "i2")]})
    examples = examples_of(index, ["i1", "i2"], [f"i{number}" for number in range(3, 40)])
    assert fit(index, examples, language="alc", method="beam").definition == some("r", "Rare")


def test_very_many_examples_are_all_respected():
    index = generate_index(13_000, 1, "")
    target = Or((Named("T1"), And((Named("T6"), Named("T5")))))
    assert fit(index, labelled_by(index, target), exact=True, method="beam").definition == target


def test_a_chain_is_found_where_the_pool_has_no_room_for_it():
    rng, names = np.random.default_rng(0), np.array([f"i{number:04}" for number in range(2000)])
    index = make_index(
        {f"C{number}": names[rng.random(len(names)) < 0.2].tolist() for number in range(60)},
        {f"r{number}": rng.choice(names, (3000, 2)).tolist() for number in range(20)},
    )
    target = Only(Role("r17"), some("r18", "C55"))
    found = fit(index, labelled_by(index, target, 200))
    assert found.definition == target
    assert "deepen" in {step.operator for step in found.steps}


@pytest.mark.slow
def test_a_definition_is_mended_though_the_questions_make_it_look_worse_than_a_class():
    dietician, owner = (load(RESTAURANT / f"{side}.ttl") for side in ("dietician", "owner"))
    errors = []
    for seed in range(12):
        syllabus = Syllabus(dietician, Settings(seed=seed, max_labels=50)).offer("HighQuality")
        [finding] = simulate(syllabus, owner.vocabulary)
        errors.append(finding.evidence.errors(finding.covered))
    assert sum(count > 4 for count in errors) <= 1  # The search is heuristic, and may never come near.


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ({"Truck": POSITIVES}, Named("Truck")),
        ({"A": [*POSITIVES, "n1"], "B": [*POSITIVES, "n2"]}, And((A, B))),
        ({}, Named("Lorry")),
    ],
)
def test_a_deprecated_class_is_the_last_resort(current, expected):
    index = replace(make_index(ITEMS | {"Lorry": POSITIVES} | current), deprecated=frozenset({"Lorry"}))
    assert learned(index) == expected
