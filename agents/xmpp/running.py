"""Running agents to the end. These functions block, and do the parties' work on the thread that calls them."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path

from ...base.errors import OstendError
from ...base.files import writing
from ...protocols.messages import Side
from ..session.party import Party
from .accounts import Account
from .carriers import Carrier, StayingCarrier
from .conversations import Conversation
from .desk import Desk
from .limits import Patience
from .sittings import Seat, Seating, Sitting, single_folders
from .stanzas import new_thread

_IN_ONE_PROCESS = Patience(outage=5, peer=math.inf)


def converse(teacher: Party, learner: Party, teacher_account: Account, learner_account: Account) -> None:
    """Both sides in this process, with every message crossing the server."""
    desk, thread = Desk(), new_thread()
    sides = ((teacher, teacher_account, learner_account.jid), (learner, learner_account, teacher_account.jid))

    async def see_through(carrier: Carrier, conversation: Conversation) -> None:
        if failure := (await carrier.outcomes([conversation]))[0]:
            raise failure

    async def main() -> None:
        carriers = [Carrier(party.side, account, [peer], desk, _IN_ONE_PROCESS) for party, account, peer in sides]
        sittings = [Sitting(_seating_of(party), peer, None, thread) for party, _, peer in sides]
        try:
            for carrier in carriers:
                await carrier.start()
            for carrier in carriers:  # An offer to a learner that is not there yet would have to be sent again.
                await carrier.unless_given_up(carrier.online.wait())
            pairs = zip(carriers, sittings, strict=True)
            await asyncio.gather(*(see_through(carrier, carrier.hold(sitting)) for carrier, sitting in pairs))
        finally:
            await asyncio.gather(*(carrier.stop() for carrier in carriers))

    desk.run(main)


def _seating_of(party: Party) -> Seating:
    return lambda *_: nullcontext(Seat(party))


def attend(
    side: Side,
    account: Account,
    peers: Sequence[str],
    seating: Seating,
    out: Path | None,
    patience: Patience,
    notify: Callable[[str], None],
) -> None:
    """Hold one conversation with each peer, all at once. One that fails raises only when the others have ended."""
    desk = Desk()
    sittings = [
        Sitting(seating, peer, folder, new_thread() if side == "teacher" else None)
        for peer, folder in single_folders(out, peers).items()
    ]

    async def main() -> list[Exception | None]:
        carrier = Carrier(side, account, peers, desk, patience, notify)
        try:
            await carrier.start()
            return await carrier.outcomes([carrier.hold(sitting) for sitting in sittings])
        finally:
            await carrier.stop()

    with ExitStack() as held:
        for sitting in sittings:
            held.callback(sitting.close)
            sitting.open()
        failures = desk.run(main)
    failed = {peer: failure for peer, failure in zip(peers, failures, strict=True) if failure}
    for peer, failure in failed.items():
        if len(peers) == 1 or not isinstance(failure, OstendError):
            raise failure
        notify(f"The conversation with {peer} failed: {failure}")
    if failed:
        raise OstendError(f"{len(failed)} of {len(peers)} conversations failed, with {', '.join(failed)}")


def stay(
    side: Side,
    account: Account,
    peers: Sequence[str],
    seating: Seating,
    out: Path,
    patience: Patience,
    notify: Callable[[str], None],
) -> None:
    """Hold every conversation that the peers ask for, until interrupted."""
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    desk = Desk()
    unfinished: list[Sitting] = []

    async def main() -> None:
        carrier = StayingCarrier(seating, out, side, account, peers, desk, patience, notify)
        try:
            await carrier.start()
            await carrier.keeping
        finally:
            unfinished.extend(each.sitting for held in carrier.conversations.values() for each in held)
            await carrier.stop()

    try:
        desk.run(main)
    finally:
        for sitting in unfinished:
            sitting.close()
