import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from ostend.agents import Settings, Syllabus, align, teach
from ostend.agents.in_memory import converse_in_memory, introduced
from ostend.agents.session import meeting
from ostend.agents.session.ledger import Ledger
from ostend.agents.teacher.answers import Responder
from ostend.base.errors import InputError
from ostend.protocols import Message, PeerFault, decode, payloads
from ostend.protocols.intersection import proof
from ostend.protocols.messages import MoreExamples, Offer, Proposal, Shared, Survey
from ostend.protocols.payloads import Listing, Listings, Matches, OutlineEntry, paged
from ostend.runs.schema import DisclosureFile
from support.dialogues import SHARED, TEACHER, each, iris, lines, pair, papers
from support.two_agents import PLAIN, Agents


def disclosed(party):
    return DisclosureFile.of(party.conversation).to_json()


def pets(folder, shared=12, size=40):
    """Each side has `size` pets, the even ones cats, and `shared` of them are the same."""
    ours, theirs = range(size), range(size - shared, 2 * size - shared)
    return pair(
        folder,
        "".join(f"i:x{n} a :{'Dog' if n % 2 else 'Cat'} ." for n in ours),
        "".join(f"i:x{n} a :{'Cane' if n % 2 else 'Gatto'} ." for n in theirs),
    )


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(meeting, "KEYS_A_PAGE", 16)
    monkeypatch.setattr(payloads, "PACKED_BYTES", 12)


@pytest.mark.parametrize("shared", [8, 800])
def test_neither_transcript_holds_an_unshared_name(tmp_path, shared):
    agents = Agents(tmp_path, pets(tmp_path, shared, 800)).talk()
    [finding] = agents.learning.findings()
    assert (finding.status, finding.definition) == ("agreed", "Gatto")
    assert set() < agents.named() <= iris(range(800 - shared, 800))
    for text in agents.texts():
        assert not any(f'#x{n}"' in text for n in (*range(800 - shared), *range(800, 1600)))
    assert disclosed(agents.teacher) == disclosed(agents.learner)
    assert disclosed(agents.teacher)["shared"] == shared


@pytest.mark.parametrize("sizes", [(5, 50), (50, 5), (16, 32), (33, 16), (0, 20), (20, 0)])
def test_sides_of_unequal_size_meet(tmp_path, small_pages, sizes):
    kbs = pair(tmp_path, *(":Cat a owl:Class ." + each(range(size), "i:x{n} a :Cat .") for size in sizes))
    agents = Agents(tmp_path, kbs, {"outline": "all"}).talk()
    assert set(agents.teaching.shared.names) == set(agents.learning.shared.names) == iris(range(min(sizes)))


@pytest.mark.parametrize("subject", ["Cat", {"outline": "offered"}])
def test_with_nothing_shared_nothing_is_disclosed(tmp_path, subject):
    agents = Agents(tmp_path, pets(tmp_path, 0), subject).talk()
    for result in (agents.learning.findings, agents.teaching.summary):
        with pytest.raises(InputError, match="share no individuals"):
            result()
    assert not any("example.org" in text or '"survey"' in text for text in agents.texts())
    account = disclosed(agents.teacher)
    assert account["teacher"] == {
        "keys": 40,
        "hidden_keys": 40,
        "entities": 0,
        "labels": 0,
        "implied": 0,
        "named": [],
    }
    assert account["learner"] == {"keys": 40, "hidden_keys": 40, "guesses": 0}


@pytest.mark.parametrize("side", ["teacher", "learner"])
@pytest.mark.parametrize(
    ("bounds", "why"), [({"least_shared": 13}, "at least 13"), ({"most_shared": 11}, "at most 11")]
)
def test_either_side_can_bound_the_overlap_and_try_again(tmp_path, side, bounds, why):
    kbs = pets(tmp_path)
    settings = [Settings(**bounds) if each == side else PLAIN for each in ("teacher", "learner")]
    agents = Agents(tmp_path, kbs, "Cat", *settings).talk()
    with pytest.raises(InputError, match=f"the {side} refused: .*12 individuals are shared.*{why}"):
        agents.teaching.summary()
    assert "example.org" not in agents.texts()[0]
    assert (agents.teaching.shared, side == "learner" and '"type":"shared"' in agents.texts()[0]) == (None, False)
    again = Agents(tmp_path, kbs, "Cat", Settings(least_shared=12, most_shared=12)).talk()
    assert again.learning.findings()[0].definition == "Gatto"


