import json
import pickle
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from imblearn.under_sampling import TomekLinks

from ostend.base.errors import InputError
from ostend.consensus import (
    Labels,
    Recipe,
    cross_validate,
    load_model,
    merge,
    read_labels,
    read_votes,
    save_model,
    train,
)
from ostend.consensus.estimators import without_tomek_links
from ostend.consensus.labels import CORRECT, UNKNOWN, WRONG
from ostend.consensus.recipes import GRIDS, Classifier
from ostend.consensus.validation import stratified_folds
from support.matchers import write_task

MEMORISING = Recipe("decision-tree", "smote", grid=False, features="all")


@pytest.mark.parametrize("classifier", get_args(Classifier))
def test_every_classifier_learns_and_survives_saving(table, reference, tmp_path, classifier, monkeypatch):
    monkeypatch.setitem(GRIDS, classifier, {name: values[:1] for name, values in GRIDS[classifier].items()})
    resampling = "smote" if len(classifier) % 2 else "tomek"
    model = train(table, reference, Recipe(classifier, resampling, grid=True))
    assert model.parameters.keys() == GRIDS[classifier].keys()
    save_model(model, tmp_path / "model.json")
    consensus = merge(table, model=load_model(tmp_path))
    assert (consensus.probabilities == merge(table, model=model).probabilities).all()
    assert reference.score(consensus.accepted).f1 > 0.88 > reference.score(table.votes.counts > 0).f1


@pytest.fixture(scope="module")
def distinctive(tmp_path_factory):
    """Confidences set every candidate apart, so that a model which saw a label could repeat it."""
    table = read_votes([write_task(tmp_path_factory.mktemp("distinctive"), 400)])
    confidences = table.votes.confidences * np.random.default_rng(1).random(table.votes.confidences.shape)
    return replace(table, votes=replace(table.votes, confidences=confidences))


def advantage(accepted, truth):
    return accepted[truth == CORRECT].mean() - accepted[truth == WRONG].mean()


@pytest.mark.parametrize(
    "recipe", [Recipe(), MEMORISING, Recipe("knn", "smote", grid=True, features="all")], ids=str
)
def test_shuffled_labels_cannot_be_predicted(distinctive, recipe):
    truth = np.random.default_rng(0).permutation(read_labels(distinctive).complete())
    consensus = cross_validate(distinctive, Labels(truth), recipe, folds=4)
    assert abs(advantage(consensus.probabilities, truth)) < 0.08


def test_a_leak_would_show_on_shuffled_labels(distinctive):
    truth = np.random.default_rng(0).permutation(read_labels(distinctive).complete())
    leaky = merge(distinctive, model=train(distinctive, Labels(truth), MEMORISING))
    assert advantage(leaky.probabilities, truth) > 0.9


@pytest.mark.parametrize("recipe", [Recipe(), Recipe("logistic-regression", "smote", grid=True)], ids=str)
def test_a_held_out_task_is_decided_without_its_labels(tmp_path, recipe):
    table = read_votes([write_task(tmp_path / name, seed=seed) for seed, name in enumerate(("one", "two"))])
    truth, held_out = read_labels(table).complete(), np.array([c.task == "one" for c in table.candidates])
    honest, flipped = (
        cross_validate(table, Labels(labels), recipe, by_task=True)
        for labels in (truth, np.where(held_out, 1 - truth, truth))
    )
    assert (honest.probabilities == flipped.probabilities)[held_out].all()
    assert (honest.accepted == flipped.accepted)[held_out].all()
    assert (honest.accepted != flipped.accepted)[~held_out].any()


def test_folds_are_stratified_and_follow_the_seed(reference):
    truth = reference.complete()
    folds = stratified_folds(truth, 10, seed=0)
    assert np.ptp(np.bincount(folds[truth == CORRECT])) <= 1
    assert (folds == stratified_folds(truth, 10, seed=0)).all()
    assert (folds != stratified_folds(truth, 10, seed=1)).any()


def test_the_grid_search_finds_the_setting_that_works(table, reference, monkeypatch):
    monkeypatch.setitem(GRIDS, "logistic-regression", {"C": [1e-9, 1.0, 1e-8]})
    assert train(table, reference, Recipe("logistic-regression", grid=True)).parameters == {"C": 1.0}


def test_tomek_links_are_those_that_imbalanced_learn_finds():
    rng = np.random.default_rng(0)
    matrix, correct = rng.random((200, 3)), rng.random(200) < 0.3
    repeated = np.r_[np.arange(200), np.tile(np.arange(20), 5)]
    matrix, correct = matrix[repeated], correct[repeated]
    ours, theirs = without_tomek_links(matrix, correct), TomekLinks().fit_resample(matrix, correct)
    assert len(ours[0]) < len(matrix)
    assert np.array_equal(ours[0], theirs[0])


def test_too_few_labels_for_smote(table, reference):
    truth = np.full(len(table.candidates), UNKNOWN, dtype=np.int8)
    truth[:10], truth[10:13] = CORRECT, WRONG
    with pytest.raises(InputError, match="needs 6 labels of each kind"):
        merge(table, labels=Labels(truth), recipe=Recipe("naive-bayes", "smote"))


def test_a_model_is_refitted_to_the_matchers_in_common(table, reference, tmp_path):
    skills = {"ALPHA": (0.9, 0.05), "delta": (0.5, 0.6), "New": (0.2, 1)}
    other = read_votes([write_task(tmp_path, seed=1, skills=skills, left="http://elsewhere#")])
    consensus = merge(other, model=train(table, reference))
    assert read_labels(other).score(consensus.accepted).f1 > 0.88
    assert [note.rpartition(": ")[2] for note in consensus.notes] == ["Beta, Gamma", "New"]


def test_a_model_whose_matchers_are_missing(table, reference, tmp_path):
    other = read_votes([write_task(tmp_path, skills={"Alpha": (1, 0), "New": (1, 0)})])
    with pytest.raises(
        InputError, match="at least two of Alpha, Beta, Delta, Gamma, and the files are from Alpha, New"
    ):
        merge(other, model=train(table, reference))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "has format 2"),
        ({"classifier": "os.system"}, "classifier"),
        ({"parameters": {"penalty": 1e300}}, "not from the classifier's grid"),
        ({"parameters": {"memory": "cache"}}, "not from the classifier's grid"),
        ({"sources": [0]}, "differ in length"),
        ({"labels": [7]}, "labels"),
        ({"confidences": {"A": ["x"], "B": []}}, "confidences"),
    ],
)
def test_a_tampered_model_is_refused(table, reference, tmp_path, change, cause):
    save_model(train(table, reference), path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_a_pickle_is_not_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "model.json").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(InputError, match="is not a model"):
        load_model(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_cross_validation_on_conference(data):
    table = read_votes(sorted(data.glob("matcher-votes/conference-*")))
    reference = read_labels(table)
    assert reference.score(cross_validate(table, reference).accepted).f1 >= 0.73
