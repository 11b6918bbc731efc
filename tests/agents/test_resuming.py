import shutil

import numpy as np
import pytest

from ostend.agents import Settings, Syllabus, teach
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.learner.role import LearnerRole
from ostend.agents.replay import replay
from ostend.agents.session.ledger import Ledger
from ostend.agents.session.party import Divergence, Party
from ostend.agents.teacher.role import TeacherRole
from ostend.base.errors import InputError, OstendError
from ostend.learner.validation import loop
from ostend.protocols import Conversation, Message, PeerFault, decode
from ostend.protocols.messages import Cancel, NotUnderstood, Sample
from ostend.runs.folder import claim
from ostend.runs.journal import Journal
from support.dialogues import SHARED, each, lines, pair, papers
from support.two_agents import PLAIN, Agents


def parties(teacher, learner, ledger=None, settings=None, subject="Accepted", transcript=None):
    syllabus = Syllabus(teacher, Settings()).offer(subject)
    met = syllabus.meet(learner.vocabulary)
    role = LearnerRole(learner.vocabulary, settings or Settings(), met=met)
    teaching = TeacherRole(syllabus, ledger, met=met)
    return Party(teaching, transcript), Party(role), role


def test_dropped_repeated_and_reordered_messages_change_nothing(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(12), "i:x{n} a :Accepted .") + each(range(12, 24), "i:x{n} a :Other ."),
        each(range(14), "i:x{n} a :Yes .") + each(range(14, 24), "i:x{n} a :No ."),
    )

    def outcome(schedule):
        teacher, learner, role = parties(*kbs)
        heard, in_flight, rng = {}, [], np.random.default_rng(schedule)
        teacher.begin()
        learner.begin()
        while not learner.closed:
            # Either side's timer fires; what it sends may be lost, linger, or arrive many times.
            if (sent := (teacher, learner)[rng.integers(2)].last_sent) is not None and rng.random() > 0.3:
                in_flight.append(sent)
            if in_flight and rng.random() > 0.2:
                position = rng.integers(len(in_flight))
                message = in_flight[position] if rng.random() < 0.3 else in_flight.pop(position)
                assert heard.setdefault(message.seq, message) == message
                (learner if message.sender == "teacher" else teacher).receive(message)
        [finding] = role.findings()
        return heard, finding.status, finding.definition, finding.labels, finding.disclosed

    first = outcome(0)
    assert len(first[0]) >= 7
    for schedule in range(1, 100):
        assert outcome(schedule) == first


def stored(folder):
    return {name: (folder / name).read_bytes() for name in ("dialogue.jsonl", "trace.jsonl", "definition.ttl")}


def test_a_run_cut_at_any_line_resumes_to_the_same_files(tmp_path):
    kbs = papers(tmp_path)
    whole = teach(*kbs, "Accepted", transport="memory", out=tmp_path / "whole")
    transcript = (tmp_path / "whole/dialogue.jsonl").read_text().splitlines(keepends=True)
    for cut in range(len(transcript) + 1):
        run = shutil.copytree(tmp_path / "whole", tmp_path / f"cut{cut}")
        (run / "result.json").unlink()
        (run / "definition.ttl").unlink()
        torn = "".join(transcript[cut:])[:25]
        (run / "dialogue.jsonl").write_text("".join(transcript[:cut]) + torn)
        resumed = teach(*kbs, "Accepted", transport="memory", out=run)
        assert resumed == whole
        assert stored(run) == stored(tmp_path / "whole")


