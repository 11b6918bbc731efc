"""Requests and replies between two accounts, sealed as a pair's messages are. Both ends block.

A text travels in frames, each of the form `NUMBER MORE PAGE`. The caller numbers its frames, and repeats each until
a frame with that number comes back. MORE is 1 if another page of the text follows, and the other side then answers
with an empty page. Frame 0 needs no answer: it says that the caller is still there or, with `end`, is done.
"""

import asyncio
import math
import re
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from spade.message import Message as Envelope

from ...base.errors import OstendError
from ...protocols.messages import Side
from .accounts import Account, peers_of
from .agent import KEEPALIVE_SECONDS, ConnectedAgent
from .channel import Notify, Packet
from .keys import Keyring, fingerprints_of
from .limits import MAX_WAITING_MESSAGES, RESEND_BYTES_A_SECOND, RESEND_SECONDS, Timeouts
from .network import LoopThread
from .sealing import SealedChannel

PAGE_LENGTH = 50_000
MAX_TEXT_LENGTH = 2**27
_FRAME = re.compile(r"([0-9]{1,12}) ([01]) (.*)", re.DOTALL)
_END = "end"


@dataclass(frozen=True, slots=True)
class Login:
    account: Account
    keyring: Keyring
    timeouts: Timeouts
    notify: Notify

    @classmethod
    def of(
        cls,
        account: Account,
        peers: Collection[str],
        keys: Path | None,
        fingerprints: Iterable[str],
        timeout: float,
        notify: Notify = lambda _: None,
    ) -> Self:
        """From the options that a user gave. With a `timeout` of 0, a silent peer is waited for without end."""
        keyring = Keyring(account.jid, keys, fingerprints_of(fingerprints, peers_of(account.jid, peers)))
        return cls(account, keyring, Timeouts(peer=timeout or math.inf), notify)


class _Frame(NamedTuple):
    thread: str
    number: int
    more: bool
    page: str


def _pages(text: str) -> Iterator[tuple[bool, str]]:
    for start in range(0, max(len(text), 1), PAGE_LENGTH):
        yield start + PAGE_LENGTH < len(text), text[start : start + PAGE_LENGTH]


class _Inbox:
    """What has come from one peer. None says that a sealed session has just opened."""

    def __init__(self) -> None:
        self.queue: asyncio.Queue[_Frame | None] = asyncio.Queue(MAX_WAITING_MESSAGES)
        self.failure: OstendError | None = None

    def put(self, frame: _Frame | None) -> None:
        if self.queue.full():
            self.queue.get_nowait()
        self.queue.put_nowait(frame)

    def on_ready(self) -> None:
        self.put(None)

    def abort(self, failure: OstendError) -> None:
        self.failure = failure
        self.put(None)


class _FrameAgent(ConnectedAgent):
    def __init__(self, login: Login, peers: Collection[str], side: Side) -> None:
        super().__init__(login.account, frozenset(peers), login.timeouts, login.notify)
        self.inboxes = {peer: _Inbox() for peer in peers}
        for peer, inbox in self.inboxes.items():
            self.channels[peer] = SealedChannel(self, side, peer, login.notify, login.keyring)
            self.channels[peer].listeners.append(inbox)

    def dispatch(self, msg: Envelope) -> list[asyncio.Task[Any]]:
        packet = self.channels[msg.sender.bare].read(msg)
        if packet and packet.thread and (parts := _FRAME.fullmatch(packet.body)):
            self.inboxes[msg.sender.bare].put(_Frame(packet.thread, int(parts[1]), parts[2] == "1", parts[3]))
        return []

    def say(self, peer: str, frame: _Frame) -> int:
        """Gives how many bytes went out."""
        return self.channels[peer].post(Packet(frame.thread, f"{frame.number} {frame.more:d} {frame.page}"))

    async def hear(self, peer: str, seconds: float) -> _Frame | None:
        if not self.online.is_set():
            await self.unless_given_up(self.online.wait())
        inbox, frame = self.inboxes[peer], None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                frame = await inbox.queue.get()
        if inbox.failure:
            raise inbox.failure
        return frame


class _End:
    """A context manager that keeps an agent logged in."""

    def __init__(self, login: Login, peers: Collection[str], side: Side) -> None:
        self._login, self._peers = login, peers
        self._side: Side = side

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._loop = stack.enter_context(LoopThread())
            self._agent = self._loop.wait(self._start)
            stack.callback(self._loop.wait, self._agent.stop)
            self._loop.wait(self._log_in)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def _start(self) -> _FrameAgent:
        agent = _FrameAgent(self._login, self._peers, self._side)
        await agent.start()
        return agent

    async def _log_in(self) -> None:
        await self._agent.unless_given_up(self._agent.online.wait())


