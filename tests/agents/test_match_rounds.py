"""Two agents with no common key find their shared individuals by match keys."""

import base64
import csv
import json
import random
import zlib

import pytest

from ostend.agents import Settings, Syllabus
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.replay import replay
from ostend.agents.sessions import learner_session, teacher_session
from ostend.base.errors import InputError
from ostend.linking.match_keys import MatchKeys
from ostend.protocols import Message
from ostend.protocols.errors import PeerFault
from ostend.protocols.messages import Meet
from support.dialogues import LEARNER, TEACHER, lines, pair, papers
from support.two_agents import Agents

AUTO = Settings(link="auto")


def word(rng):
    return "".join(rng.choice("bdfgklmnprst") + rng.choice("aeiou") for _ in range(4))


def people(folder):
    """People 20 to 59 are shared. The learner spells and splits their values in its own way, and lacks some."""
    rng, ours, theirs = random.Random(0), [], []
    for n in range(80):
        first, last, street = word(rng).title(), word(rng).title(), word(rng)
        day, month, year, phone = (
            rng.randint(13, 28),
            rng.randint(1, 12),
            rng.randint(1940, 2000),
            rng.getrandbits(30),
        )
        if n < 60:
            ours.append(f':t{n} a :Person ; :first "{first}" ; :last "{last}" ; :street "{street} road" .')
            ours.append(f':t{n} :born "{year}-{month:02}-{day}" ; :phone "555-{phone}" ; :owns :pet{n} .')
            ours.append(f':pet{n} rdfs:label "{street[::-1]} cat" .' + f":t{n} a :Vip ." * (n % 3 == 0))
        if n >= 20:
            theirs.append(f':l{n} a :Human ; :name "{last.upper()}, {first}" ; :birthday "{day}/{month}/{year}" .')
            theirs.append(f':l{n} :tel "555/{phone}" .' * (n % 2) + f':l{n} :address "{street} Road" .')
            theirs.append(f':l{n} :feeds :animal{n} . :animal{n} rdfs:label "{street[::-1]} chat" .')
            theirs.append(f":l{n} a :Gold ." * (n % 3 == 0))
    return pair(folder, "\n".join(ours), "\n".join(theirs))


def links(folder):
    with (folder / "links.tsv").open() as file:
        return {row["teacher"]: row["learner"] for row in csv.DictReader(file, delimiter="\t")}


def test_each_side_gets_its_links_and_no_value_or_name_is_sent(tmp_path):
    teacher, learner = people(tmp_path)
    with (
        teacher_session(teacher, Syllabus(teacher, AUTO).offer("Vip"), tmp_path / "t") as one,
        learner_session(learner, AUTO, tmp_path / "l") as other,
    ):
        converse_in_memory(one.party, other.party)
        result, taught = other.finish(), one.finish()
    assert (result.status, result.definition, taught.summary.shared) == ("agreed", "Gold", 80)
    ours, theirs = links(tmp_path / "t"), links(tmp_path / "l")
    kinds = (("t", "l"), ("pet", "animal"))
    assert {iri: theirs[name] for iri, name in ours.items()} == {
        f"{TEACHER}{a}{n}": f"{LEARNER}{b}{n}" for n in range(20, 60) for a, b in kinds
    }
    said = [message["content"] for message in lines(tmp_path / "t/dialogue.jsonl")]
    documents = [zlib.decompress(base64.b64decode(each.pop("data"))).decode() for each in said if "data" in each]
    text = json.dumps([{k: v for k, v in each.items() if k not in ("points", "tags")} for each in said] + documents)
    assert not any(secret in text.lower() for secret in (word(random.Random(0)), "road", "#t2", "#l2", "555-"))
    accounts = [json.loads((tmp_path / side / "disclosed.json").read_text()) for side in "tl"]
    assert accounts[0] == accounts[1]
    assert accounts[0]["teacher"]["unshared_matched"] == accounts[0]["learner"]["unshared_matched"] == 0
    assert accounts[0]["learner"]["keys"] == accounts[0]["learner"]["hidden_keys"] > 120
    assert replay(tmp_path / "l") == len(said)


