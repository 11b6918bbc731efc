"""Calling together the members that run apart: inviting them, and passing on their meetings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...alignments.links import Link
from ...base.errors import InputError, OstendError, located
from ...runs.folder import read_record, write_record
from ..environment.world import Outside, Overlap, SourceOntology
from ..player import Silent
from ..society import Society
from ..spec import AgentGroup, Spec
from .meetings import Meetings
from .remote import Line, RemotePlayer
from .requests import Invite, MeetPeer, Reply

if TYPE_CHECKING:
    from ...agents.xmpp.calls import Login

MEMBERS_FILE = "members.json"
"""What the members told when the run began. It fixes which individuals are held out, whoever is there to resume."""


@contextmanager
def convened(
    spec: Spec, seed: int, ontologies: dict[str, SourceOntology], login: "Login", folder: Path | None
) -> Iterator["Convener"]:
    """The members are told that the run is over only if it finishes. Otherwise they wait for it to resume."""
    from ...agents.xmpp.accounts import peers_of
    from ...agents.xmpp.calls import Caller

    with located("groups, jids"):
        jids = {group.name: peers_of(login.account.jid, group.jids)[0] for group in spec.population if group.jids}
    stored = read_record(Outside, folder / MEMBERS_FILE) if folder and (folder / MEMBERS_FILE).exists() else None
    with Caller(login, list(jids.values())) as caller:
        lines = {name: Line(name, jid, caller.call) for name, jid in jids.items()}
        yield Convener(spec, seed, ontologies, lines, stored, login.notify)
        caller.dismiss()


class Convener:
    """Every two sources meet, unless both are in this process. A source goes by the name of its first group."""

    def __init__(
        self,
        spec: Spec,
        seed: int,
        ontologies: dict[str, SourceOntology],
        lines: dict[str, Line],
        stored: Outside | None,
        notify: Callable[[str], None],
    ) -> None:
        self._lines, self._notify, self._is_stored = lines, notify, stored is not None
        first_groups = {source: name for name, source in reversed(ontologies.items())}
        self._met_as = {name: first_groups[source] for name, source in ontologies.items()}
        self._meetings = {name: Meetings(source, Link(spec.link)) for source, name in first_groups.items()}
        self.outside = stored or Outside()
        for group in spec.population:
            if group.jids:
                self._invite(spec, seed, group)
        present = [group.name for group in spec.population if group.name in lines or group.name in self._meetings]
        for pair in combinations(present, 2):
            if any(name in lines for name in pair):
                with suppress(Silent):
                    self._meet(*pair)
        silent = [line.jid for line in lines.values() if line.is_silent]
        if sum(group.count for group in spec.population) - len(silent) < 2:
            raise OstendError(
                f"no word from {', '.join(silent)}; is `ostend agent member` running, with this JID as its peer?"
            )

    def keep(self, folder: Path | None) -> None:
        if folder is not None and not self._is_stored:
            write_record(folder / MEMBERS_FILE, self.outside)

    def seat(self, name: str, society: Society) -> RemotePlayer:
        kind = self.outside.kinds.get(name, "member")
        return RemotePlayer(self._lines[name], kind, society, lambda group: self._met_as.get(group, group))

    def shared_names(self, group: str, peer: str) -> list[str]:
        return self._meetings[self._met_as[group]].names.get(peer, [])

    def _invite(self, spec: Spec, seed: int, group: AgentGroup) -> None:
        name, line, outside = group.name, self._lines[group.name], self.outside
        if self._is_stored and name not in outside.topics:  # It missed the start, and so has left.
            line.is_silent = True
            return
        invitation = Invite.model_validate(
            {
                "name": name,
                "seed": seed,
                "words": group.words,
                "common_words": spec.words,
                "traits": group.model_dump(include={"sample", "vocabulary", "noise", "noise_at", "lying"}),
                "rules": spec.model_dump(include={"link", "language", "threshold", "max_labels", "teachers"}),
                "repair": spec.repair,
            }
        )
        try:
            reply = line.ask(invitation)
        except Silent:
            return
        if reply.topics is None or any(len(bits) != len(reply.topics) for bits in reply.words.values()):
            raise line.fault("did not say what it has")
        outside.kinds[name] = reply.kind
        if not self._is_stored:
            outside.topics[name], outside.words[name] = reply.topics, reply.words
            return
        before = {"": outside.topics[name], **outside.words[name]}
        now = {"": reply.topics, **reply.words}
        if now.keys() != before.keys() or not all(np.array_equal(now[key], before[key]) for key in now):
            raise InputError(f"the member {name} ({line.jid}) has other files or words than when this run began")

    def _meet(self, first: str, second: str) -> None:
        """Pass each side's blinded keys on to the other, until both have told which individuals they share."""
        found: dict[str, list[int]] = {}
        turn, other, said = first, second, None
        if any(self._lines[name].is_silent for name in (first, second) if name in self._lines):
            return
        while len(found) < 2:
            request = MeetPeer(group=other, heard=said)
            reply: Reply = (
                self._lines[turn].ask(request) if turn in self._lines else self._meetings[turn].step(request)
            )
            if reply.shared is not None:
                found[turn] = reply.shared
            if turn in self._lines:
                self._check(turn, reply, found)
            turn, other, said = other, turn, reply.said
        if not self._is_stored:
            self.outside.overlaps.append(Overlap(groups=(first, second), ids=(found[first], found[second])))
        self._notify(f"{first} and {second} have met in private, and share {len(found[first]):,} individuals")

    def _check(self, name: str, reply: Reply, found: dict[str, list[int]]) -> None:
        is_stuck = reply.said is None and len(found) < 2
        is_unknown = max(reply.shared or [0]) >= len(self.outside.topics[name])
        if is_stuck or is_unknown or len(set(map(len, found.values()))) > 1:
            raise self._lines[name].fault("did not keep to the rules of a meeting")
