from dataclasses import replace

import pytest

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.formats.alignment_format import alignment_xml
from ostend.alignments.formats.sssom import sssom_tsv
from ostend.alignments.links import joined_links, keys, link_advice, parse_link, resolved, shared
from ostend.base.errors import InputError
from ostend.ontologies.model import literals as lit
from ostend.ontologies.model.literals import Literal
from ostend.ontologies.model.values import normalised_value
from ostend.ontologies.vocabulary import Vocabulary
from support.indexes import make_index

T, L = "http://teacher.org/t#", "http://learner.org/l/"


def side(namespace, names, **values):
    facts = {namespace + p: [(namespace + s, Literal(v)) for s, v in pairs] for p, pairs in values.items()}
    iris = [name if ":" in name else namespace + name for name in names]
    return Vocabulary(make_index({namespace + "Thing": iris}, values=facts), prefixes={"": namespace})


def linked(teacher, learner, link):
    ours, theirs = shared(teacher, learner, parse_link(str(link)))
    iris = teacher.index.individuals, learner.index.individuals
    return {iris[0][a].removeprefix(T): iris[1][b].removeprefix(L) for a, b in zip(ours, theirs, strict=True)}


TEACHER = side(T, "abcd", title=[("a", "Q&amp;A  Systems"), ("b", "Notes"), ("c", "notes"), ("d", "Zoë")])
LEARNER = side(L, "wxyz", name=[("x", "q&a systems"), ("y", "Notes"), ("z", "ZOE\u0308"), ("w", " ")])


@pytest.mark.parametrize(
    "text", ["iri", "local-name", "key:a=b", "key:<x:a?b=c>=d", "links.csv", "./iri", "swapped:a.csv"]
)
def test_a_link_gives_its_text_back(text):
    assert str(parse_link(text)) == text
    assert parse_link(text).reversed().reversed() == parse_link(text)


@pytest.mark.parametrize(("text", "message"), [("local-nme", "did you mean local-name"), ("key:=a", "write key:")])
def test_a_mistyped_link(text, message):
    with pytest.raises(InputError, match=message):
        parse_link(text)


def test_local_names_link_only_where_they_are_unique_and_short_enough():
    teacher = side(T, ["a", "b", "urn:other:b", "%C3%A9", "k" * 2000, "m" * 2001])
    learner = side(L, ["a", "b", "é", "k" * 2000, "m" * 2001])
    assert linked(teacher, learner, "local-name") == {"a": "a", "%C3%A9": "é", "k" * 2000: "k" * 2000}
    assert linked(teacher, learner, "iri") == {}


def test_any_name_of_a_merged_individual_links_it_but_only_to_one():
    teacher = side(T, "ab")
    merged = Vocabulary(replace(side(L, "x").index, aliases={T + "a": 0}))
    assert linked(teacher, merged, "iri") == {"a": "x"}
    assert linked(teacher, Vocabulary(replace(merged.index, aliases={T + "a": 0, T + "b": 0})), "iri") == {}


def test_keys_are_normalised_and_a_shared_one_links_none():
    assert linked(TEACHER, LEARNER, "key:title=name") == {"a": "x", "d": "z"}
    assert keys(TEACHER, parse_link("key:title=name"), "teacher", "s").linkable.tolist() == [0, 3]


def test_keys_on_the_wire_are_salted_hashes():
    first, second = (keys(TEACHER, parse_link("key:title=?"), "teacher", salt).of(0)[0] for salt in "12")
    assert first != second
    assert len(bytes.fromhex(first)) == 16


def test_labels_can_be_keys():
    teacher = Vocabulary(TEACHER.index, {T + "b": ("Notes",)})
    assert linked(teacher, LEARNER, "key:rdfs:label=name") == {"b": "y"}


def test_an_unknown_key_property():
    with pytest.raises(InputError, match=r"the learner's key: unknown property nme; did you mean name\?"):
        linked(TEACHER, LEARNER, "key:title=nme")


@pytest.mark.parametrize(
    ("expected", "literals"),
    [
        ("2002", [("2002", lit.STRING), ("2002Z", lit.YEAR), ("+02002", lit.INTEGER), ("2.002e3", lit.DOUBLE)]),
        ("0.1", [(".10", lit.DECIMAL), ("0.1", lit.FLOAT), ("1e-1", lit.DOUBLE)]),
        ("1" * 40, [("1" * 40, lit.INTEGER)]),
        ("007", [("007", lit.STRING)]),
        ("true", [("1", lit.BOOLEAN), ("TRUE", lit.STRING)]),
        (
            "2020-01-01t10:00:00z",
            [("2020-01-01T12:00:00+02:00", lit.DATE_TIME), ("2020-01-01T10:00:00", lit.STRING)],
        ),
    ],
)
def test_equal_values_get_one_spelling(expected, literals):
    assert {normalised_value(Literal(*literal)) for literal in literals} == {expected}


