import re

import pytest
import rdflib

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.formats.alignment_format import alignment_xml
from ostend.alignments.formats.reading import read_alignment
from ostend.base.errors import InputError

CELL = '<map><Cell><entity1 rdf:resource="{}"/><entity2 rdf:resource="http://b#y"/>{}</Cell></map>'


def document(body, declarations=""):
    doctype = f"<!DOCTYPE rdf:RDF [{declarations}]>" if declarations else ""
    namespace = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
    return f"{doctype}<rdf:RDF {namespace}><Alignment>{body}</Alignment></rdf:RDF>"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "matcher.rdf"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_alignment(path)

    return read


def test_what_is_written_is_rdf_and_reads_back(read):
    alignment = Alignment(
        (
            Correspondence("http://a#É&x", "http://b#y", Comparison.NARROWER, 0.25, voters=("POMAP++", "a,b|<c>")),
            Correspondence("http://a#z", "http://b#y", support=0, counterexamples=("i 1",), closed_world=True),
        ),
        "http://a",
        "http://b",
    )
    text = alignment_xml(alignment)
    assert read(text) == alignment
    entity1 = rdflib.URIRef("http://knowledgeweb.semanticweb.org/heterogeneity/alignment#entity1")
    sources = rdflib.Graph().parse(data=text, format="xml").objects(None, entity1)
    assert set(map(str, sources)) == {"http://a#É&x", "http://a#z"}


def test_a_refuted_correspondence_is_not_asserted(read):
    assert not read(alignment_xml(Alignment((Correspondence("a:x", "b:y", refuted=True),)))).correspondences


@pytest.mark.parametrize(
    ("spelling", "symbol"),
    [("Equivalence", "="), ("SubsumedBy", "<"), ("Subsumed", "<"), ("Subsumes", ">"), (" &gt; ", ">"), ("?", "?"),
     ("//", "~"), ("fr.inrialpes.exmo.align.impl.rel.EquivRelation", "=")],
)  # fmt: skip
def test_relations(read, spelling, symbol):
    (cell,) = read(document(CELL.format("http://a#x", f"<relation>{spelling}</relation>"))).correspondences
    assert cell.comparison == symbol


def test_faulty_cells_are_counted_and_the_rest_kept(read):
    cells = (
        CELL.format("http://a#x", "<measure>0.3</measure>"),
        CELL.format("http://a#x", '<measure>7</measure><dc:relation xmlns:dc="urn:dc">&lt;</dc:relation>'),
        CELL.format("http://a#w", "<measure>NaN</measure>"),
        '<map><Cell><entity1 rdf:nodeID="n"/><entity2 rdf:resource="http://b#y"/></Cell></map>',
    )
    alignment = read(document("<onto1>null</onto1>" + "".join(cells)))
    assert alignment.correspondences == (
        Correspondence("http://a#x", "http://b#y", confidence=7),
        Correspondence("http://a#w", "http://b#y"),
    )
    assert (alignment.source_ontology, len(alignment.notes)) == ("", 3)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_the_declared_encoding_is_used(read, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + document(CELL.format("http://a#É", ""))
    assert read(text.encode(encoding)).correspondences[0].source == "http://a#É"


def test_internal_entities_are_expanded(read):
    text = document(CELL.format("&a;x", ""), '<!ENTITY host "http://a"><!ENTITY a "&host;#">')
    assert read(text).correspondences[0].source == "http://a#x"


def test_an_entity_cannot_read_a_file(read, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("http://a#secret")
    with pytest.raises(InputError, match="external"):
        read(document("<onto1>&s;</onto1>", f'<!ENTITY s SYSTEM "{secret.as_uri()}">'))


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (document("&e9;", LAUGHS), "expands past the limit"),
        (document("&e;" * 100_000, f'<!ENTITY e "{"x" * 4000}">'), "expand past the limit"),
        (document("&a;", '<!ENTITY a "&b;"><!ENTITY b "&a;">'), "through itself"),
        (document(f'<map xmlns="{"x" * 5000}"/>'), "namespace is longer"),
        (document("<a>" * 300 + "</a>" * 300), "deeper than the limit"),
        (document("<map>"), "not well-formed"),
        ('<?xml version="1.0" encoding="nonsense"?><a/>', "not well-formed"),
        ("<Ontology/>", "no Alignment element"),
        (" \n", "is empty"),
    ],
    ids=lambda value: value[-24:],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_every_cell_of_the_real_files_is_read(data):
    patterns = ("formats/alignment/*", "oaei-benchmark/*/refalign.rdf", "matcher-votes/[ac]*/**/*.rdf")
    files = [file for pattern in patterns for file in data.glob(pattern)]
    assert len(files) > 200
    for file in files:
        cells = re.sub(rb"(?s)<!--.*?-->", b"", file.read_bytes()).count(b"</Cell>")
        assert len(read_alignment(file).correspondences) == cells, file