@pytest.mark.parametrize("link", ["local-name", "key:tag=id", "whole.csv", "short.csv"])
def test_every_link_mode_meets_as_one_process_would(tmp_path, link):
    learners = ":b{n}" if link.endswith("csv") else ":a{n}"
    kbs = pair(
        tmp_path,
        each(range(8), ':a{n} a :Cat ; :tag "Pet {n}" .') + each(range(8, 14), ':a{n} a :Dog ; :tag "Pet {n}" .'),
        each(range(2, 8), learners + ' a :Gatto ; :id "pet {n}" .')
        + each(range(8, 20), learners + ' a :Cane ; :id "pet {n}" .'),
    )
    (tmp_path / "whole.csv").write_text(each(range(2, 20), TEACHER + "a{n},b{n}"))
    (tmp_path / "short.csv").write_text(each(range(2, 10), "a{n},b{n}") + each(range(10, 20), "t:a{n},b{n}"))
    learning = Settings(link=tmp_path / link if link.endswith("csv") else link)
    agents = Agents(tmp_path, kbs, "Cat", PLAIN if link.endswith("csv") else learning, learning).talk()
    [finding], direct = agents.learning.findings(), teach(*kbs, "Cat", learning, transport="memory").finding
    assert (len(agents.learning.shared), len(agents.teaching.shared)) == (12, 12)
    assert (finding.definition, finding.status, finding.labels) == ("Gatto", "agreed", direct.labels)


def test_an_individual_with_many_keys_has_one_name_and_a_doubtful_one_none(tmp_path):
    labels = ", ".join(f'"pet {{n}} {word}"' for word in "abcdefghijkl")
    kbs = pair(
        tmp_path,
        each(range(6), f":a{{n}} a :Cat ; :tag {labels} .")
        + each(range(6, 12), f":a{{n}} a :Dog ; :tag {labels} ."),
        each(range(6), ':b{n} a :Gatto ; :id "pet {n} k", "pet {n} l" .')
        + each(range(6, 12), ':b{n} a :Cane ; :id "pet {n} l" .')
        + ':other a :Cane ; :id "pet 0 a" .',
    )
    settings = Settings(link="key:tag=id")
    agents = Agents(tmp_path, kbs, "Cat", settings).talk()
    assert len(agents.named()) <= 11 == len(agents.learning.shared)
    assert sorted(agents.teaching.shared.names) == sorted(agents.learning.shared.names)
    assert sorted(agents.teaching.shared.names) == sorted(
        Syllabus(kbs[0], settings).meet(kbs[1].vocabulary).teacher.names
    )
    assert agents.learning.findings()[0].definition == "Gatto"


@pytest.mark.parametrize("settings", [PLAIN, Settings(open_names=True)], ids=["met", "open"])
@pytest.mark.parametrize("seed", range(3))
def test_pairs_with_nine_spellings_are_all_taught(tmp_path, settings, seed):
    aliases = "i:{0}{{n}} owl:sameAs <http://a.example/{0}{{n}}>, <http://b.example/{0}{{n}}> ."
    kbs = pair(
        tmp_path,
        each(range(20), "i:p{n} :created i:b{n} .") + each(range(10), aliases.format("p") + aliases.format("b")),
        each(range(10), "i:p{n} :painted i:b{n} .") + each(range(10, 20), "i:p{n} :wrote i:b{n} ."),
    )
    result = teach(*kbs, "created", replace(settings, seed=seed), transport="memory")
    assert (result.status, result.definition) == ("agreed", "painted or wrote")


def test_in_the_open_the_examples_are_exhausted_only_after_a_members_last_name(tmp_path):
    kbs = pair(tmp_path, "i:a a :Cat ; owl:sameAs i:b, i:c .", "i:c a :Gatto .")
    syllabus = Syllabus(kbs[0], Settings(open_names=True)).offer("Cat")
    answers = Responder(syllabus, syllabus.lessons[0], None, np.random.default_rng(0))
    pages = [answers.answer(MoreExamples(count=2)) for _ in range(2)]
    assert [(len(page.members), page.exhausted) for page in pages] == [(2, False), (1, True)]


