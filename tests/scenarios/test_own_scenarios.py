import codecs
import re

import pytest

from ostend.agents import Settings
from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.scenarios.catalogue import open_scenario
from ostend.scenarios.running import run_scenario
from support.matchers import write_pairs

RECORDS = """
[[records]]
name = "books"
csv = "books.csv"
namespace = "http://example.org/books#"
subclasses = "topic"
values = ["year", "code"]
links = [{ column = "authors", property = "by", class = "Writer", separator = "/" }]
"""


def extend(path, text):
    path.write_text(path.read_text() + text)
    return path


def test_files_are_found_beside_the_scenario(pets):
    (pets.parent / "pets.sparql").write_text("SELECT ?x { ?x a <http://example.org/home#Pet> }")
    (pets.parent / "links.csv").write_text("".join(f"http://example.org/animals#a{n},a{n}\n" for n in range(80)))
    pets.write_text(pets.read_text().replace('"Pet"', '"pets.sparql"\nlink = "links.csv"'))
    assert run_scenario(pets, transport="memory")["definition"] == "Mammal and Small"


def test_a_file_as_people_type_it(pets):
    text = pets.read_text().replace("teacher", "Teacher") + 'Command = "Teach"\n'
    pets.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    assert run_scenario(str(pets), transport="memory")["status"] == "agreed"


def test_an_unmet_expectation_is_counted(pets):
    check = run_scenario(extend(pets, 'expect = "Mammal"'), transport="memory")["checks"]["expect"]
    assert check == {"definition": "Mammal", "individuals": 80, "differing": 20}


def test_one_unfinished_step_decides_the_status(pets):
    extend(pets, '[[steps]]\nname = "back"\nteacher = "zoo.ttl"\nlearner = "home.ttl"\nclass = "Bird"')
    result = run_scenario(pets, transport="memory")
    assert result["steps"][0]["status"] == "agreed"
    assert result["status"] == result["steps"][1]["status"] == "inexpressible"


def test_another_run_in_the_folder_is_kept(pets, tmp_path):
    run_scenario(pets, transport="memory", out=tmp_path / "run")
    with pytest.raises(InputError, match="holds another run"):
        run_scenario(pets, Settings(seed=1), transport="memory", out=tmp_path / "run")


def test_a_later_step_can_be_mended_but_an_ended_one_is_kept(pets, tmp_path):
    extend(pets, '[[steps]]\nname = "wild"\nteacher = "home.ttl"\nlearner = "zoo.ttl"\nclass = "Wilt"')
    with pytest.raises(InputError, match="step wild: "):
        run_scenario(pets, transport="memory", out=tmp_path / "run")
    pets.write_text(pets.read_text().replace("Wilt", "Wild"))
    assert run_scenario(pets, transport="memory", out=tmp_path / "run")["status"] == "agreed"
    summary, mended = (tmp_path / "run" / "result.json").read_text(), pets.read_text()
    for old, new in (('"Wild"', '"Pet"'), ('"wild"', '"renamed"')):
        pets.write_text(mended.replace(old, new))
        with pytest.raises(InputError, match="holds another run"):
            run_scenario(pets, transport="memory", out=tmp_path / "run")
    assert (tmp_path / "run" / "result.json").read_text() == summary


