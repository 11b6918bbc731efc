"""A measure, a game and a repair rule of one's own. A society's file names each as examples.society.rules:NAME."""

from random import Random

from ostend.societies.rules import Dispute, Speaker, Witness
from ostend.societies.society import Society


def longest(society: Society) -> int:
    """The length of the longest class expression that any agent holds. It works for any kind of member."""
    return max((each.length or 0 for own in society.definitions.values() for each in own.values()), default=0)


def by_frequency(speaker: Speaker, rng: Random) -> tuple[str, int] | None:
    """A game in which a word comes up as often as its members do."""
    if not speaker.members:
        return None
    (word,) = rng.choices(list(speaker.members), [len(members) for members in speaker.members.values()])
    return word, rng.choice(speaker.members[word])


def no_gossip(dispute: Dispute) -> list[Witness]:
    """A repair that passes on only what the agent saw itself."""
    return [witness for witness in dispute.witnesses if witness.name == dispute.agent]