def test_secrets_come_from_the_system_and_are_private(tmp_path):
    kbs = pets(tmp_path)
    first, second = (Agents(tmp_path / name, kbs).talk() for name in "ab")
    assert first.texts() != second.texts()
    assert first.named() == second.named()
    for own in first.folders:
        assert (own / "meeting.json").stat().st_mode & 0o077 == 0
        kept = json.loads((own / "meeting.json").read_text())
        assert kept["secret"] not in first.texts()[0]
        assert set(kept["shared"]) == iris(range(28, 40))


@pytest.mark.parametrize("subject", ["Cat", {"outline": "all"}], ids=["lesson", "survey"])
def test_a_kill_at_any_message_resumes_to_the_same_transcript(tmp_path, small_pages, monkeypatch, subject):
    monkeypatch.setattr(payloads, "PACKED_BYTES", 60)
    kbs = pets(tmp_path)
    whole = Agents(tmp_path / "whole", kbs, subject).talk()
    messages = whole.texts()[0].splitlines(keepends=True)
    assert '"more":true' in whole.texts()[0]
    for cut in range(len(messages) + 1):
        for lag in (0, 1):  # The side that did not say the last message may not have heard it.
            folder = shutil.copytree(tmp_path / "whole", tmp_path / f"{cut}-{lag}")
            speaker, listener = ("teacher", "learner")[:: 1 if cut % 2 else -1]
            (folder / speaker / "dialogue.jsonl").write_text("".join(messages[:cut]) + '{"version"')
            (folder / listener / "dialogue.jsonl").write_text("".join(messages[: max(cut - lag, 0)]))
            assert Agents(folder, kbs, subject).talk().texts() == whole.texts()


def test_a_lost_secret_means_meeting_again(tmp_path):
    kbs = pets(tmp_path)
    Agents(tmp_path, kbs).until("examples", "teacher")
    (tmp_path / "learner/meeting.json").unlink()
    agents = Agents(tmp_path, kbs).talk()
    assert agents.learning.findings()[0].definition == "Gatto"
    assert agents.texts()[0].count('"type":"meet"') == 2


def test_forged_replayed_and_altered_messages_change_nothing(tmp_path, small_pages):
    agents = Agents(tmp_path, pets(tmp_path))
    blinded = agents.until("blinded", "learner")
    points, zeros = blinded.content.points, "A" * 43 + "="

    def refused(party, message, why, **changes):
        before = agents.texts(), disclosed(party)
        with pytest.raises(PeerFault, match=why):
            party.receive(Message.of(message.seq, message.sender, message.content.model_copy(update=changes)))
        assert (agents.texts(), disclosed(party)) == before

    refused(agents.teacher, blinded, "no element", points="/" * 44 + points[44:])
    refused(agents.teacher, blinded, "no element", points=zeros)
    refused(agents.teacher, blinded, "3 keys remain", total=3)
    refused(agents.teacher, blinded, "has 0", points="")
    refused(agents.teacher, Message.of(1, "learner", Shared(count=1, data="AAAA")), "must wait")
    evaluated = agents.teacher.receive(blinded)
    refused(agents.learner, evaluated, "must be evaluated", points="")
    refused(agents.learner, Message.of(2, "teacher", Offer(iri="urn:early")), "out of turn")
    refused(agents.learner, blinded, "talks only to a teacher")
    following = agents.learner.receive(evaluated)
    refused(agents.teacher, following, "must stay the same", total=41)
    assert (agents.teacher.receive(blinded), agents.learner.receive(evaluated)) == (None, None)
    assert agents.talk().learning.findings()[0].definition == "Gatto"


@pytest.mark.parametrize(
    "data",
    [
        paged(Matches(positions=[0] + [1] * 39, proof=proof(sorted(iris(range(28, 40))))))[0],
        paged(Matches(positions=[99], proof=proof([])))[0],
        "AAAA",
    ],
    ids=["all", "out of range", "rubbish"],
)
def test_a_learner_that_claims_individuals_it_lacks_is_told_none(tmp_path, data):
    agents = Agents(tmp_path, pets(tmp_path))
    honest = agents.until("shared", "learner")
    answer = agents.teacher.receive(Message.of(honest.seq, "learner", Shared(count=40, data=data)))
    assert answer.content.type == "refusal"
    assert "example.org" not in agents.texts()[0]


