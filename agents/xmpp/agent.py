"""The SPADE agents: each stays logged in, hears only its peers, and has a behaviour for each conversation."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Collection, Coroutine, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from pyjabber.plugins.xep_0363.upload_server import TEMP_DIR
from spade.agent import Agent
from spade.message import Message as Envelope
from spade.trace import TraceStore

from ...base.errors import InputError, OstendError
from ...protocols.codec import decode
from ...protocols.errors import PeerFault
from .accounts import Account, locate
from .behaviour import ConversationBehaviour, Setup, check_opening
from .channel import PART_PREFIX, Channel, Notify, Packet, in_parts, is_long, part_of
from .client import Client, Outage, Violation
from .folders import CONVERSATION_FILE, peer_folder, thread_folder, unfinished_threads
from .limits import MAX_CONVERSATIONS, RESEND_SECONDS, Timeouts, TokenBucket
from .parts import Joiner, expanded

RETRY_SECONDS = 0.5
SLOW_RETRY_SECONDS = 3
KEEPALIVE_SECONDS = 20
FLUSH_SECONDS = 1
REMEMBERED_CONVERSATIONS = 1000

# Importing SPADE makes a folder for the uploads of a server that ostend never runs here, and nothing removes it.
with suppress(OSError):
    Path(TEMP_DIR).rmdir()


class ConnectedAgent(Agent):
    """Build it on the running loop. Each login uses a new client, so nothing is left over from a broken one."""

    def __init__(self, account: Account, peers: Collection[str], timeouts: Timeouts, notify: Notify) -> None:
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
        self.timeouts = timeouts
        self.notify = notify
        self.online = asyncio.Event()
        self.outages = 0
        self.limits_stanzas = False
        self.channels: dict[str, Channel] = {}
        self._client: Client | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._earlier_seconds = 0.0
        self._logged_in_at = 0.0

    async def start(self, auto_register: bool = False) -> None:
        """Returns at once. `keeping` raises when the server is given up."""
        self.keeping = asyncio.create_task(self._keep_logged_in())
        self._tasks.add(self.keeping)  # It stays there when it fails, so that `stop` collects the failure.
        self._alive.set()  # Behaviours wait for it, and only SPADE's own login would set it. So SPADE is pinned.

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

    @property
    def address(self) -> str:
        """The full JID of the present login."""
        return self._client.boundjid.full if self._client else self.account.jid

    def online_seconds(self) -> float:
        """A clock that stands still while the server is away."""
        return self._earlier_seconds + (time.monotonic() - self._logged_in_at if self.online.is_set() else 0)

    def post(self, envelope: Envelope) -> None:
        """Send it if the server is there. Whatever matters is sent again."""
        if self._client and self.online.is_set():
            envelope.sender = self.address
            envelope.prepare(self._client).send()

    async def flushed(self) -> bool:
        """Wait for the server to handle all that was posted. False if it was lost instead."""
        if self._client and self.online.is_set():
            with suppress(Outage, OstendError):
                await self._client.ping()
                return True
        return False

    def _on_stanza(self, stanza: Any) -> None:
        if stanza["type"] == "error":
            if channel := self.channels.get(stanza["from"].bare):
                channel.bounced(*(stanza["error"][part] for part in ("type", "condition", "text")))
            return
        try:
            envelope = cast(Envelope, Envelope.from_node(stanza))
        except KeyError:  # A field of its form has no name.
            envelope = Envelope(sender=stanza["from"], body=stanza["body"])
        self.dispatch(envelope)

    async def _keep_logged_in(self) -> None:
        patience, away_since, announced = self.timeouts.server, time.monotonic(), False
        untried: list[Account] = []
        while True:
            account, *untried = untried or await locate(self.account)
            server = f"the XMPP server at {account.server}"
            client = self._client = Client(account, self.peers, self._on_stanza)
            try:
                await client.log_in(patience - (time.monotonic() - away_since))
                self.notify(f"Logged in to {account.server} as {account.jid}")
                untried = []
                self._logged_in_at = time.monotonic()
                self.online.set()
                await client.hold(KEEPALIVE_SECONDS)
            except Outage as outage:
                if self.online.is_set():
                    self.outages += 1
                    self.limits_stanzas |= isinstance(outage, Violation)
                    self.notify(f"Lost {server} ({outage}); logging in again")
                    patience, away_since, announced = self.timeouts.outage, time.monotonic(), True
                elif untried:
                    continue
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


class RelayAgent(ConnectedAgent):
    """A member of a `Network`."""

    def __init__(self, account: Account, peers: Collection[str], timeouts: Timeouts) -> None:
        super().__init__(account, peers, timeouts, lambda _: None)
        self._inbox: asyncio.Queue[Envelope] = asyncio.Queue()
        self._parts = Joiner()

    def tell(self, address: str, thread: str, body: str, performative: str) -> None:
        if not is_long(body):
            return self.post(Envelope(address, None, body, thread, {"performative": performative}))
        for part in in_parts(thread, body):
            self.post(Envelope(address, None, part))
        return None

    def dispatch(self, msg: Envelope) -> list[asyncio.Task[Any]]:
        if msg.body and msg.body.startswith(PART_PREFIX):
            packed = self._parts.add(part_of(msg.body))
            if not (whole := packed and expanded(packed)):
                return []
            msg.thread, msg.body = whole
        self._inbox.put_nowait(msg)
        return []

    async def hear(self, sender: str, thread: str, seconds: float) -> str | None:
        """The body of the message on that thread. Late copies of earlier ones are skipped."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    envelope = await self._inbox.get()
                    if (envelope.sender.full, envelope.thread) == (sender, thread):
                        return envelope.body or ""
        return None


