"""One side of the private meeting of two sources, which finds the individuals that they share as a pair does."""

import secrets

from ...agents.session.meeting import meet_learner, meet_teacher
from ...agents.session.shared import SharedNames
from ...alignments.links import Keys, Link
from ...learner.validation.evidence import Talk
from ...protocols.messages import Content, Meet, Next
from ..environment.world import SourceOntology
from .requests import MeetPeer, Reply


class Meetings:
    """`names` has, for each group that was met, the agreed names of the shared individuals, in order."""

    def __init__(self, source: SourceOntology, link: Link) -> None:
        self.names: dict[str, list[str]] = {}
        self._entries = {name: individual for individual, names in source.names.items() for name in names}
        self._link = link
        self._talk: Talk[SharedNames] | None = None

    def step(self, request: MeetPeer) -> Reply:
        heard, link, secret = request.heard, self._link, secrets.token_bytes(32)
        if heard is None:
            self._talk = meet_learner(Meet(link=link.on_wire), self._entries, secret, _ignore, _ignore)
        elif isinstance(heard, Meet):
            self._talk = meet_teacher(Keys(self._entries.items()), link, secret, _ignore, _ignore)
        if self._talk is None:
            raise ValueError("no meeting has begun")
        try:
            said: Content = next(self._talk) if heard is None or isinstance(heard, Meet) else self._talk.send(heard)
            return Reply(said=said)
        except StopIteration as end:
            shared: SharedNames = end.value
            self.names[request.group], self._talk = sorted(shared.names), None
            # The side that did not open the meeting ends first, and says `next` so that the other ends too.
            return Reply(said=None if isinstance(heard, Next) else Next(), shared=shared.in_order.tolist())


def _ignore(*_: object) -> None:
    """A society sets no bounds on an overlap, and shows no progress."""
