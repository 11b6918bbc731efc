import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import fisher_exact

from ostend.agents import Settings, Syllabus, simulate
from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.scoring.luck import log_chance
from ostend.learner.validation.cross_validation import assess
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import And, AtLeast, AtMost, DataSome, Named, Not, Or, Role, Some, subconcepts
from ostend.ontologies.model.literals import INTEGER, Literal
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.catalogue import open_scenario
from ostend.scenarios.generated import VOCABULARY, generate_index
from support.dialogues import RESTAURANT
from support.indexes import make_index
from support.lessons import examples_of, fit, labelled_by

INPUTS = Path(__file__).parents[1] / "inputs"
MODES = pytest.mark.parametrize("exact", [False, True])


def names(count, prefix="i"):
    return [f"{prefix}{number:04}" for number in range(count)]


def taught(folder, name, **settings):
    teacher, learner = (load(INPUTS / folder / f"{side}.ttl") for side in ("teacher", "learner"))
    [finding] = simulate(Syllabus(teacher, Settings(**settings)).offer(name), learner.vocabulary)
    return finding


def random_features(rng, size, count):
    everyone = np.array(names(size))
    return {f"F{n}": everyone[rng.random(size) < 0.5].tolist() for n in range(count)} | {"Item": everyone.tolist()}


def test_the_chance_is_that_of_fishers_test():
    said, true = np.arange(30) < 12, np.arange(30) % 20 < 8
    table = [[(a & b).sum() for b in (true, ~true)] for a in (said, ~said)]
    assert np.exp(log_chance(said, true)) == pytest.approx(fisher_exact(table, alternative="greater").pvalue)


@pytest.mark.parametrize("threshold", [0.05, 0])
@pytest.mark.parametrize("seed", range(2))
def test_a_typing_slip_stays_a_counterexample(threshold, seed):
    finding = taught("typing-slips", "T0", threshold=threshold, seed=seed)
    assert (finding.definition, finding.evidence.errors(finding.covered)) == ("L0", 1)
    assert finding.status == ("agreed" if threshold else "stalled")


@pytest.mark.parametrize("threshold", [0.01, 0])
def test_a_dialogue_that_fails_keeps_no_unproved_part(threshold):
    # B holds one of three slips. Its other member is not shared, so no question can test it.
    everyone = names(400, "urn:i")
    teacher = make_index({"urn:Item": everyone, "urn:T": everyone[:103]})
    small = {f"urn:C{n}": [everyone[n], f"urn:own{n}"] for n in range(110, 160)}
    learner = make_index({"urn:Item": everyone, "urn:A": everyone[:100], "urn:B": [everyone[100], "urn:x"]} | small)
    syllabus = Syllabus(Vocabulary(teacher), Settings(threshold=threshold)).offer("urn:T")
    [finding] = simulate(syllabus, Vocabulary(learner))
    assert (finding.status, finding.definition) == ("inexpressible", "A")
    assert finding.audit.recall.errors == 3


def test_a_part_that_explained_early_slips_is_dropped_after_the_audit():
    # With this seed, the definition that first passes has a restriction that shuts out two of the eight slips.
    index, rng = generate_index(2000, 350), np.random.default_rng(7016)
    true = members(index, Named(VOCABULARY + "B3"))
    slips = [rng.permutation(side)[:4] for side in (true, np.setdiff1d(np.arange(2000), true))]
    syllabus = Syllabus(Vocabulary(index), Settings(seed=7016), knows=np.arange(2000))
    [finding] = simulate(syllabus.offer_members("urn:taught", np.setxor1d(true, slips)), Vocabulary(index))
    assert (finding.status, finding.definition) == ("agreed", "B3")


@pytest.mark.parametrize("threshold", [0.05, 0])
def test_a_negation_is_kept_to_the_kind_that_was_labelled(threshold):
    finding = taught("unguarded-not", "Adult", threshold=threshold)
    assert (finding.status, finding.definition) == ("agreed", "Person and not Minor")


