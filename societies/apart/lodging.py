"""The process of one member that runs apart. It holds the member's files, and answers its convener's requests."""

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from ...alignments.links import Link
from ...base import plugins
from ...base.errors import InputError, OstendError
from ...base.judges import Judge
from ...base.wording import excerpt
from ...ontologies.knowledge_base import KnowledgeBase
from ...ontologies.vocabulary import decoded, local_name
from ...protocols.codec import malformed
from ...runs.folder import RunFolder, claim
from ...runs.manifest import FORMAT
from ..environment.world import World, source_of
from ..member import MemberError
from ..parts import load_parts
from ..player import Participant, Player, Revision
from ..results.portraits import Portrait, files_of
from ..saved_state import sealed, unsealed
from ..schema import WordUsage
from ..spec import Spec
from ..toml_files import validated
from . import requests
from .meetings import Meetings
from .requests import Reply

if TYPE_CHECKING:
    from ...agents.xmpp.calls import Login


@dataclass(frozen=True, slots=True)
class Lodger:
    """What the owner of a member chooses. With no `classes`, the convener may take any class as a word."""

    kb: KnowledgeBase
    classes: Sequence[str] = ()
    member: plugins.Part = "ostend"
    judge: Judge | None = None
    ask: int | None = None


def run_member(lodger: Lodger, login: "Login", convener: str, out: Path | None) -> dict[str, WordUsage]:
    """Play in the convener's society until it ends, and give what the member makes of each word."""
    from ...agents.xmpp.calls import Responder

    # A wrong name shows now, and not when the convener calls.
    allowed = {lodger.kb.vocabulary.find(name, "class") for name in lodger.classes}
    load_parts(_own_spec(lodger, {"name": "member"}, {}))
    with (
        claim(out, "member", {"convener": convener}, {"ontology": lodger.kb.sources}, 0) as folder,
        Responder(login, convener) as responder,
    ):
        lodging = Lodging(lodger, allowed, folder, login.notify)
        is_dismissed = responder.serve(lodging.answer, lambda: lodging.fault is not None)
    if lodging.fault:
        raise lodging.fault
    if lodging.usage is not None:
        return lodging.usage
    if is_dismissed:
        raise OstendError(f"the society of {convener} has ended, and counted this member as having left")
    raise OstendError(
        f"timed out: no word from {convener} in {login.timeouts.peer:g} s; is `ostend society` running?"
    )


def _own_spec(lodger: Lodger, group: dict[str, Any], rules: dict[str, Any]) -> Spec:
    """A society of this member's group alone. It has a second agent only because a society must have two."""
    keys = {"member": lodger.member} if lodger.judge is None else {"judge": lodger.judge, "ask": lodger.ask}
    if lodger.judge is not None:
        group = {key: value for key, value in group.items() if key in ("name", "vocabulary", "lying")}
    groups = [group | keys | {"files": "own"}, {"name": f"not-{group['name']}"[:40], "files": "own", "words": []}]
    return validated(Spec, rules | {"groups": groups, "games": 0, "held_out": 0.0}, "the member")


