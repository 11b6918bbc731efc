"""What a capped agent says depends only on the labels or guesses that its cap has counted."""

import json
import random
import shutil
from itertools import product

import numpy as np
import pytest

from ostend.agents import Settings, Syllabus
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.session.ledger import Allowance, Ledger
from ostend.agents.session.party import Party
from ostend.agents.sessions import learner_session, teacher_session
from ostend.agents.teacher.role import TeacherRole
from ostend.base.errors import InputError
from ostend.ontologies.model.literals import Literal
from ostend.ontologies.model.values import value_code
from ostend.protocols import Message
from ostend.protocols.messages import (
    MoreExamples,
    MoreMembers,
    Outcome,
    Proposal,
    Reply,
    SampleRequest,
    SurveyRequest,
)
from ostend.runs.schema import DisclosureFile
from support.dialogues import SHARED, TEACHER, each, pair, papers
from support.two_agents import PLAIN, Agents

PEOPLE = [f"x{n}" for n in range(5)]
FACTS = [
    *product("ABC", PEOPLE, [None]),
    *product("p", PEOPLE, PEOPLE),
    *product("v", PEOPLE, ("one", "two")),
]
VOCABULARY = """:A a owl:Class . :B a owl:Class . :C a owl:Class ; rdfs:label "third" .
    :p a owl:ObjectProperty ; rdfs:domain owl:Thing . :v a owl:DatatypeProperty .
    i:own a :A, :B ; :p i:own ; :v "one" .""" + each(range(5), "i:x{n} a owl:NamedIndividual .")
LEARNS = each(range(5), "i:x{n} a :Thing .") + 'i:x0 a :K ; :q i:x1 ; :w "one" . i:x2 a :K ; :q i:x3 .'
TAUGHT = {
    "class": "A",
    "survey": {"outline": "offered", "allow_values": True},
    "whole outline": {"outline": "all", "allow_values": True},
    "bare outline": {"outline": "none"},
    "property": "p",
    "lessons": {"allow_values": True},
}


def turtle(facts):
    def stated(entity, subject, other):
        if other is None:
            return f"i:{subject} a :{entity} ."
        return f"i:{subject} :p i:{other} ." if entity == "p" else f'i:{subject} :v "{other}" .'

    return VOCABULARY + "\n".join(stated(*fact) for fact in sorted(facts, key=str))


def counted(path):
    """The facts that a ledger has paid for, found by asking a copy that has nothing left."""
    spent = Ledger(0, shutil.copy(path, path.with_suffix(".copy")))

    def is_paid(entity, subject, other):
        ends = [subject, other] if entity == "p" else [subject]
        return spent.grant(TEACHER + entity, [" ".join(SHARED + end for end in ends)])

    return {fact for fact in FACTS if is_paid(*fact)}


def worlds(rng, run, folder, cap):
    """What a teacher says, and what one says that differs from it in every label that was not counted."""
    density = rng.choice([0, 0.2, 0.6])
    facts = {fact for fact in FACTS if rng.random() < density}
    first = run(folder / "first", facts, ledger := Ledger(cap, folder / "first.txt"))
    assert ledger.spent <= cap
    given = counted(folder / "first.txt")
    assert len({fact[:2] if fact[0] == "v" else fact for fact in given}) <= cap
    flipped = facts ^ (set(FACTS) - given)
    return first, run(folder / "second", flipped, Ledger(cap, folder / "second.txt")), ledger.spent


def with_fixed_secrets(folder):
    for side in ("teacher", "learner"):
        (folder / side).mkdir(parents=True)
        (folder / side / "meeting.json").write_text(
            json.dumps({"format": 1, "secret": side[0].encode().hex() * 32})
        )
    return folder