def test_a_class_that_holds_everything_is_no_guard():
    people, invoices = names(40), names(40, "v")
    index = make_index({"Entity": people + invoices, "Person": people, "Minor": people[:15], "Invoice": invoices})
    assert fit(index, examples_of(index, people[15:30], people[:10])).definition == And(
        (Named("Person"), Not(Named("Minor")))
    )
    # Once an invoice is called a member, the plain negation is right.
    assert fit(index, examples_of(index, people[15:30] + invoices[:9], people[:10])).definition == Not(
        Named("Minor")
    )


@MODES
def test_random_features_do_not_explain_a_mistyped_member(exact):
    everyone = names(200)
    index = make_index(random_features(np.random.default_rng(0), 200, 30) | {"A": everyone[:100]})
    found = fit(index, examples_of(index, everyone[:101], everyone[101:]), exact=exact)
    assert (found.definition, found.errors) == (Named("A"), 1)


@MODES
def test_one_example_supports_a_part_only_if_few_others_could_have_done_as_well(exact):
    everyone = names(400)
    types = {"Item": everyone, "A": everyone[:100], "B": everyone[100:101]}
    index = make_index(types)
    examples = examples_of(index, everyone[:101], everyone[101:])
    assert fit(index, examples, exact=exact).definition == Or((Named("A"), Named("B")))
    index = make_index(types | {f"C{name}": [name] for name in everyone[101:150]})
    assert fit(index, examples, exact=exact).definition == Named("A")


@MODES
@pytest.mark.parametrize(
    ("name", "is_identifier"), [("paperID", True), ("has_id", True), ("p7", True), ("rank", False)]
)
def test_an_identifier_gets_no_threshold(exact, name, is_identifier):
    papers = names(300)
    values = [(paper, Literal(str(number), INTEGER)) for number, paper in enumerate(papers)]
    index = make_index({"Paper": papers}, values={name: values})
    found = fit(index, examples_of(index, papers[232:], papers[:232]), exact=exact)
    assert any(isinstance(part, DataSome) for part in subconcepts(found.definition)) != is_identifier


@pytest.mark.parametrize("stated", [False, True])
def test_fillers_are_not_picked_by_how_often_they_occur(stated):
    meals = names(200)
    # The 20 rare drinks are those of the members.
    pairs = [(meal, f"rare{n % 20}" if n < 100 else f"common{n % 4}") for n, meal in enumerate(meals)]
    inverse = {"drinkOf": [pair[::-1] for pair in pairs]} if stated else {}
    index = make_index({"Meal": meals}, {"hasDrink": pairs} | inverse)
    found = fit(index, examples_of(index, meals[:100], meals[100:]))
    assert not any(isinstance(part, AtLeast | AtMost) for part in subconcepts(found.definition))


def test_a_count_that_more_data_would_not_change_is_kept():
    pairs = [(f"c{n:02}-{k}", f"p{n:02}") for n in range(40) for k in range(1 + n % 3)]
    index = make_index({"Child": [child for child, _ in pairs], "Parent": [p for _, p in pairs]}, {"r": pairs})
    target = Some(Role("r"), AtLeast(3, Role("r", inverse=True), Named("Child")))
    assert fit(index, labelled_by(index, target)).errors == 0


@pytest.mark.slow
def test_alcoholic_is_not_agreed_on_the_popularity_of_drinks(tmp_path):
    text = (RESTAURANT / "dietician.ttl").read_text()
    (tmp_path / "plain.ttl").write_text(re.sub(r"(?m)^(menu:\S+ a) :(Alcoholic|Drink)\b.*", r"\1 :Drink .", text))
    owner, learner = load(RESTAURANT / "owner.ttl"), load(tmp_path / "plain.ttl")
    [finding] = simulate(
        Syllabus(owner, Settings(max_labels=400)).offer("hasDrink some Alcoholic"), learner.vocabulary
    )
    assert "inverse hasDrink" not in finding.definition


