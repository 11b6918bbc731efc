"""One ontology in every syntax, saved as .owl, gives one index."""

import gzip
import json

import pyoxigraph as ox
import pytest

from ostend.ontologies.knowledge_base import load
from support.graphs import EX, PREFIXES, contents, instances

TURTLE = (
    PREFIXES
    + """<http://example.org/t> a owl:Ontology .
:r a owl:ObjectProperty . :d a owl:DatatypeProperty . :B rdfs:subClassOf :A ; rdfs:label "Bé"@en .
:C owl:equivalentClass [ a owl:Class ; owl:intersectionOf (
    [ a owl:Restriction ; owl:onProperty :d ; owl:minCardinality 1 ]
    [ a owl:Restriction ; owl:onProperty :r ; owl:someValuesFrom :A ] ) ] .
:D owl:equivalentClass [ a owl:Restriction ; owl:onProperty :d ; owl:someValuesFrom
    [ a rdfs:Datatype ; owl:onDatatype xsd:integer ; owl:withRestrictions ([ xsd:maxExclusive 9 ]) ] ] .
:x :r _:n ; :d 5, " é & <b> \\"#\\" " . _:n a :B .
"""
)
FUNCTIONAL = f"""# A comment (
Prefix(:=<{EX}>)
Ontology(<http://example.org/t>
Declaration(ObjectProperty(:r)) Declaration(DataProperty(:d))
SubClassOf(:B :A) AnnotationAssertion(rdfs:label :B "Bé"@en)
EquivalentClasses(:C ObjectIntersectionOf(DataMinCardinality(1 :d) ObjectSomeValuesFrom(:r :A)))
EquivalentClasses(:D DataSomeValuesFrom(:d DatatypeRestriction(xsd:integer xsd:maxExclusive "9"^^xsd:integer)))
ObjectPropertyAssertion(:r :x _:n) ClassAssertion(:B _:n)
DataPropertyAssertion(:d :x "5"^^xsd:integer) DataPropertyAssertion(:d :x " é & <b> \\"#\\" "))
"""
MANCHESTER = f"""Prefix: : <{EX}>
Ontology: <http://example.org/t>
ObjectProperty: r
DataProperty: d
Class: A
Class: B
    Annotations: rdfs:label "Bé"@en
    SubClassOf: A
Class: C
    EquivalentTo: d min 1 and r some A
Class: D
    EquivalentTo: d some integer[< 9]
Individual: x
    Facts: r _:n, d 5, d " é & <b> \\"#\\" "
Individual: _:n
    Types: B
"""
OWL_XML = """<!DOCTYPE Ontology [<!ENTITY xsd "http://www.w3.org/2001/XMLSchema#">]>
<Ontology xml:base="http://example.org/t" ontologyIRI="http://example.org/t" xmlns="http://www.w3.org/2002/07/owl#">
<Declaration><ObjectProperty IRI="#r"/></Declaration><Declaration><DataProperty IRI="#d"/></Declaration>
<SubClassOf><Class IRI="#B"/><Class IRI="#A"/></SubClassOf>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#B</IRI>
  <Literal xml:lang="en">Bé</Literal></AnnotationAssertion>
<EquivalentClasses><Class IRI="#C"/><ObjectIntersectionOf>
  <DataMinCardinality cardinality="1"><DataProperty IRI="#d"/></DataMinCardinality>
  <ObjectSomeValuesFrom><ObjectProperty IRI="#r"/><Class IRI="#A"/></ObjectSomeValuesFrom>
</ObjectIntersectionOf></EquivalentClasses>
<EquivalentClasses><Class IRI="#D"/><DataSomeValuesFrom><DataProperty IRI="#d"/><DatatypeRestriction>
  <Datatype IRI="&xsd;integer"/>
  <FacetRestriction facet="&xsd;maxExclusive"><Literal datatypeIRI="&xsd;integer">9</Literal></FacetRestriction>
</DatatypeRestriction></DataSomeValuesFrom></EquivalentClasses>
<ObjectPropertyAssertion><ObjectProperty IRI="#r"/><NamedIndividual IRI="#x"/><AnonymousIndividual nodeID="n"/>
</ObjectPropertyAssertion><ClassAssertion><Class IRI="#B"/><AnonymousIndividual nodeID="n"/></ClassAssertion>
<DataPropertyAssertion><DataProperty IRI="#d"/><NamedIndividual IRI="#x"/>
  <Literal datatypeIRI="&xsd;integer">5</Literal></DataPropertyAssertion>
<DataPropertyAssertion><DataProperty IRI="#d"/><NamedIndividual IRI="#x"/>
  <Literal> é &amp; &lt;b> "#" </Literal></DataPropertyAssertion>
</Ontology>"""


