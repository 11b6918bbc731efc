"""Any number of SPADE agents in one process, which pass messages through a server one at a time."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from itertools import count
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ...base.errors import OstendError
from .accounts import Account
from .limits import RESEND_SECONDS, Timeouts
from .server import EmbeddedServer

if TYPE_CHECKING:
    from .agent import RelayAgent

T = TypeVar("T")


class LoopThread:
    """A context manager with an event loop in the background, for callers that block."""

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="ostend-xmpp", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def wait(self, work: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
        future = asyncio.run_coroutine_threadsafe(work(*arguments), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()


class Network:
    """A context manager. Each name is one agent, which logs in when it is first named.

    On the embedded server each has an account of its own. Given an account, they are its resources.
    """

    def __init__(self, account: Account | None = None) -> None:
        self._account = account
        self._timeouts = Timeouts() if account else Timeouts(outage=5)
        self._agents: dict[str, RelayAgent] = {}
        self._jids: set[str] = set()
        self._numbers = count()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._server = None if self._account else stack.enter_context(EmbeddedServer())
            self._loop = stack.enter_context(LoopThread())
            stack.callback(lambda: [self.leave(name) for name in list(self._agents)])
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def carry(self, sender: str, receiver: str, body: str, performative: str = "inform") -> str:
        """Send the body from one agent to another, again if it is lost, and give it as it arrived."""
        return self._wait(self._carry, self._agent(sender), self._agent(receiver), body, performative)

    def leave(self, name: str) -> None:
        if agent := self._agents.pop(name, None):
            self._wait(agent.stop)

    def _agent(self, name: str) -> "RelayAgent":
        if name not in self._agents:
            account = self._server.account(f"agent{next(self._numbers)}") if self._server else self._account
            assert account
            self._jids.add(account.jid)
            self._agents[name] = self._wait(self._start, account)
        return self._agents[name]

    async def _start(self, account: Account) -> "RelayAgent":
        from .agent import RelayAgent

        agent = RelayAgent(account, self._jids, self._timeouts)
        await agent.start()
        return agent

    async def _carry(self, sender: "RelayAgent", receiver: "RelayAgent", body: str, performative: str) -> str:
        thread = str(next(self._numbers))
        for _ in range(int(self._timeouts.peer / RESEND_SECONDS)):
            for agent in (sender, receiver):
                if not agent.online.is_set():
                    await agent.unless_given_up(agent.online.wait())
            sender.tell(receiver.address, thread, body, performative)
            if (heard := await receiver.hear(sender.address, thread, RESEND_SECONDS)) is not None:
                return heard
        raise OstendError(f"the XMPP server at {sender.account.server} does not pass messages on")

    def _wait(self, work: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
        try:
            return self._loop.wait(work, *arguments)
        except OstendError:
            if self._server:
                self._server.check()
            raise
