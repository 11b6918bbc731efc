"""The behaviour that carries one conversation."""

import asyncio
from typing import TYPE_CHECKING

from ...base.errors import InputError, OstendError
from ...protocols.codec import decode
from ...protocols.errors import PeerFault
from ...protocols.messages import Message
from ..session.party import Party
from . import stanzas
from .limits import MAX_WAITING_MESSAGES, RESEND_SECONDS
from .sittings import Sitting
from .spade_parts import Envelope, OneShotBehaviour

if TYPE_CHECKING:
    from .carriers import Carrier

LINGER_SECONDS = 60
"""How long a learner that has just finished waits for `done`, in case the teacher has missed the outcome."""
SHORT_LINGER_SECONDS = 10
"""The same when resuming, where `done` has probably come and gone."""


class Conversation(OneShotBehaviour):
    def __init__(self, carrier: "Carrier", sitting: Sitting) -> None:
        super().__init__()
        self.sitting = sitting
        self.thread = sitting.thread
        """None until a learner that waits for one teacher has its offer."""
        self.said: Message | None = None
        self.concluded = False
        self.ended: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()
        self._carrier = carrier
        self._desk = carrier.desk
        self._outages_when_heard = carrier.outages
        self._repeating: asyncio.Task[None] | None = None

    def deliver(self, envelope: Envelope) -> None:
        if self.queue is not None and self.mailbox_size() < MAX_WAITING_MESSAGES:
            self.queue.put_nowait(envelope)

    async def receive(self, timeout: float | None = None) -> Envelope | None:
        envelope = await super().receive(timeout)
        if self.is_killed():  # SPADE waits with wait_for, which may have lost the cancellation.
            raise asyncio.CancelledError
        return envelope

    def repeat(self) -> None:
        if self.said is not None:
            self._carrier.post(stanzas.envelope_of(self.said, self.sitting.peer, self.thread))

    async def run(self) -> None:
        failure = None
        try:
            await self._converse()
        except Exception as error:  # SPADE would only log it.
            failure = error
        finally:
            if self._repeating:
                self._repeating.cancel()
        await self._desk.do(self.sitting.close)
        self.ended.set_result(failure)

    async def _converse(self) -> None:
        seat = await self._desk.do(self.sitting.open)
        party = seat.party
        patience = self._carrier.patience.peer
        linger = min(patience, SHORT_LINGER_SECONDS if party.finished else LINGER_SECONDS)
        if not party.finished:
            await self._carrier.online.wait()
            self._say(party.last_sent)
        while not party.finished:
            if not await self._listen(party, patience):
                raise OstendError(self._time_out(party, patience))
        # The result is written before the last message leaves, so that the peer is still there if it is cut short.
        try:
            await self._desk.do(seat.conclude)
        except InputError:  # The dialogue itself came to nothing, which the peer must hear.
            await self._part(party, linger)
            raise
        self.concluded = True
        await self._part(party, linger)

    async def _part(self, party: Party, linger: float) -> None:
        """The last message has no answer, so neither side can be sure of it. Both results are complete already."""
        if party.side == "learner" and party.closed:
            return
        await self._carrier.online.wait()
        self._say(party.last_sent)
        if party.side == "learner":
            while not party.closed and await self._listen(party, linger):
                pass
            return
        while not await self._carrier.flushed() or self._carrier.outages != self._outages_when_heard:
            # The learner may have lost the server too. Its next repeat shows that it is back.
            await self._carrier.online.wait()
            self._outages_when_heard = self._carrier.outages
            while await self.receive():
                pass
            await self.receive(SHORT_LINGER_SECONDS)
            self.repeat()

    async def _listen(self, party: Party, patience: float) -> bool:
        """Handle one good message, or return False if none comes in time."""
        clock = self._carrier.online_seconds
        deadline = clock() + patience
        while True:
            envelope = await self.receive(min(RESEND_SECONDS, max(deadline - clock(), 0.01)))
            if envelope is not None:
                try:
                    await self._hear(party, decode(envelope.body or ""))
                    return True
                except PeerFault as fault:
                    self._carrier.complain(envelope, str(fault))
            if clock() >= deadline:
                return False

    async def _hear(self, party: Party, message: Message) -> None:
        self._outages_when_heard = self._carrier.outages
        if self.sitting.thread is None and self.thread is not None:
            await self._desk.do(self.sitting.bind, self.thread)
        is_repeat = self.said and message.seq < self.said.seq and message.performative != "cancel"
        if is_repeat and message.sender == party.peer:
            return  # No need to queue for the desk.
        if reply := await self._desk.do(party.receive, message):
            self._carrier.limits[self.sitting.peer].messages.refund()
            if not party.finished:
                self._say(reply)

    def _say(self, message: Message | None) -> None:
        self.said = message
        self.repeat()
        if self._repeating:
            self._repeating.cancel()
        self._repeating = self._carrier.submit(self._keep_repeating())

    async def _keep_repeating(self) -> None:
        """Repeats make up for lost messages, and tell the peer that this side is alive during a long fit."""
        while True:
            await asyncio.sleep(RESEND_SECONDS / 2)
            await self._carrier.flushed()  # On a slow server, repeats must not pile up behind the original.
            await asyncio.sleep(RESEND_SECONDS / 2)
            self.repeat()

    def _time_out(self, party: Party, patience: float) -> str:
        who = f"the {party.peer} {self.sitting.peer}"
        if self.said is None or self.said.seq == 0:
            doubt = f"is it running, with {self._carrier.jid} as its peer?"
            return f"timed out: no word from {who} in {patience:g} s; {doubt}"
        advice = "; run both commands again to resume" if self.sitting.folder else ""
        return f"timed out: {who} has been silent for {patience:g} s since message {self.said.seq}{advice}"