def converted(format_):
    return ox.serialize(ox.parse(TURTLE, ox.RdfFormat.TURTLE), format=format_).decode()


RDF_XML = converted(ox.RdfFormat.RDF_XML)
TEXTS = {
    "Turtle": TURTLE,
    "N-Triples": converted(ox.RdfFormat.N_TRIPLES),
    "RDF/XML": RDF_XML,
    "JSON-LD": converted(ox.RdfFormat.JSON_LD),
    "functional": FUNCTIONAL,
    "Manchester": MANCHESTER,
    "OWL/XML": OWL_XML,
}
SAVED = {
    "plain": lambda text: text.encode(),
    "Windows": lambda text: ("\n" + text).replace("\n", "\r\n").encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def loaded(folder, content, name="saved.owl"):
    (folder / name).write_bytes(content)
    return load(folder / name, cache=False)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("syntax", TEXTS)
def test_every_syntax_gives_the_same_index(tmp_path, syntax, saved):
    kb = loaded(tmp_path, SAVED[saved](TEXTS[syntax]))
    assert (instances(kb, "C"), instances(kb, "D"), kb.notes) == ("x", "x", ())
    assert (kb.vocabulary.labels, kb.ontology_iris) == ({EX + "B": ("Bé",)}, ("http://example.org/t",))
    assert contents(kb.index) == contents(loaded(tmp_path, TURTLE.encode()).index)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path, encoding):
    kb = loaded(tmp_path, RDF_XML.replace("UTF-8", encoding).encode(encoding))
    assert kb.vocabulary.labels == {EX + "B": ("Bé",)}


def test_the_corners_of_rdf_xml(tmp_path):
    kb = loaded(
        tmp_path,
        f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}" xmlns:t="{EX}"
        xml:base="{EX}">
        <A rdf:ID="x" t:d="one&#10;two"/> <B rdf:ID="x"><r rdf:parseType="Resource"><d>2</d></r></B>
        <A rdf:about="#two words"/> <A rdf:about="http://example.org/slash/"/></rdf:RDF>""".encode(),
    )
    assert (instances(kb, "A"), instances(kb, "B")) == ("http://example.org/slash/ two%20words x", "x")
    assert [literal.lexical for literal in kb.index.columns[EX + "d"][0].literals] == ["2", "one\ntwo"]


@pytest.mark.parametrize(
    ("body", "individual", "text"),
    [
        ('<A rdf:ID="x"><d>a <!-- aside --> b</d></A>', "x", "a  b"),
        ('<A rdf:ID="x"><d><!-- aside -->a</d></A>', "x", "a"),
        ('<A rdf:ID="x"><d> <![CDATA[<&]]>&#233;</d></A>', "x", " <&é"),
        ('<A rdf:ID="x"><!-- aside --> <d>a\r\nb</d></A>', "x", "a\nb"),
        ('<A about="#x"><d>a</d></A>', "x", "a"),
        ('<A rdf:ID="1(a)"><d>a</d><r rdf:nodeID="1"/></A>', "1(a)", "a"),
    ],
)
def test_rdf_xml_as_people_and_older_tools_write_it(tmp_path, body, individual, text):
    root = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}" xml:base="{EX}">'
    kb = loaded(tmp_path, f"{root}{body}</rdf:RDF>".encode())
    assert (instances(kb, "A"), kb.index.columns[EX + "d"][0].literals[0].lexical) == (individual, text)


def test_named_graphs_are_merged(tmp_path):
    kind = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
    assert instances(loaded(tmp_path, f"{PREFIXES} :g {{ :x a :A }}".encode()), "A") == "x"
    assert instances(loaded(tmp_path, f"<{EX}x> {kind} <{EX}A> <urn:g> .".encode(), "part_0"), "A") == "x"


def test_json_ld_uses_its_own_context(tmp_path):
    document = {"@context": {"t": EX}, "@graph": [{"@id": "t:x", "@type": "t:A"}]}
    kb = loaded(tmp_path, json.dumps(document).encode())
    assert (instances(kb, "A"), kb.vocabulary.prefixes) == ("x", {"t": EX})


def test_a_stray_full_stop_is_passed_over_with_a_note(tmp_path):
    kb = loaded(tmp_path, f'{PREFIXES} :x :r [ :d "a . ]" . ] .'.encode())
    assert kb.index.columns[EX + "d"][0].literals[0].lexical == "a . ]"
    assert kb.notes == ("saved.owl: a stray full stop before ']' was ignored on line 6",)