CELLS = Alignment(
    (
        Correspondence(T + "a", L + "x"),
        Correspondence(T + "b", L + "y"),
        Correspondence(T + "c", L + "z", Comparison.DISJOINT),
        Correspondence(T + "d", L + "w", refuted=True),
    )
)
SAME = "<http://www.w3.org/2002/07/owl#sameAs>"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("links.csv", f"{T}a,{L}x\n{T}b,{L}y"),
        ("links.csv", "\ufeffLinks of May\r\n\r\nidDBLP;idACM\r\na;x\r\n# sure\r\nb;y;\r\nc;\r\n"),
        ("links.tsv", f"<{L}x>\t<{T}a>\t0.9\n<{L}y>\t<{T}b>\t0.8"),
        ("links.csv", "score,learner,teacher\n1,x,a\n1,y,b"),
        ("links.csv", ",left,right\n0,a,x\n1,b,y"),
        ("links.csv", ",z,0.7\na,x,0.9\nb,y,0.8"),
        ("links.csv", "t:a,l:x\n:b,:y"),
        ("links.txt", f"<{T}a> <{L}x>\nb = y"),
        ("links.csv", "a,x\nb,y\na,x\nc,z\nd,z"),
        ("links.csv", "a,x\nb,y\nc,z\nc,w"),
        ("links.nt", f"<{T}a> {SAME} <{L}x> .\n<{L}y> {SAME} <{T}b> ."),
        ("links.txt", f"<{T}a> {SAME} <{L}x> .\n<{L}y> {SAME} <{T}b> .\n"),
        ("links.rdf", alignment_xml(CELLS)),
        ("links.tsv", sssom_tsv(CELLS, justification="semapv:ManualMappingCuration")),
    ],
    ids=lambda value: value[:20],
)
def test_link_files(tmp_path, name, text):
    (path := tmp_path / name).write_bytes(text.encode())
    assert linked(TEACHER, LEARNER, path) == {"a": "x", "b": "y"}
    teacher, learner = (
        keys(v, parse_link(str(path)), s, "") for v, s in ((TEACHER, "teacher"), (LEARNER, "learner"))
    )
    assert [teacher.find(key) for key in learner.of(LEARNER.index.ids[L + "y"])] == [TEACHER.index.ids[T + "b"]]


def test_the_teacher_never_reads_the_file_and_does_not_answer_to_labels(tmp_path):
    teacher = keys(
        Vocabulary(TEACHER.index, {T + "a": ("Ann",)}), parse_link(f"{tmp_path}/absent.csv"), "teacher", ""
    )
    assert (teacher.of(0), teacher.find("a"), teacher.find("Ann")) == ((T + "a",), 0, None)


def test_row_numbers_on_both_sides_keep_their_direction(tmp_path):
    (path := tmp_path / "links.csv").write_text("1,2\n2,3\n3,1")
    teacher, learner = side(T, "123"), side(L, "123")
    assert linked(teacher, learner, path) == {"1": "2", "2": "3", "3": "1"}
    assert linked(teacher, learner, parse_link(str(path)).reversed()) == {"2": "1", "3": "2", "1": "3"}


def test_ids_with_slashes_match_the_end_of_an_iri(tmp_path):
    (path := tmp_path / "links.csv").write_text("conf/vldb/X,x\nconf/kdd/X,y")
    assert linked(side(T, ["conf%2Fvldb%2FX", "conf/kdd/X"]), LEARNER, path) == {
        "conf%2Fvldb%2FX": "x",
        "conf/kdd/X": "y",
    }


def test_rows_that_name_nobody_are_reported(tmp_path):
    (path := tmp_path / "links.csv").write_text("teacher,learner\na,x\nb,yy")
    (note,) = keys(LEARNER, parse_link(str(path)), "learner", "").notes
    assert note.endswith("individuals: 1 (line 3: unknown individual yy; did you mean y?)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# none yet", "holds no links"),
        ("x\ny", "has one column"),
        ("q,r", "names none of the learner's"),
    ],
)
def test_a_file_that_links_nothing(tmp_path, text, message):
    (path := tmp_path / "links.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        linked(TEACHER, LEARNER, path)


def test_advice():
    assert link_advice(TEACHER, side(L, "abc")) == "link='local-name' would match 3"
    assert link_advice(TEACHER, TEACHER) == "link='iri' would match 4"
    titled = side(T, "abc", title=[("a", "Q&A systems"), ("b", "notes"), ("c", "other")])
    assert link_advice(titled, LEARNER).startswith("link='key:title=name' would match 2; try link='auto'")
    assert "a file of pairs" in link_advice(side(T, "a"), LEARNER)


PEOPLE = side(
    T,
    "abcd",
    first=[("a", "Zoë"), ("b", "Ann"), ("c", "Ann"), ("d", "Bo")],
    last=[("a", "Ray"), ("b", "Lee"), ("c", "Ray"), ("d", "Lee")],
    phone=[("a", "213/467-1108"), ("d", "555 0100")],
)
PERSONS = side(
    L,
    "wxyz",
    given=[("x", "Zoe"), ("y", "Ann"), ("z", "Ann"), ("w", "Bo")],
    family=[("x", "Ray"), ("y", "Lee"), ("z", "Ray"), ("w", "Kim")],
    tel=[("x", "213-467-1108"), ("w", "555 0199")],
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["key:phone=tel"], {}),
        (["loose-key:phone=tel"], {"a": "x"}),
        (["LOOSE-KEY:first=given"], {"a": "x", "d": "w"}),
        (["key:first=given", "loose-key:phone=tel"], {"a": "x", "d": "w"}),
        (["key:first+last=given+family"], {"b": "y", "c": "z"}),
        (["key:first=given", "key:last=family"], {"b": "y", "c": "z", "d": "w"}),
    ],
)
def test_keys_combine(options, expected):
    link = parse_link(joined_links(options))
    assert linked(PEOPLE, PERSONS, link) == expected
    assert parse_link(str(link)) == link