def test_a_run_by_a_learner_that_asked_otherwise_resumes_with_every_label(tmp_path, monkeypatch):
    kbs = papers(tmp_path, 600)
    with monkeypatch.context() as older:
        older.setattr(loop, "OPENING_EXAMPLES", 4)
        older.setattr(loop, "QUESTIONS_A_ROUND", 6)
        teach(*kbs, "Accepted", transport="memory", out=tmp_path / "old")
    with pytest.raises(Divergence):
        replay(tmp_path / "old")
    transcript = (tmp_path / "old/dialogue.jsonl").read_text().splitlines(keepends=True)
    for cut in (2, 3, 4, 5, *range(len(transcript) - 3, len(transcript) + 1)):
        run = shutil.copytree(tmp_path / "old", tmp_path / f"cut{cut}")
        (run / "result.json").unlink()
        (run / "dialogue.jsonl").write_text("".join(transcript[:cut]))
        finding = teach(*kbs, "Accepted", transport="memory", out=run)
        assert (finding.status, finding.definition) == ("agreed", "decision some Yes")
        resumed = (run / "dialogue.jsonl").read_text().splitlines(keepends=True)
        assert resumed[:cut] == transcript[:cut]
        recorded = finding.kb.annotations[finding.new_class]
        kept = dict.fromkeys(recorded["member"], True) | dict.fromkeys(recorded["nonMember"], False)
        assert kept.items() >= labels_in(transcript[:cut]).items()
        assert finding.labels == len(labels_in(resumed))
        assert replay(run) == len(resumed)

    # From the restart on, it is again a run that ends as an undisturbed one would.
    before = stored(run)
    (run / "result.json").unlink()
    (run / "dialogue.jsonl").write_text("".join(resumed[:-4]))
    teach(*kbs, "Accepted", transport="memory", out=run)
    assert stored(run) == before


def labels_in(transcript):
    conversation = Conversation()
    for line in transcript:
        conversation.receive(decode(line))
    return {
        name: label for lesson in conversation.disclosure.lessons.values() for name, label in lesson.labels.items()
    }


def labels_of(finding):
    members, others = map(finding.names, (finding.evidence.positives, finding.evidence.negatives))
    return dict.fromkeys(members, True) | dict.fromkeys(others, False)


@pytest.mark.parametrize(
    ("kind", "sender"), [("examples", "teacher"), ("proposal", "learner"), ("sample", "teacher")]
)
def test_agents_that_began_in_version_1_meet_and_audit_afresh(tmp_path, kind, sender):
    kbs = papers(tmp_path, 900)
    old = Agents(tmp_path, kbs, "Accepted", Settings(open_names=True))
    old.until(kind, sender)
    earlier = max(old.texts(), key=len).splitlines()
    agents = Agents(tmp_path, kbs, "Accepted").talk()
    [finding] = agents.learning.findings()
    assert (finding.status, len(agents.learning.shared)) == ("agreed", 900)
    assert labels_of(finding).items() >= labels_in(earlier).items() != set()
    assert agents.texts()[0] == agents.texts()[1]
    said = [message["content"] for message in lines(tmp_path / "learner/dialogue.jsonl")]
    assert [content["type"] for content in said].count("meet") == 1
    samples = [tuple(content["members"]) for content in said if content["type"] == "sample"]
    assert len(set(samples)) == len(samples) > 1


def test_a_learner_whose_teacher_has_left_fits_the_labels_and_claims_no_audit(tmp_path):
    kbs = papers(tmp_path)
    Agents(tmp_path, kbs, "Accepted", Settings(open_names=True)).talk()
    agents = Agents(tmp_path, kbs, "Accepted", PLAIN)
    before = agents.texts()
    agents.teacher.begin()
    agents.learner.begin()
    assert agents.teacher.closed and agents.learner.closed and agents.texts() == before
    [finding], [taught] = agents.learning.findings(), agents.teaching.summary().lessons
    assert (finding.status, finding.definition, finding.audit) == ("budget", "decision some Yes", None)
    assert taught.status == "agreed"