def test_a_key_that_fits_two_strangers_links_neither_and_is_accounted_for(tmp_path):
    both = ':a a :C ; :v "harriet vane", "bloomsbury square" .'
    ours = both + ':b :v "wimseyandbunterdetectives", "piccadillyonehundredandten" .'
    theirs = both.replace(":a", ":x") + ':y :v "wimseyandbunterdetectives" . :z :v "piccadillyonehundredandten" .'
    told = Agents(tmp_path, pair(tmp_path, ours, theirs), "C", AUTO).talk().teacher.conversation.disclosure
    assert (told.shared, told.unshared_matched("teacher"), told.unshared_matched("learner")) == (1, 1, 2)


def test_fields_that_relatives_share_give_no_key(tmp_path):
    rng, facts = random.Random(1), []
    for home in range(120):
        family, street, town = word(rng), word(rng), word(rng)
        for n in range(1 + home % 2):
            facts.append(f':p{2 * home + n} :given "{word(rng)}" ; :family "{family}" ; :at "{street}", "{town}" .')
    keys = MatchKeys(pair(tmp_path, "\n".join(facts), ":a a :C .")[0].vocabulary)
    made = [key for number in range(3) for key in keys.of_round(number, {}) if key.startswith("=")]
    assert len(made) > 180 and all(TEACHER + "given" in keys.properties_in_all([key]) for key in made)


@pytest.mark.parametrize("stop", [2, 13, 27])
def test_a_meeting_that_is_cut_in_any_round_goes_on_where_it_was(tmp_path, stop):
    kbs = people(tmp_path)
    cut = Agents(tmp_path, kbs, "Vip", AUTO)
    message = cut.until("meet", "teacher")
    while message.seq < stop:
        message = (cut.learner if message.sender == "teacher" else cut.teacher).receive(message)
    assert cut.teacher.conversation.offer is None
    before, resumed = cut.texts(), Agents(tmp_path, kbs, "Vip", AUTO).talk()
    assert all(
        text.startswith(start) and "restart" not in text
        for start, text in zip(before, resumed.texts(), strict=True)
    )
    assert (resumed.learning.findings()[0].definition, len(links(tmp_path / "learner"))) == ("Gold", 80)


@pytest.mark.parametrize("settings", [(AUTO, Settings()), (Settings(), AUTO)])
def test_both_owners_must_ask_for_it(tmp_path, settings):
    agents = Agents(tmp_path, papers(tmp_path), "Accepted", *settings).talk()
    with pytest.raises(InputError, match="give both the same link"):
        agents.learning.findings()
    assert agents.teacher.conversation.disclosure.hidden == {"teacher": 0, "learner": 0}


def test_equal_iris_are_links_and_the_open_mode_has_none(tmp_path):
    kbs = papers(tmp_path)
    assert len(Agents(tmp_path, kbs, "Accepted", AUTO).talk().learning.shared) == 60
    with pytest.raises(InputError, match="needs the meeting"):
        Syllabus(kbs[0], Settings(link="auto", open_names=True))


def test_an_exact_meeting_has_no_second_round(tmp_path):
    agents = Agents(tmp_path, papers(tmp_path), "Accepted")
    offer = agents.until("offer", "teacher")
    with pytest.raises(PeerFault, match="only a meeting by match keys"):
        agents.learner.receive(Message.of(offer.seq, "teacher", Meet(salt=offer.content.salt)))


def test_names_that_differ_only_in_common_words_share_a_key(tmp_path):
    rng = random.Random(2)
    names = [f"{word(rng)} {word(rng)}" for _ in range(60)]
    ours, theirs = (
        "\n".join(f':f{n} :name "{name} {form}" .' for n, name in enumerate(names))
        for form in ("Ltd", "Limited UK")
    )
    first, second = (MatchKeys(side.vocabulary).of_round(2, {}) for side in pair(tmp_path, ours, theirs))
    assert len({first[key] for key in first.keys() & second.keys()}) == 60