class DialogueAgent(ConnectedAgent):
    """Holds one conversation with each peer. Without a `thread`, it is the stored one, or the teacher picks one."""

    def __init__(
        self, setup: Setup, account: Account, folders: Mapping[str, Path | None], thread: str | None = None
    ) -> None:
        super().__init__(account, frozenset(folders), setup.timeouts, setup.notify)
        self.channels = {peer: setup.channel(self, peer) for peer in folders}
        self.conversations = {
            peer: ConversationBehaviour(setup, self.channels[peer], folder, thread)
            for peer, folder in folders.items()
        }

    def dispatch(self, msg: Envelope) -> list[asyncio.Task[Any]]:
        conversation = self.conversations[msg.sender.bare]
        if packet := conversation.channel.read(msg):
            conversation.deliver(packet)
        return []

    async def converse(self) -> dict[str, Exception]:
        """Hold them to the end, and give the failures by peer. Raises if the server is given up too early."""
        conversations = self.conversations.values()
        for conversation in conversations:
            self.add_behaviour(conversation)
        try:
            await self.unless_given_up(asyncio.wait([each.ended for each in conversations]))
        except OstendError:
            if not all(each.ended.done() or each.result is not None for each in conversations):
                raise
        return {each.channel.peer: each.failure for each in conversations if each.failure}


class StayingAgent(ConnectedAgent):
    """Opens a conversation for each offer or invitation, and resumes one from its folder when the peer speaks."""

    def __init__(self, setup: Setup, account: Account, peers: Collection[str], out: Path) -> None:
        super().__init__(account, frozenset(peers), setup.timeouts, setup.notify)
        self._setup, self._out = setup, out
        self.channels = {peer: setup.channel(self, peer) for peer in peers}
        self._openings = {peer: TokenBucket(20, 0.5) for peer in peers}
        self._open: dict[str, dict[str, ConversationBehaviour]] = {peer: {} for peer in peers}
        self._over: dict[tuple[str, str], ConversationBehaviour] = {}

    async def start(self, auto_register: bool = False) -> None:
        await super().start()
        if self._setup.side == "learner":
            self.submit(self._keep_inviting())
            return
        for peer in self.peers:  # If both sides were restarted, one has to speak first.
            for thread in unfinished_threads(self._out, peer, MAX_CONVERSATIONS // 2):
                self._begin(peer, thread)

    def dispatch(self, msg: Envelope) -> list[asyncio.Task[Any]]:
        channel = self.channels[msg.sender.bare]
        if packet := channel.read(msg):
            try:
                for conversation in self._addressees(channel.peer, packet):
                    conversation.deliver(packet)
            except PeerFault as fault:
                channel.complain(packet, str(fault))
        return []

    def _addressees(self, peer: str, packet: Packet) -> list[ConversationBehaviour]:
        """The conversations that a packet is for. It may begin one, or resume one from its folder."""
        thread = packet.thread
        if not packet.body or thread is None:
            unanswered = [each for each in self._open[peer].values() if each.unanswered]
            return unanswered or self._begin(peer, secrets.token_hex(16))
        if known := self._open[peer].get(thread):
            return [known]
        message = decode(packet.body)
        over = self._over.get((peer, thread))
        if over and not (over.failure and over.is_restarted_by(message)):  # A refused peer may try other terms.
            return [over]
        if not (thread_folder(self._out, peer, thread) / CONVERSATION_FILE).exists():
            check_opening(self._setup.side, message)
        elif message.performative in ("not-understood", "cancel"):
            return []
        return self._begin(peer, thread)

    def _begin(self, peer: str, thread: str) -> list[ConversationBehaviour]:
        """Gives none if the peer is over its limits. It will try again."""
        if len(self._open[peer]) >= MAX_CONVERSATIONS or not self._openings[peer].take():
            return []
        folder = thread_folder(self._out, peer, thread)
        conversation = ConversationBehaviour(self._setup, self.channels[peer], folder, thread)
        conversation.ended.add_done_callback(lambda _: self._release(peer, thread))
        self._open[peer][thread] = conversation
        self.add_behaviour(conversation)
        return [conversation]

    def _release(self, peer: str, thread: str) -> None:
        conversation = self._open[peer].pop(thread)
        failure = conversation.failure
        # Remember a conversation that finished or had bad input, since resuming would change nothing. One that this
        # side cancelled is not remembered: it is opened again, so that the peer is told again.
        if conversation.result is not None or (isinstance(failure, InputError) and not conversation.has_cancelled):
            self._over[peer, thread], conversation.result = conversation, None  # Only its last message is needed.
            if len(self._over) > REMEMBERED_CONVERSATIONS:
                del self._over[next(iter(self._over))]
        if failure:
            cause = failure if isinstance(failure, OstendError) else repr(failure)
            self.notify(f"The conversation in {conversation.folder} failed: {cause}")

    async def _keep_inviting(self) -> None:
        while True:
            await self.online.wait()
            for peer, channel in self.channels.items():
                if not self._open[peer] and not peer_folder(self._out, peer).exists():
                    channel.post(Packet())
            await asyncio.sleep(RESEND_SECONDS)