def test_a_reference_may_run_either_way_but_not_name_other_ontologies(pets):
    home, zoo = "http://example.org/home#", "http://example.org/zoo#"
    extend(pets.parent / "home.ttl", "".join(f"\nit:a{n} a :Flyer ." for n in range(1, 80, 2)))
    pets.write_text(pets.read_text().replace('class = "Pet"', 'command = "align"\nreference = "known.rdf"'))
    for pair, namespaces in ((("Flyer", "Bird"), (home, zoo)), (("Bird", "Flyer"), (zoo, home))):
        write_pairs(pets.parent / "known.rdf", [pair], *namespaces)
        score = run_scenario(pets, transport="memory")["checks"]["reference"]
        assert score["recall"] == 1 and list(score) == ["correct", "found", "expected", "precision", "recall", "f1"]
    write_pairs(pets.parent / "known.rdf", [("Flyer", "Bird")], "http://example.org/house#", zoo)
    with pytest.raises(InputError, match=re.escape("the reference uses the namespace http://example.org/house#")):
        run_scenario(pets, transport="memory")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("teacher =", "teachr =", "steps 1: unknown key teachr; did you mean teacher?"),
        ('class = "Pet"', "", "steps 1: teach needs the key class"),
        ('class = "Pet"', 'class = "Pet"\nvotes = 3', "teach does not take the key votes"),
        ('class = "Pet"', 'class = "Pet"\nthreshold = 5', "steps 1, threshold: should be less than 1, not 5"),
        ('class = "Pet"', 'class = "Pet"\nexpect = "Mamal"', "step pets: expect: "),
        ('"Pet"', '"Pets"', "pets, step pets: "),
        ('"Pet"', "Pet", "is not valid TOML"),
        ("zoo.ttl", "absent.ttl", "absent.ttl"),
        ('name = "pets"', 'name = "../pets"', "steps 1, name: "),
        ('title = "Pets"', "format = 2", "format: should be 1, not 2"),
        ("[[steps]]", "[steps]", "write [[steps]], with two pairs of brackets"),
        ("zoo.ttl", "zoo\\u0000.ttl", "steps 1: learner holds a null character"),
    ],
)
def test_a_slip_is_named(pets, old, new, message):
    pets.write_text(pets.read_text().replace(old, new))
    with pytest.raises(InputError, match=re.escape(message)):
        run_scenario(pets, transport="memory")


def test_near_names_are_suggested():
    with pytest.raises(InputError, match="did you mean restaurant"):
        open_scenario("resturant")
    with pytest.raises(InputError, match="did you mean owner-teaches"):
        open_scenario("restaurant").steps("owner")


@pytest.mark.parametrize(
    "table",
    [
        "id,topic,year,code,authors\nb 1,C,1978,007,Kernighan # 1 / Ritchie\nb2,C++,1985,12,?\n"
        "b3,R &amp; S,,,Ritchie\n",
        "My books\r\n\r\nTopic;ID;Year;Code;Authors\r\nC;b 1;1978;007;Kernighan # 1/Ritchie\r\n;;;;\r\n"
        "C++;b2;1985.5;12\r\nR & S;b3;;;Ritchie\r\n",
    ],
)
def test_records_become_an_ontology(pets, table):
    (pets.parent / "books.csv").write_text(table)
    kb = load(open_scenario(extend(pets, RECORDS)).file("books"))

    def named(text):
        return [kb.index.individuals[n].rsplit("/")[-1] for n in members(kb.index, parse(text, kb.vocabulary))]

    assert named("Record") == ["b%201", "b2", "b3"]
    assert (named("C"), named("'C++'"), named("'R & S'")) == (["b%201"], ["b2"], ["b3"])
    assert named("year some xsd:decimal[> 1980]") == ["b2"]
    assert named('code value "007"') == ["b%201"]
    assert named("Writer") == ["Kernighan_%23_1", "Ritchie"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,topic,code,authors\n1,C,2,A\n", "has no columns named year"),
        ("id,topic,year,code,authors\n", "has no rows"),
        ("id,topic,year,code,authors\n1,Writer,1978,2,A\n", "Writer, in the column topic, already names"),
        ("id,topic,year,code,authors\n,C,1978,2,A\n", "line 2: the row has no id"),
        ("id,topic,year,code,authors\n1,C,1978,2,A,B\n", "line 2: the row has more cells than the header"),
    ],
)
def test_a_bad_table_is_named(pets, table, message):
    (pets.parent / "books.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        open_scenario(extend(pets, RECORDS)).file("books")
