from xml.etree.ElementTree import fromstring

import pytest
import rdflib
from hypothesis import given

from ostend.alignments.correspondences import Alignment, Correspondence
from ostend.alignments.formats.alignment_format import alignment_xml, parse_alignment
from ostend.alignments.formats.edoal_reading import read_entity
from ostend.alignments.formats.reading import read_alignment
from ostend.ontologies.index.extensions import members, pairs, value_pairs
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model import concepts as c
from ostend.ontologies.model.literals import INTEGER, Datatype, Facet, Literal
from ostend.ontologies.model.relations import DataProperty, relates_values
from ostend.ontologies.notation import manchester
from support import expressions
from support.expressions import EX, ZOO

EDOAL = rdflib.Namespace("http://ns.inria.org/edoal/1.0/#")
CONCEPTS = expressions.concepts(lengths=False)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    (path := tmp_path_factory.mktemp("zoo") / "zoo.ttl").write_text(ZOO)
    return load(path).index


def written(expression):
    return alignment_xml(Alignment((Correspondence(c.Named("urn:t:C"), expression),)), edoal=True)


def read_back(expression, kind):
    (cell,) = parse_alignment(written(expression).encode(), "test").correspondences
    return kind(cell.target) if isinstance(cell.target, str) else cell.target


@given(concept=CONCEPTS)
def test_a_class_keeps_its_members(index, concept):
    assert members(index, read_back(concept, c.Named)).tolist() == members(index, concept).tolist()


@given(relation=expressions.relations(CONCEPTS))
def test_a_relation_keeps_its_pairs(index, relation):
    if relates_values(relation):
        assert value_pairs(index, read_back(relation, DataProperty)) == value_pairs(index, relation)
    else:
        assert pairs(index, read_back(relation, c.Role)).tolist() == pairs(index, relation).tolist()


def test_a_threshold_reads_back_as_it_was():
    bounds = tuple(Facet(operator, Literal("3", INTEGER)) for operator in (">=", "<"))
    concept = c.DataSome(EX + "weight", Datatype(INTEGER, bounds))
    assert read_back(concept, c.Named) == concept


def test_an_rdf_parser_sees_strict_counts_and_exists():
    concept = c.Some(c.Role(EX + "near"), c.AtLeast(2, c.Role(EX + "eats"), c.Named(EX + "Cat")))
    graph = rdflib.Graph().parse(data=written(concept), format="xml")
    (count,) = graph.objects(None, EDOAL.exists)
    assert (count, rdflib.RDF.type, EDOAL.AttributeOccurenceRestriction) in graph
    assert (graph.value(count, EDOAL.comparator), str(graph.value(count, EDOAL.value))) == (
        EDOAL["greater-than"],
        "1",
    )


def test_class_in_a_domain_restriction_means_only():
    text = """<AttributeDomainRestriction><onAttribute><Relation about="urn:r"/></onAttribute>
              <class><Class about="urn:C"/></class></AttributeDomainRestriction>"""
    assert read_entity(fromstring(text)) == c.Only(c.Role("urn:r"), c.Named("urn:C"))


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="nested deeper"):
        read_entity(fromstring("<Class><not>" * 2000 + '<Class about="urn:C"/>' + "</not></Class>" * 2000))


@pytest.mark.parametrize(
    "steps",
    [
        '<Relation about="urn:r"/>' * 2000,
        '<Relation><symmetric><Relation about="urn:r"/></symmetric></Relation>' * 40,
    ],
    ids=["long", "doubling"],
)
def test_a_path_that_would_unfold_without_end_is_refused(steps):
    text = f"""<AttributeDomainRestriction>
               <onAttribute><Relation><compose>{steps}</compose></Relation></onAttribute>
               <exists><Class about="urn:C"/></exists></AttributeDomainRestriction>"""
    with pytest.raises(ValueError, match="more than 10,000 symbols or 64 steps"):
        read_entity(fromstring(text))


def test_the_alignment_apis_own_examples(data):
    wine, total = (read_alignment(data / f"formats/edoal/alignapi-{name}.xml") for name in ("wine", "total"))
    vin = "http://ontology.deri.org/vin#"
    located = c.HasValue(c.Role("http://proton.semanticweb.org/locatedIn"), vin + "Aquitaine")
    assert wine.correspondences[3].target == c.And(
        (c.Named(vin + "Vin"), c.Some(c.Role(vin + "hasTerroir"), located))
    )
    assert len(total.correspondences) == 10
    assert "2 cells skipped: it intersects two properties" in total.notes


def test_the_conference_references(data):
    folder = data / "populated-conference"
    references = {path.stem: read_alignment(path) for path in (folder / "reference-query-rewriting").iterdir()}
    # Of 842 cells, two are repeats and four take a transitive closure.
    assert sum(len(reference.correspondences) for reference in references.values()) == 836
    cmt = load(folder / "cmt_eswc.ttl").vocabulary
    targets = {cell.source: cell.target for cell in references["ekaw-cmt"].correspondences}
    assert "hasDecision" in manchester(targets["http://ekaw#Accepted_Paper"], cmt)
