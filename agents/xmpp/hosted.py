"""A teacher or a learner as a behaviour of one's own SPADE agent."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar

from slixmpp.exceptions import XMPPError
from spade.agent import Agent
from spade.message import Message as Envelope

from ...base.errors import OstendError
from ...ontologies.knowledge_base import Ontology, loaded
from ...protocols.messages import Side
from ..sessions import Session, learner_session, teacher_session
from ..settings import DEFAULTS, Settings
from ..teacher.syllabus import Syllabus
from .accounts import bare_jid
from .behaviour import ConversationBehaviour, Setup
from .channel import TOO_LARGE
from .keys import keyring_for
from .limits import Timeouts
from .worker import Worker

T = TypeVar("T")


class _PoolWorker(Worker):
    """The loop is the user's, so the slow work goes to a thread. All behaviours share it, as they may a World."""

    _pool = ThreadPoolExecutor(1, "ostend")

    async def call(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._pool.submit(work, *arguments))


class _HostConnection:
    """SPADE logs in again by itself, and the repeats make up for what was lost meanwhile."""

    outages = 0
    limits_stanzas = False
    online_seconds = staticmethod(time.monotonic)

    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self.online = asyncio.Event()
        self.online.set()
        self._watched: Any = None

    def post(self, envelope: Envelope) -> None:
        if (client := self._agent.client) is not self._watched:
            self._watched = client
            client.add_event_handler("stream_error", self._on_stream_error)
        envelope.prepare(client).send()

    def _on_stream_error(self, error: Any) -> None:
        self.limits_stanzas |= error["condition"] == TOO_LARGE

    async def flushed(self) -> bool:
        with suppress(XMPPError):
            await self._agent.client["xep_0199"].ping()
        return True


class HostedBehaviour(ConversationBehaviour):
    """One conversation with `peer`. It takes only ostend's messages from that peer, so it needs no template.

    The keyword arguments are the options of `ostend agent` that have the same names.
    """

    def __init__(
        self,
        agent: Agent,
        side: Side,
        open_session: Callable[[Path | None], AbstractContextManager[Session]],
        peer: str,
        *,
        out: str | Path | None = None,
        fingerprint: str = "",
        keys: str | Path | None = None,
        unsealed: bool = False,
        timeout: float = 300,
    ) -> None:
        peer = bare_jid(peer)
        setup = Setup(
            side,
            lambda _, folder: open_session(folder),
            keyring_for(agent.jid.bare, [peer], Path(keys) if keys else None, [fingerprint], unsealed=unsealed),
            timeouts=Timeouts(peer=timeout or math.inf),
            notify=logging.getLogger("ostend").info,
            worker=_PoolWorker(),
        )
        super().__init__(setup, setup.channel(_HostConnection(agent), peer), Path(out) if out else None)

    def match(self, message: Envelope) -> bool:
        return message.sender.bare == self.channel.peer and self.channel.claims(message)

    async def enqueue(self, message: Envelope) -> None:
        if packet := self.channel.read(message):
            self.deliver(packet)

    def kill(self, exit_code: Any = None) -> None:
        self.abort(OstendError("the behaviour was stopped"))  # It ends by itself, and releases its folder.

    async def outcome(self) -> Any:
        """Wait for the end, and give the result or raise the failure."""
        await asyncio.shield(self.ended)
        if self.failure:
            raise self.failure
        return self.result


class Teach(HostedBehaviour):
    """Teaches a subject, given as to `teach`, or a list of them; with none, everything."""

    def __init__(
        self,
        agent: Agent,
        ontology: Ontology,
        subjects: Any = (),
        settings: Settings = DEFAULTS,
        *,
        peer: str,
        **options: Any,
    ) -> None:
        def open_session(folder: Path | None) -> AbstractContextManager[Session]:
            kb = loaded(ontology)
            syllabus = Syllabus(kb, settings)
            for subject in subjects if isinstance(subjects, list | tuple) else [subjects]:
                syllabus.offer(subject)
            return teacher_session(
                kb, syllabus if subjects else syllabus.offer_everything(outline="offered"), folder
            )

        super().__init__(agent, "teacher", open_session, peer, **options)


class Learn(HostedBehaviour):
    """Learns what the peer teaches. Its outcome is what `teach` or `align` returns."""

    def __init__(
        self, agent: Agent, ontology: Ontology, settings: Settings = DEFAULTS, *, peer: str, **options: Any
    ) -> None:
        super().__init__(
            agent,
            "learner",
            lambda folder: learner_session(loaded(ontology), settings, folder, teacher=bare_jid(peer)),
            peer,
            **options,
        )
