"""Hostile files, each loaded in a process with little memory and processor time."""

import gzip
import os
import resource
import subprocess
import sys

import pytest

from ostend.ontologies.reading.limits import MAX_EXPRESSION_DEPTH, MAX_FILE_BYTES
from support.graphs import PREFIXES, instances, load_turtle, restriction

MEMORY, CPU_SECONDS = 2**30, 20
SCRIPT = """
import sys
from ostend.base.errors import InputError
from ostend.ontologies.knowledge_base import load
try:
    load(sys.argv[1], cache=False)
except InputError as error:
    print(error)
"""
RDF = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:t:">{}</r:RDF>'


def entities(declarations, use):
    return f"<!DOCTYPE r:RDF [{declarations}]>" + RDF.format(f'<A r:about="{use}"/>')


def nested_restrictions(depth):
    return (
        ":A owl:equivalentClass " + "[ owl:onProperty :r ; owl:someValuesFrom " * depth + ":B" + " ]" * depth + " ."
    )


def doubling(levels):
    def level(n):
        operands = (restriction(role, "someValuesFrom", f"_:e{n + 1}") for role in (":r", ":s"))
        return f"_:e{n} owl:unionOf ({' '.join(operands)}) ."

    return f":A owl:equivalentClass _:e0 . _:e{levels} owl:complementOf :B ." + "".join(map(level, range(levels)))


def chain(predicate, length):
    return "".join(f":n{n} {predicate} :n{n + 1} .\n" for n in range(length))


HOSTILE = {
    "gzip bomb": (lambda: gzip.compress(b" " * 2**24) * 128, "expands past the limit"),
    "entity bomb": (
        lambda: entities(
            '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12)), "&e12;"
        ),
        "expands past the limit",
    ),
    "one long entity, many times": (
        lambda: entities(f'<!ENTITY e "{"a" * 60_000}">', "&e;" * 60_000),
        "expand past",
    ),
    "entity cycle": (lambda: entities('<!ENTITY a "&b;"><!ENTITY b "&a;">', "&a;"), "through itself"),
    "one long prefix, many times": (
        lambda: f"@prefix : <urn:{'a' * 60_000}> ." + chain(":r", 60_000),
        "prefixes expand past",
    ),
    "deep XML": (lambda: RDF.format("<A><r>" * 10**6 + "</r></A>" * 10**6), "nested deeper"),
    "deep JSON": (lambda: '{"urn:r":' * 10**5 + "1" + "}" * 10**5, "nested deeper"),
    "deep triple terms": (
        lambda: PREFIXES + ":a :r " + "<<( :a :r " * 10**5 + "1" + " )>>" * 10**5,
        "nested deeper",
    ),
    "deep functional syntax": (
        lambda: "Ontology(SubClassOf(<urn:a> " + "ObjectComplementOf(" * 10**5,
        "nested deeper",
    ),
    "deep Manchester syntax with no brackets": (
        lambda: "Prefix: : <urn:t:> Ontology: Class: A SubClassOf: " + "r some " * 10**5 + "B",
        "cannot read",
    ),
    "JSON-LD terms defined through each other": (
        lambda: (
            '{"@context": {' + "".join(f'"t{n}": "t{n + 1}:x/",' for n in range(50_000)) + '"t": "urn:t"}, "t0": 1}'
        ),
        "the parser gave up",
    ),
    "deep expression": (lambda: PREFIXES + nested_restrictions(5_000), "nested deeper than the limit of 50"),
    "expression that doubles at each level": (lambda: PREFIXES + doubling(24), "more parts than the limit"),
    "long transitive chain": (
        lambda: PREFIXES + ":r a owl:TransitiveProperty ." + chain(":r", 50_000),
        "more facts",
    ),
    "long chain of subclasses": (lambda: PREFIXES + chain("rdfs:subClassOf", 50_000), "more facts"),
    "property chain through a hub": (
        lambda: (
            PREFIXES
            + ":s owl:propertyChainAxiom (:r [ owl:inverseOf :r ]) ."
            + "".join(f":n{n} :r :hub ." for n in range(50_000))
        ),
        "more facts",
    ),
    "a property for each individual": (
        lambda: PREFIXES + "".join(f":n{n} :r{n} :n{n} ." for n in range(25_000)),
        "properties is past the limit",
    ),
    "long recursion": (
        lambda: (
            PREFIXES
            + "[ owl:onProperty :r ; owl:someValuesFrom :A ] rdfs:subClassOf :A . :n9000 a :A ."
            + chain(":r", 9000)
        ),
        "more steps than the limit",
    ),
}


def refusal(path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.run(
        [sys.executable, "-c", SCRIPT, path], preexec_fn=cap, env=environment, capture_output=True, text=True
    )
    assert (child.returncode, child.stderr) == (0, "")
    return child.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("make", "message"), HOSTILE.values(), ids=HOSTILE)
def test_a_hostile_file_is_refused(tmp_path, make, message):
    content = make()
    (path := tmp_path / "hostile.owl").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in refusal(path)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.owl").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "larger than the limit" in refusal(path)


def test_an_expression_at_the_limit_is_used(tmp_path):
    text = nested_restrictions(MAX_EXPRESSION_DEPTH) + ":x :r :x ; a :B ."
    for _ in range(2):
        assert instances(load_turtle(tmp_path, text, cache=True), "A") == "x"


def test_long_lists_are_not_nesting(tmp_path):
    names = " ".join(f":n{n}" for n in range(5_000))
    kb = load_turtle(tmp_path, f":A owl:oneOf ({names}) . :x :r ({names}) .")
    assert (len(instances(kb, "A").split()), kb.index.size) == (5_000, 10_002)
