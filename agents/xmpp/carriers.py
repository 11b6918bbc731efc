"""The SPADE agents that carry a teacher's or a learner's conversations."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...base.errors import InputError, OstendError
from ...protocols.codec import decode
from ...protocols.errors import PeerFault
from ...protocols.messages import Message, Offer, Side
from . import stanzas
from .accounts import Account
from .connected import ConnectedAgent
from .conversations import Conversation
from .desk import Desk
from .limits import MAX_CONVERSATIONS, RESEND_SECONDS, Patience, PeerLimits
from .sittings import CONVERSATION_FILE, Seating, Sitting, peer_folder, thread_folder, unfinished_threads
from .spade_parts import Envelope

REMEMBERED_CONVERSATIONS = 1000


class Carrier(ConnectedAgent):
    """Sorts messages into conversations. Of itself it holds only those that it is given."""

    def __init__(
        self,
        side: Side,
        account: Account,
        peers: Sequence[str],
        desk: Desk,
        patience: Patience,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__(account, frozenset(peers), patience, notify)
        self.side: Side = side
        self.desk = desk
        self.limits = {peer: PeerLimits() for peer in peers}
        self.conversations: dict[str, list[Conversation]] = {peer: [] for peer in peers}
        self._over: dict[tuple[str, str | None], Conversation] = {}

    async def start(self, auto_register: bool = False) -> None:
        await super().start()
        if self.side == "learner":
            self.submit(self._keep_inviting())

    def hold(self, sitting: Sitting) -> Conversation:
        conversation = Conversation(self, sitting)
        self.conversations[sitting.peer].append(conversation)
        conversation.ended.add_done_callback(lambda _: self._release(conversation))
        self.add_behaviour(conversation)
        return conversation

    async def outcomes(self, conversations: Sequence[Conversation]) -> list[Exception | None]:
        """Wait for them to end, and give the failure of each. Raises if the server is given up too early."""
        try:
            await self.unless_given_up(asyncio.wait([conversation.ended for conversation in conversations]))
        except OstendError:
            if not all(conversation.ended.done() or conversation.concluded for conversation in conversations):
                raise
        return [each.ended.result() if each.ended.done() else None for each in conversations]

    def dispatch(self, msg: Envelope) -> list[asyncio.Task[Any]]:
        peer = msg.sender.bare
        if self.limits[peer].messages.take():
            if msg.body:
                self._sort(msg, peer, stanzas.thread_of(msg))
            elif self.side == "teacher" and stanzas.is_invitation(msg):
                self._on_invitation(peer)
        return []

    def complain(self, about: Envelope, reason: str) -> None:
        complaint = stanzas.complaint(about, self.side, reason)
        if complaint and self.limits[about.sender.bare].complaints.take():
            self.post(complaint)

    def _sort(self, envelope: Envelope, peer: str, thread: str | None) -> None:
        if thread is None:
            return self.complain(
                envelope, f"a message needs a thread of at most {stanzas.MAX_THREAD_LENGTH} characters"
            )
        conversation = next((each for each in self.conversations[peer] if each.thread == thread), None)
        if conversation is None and (over := self._over.get((peer, thread))):
            return over.repeat() if self.side == "teacher" else None  # The learner has missed `done`.
        try:
            conversation = conversation or self._admit(peer, thread, decode(envelope.body or ""))
        except PeerFault as fault:
            return self.complain(envelope, str(fault))
        return conversation.deliver(envelope) if conversation else None

    def _admit(self, peer: str, thread: str, message: Message) -> Conversation | None:
        """The conversation for a message on an unknown thread; None to let the peer try again later."""
        self._check_opening(message)
        for conversation in self.conversations[peer]:
            if conversation.thread is None:
                conversation.thread = thread
                return conversation
        raise PeerFault("this learner has had another conversation with you, and takes only one; start it afresh")

    def _check_opening(self, message: Message) -> None:
        if message.sender == self.side:
            raise PeerFault(f"this agent is a {self.side} too")
        if not (self.side == "learner" and message.seq == 0 and isinstance(message.content, Offer)):
            raise PeerFault(f"this {self.side} has no record of the conversation; both sides must start afresh")

    def _on_invitation(self, peer: str) -> None:
        for conversation in self._unanswered(peer):
            conversation.repeat()

    def _unanswered(self, peer: str) -> list[Conversation]:
        return [each for each in self.conversations[peer] if each.said is None or each.said.seq == 0]

    def _wants_lessons(self, peer: str) -> bool:
        return any(conversation.thread is None for conversation in self.conversations[peer])

    async def _keep_inviting(self) -> None:
        while True:
            await self.online.wait()
            for peer in filter(self._wants_lessons, self.conversations):
                self.post(stanzas.invitation(peer))
            await asyncio.sleep(RESEND_SECONDS)

    def _release(self, conversation: Conversation) -> None:
        peer = conversation.sitting.peer
        self.conversations[peer].remove(conversation)
        if conversation.concluded or isinstance(conversation.ended.result(), InputError):  # Resuming cannot help.
            self._over[peer, conversation.thread] = conversation
            if len(self._over) > REMEMBERED_CONVERSATIONS:
                del self._over[next(iter(self._over))]


class StayingCarrier(Carrier):
    """Opens a conversation for each offer or invitation, and resumes one from its folder when the peer speaks."""

    def __init__(self, seating: Seating, out: Path, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._seating = seating
        self._out = out

    async def start(self, auto_register: bool = False) -> None:
        await super().start()
        if self.side == "teacher":  # If both sides were restarted, one has to speak first.
            for peer in self.conversations:
                for thread in unfinished_threads(self._out, peer, MAX_CONVERSATIONS // 2):
                    self._open(peer, thread)

    def _admit(self, peer: str, thread: str, message: Message) -> Conversation | None:
        if not (thread_folder(self._out, peer, thread) / CONVERSATION_FILE).exists():
            self._check_opening(message)
        elif message.performative in ("not-understood", "cancel"):
            return None
        return self._open(peer, thread)

    def _on_invitation(self, peer: str) -> None:
        if self._unanswered(peer):
            super()._on_invitation(peer)
        else:
            self._open(peer, stanzas.new_thread())

    def _wants_lessons(self, peer: str) -> bool:
        return not self.conversations[peer] and not peer_folder(self._out, peer).exists()

    def _open(self, peer: str, thread: str) -> Conversation | None:
        if len(self.conversations[peer]) >= MAX_CONVERSATIONS or not self.limits[peer].openings.take():
            return None
        return self.hold(Sitting(self._seating, peer, thread_folder(self._out, peer, thread), thread))

    def _release(self, conversation: Conversation) -> None:
        super()._release(conversation)
        if failure := conversation.ended.result():
            cause = failure if isinstance(failure, OstendError) else repr(failure)
            self.notify(f"The conversation in {conversation.sitting.folder} failed: {cause}")
