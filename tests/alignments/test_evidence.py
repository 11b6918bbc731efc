"""What names, synonyms and languages say of a pair, under the default settings."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest

import ostend
from ostend.ontologies.vocabulary import local_name
from support import dialogues
from support.dialogues import each, write
from support.requirements import missing

INPUTS = Path(__file__).parents[1] / "inputs"
SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
COMMON = ["asthma", "cataract", "gout", "migraine", "psoriasis"]


def aligned(name, **options):
    return ostend.align(INPUTS / name / "a.ttl", INPUTS / name / "b.ttl", **options)


def labelled(result, teacher):
    """The confidence of each accepted equivalence, by the first labels of its two ends."""
    ours, theirs = ostend.load(teacher).vocabulary, result.kb.vocabulary
    return {
        (ours.label(cell.source.iri), theirs.label(cell.target.iri)): cell.confidence
        for cell in result.alignment.correspondences
        if cell.comparison == "="
    }


def rows_of(name):
    return labelled(aligned(name), INPUTS / name / "a.ttl")


def twins(*labels):
    return {(label, label) for label in labels}


def taxonomy(folder, side, labels, language=""):
    """One root, with five common diseases and the `labels` under it."""
    lines = [f':C0000 a owl:Class ; rdfs:label "disease"{language} .']
    for number, label in enumerate([*COMMON, *labels], start=1 if side == "teacher" else 1001):
        lines.append(f':C{number:04} a owl:Class ; rdfs:label "{label}"{language} ; rdfs:subClassOf :C0000 .')
    return write(folder, side, "\n".join(lines))


def further_rows(folder, ours, theirs, **options):
    teacher = taxonomy(folder, "teacher", ours)
    found = labelled(ostend.align(teacher, taxonomy(folder, "learner", theirs), **options), teacher)
    assert twins("disease", *COMMON) <= found.keys()
    return found.keys() - twins("disease", *COMMON)


ROMAN = {(f"collagen dysplasia type {n}", f"collagen dysplasia, type {'I' * n}") for n in (1, 2, 3)}
SYNONYMS = {("whooping cough", "pertussis"), ("myocardial infarction", "heart attack")}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("serial-codes", twins("equipment", "sensor", "valve", "pump")),
        ("opposite-labels", twins("disease", *COMMON)),
        ("numbered-labels", twins("disease", *COMMON) | ROMAN),
        ("script-marks", twins("thing", "दिन", "दान", "घर", "किताब", "पानी")),
        ("language-tags", twins("thing", "money", "bread", "chair", "door")),
        ("false-friend", twins("place")),
        ("declared-synonyms", twins("disease", *COMMON) | SYNONYMS),
        ("obsolete-terms", twins("disease", *COMMON)),
        ("skos-thesauri", twins("cereals", "wheat", "barley")),
        ("rdf-property", twins("birthDate")),
    ],
)
def test_only_the_right_pairs_are_equivalent(name, expected):
    assert rows_of(name).keys() == expected


def test_signs_and_case_leave_no_doubt():
    rows = rows_of("signs-and-case")
    assert rows.keys() == twins("term", "glucose", "insulin", "SHH", "Shh", "CD4+ T cell", "CD4- T cell")
    assert min(rows.values()) >= 0.9


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Hodgkin lymphoma", "non-Hodgkin lymphoma"),
        ("acute infection of the upper left lung lobe", "acute infection of the lower left lung lobe"),
        ("typical pneumonia", "atypical pneumonia"),
        ("hip abduction", "hip adduction"),
        ("sodium nitrate", "sodium nitrite"),
        ("employer", "employee"),
        ("hepatitis", "hepatitis B"),
        ("hepatitis A virus", "hepatitis virus"),
        ("type 1 stage 2 ulcer", "type 2 stage 1 ulcer"),
        ("conversion of starch to sugar", "conversion of sugar to starch"),
        ("thoracic vertebra 12", "L12 vertebra"),
        ("thoracic vertebra 12", "T11 vertebra"),
        ("ureter", "urethra"),
        ("epididymis", "epididymitis"),
        ("gluten-free bread", "gluten bread"),
        ("chromosome X", "chromosome 10"),
        ("storage at -20 degrees", "storage at 20 degrees"),
        ("Epilepsie mit Fieber", "Epilepsie ohne Fieber"),
        ("гипертрофия левого желудочка", "гипертрофия правого желудочка"),
        ("ходжкинская лимфома", "неходжкинская лимфома"),
        ("霍奇金淋巴瘤", "非霍奇金淋巴瘤"),
        ("左心室肥大", "右心室肥大"),
        ("1型糖尿病", "2型糖尿病"),
        ("bệnh má", "bệnh mạ"),
    ],
)
def test_names_that_differ_in_what_matters_get_no_row_even_as_the_last_two(tmp_path, ours, theirs):
    assert not further_rows(tmp_path, [ours], [theirs])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("tumour of the oesophagus", "Esophagus tumors"),
        ("BookStore", "bookstore"),
        ("Éditeur", "editeur"),
        ("PC chair", "program committee chair"),
        ("fifth disease", "Disease V"),
        ("thoracic vertebra 12", "T12 vertebra"),
        ("thymus capsule", "thymic capsule"),
        ("paranasal sinuses", "paranasal sinus"),
        ("deciduous teeth", "deciduous tooth"),
        ("α-tocopherol", "alpha-tocopherol"),
        ("order qty", "order quantity"),
        ("２型糖尿病", "2型 糖尿病"),
    ],
)
def test_other_spellings_of_one_name_get_a_row(tmp_path, ours, theirs):
    assert further_rows(tmp_path, [ours], [theirs]) == {(ours, theirs)}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(["other"] * 100, ["other"] * 100), (["other"] * 100, ["other"]), (["other"] * 4, ["other"] * 4)],
)
def test_a_guess_among_equal_rivals_is_not_accepted(tmp_path, ours, theirs):
    assert not further_rows(tmp_path, ours, theirs)


def test_a_name_with_a_further_word_stays_doubtful_however_well_all_else_agrees(tmp_path):
    teacher = taxonomy(tmp_path, "teacher", ["leukemia"])
    found = labelled(ostend.align(teacher, taxonomy(tmp_path, "learner", ["acute leukemia"])), teacher)
    assert found.get(("leukemia", "acute leukemia"), 0) < 0.6


def test_a_guess_among_classes_with_the_same_members_is_not_accepted(tmp_path):
    sides = [
        write(tmp_path, side, each(range(100), "".join(f"i:x{x} a :{letter}{{n}}{letter} . " for x in range(8))))
        for side, letter in (("teacher", "Q"), ("learner", "Z"))
    ]
    assert not [row for row in ostend.align(*sides).summary.correspondences if row.relation == "equivalent"]


def test_namesakes_are_told_apart_by_their_parents(tmp_path):
    turtle = each(
        ("Bird", "Machine"), ':{n} a owl:Class . :C{{0}}{n}9999 rdfs:label "crane" ; rdfs:subClassOf :{n} .'
    )
    sides = [write(tmp_path, side, turtle.format(at)) for at, side in enumerate(("teacher", "learner"))]
    cells = ostend.align(*sides).alignment.correspondences
    assert {(local_name(cell.source.iri), local_name(cell.target.iri)) for cell in cells} == {
        *twins("Bird", "Machine"),
        ("C0Bird9999", "C1Bird9999"),
        ("C0Machine9999", "C1Machine9999"),
    }


def pairs_of(folder, ours, theirs):
    cells = ostend.align(write(folder, "teacher", ours), write(folder, "learner", theirs)).alignment.correspondences
    return {(local_name(cell.source.iri), local_name(cell.target.iri)) for cell in cells if cell.comparison == "="}


def test_matching_ends_do_not_excuse_properties_whose_names_differ(tmp_path):
    classes = each(("Person", "Place", "Event", "Work"), ":{n} a owl:Class .")
    link = " :{} a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Place ."
    found = pairs_of(tmp_path, classes + link.format("birthPlace"), classes + link.format("deathPlace"))
    assert found == twins("Person", "Place", "Event", "Work")


def test_a_property_or_another_language_does_not_make_the_case_of_a_class_matter(tmp_path):
    ours = ':Hotel a owl:Class ; rdfs:label "hotel"@en, "Hotel"@de .'
    theirs = ':Hotel a owl:Class ; rdfs:label "Hotel" . :hotel a owl:ObjectProperty ; rdfs:label "hotel" .'
    assert pairs_of(tmp_path, ours, theirs) == twins("Hotel")


def test_a_definition_joins_two_names_unless_other_entities_have_it_too(tmp_path):
    def defined(**texts):
        return SKOS + "".join(f':{name} a owl:Class ; skos:definition "{text}" .' for name, text in texts.items())

    own, usual = "A boat with two hulls.", "To be written later."
    ours, theirs = defined(Catamaran=own, Yawl=usual, Ketch=usual), defined(Twinhull=own, Barge=usual)
    assert pairs_of(tmp_path, ours, theirs) == {("Catamaran", "Twinhull")}


def test_one_wrong_row_does_not_push_out_the_many_beneath_it(tmp_path):
    units = ("Mass", "Length", "Duration")
    ours = ":Base a owl:Class . " + each(units, ":{n} a owl:Class ; rdfs:subClassOf :Base .")
    theirs = ":Base a owl:Class ; owl:disjointWith :Quantity . "
    theirs += each(units, ":{n} a owl:Class ; rdfs:subClassOf :Quantity .")
    # A matching parent puts the wrong row first.
    top = " :Base rdfs:subClassOf :Notion . :Notion a owl:Class ."
    assert pairs_of(tmp_path, ours + top, theirs + top) == twins("Notion", *units)


def test_the_language_in_common_may_be_the_last_of_many(tmp_path):
    tags = [first + second for first in "abcd" for second in "abcdefghijklm"]
    many = ", ".join(f'"word {tag}"@{tag}' for tag in tags)
    teacher = write(tmp_path, "teacher", f':Q1001 a owl:Class ; rdfs:label {many}, "inja"@zu .')
    learner = write(tmp_path, "learner", ':Q2002 a owl:Class ; rdfs:label "inja"@zu-ZA .')
    assert len(ostend.align(teacher, learner).alignment.correspondences) == 1


def test_finer_classes_fall_under_their_coarser_one():
    rows = aligned("finer-categories", link="local-name").summary.correspondences
    assert {(row.source_label, row.relation, row.definition) for row in rows} == {
        ("Gas", "equivalent", "Gas"),
        *((name, "narrower", "Hydro") for name in ("Dam", "River", "Pumped")),
    }


def test_concepts_are_exported_as_skos_mappings():
    files = aligned("skos-thesauri").files()
    assert files["mappings.sssom.tsv"].count("skos:exactMatch") == 3
    assert "exactMatch" in files["alignment.ttl"]
    assert "equivalentClass" not in files["alignment.ttl"]


def test_skos_xl_labels_count_and_the_terms_of_skos_get_no_rows(tmp_path):
    xl = "@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .\n"
    teacher = write(
        tmp_path,
        "teacher",
        SKOS + xl + ':c1 a skos:Concept ; xl:altLabel :l1 ; skos:note "a" . :l1 xl:literalForm "maize"@en .',
    )
    learner = write(
        tmp_path, "learner", SKOS + ':k7 a skos:Concept ; skos:prefLabel "maize"@en ; skos:editorialNote "b" .'
    )
    assert [row.source for row in ostend.align(teacher, learner).summary.correspondences] == [
        dialogues.TEACHER + "c1"
    ]


def test_a_plain_property_matches_from_either_side():
    folder = INPUTS / "rdf-property"
    assert [row.kind for row in ostend.align(folder / "b.ttl", folder / "a.ttl").summary.correspondences] == [
        "data-property"
    ]


def test_a_background_ontology_bridges_two_names(tmp_path):
    third = tmp_path / "third.ttl"
    third.write_text(SKOS + '<urn:x:1> a skos:Concept ; skos:prefLabel "varicella" ; skos:altLabel "chickenpox" .')
    sides = ["varicella", "rabies"], ["chickenpox", "scurvy"]
    assert not further_rows(tmp_path, *sides)
    assert further_rows(tmp_path, *sides, background=third) == {("varicella", "chickenpox")}
    files = tmp_path / "teacher.ttl", tmp_path / "learner.ttl"
    rows = json.loads(dialogues.ostend("align", *files, "--background", third, "--json").stdout)["correspondences"]
    assert ["background" in row["evidence"] for row in rows].count(True) == 1


class Reversed(ostend.Evidence):
    name, weights = "mirror", {"reversed": 8.0}

    def candidates(self, matched):
        theirs = {entry.labels[0][::-1]: number for number, entry in enumerate(self.learner.entries)}
        pairs = [(n, theirs[e.labels[0]]) for n, e in enumerate(self.teacher.entries) if e.labels[0] in theirs]
        return [source for source, _ in pairs], [target for _, target in pairs]

    def measures(self, pairs):
        found = set(zip(*self.candidates(pairs.matched), strict=True))
        return {"reversed": [pair in found for pair in zip(pairs.sources, pairs.targets, strict=True)]}


def test_a_users_own_part_adds_rows_and_a_run_folder_remembers_it(tmp_path):
    assert further_rows(tmp_path, ["rabies"], ["seibar"], evidence=[Reversed], out=tmp_path / "run") == {
        ("rabies", "seibar")
    }
    with pytest.raises(ostend.InputError, match="evidence"):
        further_rows(tmp_path, ["rabies"], ["seibar"], out=tmp_path / "run")
    with pytest.raises(ostend.InputError, match="not a subclass"):
        further_rows(tmp_path, [], [], evidence=[print])


def bilingual(folder):
    words = {
        "teacher": ("en", "dog", "school", "water", "book"),
        "learner": ("de", "Buch", "Wasser", "Hund", "Schule"),
    }
    return [
        write(folder, side, "".join(f':C100{n} a owl:Class ; rdfs:label "{w}"@{tag} .' for n, w in enumerate(own)))
        for side, (tag, *own) in words.items()
    ]


def test_embeddings_are_suggested_only_where_the_languages_differ(tmp_path):
    result = ostend.align(*bilingual(tmp_path))
    assert not result.summary.correspondences
    assert any("mostly in en" in note and "embeddings=True" in note for note in result.summary.notes)
    assert not any("embeddings" in note for note in aligned("language-tags").summary.notes)


@pytest.mark.slow
def test_embeddings_match_across_languages_and_do_not_excuse_opposites(tmp_path):
    if not find_spec("sentence_transformers"):
        missing("the embeddings extra is not installed")
    teacher, learner = bilingual(tmp_path)
    rows = labelled(ostend.align(teacher, learner, embeddings=True), teacher)
    assert rows.keys() == {("dog", "Hund"), ("school", "Schule"), ("water", "Wasser"), ("book", "Buch")}
    for name in ("opposite-labels", "numbered-labels"):
        assert labelled(aligned(name, embeddings=True), INPUTS / name / "a.ttl").keys() == rows_of(name).keys()
