from pathlib import Path

import pytest

from ostend.agents import Settings, align
from ostend.alignments import Alignment, Comparison, Correspondence
from ostend.alignments.outline import outline_of, tbox_of
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.vocabulary import local_name
from support.dialogues import LEARNER, TEACHER, each, iris, pair, write
from support.taxonomies import taxonomies

INPUTS = Path(__file__).parents[1] / "inputs"
SIGNS = {"equivalent": "=", "narrower": "<", "broader": ">"}


def aligned(sides, **options):
    if isinstance(sides, str):
        sides = INPUTS / sides / "teacher.ttl", INPUTS / sides / "learner.ttl"
    settings = Settings(**{name: options.pop(name) for name in ("seed", "threshold", "link") if name in options})
    return align(*sides, settings, transport="memory", **options).summary


def said(rows):
    return {f"{local_name(row.source)} {SIGNS[row.relation]} {row.definition}": row for row in rows}


@pytest.mark.parametrize("threshold", [None, 0.1])
def test_mistyped_members_are_counterexamples_whatever_the_seed(threshold):
    for seed in range(3):
        rows = said(aligned("two-mistyped", seed=seed, threshold=threshold).correspondences)
        assert rows.keys() == {"City = City", "River = River"}
        for row in rows.values():
            assert (row.precision, row.recall, len(row.counterexamples)) == (0.99, 0.99, 2)
            assert (row.teacher_only_count, row.learner_only_count) == (1, 1)
            assert row.evidence == ["individuals", "names"]


def test_a_threshold_of_zero_asks_for_exactness():
    summary = aligned("two-mistyped", threshold=0)
    assert not summary.correspondences
    assert "disagree on 2 of 101" in said(summary.rejected)["City = City"].reason


def test_a_noisy_property_is_not_beaten_by_an_accident():
    assert said(aligned("noisy-property").correspondences).keys() == {"diedIn = deathPlace"}


def test_of_two_classes_with_the_same_members_only_one_is_equivalent():
    summary = aligned("inconsistent-merge")
    assert said(summary.correspondences).keys() == {"Paper = Contribution", "Person = Person"}
    assert "Paper" in said(summary.rejected)["Document = Contribution"].reason


def test_typing_slips_are_not_explained_by_a_random_property():
    rows = said(aligned("typing-slips").correspondences)
    assert {text for text, row in rows.items() if row.kind == "class"} == {f"T{n} = L{n}" for n in range(30)}


def test_a_negation_does_not_take_in_what_the_teacher_never_saw():
    rows = said(aligned("unguarded-not").correspondences)
    assert rows.keys() == {"Adult = Person and not Minor", "Child = Minor"}


def test_a_noisy_taxonomy_with_unrelated_names(tmp_path):
    *sides, truth = taxonomies(tmp_path, 120, 1200, noise=0.04)
    found = {row.source: row.target for row in aligned(sides).correspondences if row.relation == "equivalent"}
    assert sum(truth.get(source) == target for source, target in found.items()) >= 118
    assert all(truth.get(source, target) == target for source, target in found.items())


def test_ontologies_with_no_individuals_are_aligned_by_names_and_outlines(tmp_path):
    sides = pair(
        tmp_path,
        ":Book rdfs:subClassOf :Work . :Film rdfs:subClassOf :Work . :Person a owl:Class . :Planet a owl:Class ."
        ":C17 a owl:Class ; rdfs:label 'opera house' . :hasTitle a owl:DatatypeProperty ; rdfs:domain :Work ."
        ":director a owl:ObjectProperty ; rdfs:domain :Film ; rdfs:range :Person .",
        ":Books rdfs:subClassOf :Creation . :film rdfs:subClassOf :Creation . :Person a owl:Class ."
        ":OperaHouse a owl:Class . :title a owl:DatatypeProperty ; rdfs:domain :Creation ."
        ":madeBy a owl:ObjectProperty ; rdfs:domain :film ; rdfs:range :Person .",
    )
    summary = aligned(sides)
    rows = said(summary.correspondences)
    assert {"Book = Books", "Film = film", "C17 = OperaHouse", "hasTitle = title"} <= rows.keys()
    assert rows["Work = Creation"].evidence == ["outline"]
    assert rows["C17 = OperaHouse"].evidence == ["names"] and rows["C17 = OperaHouse"].precision is None
    assert TEACHER + "Planet" in {each.iri for each in summary.untaught}
    assert "names and outlines alone" in summary.notes[0]