def test_keys_that_disagree_link_nothing_and_values_of_different_keys_never_meet():
    teacher = side(T, "ab", id=[("a", "1"), ("b", "7")], code=[("a", "p")])
    learner = side(L, "xyz", id=[("x", "1")], code=[("y", "p"), ("z", "7")])
    assert linked(teacher, learner, joined_links(["key:id", "key:code"])) == {}


def test_only_keys_can_be_repeated():
    with pytest.raises(InputError, match="only keys can be combined"):
        joined_links(["local-name", "key:a"])


def test_a_key_is_no_evidence_for_its_own_property():
    made_from = keys(PERSONS, parse_link("key:phone=tel"), "learner", "").made_from
    assert {iri: ids.tolist() for iri, ids in made_from.items()} == {L + "tel": [0, 1]}


SKOS = "http://www.w3.org/2004/02/skos/core#"
SSSOM = f"#curie_map:\n#  t: {T}\n#  l: {L}\nsubject_id\tpredicate_id\tobject_id\t"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("links.csv", "teacher,learner,match\na,x,yes\nb,y,Yes\nc,z,no\nd,w,?"),
        ("links.csv", "teacher;learner;OK?\na;x;\nb;y;\nc;z;No"),
        ("links.csv", "teacher,learner,correct\na,x,1\nb,y,1\nc,z,\nd,w,0"),
        ("links.csv", "idACM,idDBLP,verdict\na,x,accept\nb,y,accept\nc,z,reject"),
        ("links.csv", "a,x,TRUE\nb,y,TRUE\nc,z,FALSE"),
        ("links.csv", "a,x,0.9,y\nb,y,1,y\nc,z,0.8,n"),
        ("links.csv", "teacher,learner,confidence,match\na,x,0.9,yes\nb,y,0.99,\nc,z,0.9,no"),
        ("links.csv", "teacher,learner,match\na,x,\nb,y,\nc,z,\nc,z,no"),
        ("links.csv", "a,owl:sameAs,x\nb,skos:exactMatch,y\nc,owl:differentFrom,z\nd,skos:closeMatch,w"),
        ("links.txt", f"{T}a|{L}x|=|0.8|INST\n{T}b|{L}y|=|0.8|INST\n{T}c|{L}z|<|0.8|INST"),
        (
            "links.nt",
            f"<{T}a> <{SKOS}exactMatch> <{L}x> .\n<{L}y> <{SKOS}exactMatch> <{T}b> .\n"
            f"<{T}c> <{SKOS}closeMatch> <{L}z> .",
        ),
        (
            "links.tsv",
            f"{SSSOM}reviewer_agreement\nt:a\towl:sameAs\tl:x\t1\nt:b\tskos:exactMatch\tl:y\t\n"
            "t:c\tskos:exactMatch\tl:z\t-1.0\nt:d\tskos:exactMatch\tl:w\t0.0",
        ),
        (
            "links.tsv",
            f"{SSSOM}match\nt:a\towl:sameAs\tl:x\t\nt:b\towl:sameAs\tl:y\tyes\nt:c\towl:sameAs\tl:z\tno\n"
            "t:d\tskos:noMatch\tl:w\t",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_row_that_is_denied_or_doubted_is_no_link(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    assert linked(TEACHER, LEARNER, path) == {"a": "x", "b": "y"}
    assert any("denied, doubted" in note for note in keys(LEARNER, parse_link(path), "learner", "").notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("teacher,learner,alive\na,x,yes\nb,y,no", "the column 'alive' holds answers"),
        ("teacher,learner,match\na,x,yes\nb,y,ask Kim", "line 3: the answer 'ask Kim' in column 'match'"),
        (f"{SSSOM}match\nt:a\towl:sameAs\tl:x\tnein", "line 5: the answer 'nein' in column 'match'"),
    ],
)
def test_answers_that_could_be_misread(tmp_path, text, message):
    (path := tmp_path / "links.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        linked(TEACHER, LEARNER, path)


@pytest.mark.parametrize(("ours", "theirs", "side"), [(T.upper(), L, "teacher"), (T, L.upper(), "learner")])
def test_a_namespace_in_another_letter_case_is_named(tmp_path, ours, theirs, side):
    (path := tmp_path / "links.csv").write_text(f"{ours}a,{theirs}x\n{ours}b,{theirs}y")
    with pytest.raises(InputError, match=f"where the {side}'s ontology has .* differ only in letter case"):
        resolved(parse_link(path), TEACHER, LEARNER)
