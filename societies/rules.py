"""The built-in games and repair rules, and the interfaces that users' own follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Protocol

from .learning.trust import Witness


class Speaker(Protocol):
    """Individuals are the agent's own ids. It has none for those that are held out."""

    @property
    def name(self) -> str: ...

    @property
    def topics(self) -> Sequence[int]:
        """The individuals that it can speak of."""
        ...

    @property
    def members(self) -> Mapping[str, Sequence[int]]:
        """For each word that it would say of anything, those individuals."""
        ...


Game = Callable[[Speaker, Random], tuple[str, int] | None]
"""Chooses a word and an individual, or None to stay silent. The speaker then says whether the word applies."""


def naming(speaker: Speaker, rng: Random) -> tuple[str, int] | None:
    """Any word, and an individual that the speaker would call by it. So rare words get their share of games."""
    if not speaker.members:
        return None
    word = rng.choice(list(speaker.members))
    return word, rng.choice(speaker.members[word])


def yes_or_no(speaker: Speaker, rng: Random) -> tuple[str, int] | None:
    """Any word and any individual, so most claims are denials."""
    return (rng.choice(list(speaker.members)), rng.choice(speaker.topics)) if speaker.members else None


@dataclass(frozen=True, slots=True)
class Dispute:
    """A failed game, as one of its two players sees it."""

    word: str
    individual: int
    agent: str
    peer: str
    witnesses: Sequence[Witness]
    """What the agent is ready to pass on, and has not given to the peer. For ostend's own member that is all the
    first-hand labels that it believes: its own, and then the others from the most credible down."""


Repair = Callable[[Dispute], Iterable[Witness]]
"""Chooses the labels to pass on: some of the witnesses, each with all of its labels or some."""


def witness(dispute: Dispute) -> list[Witness]:
    """What the agent saw itself and, unless that settles the dispute, what one other witness saw."""
    own = [each for each in dispute.witnesses if each.name == dispute.agent]
    others = [each for each in dispute.witnesses if each.name != dispute.agent]
    if own and dispute.individual in own[0].labels:
        return own
    return own + ([each for each in others if dispute.individual in each.labels] or others)[:1]


def label(dispute: Dispute) -> list[Witness]:
    """The one label in dispute, if anybody is known to have seen it."""
    at = dispute.individual
    return [replace(each, labels={at: each.labels[at]}) for each in dispute.witnesses if at in each.labels][:1]


def as_offered(dispute: Dispute) -> Sequence[Witness]:
    """No rule: each member chooses for itself."""
    return dispute.witnesses


def no_repair(_: Dispute) -> list[Witness]:
    return []


GAMES: dict[str, Game] = {"naming": naming, "yes-or-no": yes_or_no}
REPAIRS: dict[str, Repair] = {"member": as_offered, "witness": witness, "label": label, "none": no_repair}
