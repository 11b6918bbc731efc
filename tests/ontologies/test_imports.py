import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ostend.base.errors import InputError
from ostend.ontologies.knowledge_base import catalog, load, ontology_turtle
from ostend.ontologies.model.concepts import Named, Role, Some
from support.graphs import EX, instances, write_turtle

SCHEMA = "http://example.org/onto/schema"
AXIOM = ":B rdfs:subClassOf :A ."


@pytest.fixture
def server(tmp_path):
    """Serves a folder on loopback, and lists what is asked for."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            httpd.asked.append(self.path)

    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        httpd.asked, httpd.folder, httpd.address = [], folder, f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def importer(folder, iri=SCHEMA):
    return write_turtle(folder / "main.ttl", f"<urn:main> a owl:Ontology ; owl:imports <{iri}> . :x a :B .")


@pytest.mark.parametrize(
    ("name", "header", "found"),
    [
        ("schema.ttl", "", True),
        ("Schema.owl", "<https://example.org/onto/schema.owl#> a owl:Ontology .", True),
        ("renamed.ttl", f"<{SCHEMA}> a owl:Ontology .", True),
        ("versioned.ttl", f"<urn:schema> a owl:Ontology ; owl:versionIRI <{SCHEMA}> .", True),
        ("schema.ttl", "<http://elsewhere.example/schema> a owl:Ontology .", False),
        ("user.ttl", f"<urn:user> a owl:Ontology ; owl:imports <{SCHEMA}> .", False),
    ],
)
def test_an_import_is_found_alongside_unless_the_file_is_another_ontology(tmp_path, name, header, found):
    write_turtle(tmp_path / name, header + AXIOM)
    kb = load(importer(tmp_path))
    assert (instances(kb, "A"), len(kb.sources), len(kb.notes)) == (("x", 2, 0) if found else ("", 1, 1))


def test_a_catalog_comes_before_files_alongside(tmp_path):
    write_turtle(tmp_path / "schema.ttl", ":B rdfs:subClassOf :Wrong .")
    write_turtle(tmp_path / "my imports" / "one.ttl", AXIOM)
    (tmp_path / "catalog-v001.xml").write_text(
        f"""<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="my%20imports/">
        <uri id="Imports Wizard Entry" name="{SCHEMA}" uri="one.ttl"/></group></catalog>"""
    )
    assert load(importer(tmp_path)).index.classes == (EX + "A", EX + "B")


def test_a_given_file_satisfies_an_import_and_cycles_end(tmp_path):
    other = write_turtle(
        tmp_path / "far" / "x.ttl", f"<{SCHEMA}> a owl:Ontology ; owl:imports <urn:main> . {AXIOM}"
    )
    kb = load([importer(tmp_path), other])
    assert (instances(kb, "A"), len(kb.sources), kb.notes) == ("x", 2, ())


def test_the_network_is_used_only_when_asked(tmp_path, server):
    secret = write_turtle(tmp_path / "secret.ttl", ":secret a :A .")
    write_turtle(server.folder / "one", f"<> a owl:Ontology ; owl:imports <two>, <{secret.as_uri()}> .")
    write_turtle(server.folder / "two", f"<> a owl:Ontology ; owl:imports <one> . {AXIOM}")
    path = importer(tmp_path, f"{server.address}/one")
    assert f"{server.address}/one was not found" in load(path).notes[0]
    assert server.asked == []
    assert instances(load(path, fetch_imports=True), "A") == "x"
    assert server.asked == ["/one", "/two"]
    assert instances(load(path), "A") == ""


def test_a_failed_fetch_is_an_error(tmp_path, server):
    with pytest.raises(InputError, match=f"cannot fetch {server.address}/gone"):
        load(importer(tmp_path, f"{server.address}/gone"), fetch_imports=True)


def test_a_remote_context_is_fetched_only_when_asked(tmp_path, server):
    path = tmp_path / "data.jsonld"
    path.write_text(json.dumps({"@context": f"{server.address}/context", "@id": EX + "x", "@type": "Kind"}))
    for name in "AB":
        (server.folder / "context").write_text(json.dumps({"@context": {"Kind": EX + name}}))
        server.asked.clear()
        with pytest.raises(InputError, match="fetch_imports=True"):
            load(path)
        assert server.asked == []
        assert instances(load(path, fetch_imports=True), name) == "x"
    (server.folder / "context").write_text(json.dumps({"@context": "context"}))
    with pytest.raises(InputError, match="include themselves"):
        load(path, fetch_imports=True)


@pytest.mark.parametrize("doctype", ['[<!ENTITY e SYSTEM "{}">]', '[<!ENTITY % p SYSTEM "{}"> %p;]', 'SYSTEM "{}"'])
def test_an_entity_reads_no_file_and_opens_no_connection(tmp_path, server, doctype):
    (server.folder / "secret").write_text('<!ENTITY e "hidden">')
    for address in (f"{server.address}/secret", (server.folder / "secret").as_uri()):
        (tmp_path / "a.owl").write_text(
            f'<!DOCTYPE r:RDF {doctype.format(address)}><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            '<r:Description r:about="urn:x"><r:value>&e;</r:value></r:Description></r:RDF>'
        )
        with pytest.raises(InputError, match="never read"):
            load(tmp_path / "a.owl", fetch_imports=True)
    assert server.asked == []


def test_learned_classes_go_to_the_world_and_to_a_file_that_finds_the_originals(tmp_path):
    write_turtle(tmp_path / "a & b" / "schema.ttl", f"<{SCHEMA}> a owl:Ontology . :y :r :x . {AXIOM}")
    original = importer(tmp_path / "a & b")
    for kb in (load(original), load(original)):
        turtle = ontology_turtle(kb.define({EX + "New": Some(Role(EX + "r"), Named(EX + "A"))}))
        assert kb.world[EX + "New"].equivalent_to[0].value.iri == EX + "A"
        assert EX + "New" not in kb.index.classes
    (saved := tmp_path / "ontology.ttl").write_text(turtle)
    assert instances(load(saved), "New") == "y"

    (tmp_path / "catalog-v001.xml").write_text(catalog(kb))
    assert instances(load(importer(tmp_path)), "A") == "x"

    (tmp_path / "a & b").rename(moved := tmp_path / "moved")
    assert instances(load(saved.rename(moved / saved.name)), "New") == "y"