class Lodging:
    """Each invitation starts afresh, as it does when the convener resumes."""

    is_apart = True

    def __init__(self, lodger: Lodger, allowed: set[str], folder: RunFolder, notify: Callable[[str], None]) -> None:
        self.fault: OstendError | None = None
        self.usage: dict[str, WordUsage] | None = None
        self._lodger, self._allowed, self._folder, self._notify = lodger, allowed, folder, notify
        self._revisions: list[Revision] = []
        self._spoken: dict[str, list[int]] = {}
        self._met_as: dict[str, str] = {}

    def answer(self, text: str) -> str:
        try:
            reply = self._reply(requests.REQUESTS.validate_json(text))
        except MemberError as error:
            self.fault = error  # Its text may quote the member's facts, so the convener is not told it.
            reply = Reply(fault="its code failed, and its own process says how")
        except Exception as error:
            cause = malformed(error) if isinstance(error, ValidationError) else error
            is_plain = isinstance(cause, OstendError)
            self.fault = (
                cause if isinstance(cause, OstendError) else OstendError(f"cannot follow the convener: {cause!r}")
            )
            reply = Reply(fault=str(cause) if is_plain and not cause.__cause__ else "its own process says why")
        return reply.model_dump_json()

    def shared_names(self, player: Player, peer: str) -> list[str]:
        return self._meetings.names.get(self._met_as[peer], [])

    def revised(self, player: Participant, revision: Revision) -> None:
        self._revisions.append(revision)

    def _reply(self, request: requests.Request) -> Reply:
        if isinstance(request, requests.Speak | requests.Teach | requests.Hear):
            self._met_as[request.peer] = request.group
        match request:
            case requests.Invite():
                return self._accept(request)
            case requests.MeetPeer():
                return self._meetings.step(request)
            case requests.TakeSeat():
                self._take_seat(request)
                return self._news(alone=self._player.alone, on_demand=self._player.on_demand)
            case requests.Speak():
                return self._news(move=self._player.claim(request.word, request.individual, request.peer))
            case requests.Teach():
                return self._news(move=self._player.teach(request.word, request.peer, request.game))
            case requests.Hear():
                return self._news(move=self._player.receive(request.peer, request.move, request.game))
            case requests.Save():
                return self._news(state=sealed(zlib.compress(json.dumps(self._player.state()).encode())))
            case requests.Finish():
                portrait = Portrait(self._player, self._world)
                self.usage = portrait.usage()
                words = {word: usage.to_json() for word, usage in self.usage.items()}
                summary = {"format": FORMAT, "command": "member", "status": "finished", "words": words}
                self._folder.finish(summary, files_of({self._player.name: portrait}))
                return self._news(usage=self.usage)

    def _accept(self, invitation: requests.Invite) -> Reply:
        name, words = invitation.name, self._words_for(invitation)
        group = {"name": name, **invitation.traits} | ({} if words is None else {"words": words})
        spec = _own_spec(self._lodger, group, {**invitation.rules, "repair": invitation.repair})
        source = source_of(self._lodger.kb, spec, is_world=False)
        self._name, self._parts, self.usage = name, load_parts(spec), None
        self._world = World(spec, invitation.seed, {each.name: source for each in spec.groups})
        self._meetings = Meetings(source, Link(spec.link))
        self._notify(f"Joined the society as {name}")
        members = {word: meaning.members for word, meaning in self._world.meanings[name].items()}
        return Reply(kind=self._parts.kinds[name][0][0], topics=source.topics, words=members)

    def _words_for(self, invitation: requests.Invite) -> list[str] | None:
        """As for a group with `files`, but within the classes that the owner allows. None stands for all."""
        vocabulary = self._lodger.kb.vocabulary

        def is_offered(word: str) -> bool:
            found = set(vocabulary.matches(word, ("class",)))
            return bool(found) and (not self._allowed or found <= self._allowed)

        if invitation.words is not None:
            if self._lodger.judge is None and (refused := [w for w in invitation.words if not is_offered(w)]):
                raise InputError(f"it offers no class named {excerpt(refused[0])}")
            return invitation.words
        if invitation.common_words:
            return list(filter(is_offered, invitation.common_words))
        return [decoded(local_name(iri)) for iri in sorted(self._allowed)] or None

    def _take_seat(self, request: requests.TakeSeat) -> None:
        world, name, parts = self._world, self._name, self._parts
        group, source = world.groups[name], world.ontologies[name]
        world.held_out, world.words = world.public(source, request.held_out), request.words
        seat = parts.seat(name, group, world, self._folder.path)
        self._player = Player(seat, *parts.kind_of(group, name), world, parts.repair, self)
        self._spoken = {}
        if request.state is None:
            self._player.begin(0)
        else:
            self._player.restore(json.loads(zlib.decompress(unsealed(request.state))))

    def _news(self, **answer: Any) -> Reply:
        """An answer, with all that has changed since the last one."""
        player, speech = self._player, {}
        for word in dict.fromkeys((*player.members, *self._spoken)):
            if (members := player.members.get(word, [])) != self._spoken.get(word, []):
                speech[word] = np.isin(player.topics, members)
        revisions, self._revisions, self._spoken = self._revisions, [], player.members
        return Reply(
            revisions=revisions, speech=speech, labels=player.labels_heard, lessons=player.lessons_taken, **answer
        )
