"""Running agents to the end. These functions block, and do the parties' work on the thread that calls them."""

import asyncio
import math
import secrets
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from ...base.errors import OstendError
from ...base.files import writing
from ..session.party import Party
from ..sessions import Session
from .accounts import Account
from .agent import DialogueAgent, StayingAgent
from .behaviour import Setup
from .folders import peer_folder
from .limits import Timeouts
from .worker import Worker

IN_ONE_PROCESS = Timeouts(outage=5, peer=math.inf)


def converse(teacher: Party, learner: Party, teacher_account: Account, learner_account: Account) -> None:
    """Both sides in this process, with every message crossing the server. There is nobody to seal against.

    Both are given the thread, because a resumed conversation has no opening message to tell the learner of it.
    """
    worker, thread = Worker(), secrets.token_hex(16)

    def agent_of(party: Party, account: Account, peer: Account) -> DialogueAgent:
        setup = Setup(
            party.side, lambda *_: nullcontext(Session(party)), None, timeouts=IN_ONE_PROCESS, worker=worker
        )
        return DialogueAgent(setup, account, {peer.jid: None}, thread)

    async def see_through(agent: DialogueAgent) -> None:
        for failure in (await agent.converse()).values():
            raise failure

    async def main() -> None:
        agents = [
            agent_of(teacher, teacher_account, learner_account),
            agent_of(learner, learner_account, teacher_account),
        ]
        try:
            for agent in agents:
                await agent.start()
            for agent in agents:  # An offer to a learner that is not there yet would have to be sent again.
                await agent.unless_given_up(agent.online.wait())
            await asyncio.gather(*map(see_through, agents))
        finally:
            await asyncio.gather(*(agent.stop() for agent in agents))

    worker.run(main)


def run_once(setup: Setup, account: Account, peers: Sequence[str], out: Path | None) -> None:
    """Hold one conversation with each peer, all at once. One that fails raises only when the others have ended."""
    folders = {peer: peer_folder(out, peer) if out and len(peers) > 1 else out for peer in peers}

    async def main() -> dict[str, Exception]:
        agent = DialogueAgent(setup, account, folders)
        # A wrong option or folder fails before the login, so that the peer waits for the corrected command.
        for conversation in agent.conversations.values():
            await setup.worker.call(conversation.check_folder)
        try:
            await agent.start()
            return await agent.converse()
        finally:
            await agent.stop()

    failed = setup.worker.run(main)
    for peer, failure in failed.items():
        if len(peers) == 1 or not isinstance(failure, OstendError):
            raise failure
        setup.notify(f"The conversation with {peer} failed: {failure}")
    if failed:
        raise OstendError(f"{len(failed)} of {len(peers)} conversations failed, with {', '.join(failed)}")


def run_forever(setup: Setup, account: Account, peers: Sequence[str], out: Path) -> None:
    """Hold every conversation that the peers ask for, until interrupted."""
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)

    async def main() -> None:
        agent = StayingAgent(setup, account, peers, out)
        try:
            await agent.start()
            await agent.keeping
        finally:
            await agent.stop()

    setup.worker.run(main)