def test_matches_that_unpack_to_more_than_the_keys_could_need_are_refused_unread(tmp_path):
    agents = Agents(tmp_path, pets(tmp_path))
    [data] = paged(Matches(positions=[0] * 10_000))
    seq = agents.until("shared", "learner").seq
    answer = agents.teacher.receive(Message.of(seq, "learner", Shared(count=1, data=data)))
    assert "more than 3,560 bytes" in answer.content.reason


def test_a_message_that_would_be_too_long_for_the_transcript_is_refused(tmp_path):
    agents = Agents(tmp_path, papers(tmp_path), "Accepted")
    seq = agents.until("sample-request", "learner").seq
    long = Message.of(seq, "learner", Proposal(members=tuple(f"{n}{'é' * 1000}" for n in range(50))))
    with pytest.raises(PeerFault, match="larger than the limit"):
        agents.teacher.receive(decode(long.model_dump_json()))
    assert agents.talk().learning.findings()[0].status == "agreed"


@pytest.mark.parametrize(
    "listing",
    [
        Listing(entity=OutlineEntry.model_construct(iri="", kind="property"), subjects=[0], objects=[1]),
        Listing(entity=OutlineEntry(iri="urn:p", kind="property"), subjects=[0], objects=[12]),
        Listing(entity=OutlineEntry(iri="urn:c", kind="class"), subjects=[0], objects=[1]),
    ],
    ids=["no IRI", "not shared", "a class of pairs"],
)
def test_a_malformed_survey_is_refused(tmp_path, listing):
    agents = Agents(tmp_path, pets(tmp_path), {"outline": "offered"})
    survey = Survey(entities=1, labels=1, data=paged(Listings(listings=[listing]))[0])
    answer = agents.learner.receive(Message.of(agents.until("survey", "teacher").seq, "teacher", survey))
    assert answer.content.type == "refusal"


def test_the_open_mode_needs_the_learners_consent_and_speaks_version_1(tmp_path):
    kbs, in_the_open = pets(tmp_path), Settings(open_names=True)
    refusing = Agents(tmp_path / "a", kbs, "Cat", in_the_open, PLAIN).talk()
    with pytest.raises(InputError, match="open_names=True"):
        refusing.teaching.summary()
    assert not refusing.named()
    willing = Agents(tmp_path / "b", kbs, "Cat", in_the_open).talk()
    assert willing.learning.findings()[0].definition == "Gatto"
    assert {message["version"] for message in lines(tmp_path / "b/learner/dialogue.jsonl")} == {1}


def test_the_papers_method_is_open_unless_the_overlap_is_bounded(tmp_path):
    kbs = pets(tmp_path)
    assert Agents(tmp_path / "a", kbs, "Cat", Settings(method="paper")).talk().learning.shared is None
    bounded = Agents(tmp_path / "b", kbs, "Cat", Settings(method="paper", most_shared=5)).talk()
    assert disclosed(bounded.teacher)["refusal"]["by"] == "learner"
    assert not bounded.named()


def test_the_learners_cap_on_guesses_holds_across_conversations(tmp_path):
    kbs = papers(tmp_path, 600)
    guessed = 0
    for subject in ("Accepted", "Paper"):
        agents = Agents(tmp_path / subject, kbs, subject, guesses=Ledger(30, tmp_path / "guesses.txt")).talk()
        assert "cap on guesses" in agents.learning.findings()[0].reason
        guessed += disclosed(agents.teacher)["learner"]["guesses"]
    assert guessed == 30


def test_the_teacher_keeps_what_it_saw_beside_the_learners_claim(tmp_path):
    agents = Agents(tmp_path, papers(tmp_path, 600), "Accepted", Settings(questions="random")).talk()
    [taught] = agents.teaching.summary().lessons
    said = [message["content"] for message in lines(tmp_path / "teacher/dialogue.jsonl")]
    assert taught.status == "agreed"
    assert taught.seen.guesses == sum(len(c["members"] + c["non_members"]) for c in said if c["type"] == "proposal")
    assert taught.seen.wrong == sum(len(c["wrong"]) for c in said if c["type"] == "validation")
    assert 0 < taught.seen.right_in_a_row <= taught.seen.guesses - taught.seen.wrong


