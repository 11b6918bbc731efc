import json
import shutil
from pathlib import Path

import pytest

import ostend

BOOKS = "library.ttl", "shop.ttl"
NOVELS, OTHERS = ["emma", "dracula", "kidnapped"], ["lamia", "underwoods", "austen"]


def merged(**more):
    for name in ("one", "other"):
        Path(f"{name}.rdf").write_text(ostend.align("library.ttl", "library.ttl").files()["alignment.rdf"])
    return ostend.merge(["one.rdf", "other.rdf"], **more)


def evaluated(**more):
    return ostend.evaluate(ostend.align(*BOOKS, link="local-name"), ontologies=BOOKS, link="local-name", **more)


CALLS = {
    "class": lambda **more: ostend.teach(*BOOKS, "Novel", link="local-name", **more),
    "property": lambda **more: ostend.teach(*BOOKS, "writtenBy", link="local-name", **more),
    "judge": lambda **more: ostend.teach(lambda q: "\n  shelf fiction" in q.text, "shop.ttl", "Novel", **more),
    "learn": lambda **more: ostend.learn("shop.ttl", NOVELS, OTHERS, **more),
    "align": lambda **more: ostend.align(*BOOKS, link="local-name", **more),
    "both ways": lambda **more: ostend.align(*BOOKS, link="local-name", both_ways=True, **more),
    "link": lambda **more: ostend.link("shop.ttl", "shop.ttl", **more),
    "evaluate": evaluated,
    "merge": merged,
    "society": lambda **more: ostend.society(world="library.ttl", words="Novel", agents=3, games=60, **more),
    "scenario": lambda **more: ostend.scenario("academic", **more),
    "two steps": lambda **more: ostend.scenario("restaurant", **more),
}
SLOW = ("scenario", "two steps")


@pytest.mark.parametrize("kind", [pytest.param(each, marks=[pytest.mark.slow] * (each in SLOW)) for each in CALLS])
def test_a_result_is_the_same_fresh_repeated_opened_and_with_no_folder(books, kind):
    fresh, *others = CALLS[kind](out="run"), CALLS[kind](out="run"), ostend.open_run("run"), CALLS[kind]()
    assert fresh == json.loads(Path("run/result.json").read_text())
    assert len(fresh.to_frame()) and len(repr(fresh)) < 170 and "<table" in fresh._repr_html_()
    assert bool(fresh.files()) == (kind != "evaluate")
    for other in others:
        assert other == fresh and type(other) is type(fresh) and repr(other) == repr(fresh)
        assert other.files() == fresh.files()
        assert other.to_frame().equals(fresh.to_frame())


@pytest.mark.parametrize("kind", ["class", "judge", "learn", "align"])
def test_the_knowledge_base_is_the_same_too(books, kind):
    fresh = CALLS[kind](out="run")
    assert fresh.kb.learned
    for other in (CALLS[kind](out="run"), ostend.open_run("run")):
        assert (other.kb.digest, other.kb.annotations) == (fresh.kb.digest, fresh.kb.annotations)


def test_results_of_other_runs_differ(books):
    assert CALLS["class"]() != ostend.teach(*BOOKS, "Poetry", link="local-name")


def test_a_table_needs_no_ontology_and_a_moved_one_can_be_named(books):
    made = CALLS["align"](out="run")
    shutil.move("shop.ttl", "moved.ttl")
    assert ostend.open_run("run").to_frame().equals(made.to_frame())
    with pytest.raises(ostend.InputError, match=r"has moved or changed since the run; .* with learner="):
        ostend.open_run("run").alignment  # noqa: B018
    assert ostend.open_run("run", learner="moved.ttl").alignment == made.alignment


def test_what_is_no_finished_run_is_named(books):
    CALLS["class"](out="run")
    Path("run/result.json").unlink()
    with pytest.raises(ostend.InputError, match="unfinished run of `teach`"):
        ostend.open_run("run")
    with pytest.raises(ostend.InputError, match="no folder nowhere"):
        ostend.open_run("nowhere")


@pytest.mark.parametrize("out", [None, "run"])
def test_an_alignment_is_reviewed_from_its_result_twice_over(books, out):
    first = result = CALLS["align"](out=out)
    ids = first.to_frame().set_index("source_label")["id"]
    for name in ("Poet", "Book"):
        review = result.review()
        review.reject(ids[name])
        result = review.export()
    assert set(first.to_frame()["id"]) - set(result.to_frame()["id"]) == {ids["Poet"], ids["Book"]}
    assert "#Book" in first.files()["alignment.rdf"] and "#Book" not in result.files()["alignment.rdf"]
    if out:
        assert result == ostend.open_run(out) == CALLS["align"](out=out)


def test_users_names_stay_text_in_a_notebook(books):
    with Path("shop.ttl").open("a") as file:
        file.write('stock:emma rdfs:label "<script>alert(1)</script>" .\n')
    shown = CALLS["learn"]()._repr_html_()
    assert "&lt;script&gt;" in shown and "<script>" not in shown


def test_a_society_has_a_column_for_each_measure(books):
    def crowd(society):
        return len(society.agents)

    table = CALLS["society"](measures=[crowd]).to_frame()
    assert table["game"].is_monotonic_increasing and set(table["crowd"]) == {3}
