"""The SPADE behaviour that carries one side of one conversation."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spade.behaviour import OneShotBehaviour

from ...base.errors import OstendError
from ...protocols.codec import decode
from ...protocols.errors import PeerFault
from ...protocols.messages import Cancel, Message, Side
from ...protocols.states import opens
from ...runs.folder import AnotherRun
from ..session.party import Party
from ..sessions import Session
from .channel import Channel, Connection, Notify, Packet
from .folders import store_thread, stored_thread
from .keys import Keyring
from .limits import HURRIED_RESENDS, MAX_WAITING_MESSAGES, RESEND_BYTES_A_SECOND, RESEND_SECONDS, Timeouts
from .sealing import SealedChannel
from .worker import Worker

LINGER_SECONDS = 60
"""How long a learner that has just finished waits for `done`, in case the teacher has missed the outcome."""
SHORT_LINGER_SECONDS = 10
"""The same when resuming, where `done` has probably come and gone."""
CANCEL_SECONDS = 5
"""How long an agent that has failed waits for its login and its peer, in order to say so."""


@dataclass(frozen=True, slots=True)
class Setup:
    """What all the conversations of one agent have in common."""

    side: Side
    open_session: Callable[[str, Path | None], AbstractContextManager[Session]]
    """Given the peer's JID and a run folder."""
    keyring: Keyring | None
    """None talks unsealed."""
    report: Callable[[str, Path | None, Any], None] = lambda *_: None
    """Given the same and the result, once that is written."""
    timeouts: Timeouts = field(default_factory=Timeouts)
    notify: Notify = lambda _: None
    worker: Worker = field(default_factory=Worker)

    def channel(self, connection: Connection, peer: str) -> Channel:
        if self.keyring is None:
            return Channel(connection, self.side, peer, self.notify)
        return SealedChannel(connection, self.side, peer, self.notify, self.keyring)


def check_opening(side: Side, message: Message) -> None:
    if message.sender == side:
        raise PeerFault(f"this agent is a {side} too")
    if not opens(message):
        raise PeerFault(f"this {side} has no record of the conversation; both sides must start afresh")


def _is_worth_waiting_for(failure: Exception) -> bool:
    """After a full disk or a locked folder, the peer should wait for this side to resume."""
    return isinstance(failure.__cause__, OSError)