def test_a_link_that_would_share_individuals_is_named_first(tmp_path):
    sides = pair(tmp_path, each(range(9), ":x{n} a :Cat ."), each(range(9), ":x{n} a :Cat ."))
    warnings = []
    summary = aligned(sides, warn=warnings.append)
    assert warnings == summary.notes[:1] and "link='local-name' would match 9" in warnings[0]
    assert said(summary.correspondences)["Cat = Cat"].evidence == ["names"]


def test_equal_names_do_not_outweigh_different_members(tmp_path):
    sides = pair(
        tmp_path,
        each(range(20), "i:x{n} a :Bank .") + each(range(20, 40), "i:x{n} a :Shore ."),
        each(range(20), "i:x{n} a :Lender .") + each(range(20, 40), "i:x{n} a :Bank ."),
    )
    assert said(aligned(sides).correspondences).keys() == {"Bank = Lender", "Shore = Bank"}


def test_bounds_are_tight_and_well_supported(tmp_path):
    sides = pair(
        tmp_path,
        each(range(30), "i:x{n} a :Big .")
        + each(range(60, 63), "i:x{n} a :Rare .")
        + each(range(100, 110), "i:x{n} a :Tall .")
        + each(range(200), "i:x{n} a owl:NamedIndividual ."),
        each(range(60), "i:x{n} a :Hound .")
        + each(range(12), "i:x{n} a :Mastiff . :Mastiff rdfs:subClassOf :Hound . :Hound rdfs:subClassOf :Pet .")
        + each(range(60, 65), "i:x{n} a :Cat .")
        + each(range(100, 200), "i:x{n} a :Person ."),
    )
    summary = aligned(sides)
    rows, rejected = said(summary.correspondences), said(summary.rejected)
    assert rows.keys() == {"Big < Hound", "Big > Mastiff"}
    assert (rows["Big < Hound"].precision, rows["Big < Hound"].recall) == (0.5, 1)
    assert not rows["Big < Hound"].counterexamples
    assert {case.iri for case in rows["Big > Mastiff"].teacher_only} <= iris(range(12, 30))
    assert "only 3 cases" in rejected["Rare < Cat"].reason
    assert "so wide" in rejected["Tall < Person"].reason


def test_a_property_that_only_repeats_others_is_spelt_out(tmp_path):
    common = each(range(40), "i:p{n} a :Person . i:x{n} a :Paper . i:r{n} a :Review .")
    sides = pair(
        tmp_path,
        common + each(range(40), "i:p{n} :writes i:x{n} ."),
        common
        + each(range(20), "i:p{n} :writesAlone i:x{n} .")
        + each(range(20, 40), "i:p{n} :coWrites i:x{n} .")
        + each(range(40), "i:p{n} :conflict i:x{n} ."),
    )
    assert "writes = coWrites or writesAlone" in said(aligned(sides).correspondences)
    assert not [row for row in aligned(sides[::-1]).correspondences if "conflict" in row.source]


def test_a_property_with_a_wider_domain_is_restricted(tmp_path):
    common = ":Paper rdfs:subClassOf :Document . :Memo rdfs:subClassOf :Document ."
    common += each(range(20), "i:x{n} a :Paper ; :topic i:t{n} . i:m{n} a :Memo .")
    sides = pair(tmp_path, common + ":topic rdfs:domain :Paper .", common + ":topic rdfs:domain :Document .")
    assert {"topic = topic from Paper", "topic < topic"} <= said(aligned(sides).correspondences).keys()


def test_another_matcher_adds_rows_but_does_not_overrule_individuals(tmp_path):
    sides = pair(
        tmp_path,
        ":Car a owl:Class ." + each(range(20), "i:x{n} a :Cat . i:y{n} a :Dog ."),
        ":Automobile a owl:Class ." + each(range(20), "i:x{n} a :Cat . i:y{n} a :Dog ."),
    )
    cells = [Correspondence(LEARNER + b, TEACHER + a) for a, b in (("Car", "Automobile"), ("Cat", "Dog"))]
    cells.append(Correspondence(LEARNER + "Cat", TEACHER + "Dog", Comparison.NARROWER))
    assert "Car = Automobile" not in said(aligned(sides).correspondences)
    summary = aligned(sides, matchers=[Alignment(tuple(cells))])
    rows = said(summary.correspondences)
    assert rows.keys() == {"Car = Automobile", "Cat = Cat", "Dog = Dog"}
    assert rows["Car = Automobile"].evidence == ["matchers"]
    assert {"Cat = Dog", "Dog > Cat"} <= said(summary.rejected).keys()


