"""Alignment by questions, and the rows going back to the teacher."""

import json
import shutil

import pytest

import ostend
from ostend.agents import Settings, Syllabus
from ostend.agents.aligning.returning import checked
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.replay import replay
from ostend.agents.session.ledger import Ledger
from ostend.agents.session.party import Party
from ostend.agents.sessions import learner_session, teacher_session
from ostend.agents.teacher.role import TeacherRole
from ostend.alignments import read_alignment
from ostend.base.errors import InputError
from ostend.protocols import Message
from ostend.protocols.messages import MoreMembers, Restart, Rows, SurveyRequest
from ostend.protocols.payloads import OutlineEntry, ReturnedRows, Row
from support.dialogues import LEARNER, TEACHER, each, lines, pair
from support.two_agents import Agents

EVERYTHING = {"outline": "offered"}


def staff(folder, size=2000):
    """`Typist` differs from `Clerk` only on a few, so the first members of `Staff` may not tell them apart."""
    links = [f"i:x{n} :RELATION i:x{n * 7 % size} .\n" for n in range(size)]
    ours = each(range(size // 2), "i:x{n} a :Staff .") + each(range(size // 2, size), "i:x{n} a :Guest .")
    ours += each(range(5), "i:x{n} a :Boss .") + each(range(0, size, 4), "i:x{n} a :Member .")
    theirs = each(range(size // 2), "i:x{n} a :Clerk .") + each(range(size // 2, size), "i:x{n} a :Visitor .")
    theirs += each(range(size * 47 // 100), "i:x{n} a :Typist .") + each(range(5), "i:x{n} a :Chief .")
    theirs += each(range(0, size, 4), "i:x{n} :card i:club .") + ":Secret a owl:Class ."
    return pair(
        folder,
        ours + "".join(links).replace("RELATION", "knows"),
        theirs + "".join(links).replace("RELATION", "met"),
    )


def said(result):
    return {row.source_label: row for row in result.summary.correspondences if row.relation == "equivalent"}


def talk(folder, kbs, learning, **more):
    syllabus = Syllabus(kbs[0], Settings(link=learning.link)).offer_everything(outline="offered", **more)
    with (
        teacher_session(kbs[0], syllabus, folder / "t") as one,
        learner_session(kbs[1], learning, folder / "l") as other,
    ):
        converse_in_memory(one.party, other.party)
        return one.finish(), other.finish()


def test_a_few_members_give_the_rows_of_all_and_their_figures_have_bounds(tmp_path):
    kbs = staff(tmp_path)
    whole, asked = ostend.align(*kbs), ostend.align(*kbs, members=200, out=tmp_path / "run")
    assert {name: row.definition for name, row in said(asked).items()} == {
        name: row.definition for name, row in said(whole).items()
    }
    assert len(said(whole)) == 5 and asked.summary.labels < whole.summary.labels / 10
    rows = said(asked)
    assert (rows["Guest"].support, rows["Guest"].recall, rows["Boss"].recall_bound) == (25, 1, None)
    assert 0.85 < rows["Guest"].recall_bound < 0.9 and said(whole)["Guest"].recall_bound is None
    assert said(ostend.open_run(tmp_path / "run").review().export())["Guest"] == rows["Guest"]


def test_more_is_asked_only_where_rivals_remain_and_the_account_counts_the_cuts(tmp_path):
    kbs, longer = staff(tmp_path), set()
    for seed in range(8):
        agents = Agents(tmp_path / str(seed), kbs, EVERYTHING, Settings(seed=seed)).talk()
        members = agents.learning.survey.members
        longer |= {iri.removeprefix(TEACHER) for iri, items in members.items() if len(items) > 25}
        totals = agents.learner.conversation.disclosure.totals
        assert totals == agents.teacher.conversation.disclosure.totals
        assert totals["teacher"] == sum(map(len, members.values())) and totals["implied"] > 1995
    assert longer == {"Staff"}


@pytest.mark.parametrize(("allowed", "given"), [(None, 200), (30, 30), (5000, 1000)])
def test_no_request_gets_more_members_than_the_owner_allows(tmp_path, allowed, given):
    agents = Agents(tmp_path, staff(tmp_path), EVERYTHING, Settings(members=allowed))
    seq = agents.until("survey", "teacher").seq
    for turn in (1, 3):
        agents.teacher.receive(Message.of(seq + turn, "learner", MoreMembers(entities=(0, 1, 2, 3), count=10**6)))
    assert {each.title: each.labels for each in agents.teaching.summary().lessons}["Staff"] == given


def test_a_restart_gives_no_further_members_and_the_account_keeps_the_earlier_ones(tmp_path):
    kbs = staff(tmp_path)
    syllabus = Syllabus(kbs[0], Settings(members=200)).offer_everything(outline="offered", properties=False)
    party = Party(TeacherRole(syllabus, met=syllabus.meet(kbs[1].vocabulary)))
    party.begin()

    def answer(*requests):
        for request in requests:
            heard = party.receive(Message.of(party.conversation.next_seq, "learner", request, 3))
        return heard.content.type

    first = SurveyRequest(count=1, share="0" * 32)
    answer(first, MoreMembers(entities=(1,), count=100), Restart(), first, MoreMembers(entities=(2,), count=50))
    assert party.conversation.disclosure.totals["teacher"] == 1 + 100 + 50 + 1
    assert answer(Restart(), SurveyRequest(count=1, share="1" * 32)) == "refusal"


@pytest.mark.parametrize("bad", [MoreMembers(entities=(99,), count=50), Rows(rows=1, entities=1, data="AAAA")])
def test_the_teacher_refuses_a_request_or_rows_that_it_cannot_read(tmp_path, bad):
    agents = Agents(tmp_path, staff(tmp_path, 200), EVERYTHING)
    seq = agents.until("survey", "teacher").seq
    assert agents.teacher.receive(Message.of(seq + 1, "learner", bad)).content.type == "refusal"


def test_under_a_cap_a_sample_costs_everybody_up_to_its_cut(tmp_path):
    ledger = Ledger(2600, tmp_path / "labels.txt")
    agents = Agents(tmp_path, staff(tmp_path), EVERYTHING | {"properties": False}, labels=ledger).talk()
    totals = agents.teacher.conversation.disclosure.totals
    assert len(agents.learning.survey.members) == 4 and totals["teacher"] + totals["implied"] == ledger.spent


def test_a_learner_with_a_cap_does_not_show_its_doubts(tmp_path):
    Agents(tmp_path, staff(tmp_path), EVERYTHING, guesses=Ledger(1, tmp_path / "guesses.txt")).talk()
    assert "more-members" not in (tmp_path / "learner/dialogue.jsonl").read_text()


def test_the_rows_go_back_only_if_the_learners_owner_agrees(tmp_path):
    kbs = staff(tmp_path, 400)
    taught, _ = talk(tmp_path / "kept", kbs, Settings())
    assert not taught.summary.correspondences and not (tmp_path / "kept/t/alignment.rdf").exists()
    taught, learned = talk(tmp_path, kbs, Settings(return_rows=True))
    assert {(row.source, row.definition) for row in taught.summary.correspondences} == {
        (row.source, row.definition) for row in learned.summary.correspondences
    }
    exports = ostend.open_run(tmp_path / "t").files()
    assert set(exports) == set(learned.files()) - {"ontology.ttl", "catalog-v001.xml"}
    for name in ("alignment.rdf", "alignment.edoal", "mappings.sssom.tsv"):
        ours, theirs = (read_alignment(tmp_path / side / name).correspondences for side in "tl")
        assert ours == theirs and len(ours) >= 4
    assert "Secret" not in "".join(exports.values())
    account = json.loads((tmp_path / "l/disclosed.json").read_text())["learner"]
    assert (account["rows"], account["entities"]) == (len(taught.summary.correspondences), 5)
    assert replay(tmp_path / "l") == len(lines(tmp_path / "l/dialogue.jsonl"))


def test_the_teacher_refuses_a_row_that_its_unsent_axioms_contradict(tmp_path):
    ours = (
        each(range(30), "i:x{n} a :Cat .") + each(range(30, 60), "i:x{n} a :Dog .") + ":Cat owl:disjointWith :Dog ."
    )
    theirs = each(range(30), "i:x{n} a :Chat .") + each(range(30, 60), "i:x{n} a :Chien .")
    teacher = pair(tmp_path, ours, theirs)[0]
    names = [OutlineEntry(iri=LEARNER + "Chat", kind="class", parents=(LEARNER + "Chien",))]
    names += [OutlineEntry(iri=LEARNER + "Chien", kind="class")]
    rows = [
        Row(source=TEACHER + a, definition=b, confidence=c)
        for a, b, c in (("Cat", "Chat", 0.6), ("Dog", "Chien", 0.9))
    ]
    found = checked(
        ReturnedRows(rows=rows, entities=names), teacher.vocabulary, "", [TEACHER + "Cat", TEACHER + "Dog"]
    )
    assert [row.definition for row in found.accepted] == ["Chien"]
    assert "unsatisfiable" in found.rejected[0].reason and "Chat" not in found.files["alignment.rdf"]
    with pytest.raises(InputError, match="no class that was offered"):
        checked(ReturnedRows(rows=rows, entities=names), teacher.vocabulary, "", [TEACHER + "Dog"])


def test_formulas_over_a_tables_columns_are_learned_from_a_sample_and_go_back(tmp_path):
    rows = [(f"k{n * 7919}", f"Ann{n}", f"Lee{n * 3}", n * 13 % 977) for n in range(600)]
    (tmp_path / "a.csv").write_text("id,name,metres\n" + "".join(f"{k},{a} {b},{x}\n" for k, a, b, x in rows))
    (tmp_path / "b.csv").write_text("id,first,last,cm\n" + "".join(f"{k},{a},{b},{x}00\n" for k, a, b, x in rows))
    kbs = [ostend.load(tmp_path / name) for name in ("a.csv", "b.csv")]
    taught, learned = talk(tmp_path, kbs, Settings(link="key:id", return_rows=True), allow_values=True)
    assert {"name", "metres"} <= said(learned).keys() and all(row.support <= 200 for row in said(learned).values())
    assert [row.definition for row in taught.summary.correspondences] == [
        row.definition for row in learned.summary.correspondences
    ]


@pytest.mark.parametrize(
    ("theirs", "asked"),
    [
        ({"Same": range(1000)}, False),
        ({"Half": range(500)}, False),
        ({"Borderline": range(870)}, True),
        ({"One": range(500), "Other": range(500, 1000)}, False),
        ({"Most": range(700), "Some": range(700, 900), "Few": range(900, 1000)}, True),
    ],
)
def test_more_is_asked_about_a_borderline_name_and_a_union_with_a_small_part(tmp_path, theirs, asked):
    ours = each(range(2000), "i:x{n} a owl:NamedIndividual .")
    learned = "".join(each(members, f"i:x{{n}} a :{name} .") for name, members in theirs.items())
    kbs = pair(tmp_path, ours + each(range(1000), "i:x{n} a :Word ."), ours + learned)
    members = Agents(tmp_path, kbs, EVERYTHING).talk().learning.survey.members[TEACHER + "Word"]
    assert (len(members) > 25) == asked


def test_the_bounds_of_a_sample_reach_both_sides_frames_and_exports(tmp_path):
    taught, learned = talk(tmp_path, staff(tmp_path, 400), Settings(return_rows=True))
    bound = said(learned)["Guest"].recall_bound
    for result, side in ((taught, "t"), (learned, "l")):
        assert result.to_frame().set_index("source").recall_bound[TEACHER + "Guest"] == bound < 1
        assert "ostend:recallBound" in result.files()["alignment.ttl"]
        for name in ("alignment.rdf", "mappings.sssom.tsv"):
            assert bound in {each.recall_bound for each in read_alignment(tmp_path / side / name).correspondences}


@pytest.mark.slow
@pytest.mark.parametrize("cap", [None, 900])
def test_a_survey_that_is_cut_at_any_message_resumes_as_it_was(tmp_path, cap):
    ours = each(range(600), "i:x{n} a :Person .") + each(range(300), "i:x{n} a :Staff .")
    kbs = pair(tmp_path, ours, each(range(600), "i:x{n} a :Human .") + each(range(265), "i:x{n} a :Clerk ."))

    def run(folder):
        syllabus = Syllabus(kbs[0], Settings()).offer_everything(outline="offered")
        ledger = cap and Ledger(cap, folder / "labels.txt")
        with (
            teacher_session(kbs[0], syllabus, folder / "t", ledger=ledger) as one,
            learner_session(kbs[1], Settings(return_rows=True), folder / "l") as other,
        ):
            converse_in_memory(one.party, other.party)
            rows = one.finish().summary.correspondences, other.finish().summary.correspondences
        kept = [
            (folder / side / name).read_text() for side in "tl" for name in ("dialogue.jsonl", "disclosed.json")
        ]
        return rows, kept, ledger and ledger.spent

    whole = run(tmp_path / "whole")
    said = whole[1][0].splitlines(keepends=True)
    kinds = [json.loads(line)["content"]["type"] for line in said]
    assert {"more-members", "rows"} <= set(kinds) and whole[0][0]
    for cut in range(kinds.index("offer-all"), len(said)):
        folder = shutil.copytree(tmp_path / "whole", tmp_path / str(cut))
        sender = json.loads(said[cut])["sender"][0]
        for side in "tl":  # The last message is on its sender's disk, and was never delivered.
            (folder / side / "result.json").unlink()
            (folder / side / "dialogue.jsonl").write_text("".join(said[: cut + (side == sender)]))
        assert run(folder) == whole


@pytest.mark.parametrize("threshold", [None, 0])
@pytest.mark.parametrize(("most", "status"), [(8, "budget"), (40, "budget"), (1000, "agreed")])
def test_an_owners_limit_on_members_holds_in_a_lesson_too(tmp_path, most, status, threshold):
    agents = Agents(
        tmp_path, staff(tmp_path), "Guest", Settings(members=most), Settings(threshold=threshold)
    ).talk()
    [finding] = agents.learning.findings()
    assert (finding.status, finding.definition) == (status, "Visitor")
    assert len(finding.evidence.positives) <= most
