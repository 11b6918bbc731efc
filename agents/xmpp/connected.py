"""A SPADE agent that stays logged in, and hears only its peers."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from typing import Any, cast

from ...base.errors import OstendError
from .accounts import Account
from .client import Client, Outage
from .limits import Patience
from .spade_parts import Agent, Envelope, TraceStore

RETRY_SECONDS = 0.5
SLOW_RETRY_SECONDS = 3
KEEPALIVE_SECONDS = 20
FLUSH_SECONDS = 1


class ConnectedAgent(Agent):
    """Build it on the running loop. Each login uses a new client, so nothing is left over from a broken one."""

    def __init__(
        self, account: Account, peers: Collection[str], patience: Patience, notify: Callable[[str], None]
    ) -> None:
        loop, policy = asyncio.get_running_loop(), asyncio.get_event_loop_policy()
        super().__init__(account.jid, account.password, account.port, verify_security=True)
        # SPADE's container is global. It sets the process's loop policy, remembers the first loop that it saw, and
        # lets agents of one process bypass the server.
        asyncio.set_event_loop_policy(policy)
        asyncio.set_event_loop(loop)
        self.set_loop(loop)
        cast(Any, self.container).unregister(account.jid)
        self.traces = TraceStore(size=0)

        self.account = account
        self.peers = peers
        self.patience = patience
        self.notify = notify
        self.online = asyncio.Event()
        self.outages = 0
        self._connection: Client | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._earlier_seconds = 0.0
        self._logged_in_at = 0.0

    async def start(self, auto_register: bool = False) -> None:
        """Returns at once. `keeping` raises when the server is given up."""
        self.keeping = self.submit(self._keep_logged_in())
        self._alive.set()

    async def stop(self) -> None:
        for behaviour in self.behaviours:
            behaviour.kill()  # Behaviours swallow a cancellation unless they are killed too.
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._alive.clear()

    def submit(self, coro: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(coro)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def unless_given_up(self, work: Awaitable[Any]) -> None:
        """Wait for `work`, or raise why the server cannot be used."""
        task = asyncio.ensure_future(work)
        await asyncio.wait([task, self.keeping], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            task.cancel()
            self.keeping.result()

    def online_seconds(self) -> float:
        """A clock that stands still while the server is away."""
        return self._earlier_seconds + (time.monotonic() - self._logged_in_at if self.online.is_set() else 0)

    def post(self, envelope: Envelope) -> None:
        """Send it if the server is there. Whatever matters is sent again."""
        if self._connection and self.online.is_set():
            envelope.sender = self.jid
            envelope.prepare(self._connection).send()

    async def flushed(self) -> bool:
        """Wait for the server to handle all that was posted. False if it was lost instead."""
        if self._connection and self.online.is_set():
            with suppress(Outage, OstendError):
                await self._connection.ping()
                return True
        return False

    def _on_stanza(self, stanza: Any) -> None:
        try:
            envelope = cast(Envelope, Envelope.from_node(stanza))
        except KeyError:  # A field of its form has no name.
            envelope = Envelope(sender=stanza["from"], body=stanza["body"])
        self.dispatch(envelope)

    async def _keep_logged_in(self) -> None:
        server = f"the XMPP server at {self.account.server}"
        patience, away_since, announced = self.patience.server, time.monotonic(), False
        while True:
            client = self._connection = Client(self.account, self.peers, self._on_stanza)
            try:
                await client.log_in(patience - (time.monotonic() - away_since))
                self.notify(f"Logged in to {self.account.server} as {self.account.jid}")
                self._logged_in_at = time.monotonic()
                self.online.set()
                await client.hold(KEEPALIVE_SECONDS)
            except Outage as outage:
                if self.online.is_set():
                    self.outages += 1
                    self.notify(f"Lost {server} ({outage}); logging in again")
                    patience, away_since, announced = self.patience.outage, time.monotonic(), True
                elif time.monotonic() - away_since >= patience:
                    raise OstendError(f"cannot reach {server}: {outage} (tried for {patience:g} s)") from None
                elif not announced:
                    self.notify(f"Waiting for {server} ({outage})")
                    announced = True
            finally:
                self._earlier_seconds = self.online_seconds()
                self.online.clear()
                await client.close(FLUSH_SECONDS)
            await asyncio.sleep(RETRY_SECONDS if time.monotonic() - away_since < 30 else SLOW_RETRY_SECONDS)