@MODES
def test_classes_of_one_member_lose_to_a_description(exact):
    birds, mammals, cold = ["eagle", "ostrich", "penguin"], ["dog", "bat", "dolphin"], ["trout", "snake", "eel"]
    types = {name.title(): [name] for name in birds + mammals + cold}
    index = make_index(
        types | {"Homeothermic": birds + mammals, "HasMilk": mammals, "Animal": birds + mammals + cold}
    )
    found = fit(index, examples_of(index, birds, mammals + cold), exact=exact)
    assert found.definition == And((Named("Homeothermic"), Not(Named("HasMilk"))))


def test_the_evidence_decides_how_long_a_definition_may_be():
    everyone = names(400)
    index = make_index({f"K{n:02}": everyone[5 * n : 5 * n + 5] for n in range(80)})
    found = fit(index, examples_of(index, everyone[:150], everyone[150:]))
    assert (found.errors, len(members(index, found.definition))) == (0, 150)


def assessed(index, examples):
    learner, rng = ClassLearner(index), np.random.default_rng(0)
    return assess(learner, examples, learner.fit(examples, rng, Clock()).definition, rng, Clock())


@pytest.mark.parametrize("seed", range(3))
def test_random_labels_are_no_better_than_chance(seed):
    rng = np.random.default_rng(seed)
    index, labels = make_index(random_features(rng, 200, 50)), rng.random(200) < 0.5
    found = assessed(index, Examples(np.flatnonzero(labels), np.flatnonzero(~labels)))
    assert not found.beats_chance
    assert (found.precision or 0) < 0.65


def test_cross_validation_measures_a_noisy_class():
    index = make_index(random_features(np.random.default_rng(0), 200, 20))
    clean, flipped = labelled_by(index, Named("F3")), np.arange(0, 200, 10)
    found = assessed(index, Examples(np.setxor1d(clean.positives, flipped), np.setxor1d(clean.negatives, flipped)))
    assert (found.folds, found.beats_chance) == (5, True)
    assert (found.precision, found.recall) == pytest.approx((0.9, 0.9), abs=0.05)


def test_one_example_of_each_label_is_fitted_but_not_validated():
    index = make_index({"A": ["p"], "B": ["n"]})
    found = assessed(index, examples_of(index, ["p"], ["n"]))
    assert (found.folds, found.precision, found.beats_chance) == (0, None, True)
    assert found.shortest


def test_a_part_that_holds_much_of_a_small_class_is_no_accident():
    everyone = names(100)
    types = {f"K{n:02}": everyone[2 * n + 1 : 2 * n + 3] for n in range(1, 30)} | {
        "A": everyone[:3],
        "Item": everyone,
    }
    index = make_index(types)
    assert fit(index, examples_of(index, everyone[:5], everyone[5:])).definition == Or((Named("A"), Named("K01")))


@MODES
@pytest.mark.parametrize("seed", range(2))
def test_two_slips_in_a_small_class_are_not_explained_away(exact, seed):
    index, target = generate_index(400, seed, ""), Named("B2b")
    positives = members(index, target)[2:]
    found = fit(index, Examples(positives, np.setdiff1d(np.arange(400), positives)), exact=exact)
    assert (found.definition, found.errors) == (target, 2)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("amphibian", "aquatic and breathes and eggs and toothed"), ("fish", "eggs and fins"), ("bird", "feathers")],
)
def test_the_small_classes_of_a_real_zoo_keep_their_parts(data, kind, expected):
    zoo = load(open_scenario("zoo").file("zoo"))
    index = zoo.index
    traits = [iri for iri in index.classes if iri not in index.superclasses]
    own = replace(
        index, classes=tuple(traits), types=index.types[[index.class_rows[iri] for iri in traits]], superclasses={}
    )
    [finding] = simulate(
        Syllabus(zoo.vocabulary, Settings()).offer(zoo.vocabulary.find(kind, "class")), Vocabulary(own)
    )
    assert (finding.status, finding.definition) == ("agreed", expected)


@MODES
def test_a_union_that_is_tuned_on_members_alone_is_kept(exact):
    index = make_index({kind: names(40, kind) for kind in "ABC"})
    union = Or((Named("A"), Named("B")))
    found = fit(index, Examples(members(index, union), np.zeros(0, np.int64)), start=union, exact=exact)
    assert (found.definition, found.errors) == (union, 0)