class ConversationBehaviour(OneShotBehaviour):
    def __init__(self, setup: Setup, channel: Channel, folder: Path | None, thread: str | None = None) -> None:
        super().__init__()
        self.channel, self.folder = channel, folder
        self.result: Any = None
        self.failure: Exception | None = None
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._setup, self._call, self._connection = setup, setup.worker.call, channel.connection
        self._thread = thread or (secrets.token_hex(16) if setup.side == "teacher" else None)
        self._is_stored = False
        self._session: Session | None = None
        self._held = ExitStack()
        self._inbox: asyncio.Queue[Packet | None] = asyncio.Queue(MAX_WAITING_MESSAGES)
        self._said: Message | None = None
        self._due = 0.0
        self._aborted: OstendError | None = None
        self._outages_when_heard = self._connection.outages
        self._repeating: asyncio.Task[None] | None = None
        channel.listeners.append(self)

    @property
    def unanswered(self) -> bool:
        """Whether the conversation has not got past its first message."""
        return self._said is None or self._said.seq == 0

    def is_restarted_by(self, message: Message) -> bool:
        return message.content.type == "restart" and (self._said is None or message.seq >= self._said.seq)

    def check_folder(self) -> None:
        """Raise if the command needs correcting, in which case the peer should go on waiting.

        A damaged folder is different: it fails again when the behaviour runs, and the peer is then told.
        """
        try:
            self._open()
        except Exception as error:
            if not self._is_stored or isinstance(error, AnotherRun) or _is_worth_waiting_for(error):
                raise

    def _open(self) -> Session:
        """Take the folder. It blocks, so the worker calls it."""
        if self._session is None:
            # The thread is read first, since a `cancel` needs it if the rest cannot be read.
            if thread := stored_thread(self.folder, self.channel.peer):
                self._thread, self._is_stored = thread, True
            self._setup.worker.held.add(self._held)
            self._session = self._held.enter_context(self._setup.open_session(self.channel.peer, self.folder))
            self._store_thread()
        return self._session

    def deliver(self, packet: Packet) -> None:
        if not packet.body:
            return self._repeat() if self.unanswered else None
        if packet.thread != self._thread:
            try:
                check_opening(self._setup.side, decode(packet.body))
                if self._thread is not None:
                    raise PeerFault("this learner takes only one conversation with you; start it afresh")
            except PeerFault as fault:
                return self.channel.complain(packet, str(fault))
            self._thread = packet.thread
        if self.ended.done():
            if self._said and self._said.content.type == "done":
                self._repeat()  # The learner has missed `done`.
        else:
            self._wake(packet)
        return None

    def on_ready(self) -> None:
        self._repeat()
        self._wake()

    def abort(self, failure: OstendError) -> None:
        """End with this failure, unless the result is complete. The folder can be resumed."""
        self._aborted = failure
        self._wake()

    def _wake(self, packet: Packet | None = None) -> None:
        if not self._inbox.full():
            self._inbox.put_nowait(packet)

    async def run(self) -> None:
        try:
            await self._converse()
        except Exception as error:  # SPADE would only log it.
            self.failure = error
        finally:
            self.channel.listeners.remove(self)
            if self._repeating:
                self._repeating.cancel()
        try:
            await self._call(self._setup.worker.release, self._held, self.failure)
        except Exception as error:
            self.failure = self.failure or error
        self._session = None
        self.ended.set_result(None)

    async def _converse(self) -> None:
        async with self._cancelling_on_failure():
            session = await self._call(self._open)
            await self._call(session.party.begin)
        party, timeout = session.party, self._setup.timeouts.peer
        linger = min(timeout, SHORT_LINGER_SECONDS if party.finished else LINGER_SECONDS)
        if not party.finished:
            await self._connection.online.wait()
            self._say(party.last_sent)
        while not party.finished:
            if not await self._listen(party, timeout):
                raise self._aborted or OstendError(self._time_out(party, timeout))
        # The result is written before the last message leaves, so that the peer is still there if writing fails.
        try:
            result = await self._call(session.finish)
        except Exception as error:
            if not _is_worth_waiting_for(error):
                await self._take_leave(party, linger)
            raise
        await self._call(self._setup.report, self.channel.peer, self.folder, result)
        self.result = result
        await self._take_leave(party, linger)

    async def _take_leave(self, party: Party, linger: float) -> None:
        """The last message has no answer, so neither side can be sure of it. Both results are complete already."""
        if party.side == "learner" and party.closed:
            return
        await self._connection.online.wait()
        self._say(party.last_sent)
        if party.side == "learner":
            while not party.closed and await self._listen(party, linger):
                pass
            return
        if not self.channel.ready:
            await self._next_packet(linger)
        while not await self._connection.flushed() or self._connection.outages != self._outages_when_heard:
            # The learner may have lost the server too. Its next repeat shows that it is back.
            await self._connection.online.wait()
            self._outages_when_heard = self._connection.outages
            while not self._inbox.empty():
                self._inbox.get_nowait()
            await self._next_packet(SHORT_LINGER_SECONDS)
            self._repeat()

    async def _next_packet(self, seconds: float) -> Packet | None:
        try:
            async with asyncio.timeout(seconds):
                return await self._inbox.get()
        except TimeoutError:
            return None

    async def _listen(self, party: Party, timeout: float) -> bool:
        """Handle one good message, or return False if none comes in time."""
        clock = self._connection.online_seconds
        deadline = clock() + timeout
        while not self._aborted:
            if packet := await self._next_packet(min(RESEND_SECONDS, max(deadline - clock(), 0.01))):
                try:
                    await self._hear(party, decode(packet.body))
                    return True
                except PeerFault as fault:
                    self.channel.complain(packet, str(fault))
            if clock() >= deadline:
                break
        return False

    async def _hear(self, party: Party, message: Message) -> None:
        self._outages_when_heard = self._connection.outages
        if not self._is_stored:
            await self._call(self._store_thread)
        is_repeat = self._said and message.seq < self._said.seq and message.performative != "cancel"
        if is_repeat and message.sender == party.peer:
            return  # No need to wait for the worker.
        is_peers_farewell = message.performative in ("cancel", "not-understood")
        async with nullcontext() if is_peers_farewell else self._cancelling_on_failure():
            reply = await self._call(party.receive, message)
        if reply:
            self.channel.allowance.refund()
            if not party.finished:
                self._say(reply)

    @asynccontextmanager
    async def _cancelling_on_failure(self) -> AsyncIterator[None]:
        """If this side fails, it tells the peer, which would otherwise wait until its time-out."""
        try:
            yield
        except Exception as error:
            if self._thread and not isinstance(error, PeerFault) and not _is_worth_waiting_for(error):
                with suppress(TimeoutError):
                    async with asyncio.timeout(CANCEL_SECONDS):
                        await self._connection.online.wait()
                        self._say(Message.of(0, self._setup.side, Cancel(reason="it has failed, and cannot go on")))
                        while not self.channel.ready:
                            await self._inbox.get()
            raise

    @property
    def has_cancelled(self) -> bool:
        return self._said is not None and isinstance(self._said.content, Cancel)

    def _store_thread(self) -> None:
        if self._thread is not None and not self._is_stored:
            store_thread(self.folder, self.channel.peer, self._thread)
            self._is_stored = True

    def _say(self, message: Message | None) -> None:
        self._said = message
        self._repeat()
        if self._repeating:
            self._repeating.cancel()
        self._repeating = asyncio.create_task(self._keep_repeating(self._outages_when_heard))

    def _repeat(self) -> None:
        if self._said is not None:
            size = self.channel.send(self._said, self._thread)
            self._due = time.monotonic() + size / RESEND_BYTES_A_SECOND
        elif self._thread is None:
            self.channel.post(Packet())

    async def _keep_repeating(self, outages: int) -> None:
        """Repeats make up for lost messages, and tell the peer that this side is alive during a long fit.

        Long messages are repeated seldom, or they would use up a server's rate limit. After an outage they are
        probably lost, so for a while they are repeated as often as short ones. `outages` were counted before the
        message was made, since the server may have been lost meanwhile.
        """
        hurried = 0
        while True:
            await asyncio.sleep(RESEND_SECONDS)
            await self._connection.online.wait()
            if self._connection.outages != outages:
                outages, hurried = self._connection.outages, HURRIED_RESENDS
            if (hurried or time.monotonic() >= self._due) and await self._connection.flushed():
                hurried = max(hurried - 1, 0)
                self._repeat()

    def _time_out(self, party: Party, timeout: float) -> str:
        who = f"the {party.peer} {self.channel.peer}"
        if self._said is None or self.unanswered:
            doubt = self.channel.trouble or f"is it running, with {self.agent and self.agent.jid} as its peer?"
            return f"timed out: no word from {who} in {timeout:g} s; {doubt}"
        advice = "; run both commands again to resume" if self.folder else ""
        return f"timed out: {who} has been silent for {timeout:g} s since message {self._said.seq}{advice}"
