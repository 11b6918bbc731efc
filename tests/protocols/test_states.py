import pytest

from ostend.protocols import Conversation, LocalFault, Message, PeerFault, State
from ostend.protocols.messages import (
    Done,
    Examples,
    Offer,
    Outcome,
    Proposal,
    Reply,
    Sample,
    SampleRequest,
    Validation,
)

OPENED = [Offer(iri="c", remaining=1), Reply(known=False, count=2), Examples(members=("a",), non_members=("b",))]
AGREED = Outcome(status="agreed", labels=2, rounds=1)


def next_message(conversation, content):
    seq = conversation.next_seq
    return Message.of(seq, ("teacher", "learner")[seq % 2], content)


def after(contents):
    conversation = Conversation()
    for content in contents:
        conversation.receive(next_message(conversation, content))
    return conversation


def test_two_lessons_then_done():
    assert after([*OPENED, AGREED, Offer(iri="d"), AGREED, Done()]).state is State.CLOSED


def test_disclosures_count_each_name_once_and_leave_out_unknown_ones():
    asked = [Proposal(members=("c", "d"), non_members=("e",)), Validation(wrong=("c",), unknown=("e",))]
    drawn = [SampleRequest(audit=1, count=5), Sample(members=("a", "d", "f"))]
    assert after([*OPENED, *asked, *drawn]).disclosure.totals == {"teacher": 5, "learner": 3, "implied": 0}


@pytest.mark.parametrize(
    ("history", "content", "complaint"),
    [
        ([], Done(), "out of turn"),
        ([], Examples(members=("a",)), "out of turn"),
        (OPENED[:2], Examples(members=("a", "b", "c")), "2 names were asked for"),
        (OPENED[:2], Examples(), "exhausted"),
        (OPENED[:2], Examples(members=(("a", "b"),)), "single names"),
        (OPENED, Proposal(), "must hold a name"),
        ([*OPENED, Proposal(members=("c",))], Validation(wrong=("z",)), "only proposed names"),
        ([*OPENED, Proposal(members=("c",))], Validation(wrong=("c",), unknown=("c",)), "once each"),
        ([*OPENED, AGREED], Offer(iri="d", remaining=1), "fall by one"),
        ([*OPENED, AGREED], Offer(iri="d", link="key"), "stay the same"),
        ([*OPENED, AGREED], Done(), "lessons remain"),
    ],
)
def test_an_illegal_move_is_the_senders_fault_and_changes_nothing(history, content, complaint):
    conversation = after(history)
    before = conversation.state, conversation.next_seq
    message = next_message(conversation, content)
    with pytest.raises(PeerFault, match=complaint):
        conversation.receive(message)
    with pytest.raises(LocalFault, match=complaint):
        conversation.send(message.sender, content)
    assert (conversation.state, conversation.next_seq) == before


def test_a_skipped_number_is_refused():
    with pytest.raises(PeerFault, match="the next is 1"):
        after(OPENED[:1]).receive(Message.of(3, "learner", OPENED[1]))


def test_a_lesson_cannot_go_on_for_ever(monkeypatch):
    monkeypatch.setattr("ostend.protocols.states.MAX_LESSON_MESSAGES", 20)
    with pytest.raises(PeerFault, match="limit of 20 messages"):
        after([*OPENED, *[Proposal(members=("c",)), Validation()] * 10])