@pytest.mark.parametrize("mode", ["private", "open"])
@pytest.mark.parametrize("taught", TAUGHT)
@pytest.mark.parametrize("cap", [3, 12, 47])
def test_teachers_that_differ_only_in_labels_not_given_say_the_same(tmp_path, taught, cap, mode):
    settings = Settings(open_names=mode == "open", link="local-name" if cap == 12 else "iri")

    def run(folder, facts, ledger):
        kbs = pair(with_fixed_secrets(folder), turtle(facts), LEARNS)
        agents = Agents(folder, kbs, TAUGHT[taught], settings, labels=ledger).talk()
        return agents.texts(), DisclosureFile.of(agents.teacher.conversation).teacher

    (said, account), (other, _), spent = worlds(random.Random(f"{taught} {cap}"), run, tmp_path, cap)
    assert said == other
    assert account.labels + account.implied <= spent


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("share", ["", "0" * 32])
def test_no_order_of_requests_gets_round_the_cap(tmp_path, seed, share):
    subject, cap = "Apv"[seed % 3], [1, 2, 4, 6, 24, 30][seed // 3 % 6]

    def run(folder, facts, ledger):
        folder.mkdir()
        teacher, learner = pair(folder, turtle(facts), LEARNS)
        syllabus = Syllabus(teacher, PLAIN).offer(subject, allow_values=True)
        party, rng = (
            Party(TeacherRole(syllabus, ledger, met=syllabus.meet(learner.vocabulary))),
            random.Random(seed),
        )
        party.begin()

        def request():
            name, other = (SHARED + rng.choice(PEOPLE) for _ in range(2))
            guess = Proposal(members=((name, other) if subject == "p" else name,))
            count = rng.choice([1, 1, 2, 1000])
            draws = SampleRequest(audit=rng.randrange(3), count=count, share=share)
            return rng.choice([guess, MoreExamples(count=count), draws])

        requests = [Reply(known=False, count=1), *(request() for _ in range(15))]
        requests.append(Outcome(status="budget", labels=0, rounds=0))
        said = [party.last_sent]
        said += [party.receive(Message.of(2 * n + 1, "learner", each, 3)) for n, each in enumerate(requests)]
        return said, party.conversation.disclosure.totals

    (said, totals), (other, _), _ = worlds(random.Random(seed), run, tmp_path, cap)
    assert said == other
    # A label that a cut implied, and that is then asked for, is in both counts.
    assert subject == "v" or (max if share else sum)([totals["teacher"], totals["implied"]]) <= cap


@pytest.mark.parametrize("seed", range(18))
def test_no_requests_for_samples_get_round_the_cap(tmp_path, seed):
    cap = [2, 4, 7, 13, 19, 47][seed % 6]

    def run(folder, facts, ledger):
        folder.mkdir()
        teacher, learner = pair(folder, turtle(facts), LEARNS)
        syllabus = Syllabus(teacher, Settings(members=4)).offer_everything(**TAUGHT["whole outline"])
        party, rng = (
            Party(TeacherRole(syllabus, ledger, met=syllabus.meet(learner.vocabulary))),
            random.Random(seed),
        )
        party.begin()
        requests = [SurveyRequest(count=1, share=f"{seed:032x}")]
        requests += [MoreMembers(entities=(rng.randrange(5),), count=rng.randint(1, 6)) for _ in range(10)]
        said = [party.receive(Message.of(2 * n + 1, "learner", each, 3)) for n, each in enumerate(requests)]
        assert {message.content.type for message in said} == {"survey"}
        return said, party.conversation.disclosure.totals

    (said, totals), (other, _), spent = worlds(random.Random(seed), run, tmp_path, cap)
    assert said == other and totals["teacher"] + totals["implied"] <= spent


def test_a_complete_list_costs_a_label_for_every_shared_individual_once(tmp_path):
    kbs, path, everything = papers(tmp_path), tmp_path / "labels.txt", {"outline": "offered"}
    at_once = {"guesses": Ledger(1, tmp_path / "guesses.txt")}  # Such a learner takes the largest samples first.
    for name in ("first", "again"):
        agents = Agents(tmp_path / name, kbs, everything, labels=Ledger(60, path), **at_once).talk()
        account = DisclosureFile.of(agents.teacher.conversation).teacher
        assert (account.labels, account.implied, account.named) == (20, 40, [TEACHER + "Accepted"])
        assert agents.learning.survey.is_cut
        assert agents.teaching.summary().status == "budget"
    assert Ledger(60, path).spent == 60
    grown = Agents(tmp_path / "grown", papers(tmp_path, 63), everything, labels=Ledger(63, path), **at_once).talk()
    assert (len(grown.learning.survey.members[TEACHER + "Accepted"]), Ledger(60, path).spent) == (21, 63)


def test_each_further_value_of_an_individual_counts(tmp_path):
    kbs = pair(tmp_path, each(range(5), 'i:x{n} :v "one", "two" .'), LEARNS)
    for cap, told in ((9, 0), (10, 10)):
        ledger = Ledger(cap, tmp_path / f"{cap}.txt")
        agents = Agents(tmp_path / str(cap), kbs, TAUGHT["survey"], labels=ledger).talk()
        assert agents.learner.conversation.disclosure.totals["teacher"] == told
    code = value_code(Literal("one"), agents.learning.survey.salt)
    assert code in agents.learning.survey.members[TEACHER + "v"] % 2**32


def test_individuals_that_a_peer_declares_the_same_are_each_counted(tmp_path):
    teacher, _ = papers(tmp_path, 4)
    ledger = Ledger(3, tmp_path / "labels.txt")
    assert Allowance(ledger, teacher.index, np.arange(4)).grant("urn:c", "class", [0]) == 1
    assert Allowance(ledger, teacher.index, np.zeros(4, int)).grant("urn:c", "class", [0], whole=True) == 0
    assert Allowance(ledger, teacher.index, np.array([0, 0, 0, 3])).grant("urn:c", "class", [0, 3]) == 1


def test_a_capped_teacher_pays_for_everybody_up_to_the_cut(tmp_path):
    ledger = Ledger(500, tmp_path / "labels.txt")
    agents = Agents(tmp_path, papers(tmp_path, 3000), "Accepted", labels=ledger).talk()
    [finding] = agents.learning.findings()
    assert (finding.status, finding.definition) == ("agreed", "decision some Yes")
    assert finding.audit.recall.draws >= 59
    assert finding.disclosed["teacher"] + finding.disclosed["implied"] == ledger.spent
    assert finding.labels < 100


@pytest.mark.parametrize(("subject", "definition"), [("Rare", "Raro"), ("knows", "conosce")])
def test_under_a_cap_the_learner_looks_for_members_among_its_own(tmp_path, subject, definition):
    ours = each(range(2000), "i:x{n} a :Person .") + each(range(12), "i:x7{n} a :Rare ; :knows i:x9{n} .")
    theirs = each(range(2000), "i:x{n} a :Persona ; :ama i:x1 .")
    theirs += each(range(12), "i:x7{n} a :Raro ; :conosce i:x9{n} .")
    ledger = Ledger(100, tmp_path / "labels.txt")
    [finding] = Agents(tmp_path, pair(tmp_path, ours, theirs), subject, labels=ledger).talk().learning.findings()
    assert (finding.status, finding.definition) == ("budget", definition)


@pytest.mark.parametrize("threshold", [None, 0])
def test_past_its_cap_a_learner_says_the_same_whatever_it_knows(tmp_path, threshold):
    taught = each(range(40), "i:x{n} a :Paper .") + each(range(0, 40, 5), "i:x{n} a :Accepted .")
    path, said = tmp_path / "guesses.txt", set()
    assert Ledger(2, path).grant(TEACHER + "Accepted", [SHARED + "x0", SHARED + "x5"]) == 2
    for number, facts in enumerate(("i:x{n} a :Good .", "i:x{n} a t:Accepted .", "i:x1 a :Odd .")):
        folder = with_fixed_secrets(tmp_path / str(number))
        kbs = pair(folder, taught, each(range(40), "i:x{n} a :Article .") + each(range(0, 40, 5), facts))
        agents = Agents(folder, kbs, "Accepted", Settings(threshold=threshold), guesses=Ledger(2, path)).talk()
        said.add(agents.texts()[0])
        assert number or agents.learning.findings()[0].definition == "Good"
    assert len(said) == 1


@pytest.mark.parametrize(("cap", "claim"), [(59, "budget"), (60, "agreed")])
def test_agreeing_with_a_complete_list_is_a_guess_about_everybody(tmp_path, cap, claim):
    ledger = Ledger(cap, tmp_path / "guesses.txt")
    agents = Agents(tmp_path, papers(tmp_path), "Accepted", Settings(threshold=0), guesses=ledger).talk()
    assert agents.learning.findings()[0].status == "agreed"
    assert agents.teaching.summary().status == claim


@pytest.mark.parametrize("side", ["labels", "guesses"])
def test_a_conversation_that_reached_a_cap_resumes_as_it_was(tmp_path, side):
    kbs = papers(tmp_path, 600)

    def agents(name):
        folder = tmp_path / name
        ledger = Ledger(33, tmp_path / f"{name}.txt")
        return Agents(folder if folder.exists() else with_fixed_secrets(folder), kbs, "Accepted", **{side: ledger})

    agents("cut").until("outcome", "learner")
    assert agents("cut").talk().texts() == agents("whole").talk().texts()


def test_a_ledger_of_the_first_version_keeps_its_count(tmp_path):
    path = tmp_path / "labels.txt"
    Ledger(5, path).grant("urn:c", ["urn:a", "urn:b"])
    path.write_text(path.read_text().replace("ostend ledger 2", "ostend ledger 1"))
    assert Ledger(3, path).grant("urn:c", ["urn:a", "urn:d", "urn:b", "urn:e"]) == 3
    with path.open("a") as file:
        file.write("list of nothing 3\n")
    with pytest.raises(InputError, match="damaged"):
        Ledger(3, path).grant("urn:c", ["urn:a"])


def test_a_conversation_keeps_the_salt_that_it_was_opened_with(tmp_path):
    teacher, learner = pair(tmp_path, *(each(range(9), f'i:x{{n}} :{name} "v{{n}}" .') for name in "vw"))
    syllabus = Syllabus(teacher, PLAIN).offer("v", allow_values=True)
    with teacher_session(teacher, syllabus.salted("abc"), tmp_path / "run") as first:
        first.party.begin()
    with (
        teacher_session(teacher, syllabus, tmp_path / "run") as one,
        learner_session(learner, PLAIN, None) as other,
    ):
        converse_in_memory(one.party, other.party)
        assert (other.finish().status, other.role.findings()[0].definition) == ("agreed", "w")
    assert (one.party.conversation.opened_at, one.party.conversation.opening.salt) == (0, "abc")