def test_a_folder_with_another_run_is_left_alone(tmp_path):
    kbs = papers(tmp_path)
    teach(*kbs, "Accepted", transport="memory", out=tmp_path / "run")
    before = stored(tmp_path / "run")
    with pytest.raises(InputError, match=r"another run.*seed"):
        teach(*kbs, "Accepted", Settings(seed=1), transport="memory", out=tmp_path / "run")
    with pytest.raises(InputError, match=r"another run.*lessons"):
        teach(*kbs, "Paper", transport="memory", out=tmp_path / "run")
    assert stored(tmp_path / "run") == before


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    (tmp_path / "ontology.ttl").write_text("mine")
    with pytest.raises(InputError, match=r"already holds ontology\.ttl"):
        teach(*papers(tmp_path), "Accepted", transport="memory", out=tmp_path)
    assert (tmp_path / "ontology.ttl").read_text() == "mine"


def test_two_runs_cannot_share_a_folder(tmp_path):
    second = claim(tmp_path, "teach", {}, {}, 0)
    with claim(tmp_path, "teach", {}, {}, 0), pytest.raises(InputError, match="another ostend process"):
        second.__enter__()


def test_the_teachers_cap_holds_across_lessons_and_restarts(tmp_path):
    kbs = papers(tmp_path, 900)

    def labels(subject, transcript=None):
        teacher, learner, role = parties(*kbs, Ledger(50, tmp_path / "ledger"), None, subject, transcript)
        converse_in_memory(teacher, learner)
        assert role.findings()[0].status == "budget"
        return role.findings()[0].labels

    first = labels("Accepted", Journal(tmp_path / "dialogue.jsonl"))
    second = labels("Paper")
    assert 10 < first < 50  # The rest went on the non-members that its draws passed over.
    assert first + second <= Ledger(50, tmp_path / "ledger").spent == 50
    # Saying the same again discloses nothing new, so a replay of the first lesson still matches.
    resumed = parties(*kbs, Ledger(50, tmp_path / "ledger"), transcript=Journal(tmp_path / "dialogue.jsonl"))[0]
    resumed.begin()
    assert resumed.closed


def test_agents_that_link_differently_say_so(tmp_path):
    teacher, learner, role = parties(*papers(tmp_path), settings=Settings(link="local-name"))
    converse_in_memory(teacher, learner)
    with pytest.raises(InputError, match="by iri, and the learner by local-name"):
        role.findings()


def test_a_bad_message_changes_nothing_and_a_cancel_ends_it(tmp_path):
    teacher, learner, _ = parties(*papers(tmp_path))
    teacher.begin()
    learner.begin()
    reply = learner.receive(teacher.last_sent)
    with pytest.raises(PeerFault, match="out of turn"):
        learner.receive(Message.of(2, "teacher", Sample(members=("x",))))
    assert learner.receive(Message.of(7, "teacher", NotUnderstood(reason="about some other message"))) is None
    assert learner.receive(teacher.receive(reply)).seq == 3
    with pytest.raises(OstendError, match="the teacher cancelled") as raised:
        learner.receive(Message.of(0, "teacher", Cancel(reason="\x1b[2J")))
    assert "\x1b" not in str(raised.value)


@pytest.mark.parametrize("link", ["iri", "links.csv"])
def test_two_agents_keep_every_label_when_the_learner_has_changed(tmp_path, monkeypatch, link):
    kbs = papers(tmp_path, 300)
    (tmp_path / "links.csv").write_text("".join(f"i:x{n},x{n}\n" for n in range(300)))
    learning = Settings(link=link if link == "iri" else tmp_path / link)
    with monkeypatch.context() as older:
        older.setattr(loop, "OPENING_EXAMPLES", 4)
        old = Agents(tmp_path, kbs, "Accepted", PLAIN, learning)
        old.until("sample", "teacher")
    earlier = labels_in(old.texts()[1].splitlines())
    agents = Agents(tmp_path, kbs, "Accepted", PLAIN, learning).talk()
    [finding] = agents.learning.findings()
    assert (finding.status, agents.texts()[0].count('"type":"meet"')) == ("agreed", 2)
    kept = {name.removeprefix(SHARED): label for name, label in labels_of(finding).items()}
    assert kept.items() > {(name.removeprefix(SHARED), label) for name, label in earlier.items()} != set()
