"""What a learner keeps of its lessons."""

import json

import pytest

from ostend.agents import Settings, Syllabus, teach
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.sessions import learner_session, teacher_session
from ostend.base.errors import InputError
from ostend.ontologies.knowledge_base import load
from ostend.runs.memory import Memory
from support.agents import Agents, until
from support.dialogues import RESTAURANT, SHARED, TEACHER, each, iris, write
from support.prosody import Prosody
from support.requirements import program
from support.runs import command, log

COUNT = 600
EVEN, THIRDS, SIXTHS = (range(0, COUNT, step) for step in (2, 3, 6))
FACTS = (
    each(range(COUNT), "i:x{n} a :Meal .")
    + each(EVEN, "i:x{n} a :Even .")
    + each(THIRDS, "i:x{n} a :Third .")
    + each(range(0, COUNT, 5), "i:x{n} a :Fifth .")
)


def teacher_of(folder, members):
    folder.mkdir(exist_ok=True)
    facts = each(range(COUNT), "i:x{n} a :Dish .") + each(members, "i:x{n} a :HighQuality .")
    return write(folder, "teacher", f"<{TEACHER}> a owl:Ontology . {facts}")


def members(kb, name):
    iri = kb.vocabulary.find(name, "class")
    return {individual for individual, at in kb.index.ids.items() if kb.index.instances(iri)[at]}


def lesson(teacher, learner, out=None, **settings):
    return teach(teacher, learner, "HighQuality", Settings(**settings), transport="memory", out=out)


@pytest.fixture
def learner(tmp_path):
    return write(tmp_path, "learner", FACTS)


def test_the_ontology_records_the_word_the_teacher_and_the_labels(tmp_path, learner):
    result = lesson(teacher_of(tmp_path, SIXTHS), learner, tmp_path / "run")
    recorded = load(tmp_path / "run/ontology.ttl").annotations[result.new_class]
    assert recorded["word"] == (TEACHER + "HighQuality",) and recorded["teacher"] == (TEACHER,)
    assert set(recorded["member"]) <= iris(SIXTHS) and iris(SIXTHS).isdisjoint(recorded["nonMember"])
    assert len(recorded["member"]) + len(recorded["nonMember"]) >= result.finding.labels
    assert SHARED + "x" not in (tmp_path / "run/definition.ttl").read_text()


def test_two_teachers_meanings_of_one_iri_stay_two_classes(tmp_path, learner):
    taught = {"even": EVEN, "thirds": THIRDS}
    results = [lesson(teacher_of(tmp_path / n, m), learner, tmp_path / n / "run") for n, m in taught.items()]
    both = load([tmp_path / name / "run/ontology.ttl" for name in taught])
    assert [members(both, result.new_class) for result in results] == [iris(EVEN), iris(THIRDS)]
    with pytest.raises(InputError, match="ambiguous"):
        members(both, "HighQuality")


def test_a_class_taught_again_is_known_and_only_checked(tmp_path):
    teacher, learner = RESTAURANT / "owner.ttl", RESTAURANT / "dietician.ttl"
    first = lesson(teacher, learner, tmp_path / "first")
    again = lesson(teacher, tmp_path / "first/ontology.ttl", tmp_path / "again")
    assert (again.status, again.new_class, again.finding.rounds) == ("known", first.new_class, 1)
    assert again.finding.labels < first.finding.labels
    assert load(tmp_path / "again/ontology.ttl").index.classes == first.kb.index.classes


def test_a_changed_meaning_is_added_beside_the_old_one_unless_it_is_to_be_revised(tmp_path, learner):
    first = lesson(teacher_of(tmp_path, EVEN), learner, tmp_path / "first")
    arguments = teacher_of(tmp_path / "later", SIXTHS), tmp_path / "first/ontology.ttl"
    beside = lesson(*arguments)
    assert members(beside.kb, first.new_class) == iris(EVEN) and members(beside.kb, beside.new_class) == iris(
        SIXTHS
    )
    assert any("revise=True" in note for note in beside.summary.notes)
    revised = lesson(*arguments, tmp_path / "revised", revise=True)
    assert revised.new_class == first.new_class
    assert members(load(tmp_path / "revised/ontology.ttl"), "HighQuality") == iris(SIXTHS)


def test_the_learners_own_class_is_revised_in_the_copy_and_the_new_meaning_is_taught_on(tmp_path, learner):
    (tmp_path / "own").mkdir()
    own = write(tmp_path / "own", "learner", FACTS + "t:HighQuality owl:equivalentClass :Even .")
    before, teacher = own.read_bytes(), teacher_of(tmp_path, SIXTHS)
    done = command(
        "teach", teacher, own, "HighQuality", "--revise", "--transport", "memory", "--out", tmp_path / "run"
    )
    assert done.code == 0 and own.read_bytes() == before
    assert members(load(tmp_path / "run/ontology.ttl"), "Even") == iris(EVEN)
    assert set(lesson(tmp_path / "run/ontology.ttl", learner).members) == iris(SIXTHS)


def test_a_word_keeps_its_name_from_hop_to_hop(tmp_path, learner):
    teacher = teacher_of(tmp_path, SIXTHS)
    for hop in range(3):
        result = lesson(teacher, learner, tmp_path / f"hop{hop}")
        teacher = tmp_path / f"hop{hop}/ontology.ttl"
        assert result.new_class.endswith("#LearnedHighQuality")
    assert members(load(teacher), "HighQuality") == iris(SIXTHS)


def test_an_agent_has_its_lessons_after_a_restart(tmp_path, learner):
    kb, out = load(teacher_of(tmp_path, SIXTHS)), tmp_path / "out"

    def converse(peer):
        memory, folder, settings = Memory(load(learner), out), out / peer, Settings()
        with (
            teacher_session(kb, Syllabus(kb, settings).offer("HighQuality"), None) as one,
            learner_session(memory.before(folder), settings, folder, teacher=peer, keep=memory.keep) as other,
        ):
            converse_in_memory(one.party, other.party)
            return other.finish()

    first, second = converse("ann"), converse("bob")
    assert (first.status, second.status, second.new_class) == ("agreed", "known", first.new_class)
    recorded = load(out / "ontology.ttl").annotations[first.new_class]
    assert recorded["teacher"] == ("ann", "bob") and recorded["member"]
    assert log("replay", out / "ann").code == log("replay", out / "bob").code == 0
    (out / "memory.jsonl").write_text('{"iri": 3}\n')
    with pytest.raises(InputError, match=r"memory\.jsonl, line 1 is damaged"):
        Memory(load(learner), out)


@pytest.mark.slow
def test_a_staying_agent_that_was_killed_knows_the_class_that_it_was_taught(tmp_path, learner):
    program("prosody")
    (tmp_path / "server").mkdir()
    teacher, out = teacher_of(tmp_path, SIXTHS), tmp_path / "out"
    with Prosody(tmp_path / "server") as server, Agents(tmp_path) as agents:
        pupil, ann, bob = map(server.register, ("pupil", "ann", "bob"))
        statuses = []
        for count, jid in enumerate((ann, bob), start=1):
            staying = agents.start(server, pupil, "learner", learner, "--stay", "--peer", jid, "--out", out)
            teaching = agents.start(server, jid, "teacher", teacher, "HighQuality", "--peer", pupil, "--json")
            teaching.succeeds()
            until(lambda count=count: len(list(out.glob("*/*/result.json"))) == count)
            staying.kill()
            statuses.append(json.loads(teaching.stdout)["status"])
    (recorded,) = load(out / "ontology.ttl").annotations.values()
    assert statuses == ["agreed", "known"] and recorded["teacher"] == (ann, bob)