def test_a_key_is_no_evidence_for_its_own_property(tmp_path):
    sides = pair(
        tmp_path,
        each(range(20), ':a{n} :code "{n}" ; :hue "h{n}" .'),
        each(range(20), ':b{n} :serial "{n}" ; :colour "h{n}" .'),
    )
    rows = said(aligned(sides, link="key:code=serial", allow_values=True).correspondences)
    assert rows["hue = colour"].evidence == ["values"] and rows["hue = colour"].support == 20
    assert "code = serial" not in rows or rows["code = serial"].support == 0


def test_classes_taken_from_the_other_ontology_are_not_a_sides_own(tmp_path):
    sides = pair(
        tmp_path,
        ":Paper rdfs:subClassOf :Document . :Person a owl:Class .",
        ":Paper rdfs:subClassOf :Document . :Person a owl:Class . t:Paper a owl:Class .",
    )
    targets = {row.target for row in aligned(sides).correspondences if row.relation == "equivalent"}
    assert targets == {LEARNER + name for name in ("Paper", "Document", "Person")}


def test_a_partial_outline_names_nothing_that_is_left_out(tmp_path):
    turtle = """:Kitten rdfs:subClassOf :Secret . :Secret rdfs:subClassOf :Cat ; owl:disjointWith :Dog .
        :Cat owl:disjointWith :Dog . :chases a owl:ObjectProperty ; rdfs:domain :Dog ; rdfs:range :Secret ."""
    vocabulary = load(write(tmp_path, "teacher", turtle)).vocabulary
    outline = outline_of(vocabulary, {TEACHER + name for name in ("Kitten", "Cat", "Dog", "chases")})
    entries = {local_name(entry.iri): entry for entry in outline}
    assert "Secret" not in repr(outline)
    assert entries["Kitten"].parents == (TEACHER + "Cat",) and entries["chases"].ranges == ((TEACHER + "Cat",),)
    assert [len(group) for group in tbox_of(outline).disjoint] == [2]


def test_a_refused_union_is_a_bound_without_the_part_that_clashes(tmp_path):
    common = each(range(20), "i:p{n} :playsFor i:t{n} .")
    sides = pair(
        tmp_path,
        common + each(range(20), "i:p{n} :belongsTo i:t{n} . i:q{n} :belongsTo i:u{n} ."),
        common + each(range(20), "i:q{n} :party i:u{n} ."),
    )
    rows = said(aligned(sides, conservative=True).correspondences)
    assert rows.keys() == {"playsFor = playsFor", "belongsTo > party"}
    assert "playsFor under belongsTo" in rows["belongsTo > party"].reason


def test_a_namesake_of_another_kind_keeps_a_property_from_a_worse_match(tmp_path):
    teacher = ":chapters a owl:ObjectProperty . :Book a owl:Class ."
    learner = ":chapter a owl:ObjectProperty . :Book a owl:Class ."
    assert "chapters = chapter" in said(aligned(pair(tmp_path, teacher, learner)).correspondences)
    teacher += " :chapter a owl:DatatypeProperty ."
    assert said(aligned(pair(tmp_path, teacher, learner)).correspondences).keys() == {"Book = Book"}


@pytest.mark.parametrize("untyped", [0, 1])
def test_a_lost_fact_does_not_move_a_restriction_to_the_other_end(tmp_path, untyped):
    reports = "".join(f"i:p{n % 10} :{{0}} i:r{n} . " for n in range(100))
    teacher = reports.format("files") + each(range(60), "i:q{n} :knows i:d{n} .")
    learner = (
        reports.format("made")
        + each(range(60), "i:q{n} :made i:d{n} .")
        + each(range(untyped, 100), "i:r{n} a :Report .")
        + each(range(10), "i:p{n} a :Clerk .")
    )
    # Two pairs of this property are lost too, so that the data shows some noise.
    teacher += each(range(40), "i:q{n} :likes i:q1{n} .")
    learner += each(range(2, 40), "i:q{n} :likes i:q1{n} .")
    assert "files = made to Report" in said(aligned(pair(tmp_path, teacher, learner)).correspondences)