def library(folder):
    return pair(
        folder,
        ':Book rdfs:subClassOf :Work ; rdfs:label "book" . :Scroll a owl:Class ; rdfs:subClassOf :Work .'
        + each(range(10), 'i:x{n} a :Book ; :title "Secret {n}" ; :by i:p{n} .'),
        each(range(4, 20), "i:x{n} a :Libro .") + each(range(6), "i:p{n} a :Autore ."),
    )


def members_of(survey, kb, name, field="members"):
    items = getattr(survey, field)[TEACHER + name].tolist()
    ends = [divmod(item, 2**32) if name == "by" else (item,) for item in items]
    return {" ".join(kb.index.individuals[end].removeprefix(SHARED) for end in each) for each in ends}


def test_a_survey_lists_the_shared_members_of_what_is_offered(tmp_path, small_pages):
    kbs = library(tmp_path)
    survey = Agents(tmp_path, kbs, {"outline": "offered"}).talk().learning.survey
    entries = {entry.iri.removeprefix(TEACHER): entry for entry in survey.outline}
    assert set(entries) == {"Book", "Work", "by"}
    assert (entries["Book"].labels, entries["Book"].parents) == (("book",), (TEACHER + "Work",))
    assert members_of(survey, kbs[1], "Book") == {f"x{n}" for n in range(4, 10)}
    assert members_of(survey, kbs[1], "by") == {"x4 p4", "x5 p5"}
    assert (len(survey.shared), survey.holders, survey.withheld) == (12, {}, set())


def test_the_owner_chooses_how_much_is_outlined(tmp_path):
    kbs = library(tmp_path)
    bare = Agents(tmp_path / "none", kbs, {"outline": "none"}).talk().learning.survey
    assert [bool(entry.labels or entry.parents) for entry in bare.outline] == [False] * 3
    whole = Agents(tmp_path / "all", kbs, {"outline": "all", "holders": True}).talk().learning.survey
    assert {TEACHER + "Scroll", TEACHER + "title"} < {entry.iri for entry in whole.outline}
    assert members_of(whole, kbs[1], "title", "holders") == members_of(whole, kbs[1], "Book")
    assert TEACHER + "title" not in whole.members
    valued = Agents(tmp_path / "values", kbs, {"outline": "all", "allow_values": True}).talk().learning.survey
    assert np.array_equal(valued.members[TEACHER + "title"] >> 32, whole.holders[TEACHER + "title"])


def test_a_learner_gets_no_more_members_than_it_wants(tmp_path):
    agents = Agents(tmp_path, library(tmp_path), {"outline": "offered"}, PLAIN, Settings(max_labels=5)).talk()
    survey = agents.learning.survey
    assert {len(items) for items in survey.members.values()} == {2, 5}
    assert survey.samples.partial == survey.members.keys() - {TEACHER + "by"} and not survey.withheld


def test_a_list_that_is_longer_than_the_learner_wants_is_withheld_whole(tmp_path):
    result = align(*papers(tmp_path), Settings(max_labels=20))
    assert (result.status, result.summary.labels) == ("budget", 20)
    assert [(each.iri, each.status) for each in result.summary.untaught] == [(TEACHER + "Paper", "budget")]


def test_ontologies_with_no_individuals_are_outlined_when_the_owner_offers_all(tmp_path):
    kbs = pair(tmp_path, ":Book a owl:Class .", ":Libro a owl:Class .")
    *parties, direct = introduced(Syllabus(kbs[0], PLAIN).offer_everything(outline="all"), kbs[1].vocabulary)
    converse_in_memory(*parties)
    for role in (direct, Agents(tmp_path, kbs, {"outline": "all"}).talk().learning):
        assert ([entry.iri for entry in role.survey.outline], len(role.survey.shared)) == ([TEACHER + "Book"], 0)


def test_loading_libsodium_leaves_no_file_behind(tmp_path):
    program = "from ostend.protocols.intersection import Secret; Secret(b'seed').blinded(['key'])"
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
