import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index import cache
from ostend.ontologies.knowledge_base import catalog, load, ontology_turtle
from ostend.ontologies.reading import library
from support.expressions import ZOO
from support.graphs import contents, instances, write_turtle


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OSTEND_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "knowledge-bases"


@pytest.fixture
def zoo(tmp_path):
    (path := tmp_path / "zoo.ttl").write_text(
        ZOO + ':leo rdfs:label "Leo" ; owl:sameAs :lion ; :year "x"^^xsd:gYear .'
    )
    return path


def described(kb):
    vocabulary = kb.vocabulary
    return contents(kb.index), vocabulary.labels, vocabulary.prefixes, kb.notes, kb.unused_axioms


def test_the_same_content_is_not_parsed_again_wherever_it_is(folder, zoo, tmp_path, monkeypatch):
    expected = described(load(zoo))
    monkeypatch.delattr(library, "parse_document")
    kb = load(shutil.copy(zoo, tmp_path / "copy.owl"))
    assert described(kb) == expected
    assert "copy.owl" in ontology_turtle(kb) and "copy.owl" in catalog(kb)
    assert folder.stat().st_mode & 0o077 == 0


def test_a_change_in_an_import_is_seen(folder, tmp_path):
    path = write_turtle(tmp_path / "main.ttl", "[] a owl:Ontology ; owl:imports <urn:x/schema> . :x a :B .")
    assert instances(load(path), "A") == ""
    write_turtle(tmp_path / "schema.ttl", ":B rdfs:subClassOf :A .")
    assert instances(load(path), "A") == "x"
    write_turtle(tmp_path / "schema.ttl", ":B rdfs:subClassOf :C .")
    assert instances(load(path), "A") == ""


@pytest.mark.parametrize("text", ["<#x> a :A .", ":x a :A ; :d '1'^^<#x> ."])
def test_relative_iris_follow_their_file(folder, tmp_path, text):
    for name in ("one.ttl", "two.ttl"):
        assert f"{name}#x" in repr(contents(load(write_turtle(tmp_path / name, text)).index))


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9], lambda old: old.replace(b"zoo", b"ZOO")])
def test_a_damaged_entry_is_made_again(folder, zoo, damage):
    expected = described(load(zoo))
    entries = {entry: entry.read_bytes() for entry in folder.iterdir()}
    for entry, content in entries.items():
        entry.write_bytes(damage(content))
    assert described(load(zoo)) == expected
    assert {entry: entry.read_bytes() for entry in folder.iterdir()} == entries


def test_runs_can_share_a_cache_that_is_deleted_under_them(folder, zoo):
    def run(number):
        if number % 4 == 0:
            shutil.rmtree(folder, ignore_errors=True)
        return described(load(zoo))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(run, range(24))) == [described(load(zoo, cache=False))] * 24


def test_a_folder_that_cannot_be_made_is_harmless(folder, zoo):
    folder.parent.write_text("a file is in the way")
    assert described(load(zoo)) == described(load(zoo, cache=False))


def test_nothing_is_stored_when_it_is_off(folder, zoo):
    load(zoo, cache=False)
    assert not folder.exists()


def test_only_its_own_entries_are_trimmed(folder, zoo, monkeypatch):
    folder.mkdir(parents=True)
    (folder / "mine.txt").write_text("kept")
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 0)
    load(zoo)
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]


def test_a_world_is_never_built_from_a_file_that_has_changed(folder, zoo):
    load(zoo)
    kb = load(zoo)
    zoo.write_text(ZOO)
    with pytest.raises(InputError, match="changed while it was in use"):
        _ = kb.world
