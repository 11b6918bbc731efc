import pickle

import numpy as np
import owlready2
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import ostend
from support.dialogues import SHARED, each, papers, write

IRIS = [f"{SHARED}x{number}" for number in range(60)]
ACCEPTED = np.arange(60) % 3 == 0


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return papers(tmp_path_factory.mktemp("papers"))[1]


@pytest.mark.parametrize("scoring", ["accuracy", "f1", "roc_auc"])
def test_cross_validation(kb, scoring):
    assert cross_val_score(ostend.ConceptClassifier(kb), IRIS, ACCEPTED, cv=3, scoring=scoring).tolist() == [1] * 3


def test_a_grid_search_over_a_pipeline_prefers_the_language_that_can_say_it(tmp_path):
    kb = write(tmp_path, "learner", each(range(60), "i:x{n} a :Paper ; :pages {n} ."))
    table = pd.DataFrame({"paper": IRIS, "pages": range(60)}).sample(frac=1, random_state=0)
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["paper"])), ostend.ConceptClassifier(kb))
    search = GridSearchCV(pipeline, {"conceptclassifier__language": ["alc", "full"]}, cv=3)
    search.fit(table, table["pages"] >= 30)
    assert search.best_params_ == {"conceptclassifier__language": "full"} and search.best_score_ > 0.9
    assert search.best_estimator_[-1].definition_.startswith("pages some")


def test_several_labels_get_a_definition_each(books):
    shelves = {"novel": "emma dracula kidnapped", "poem": "lamia underwoods", "writer": "keats eliot austen"}
    names, labels = zip(*((name, label) for label, names in shelves.items() for name in names.split()), strict=True)
    model = ostend.ConceptClassifier("shop.ttl").fit(names, labels)
    assert model.definitions_["poem"] == "shelf some VerseShelf"
    assert model.predict(["silas-marner", "goblin-market", "darwin"]).tolist() == ["novel", "poem", "writer"]
    assert model.predict_proba(["emma"]).sum() == pytest.approx(1)
    assert model.explain("goblin-market").lines[0] == "goblin-market shelf verse"


def test_a_fitted_model_can_be_pickled_whatever_it_was_given(kb):
    world = owlready2.World()
    with world.get_ontology(SHARED):
        kinds = [type(name, (owlready2.Thing,), {}) for name in ("Accepted", "Rejected")]
        for number, accepted in enumerate(ACCEPTED.tolist()):
            kinds[not accepted](f"x{number}")
    for given in (kb, world):
        model = pickle.loads(pickle.dumps(ostend.ConceptClassifier(given).fit(IRIS, ACCEPTED)))
        assert model.predict(IRIS).tolist() == ACCEPTED.tolist()


@pytest.mark.slow
def test_folds_run_in_other_processes(kb):
    assert cross_val_score(ostend.ConceptClassifier(kb), IRIS, ACCEPTED, cv=2, n_jobs=2).tolist() == [1, 1]


def test_bad_input_is_named(kb):
    model = ostend.ConceptClassifier(kb)
    with pytest.raises(NotFittedError):
        model.predict(IRIS)
    for x, y, message in [
        (["x0", "xx1"], [1, 0], "unknown individual xx1"),
        (IRIS, [1], "60 individuals"),
        ([["x0", "x1"]], [1], "single column"),
    ]:
        with pytest.raises(ostend.InputError, match=message):
            model.fit(x, y)
