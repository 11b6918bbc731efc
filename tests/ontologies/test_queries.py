import socket

import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index import unpack
from ostend.ontologies.model.literals import INTEGER, Literal
from ostend.ontologies.sparql.queries import answer
from support.graphs import EX, load_turtle


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return load_turtle(
        tmp_path_factory.mktemp("queries"),
        """:B rdfs:subClassOf :A . :r owl:inverseOf :from . :x a :B ; :r :y, [ a :A ; :service 2 ] ; :service 1 .
        :y owl:sameAs :z ; rdfs:label "SERVICE \\"why\\"" .""",
    )


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?s a :A", ["x"]),
        ("?s a/rdfs:subClassOf :A", ["x"]),
        ("?s :from ?from", ["y"]),
        ("?s :r [ :service 2 ]", ["x"]),
        ("?s :r :z", ["x"]),
        (f"?s :r <{EX}z>", ["x"]),
        ('?s rdfs:label "SERVICE \\"why\\"" # FROM\n', ["y"]),
        ("?s a owl:Thing MINUS { ?s a :A }", ["y"]),
        ("?s a :Unknown", []),
        ("?x :service ?s", []),
    ],
)
def test_a_query_runs_on_the_closed_model(kb, pattern, expected):
    answers = answer(kb, f"SELECT ?s {{ {pattern} }}")
    assert [kb.index.individuals[item] for item in answers.items] == [EX + name for name in expected]


def test_two_variables_give_pairs_and_values(kb):
    answers = answer(kb, "SELECT ?s ?o { ?s :r|:service ?o }")
    assert (answers.arity, [ids.tolist() for ids in unpack(answers.items)]) == (2, [[0], [1]])
    assert answers.values == ((0, Literal("1", INTEGER)),)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?s { ?s", "not a valid SPARQL SELECT"),
        ("SELECT * { ?s ?p ?o }", "one or two variables, not 3"),
        ("ASK { ?s ?p ?o }", "must be a SELECT"),
        ("DELETE WHERE { ?s ?p ?o }", "not a valid SPARQL SELECT"),
        ("SELECT ?s FROM <urn:g> { ?s ?p ?o }", "cannot use FROM"),
        ("SELECT ?s " + "{" * 500, "nested deeper"),
        ("SELECT ?s { FILTER(" + "1+" * 20_000 + "1) }", "operators than the limit"),
    ],
)
def test_other_queries_are_refused(kb, query, message):
    with pytest.raises(InputError, match=message):
        answer(kb, query)


@pytest.mark.parametrize("keyword", ["SERVICE", "service silent", "S\\u0045RVICE", "?s ?p ?o FILTER(?s<?o)SERVICE"])
def test_a_query_opens_no_connection(kb, keyword):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with pytest.raises(InputError):
            answer(kb, f"SELECT ?s {{ {keyword}<http://127.0.0.1:{listener.getsockname()[1]}/>{{ ?s ?p ?o }} }}")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