class Caller(_End):
    def __init__(self, login: Login, peers: Collection[str]) -> None:
        super().__init__(login, peers, "teacher")
        self._thread, self._numbers = secrets.token_hex(16), dict.fromkeys(peers, 0)

    def call(self, peer: str, text: str) -> str | None:
        """The peer's reply, or None if it stays silent for the time-out."""
        return self._loop.wait(self._call, peer, text)

    def dismiss(self) -> None:
        self._loop.wait(self._tell_all, _END)

    async def _log_in(self) -> None:
        await super()._log_in()
        self._agent.submit(self._keep_telling())

    async def _keep_telling(self) -> None:
        """A peer may wait long for its turn, and should not take that for the caller's end."""
        while True:
            await self._tell_all("")
            await asyncio.sleep(min(KEEPALIVE_SECONDS, self._login.timeouts.peer / 3))

    async def _tell_all(self, page: str) -> None:
        for peer in self._peers:
            self._agent.say(peer, _Frame(self._thread, 0, False, page))
        await self._agent.flushed()

    async def _call(self, peer: str, text: str) -> str | None:
        frame, pages = None, list[str]()
        for more, page in _pages(text):
            if (frame := await self._exchange(peer, more, page)) is None:
                return None
        while frame:
            pages.append(frame.page)
            if not frame.more:
                return "".join(pages)
            if len(pages) * PAGE_LENGTH > MAX_TEXT_LENGTH:
                raise OstendError(f"a reply from {peer} is past the limit of {MAX_TEXT_LENGTH:,} characters")
            frame = await self._exchange(peer, False, "")
        return None

    async def _exchange(self, peer: str, more: bool, page: str) -> _Frame | None:
        self._numbers[peer] += 1
        agent, own = self._agent, _Frame(self._thread, self._numbers[peer], more, page)
        clock, heard = agent.online_seconds, None
        deadline = clock() + self._login.timeouts.peer
        while (left := deadline - clock()) > 0:
            # A stale frame is no reason to repeat. A long one is repeated seldom, to spare a server's rate limit.
            size = 0 if heard else agent.say(peer, own)
            heard = await agent.hear(peer, min(left, RESEND_SECONDS + size / RESEND_BYTES_A_SECOND))
            if heard and heard[:2] == own[:2]:
                agent.channels[peer].allowance.refund()
                return heard
        agent.notify(f"No word from {peer} in {self._login.timeouts.peer:g} s")
        return None


class Responder(_End):
    def __init__(self, login: Login, caller: str) -> None:
        super().__init__(login, [caller], "learner")
        self._caller = caller
        self._said: _Frame | None = None

    def serve(self, answer: Callable[[str], str], is_over: Callable[[], bool]) -> bool:
        """Answer on this thread until `is_over`, or the caller falls silent or ends. Gives True for the last."""
        heard, reply = list[str](), iter(())
        while (frame := self._loop.wait(self._next_frame)) is not None:
            if frame.number == 0:
                return True
            if frame.number == 1:  # The caller has started, or started again.
                heard, reply = [], iter(())
            if (page := next(reply, None)) is None:
                heard.append(frame.page)
                if len(heard) * PAGE_LENGTH > MAX_TEXT_LENGTH:
                    raise OstendError(f"a request is past the limit of {MAX_TEXT_LENGTH:,} characters")
                if not frame.more:
                    heard, reply = [], _pages(answer("".join(heard)))
                page = next(reply, (False, ""))
            self._said = _Frame(frame.thread, frame.number, *page)
            if is_over():
                self._loop.wait(self._take_leave)
                break
        return False

    async def _next_frame(self) -> _Frame | None:
        """Send the last answer, and wait for a frame that moves on from it. Repeats get that answer again."""
        agent, said, clock = self._agent, self._said, self._agent.online_seconds
        if said:
            agent.say(self._caller, said)
        deadline = clock() + self._login.timeouts.peer
        while (left := deadline - clock()) > 0:
            if (frame := await agent.hear(self._caller, min(left, RESEND_SECONDS))) is None:
                continue
            deadline = clock() + self._login.timeouts.peer
            last = said.number if said and said.thread == frame.thread else 0
            if frame.number == last + 1 or (frame.number, frame.page) == (0, _END):
                agent.channels[self._caller].allowance.refund()
                return frame
            if said and 0 < frame.number == last:
                agent.say(self._caller, said)
        return None

    async def _take_leave(self) -> None:
        assert self._said
        self._agent.say(self._caller, self._said)
        await self._agent.flushed()
