"""Deciding with no labels."""

from typing import Literal

import numpy as np

from ..base.errors import InputError
from ..ontologies.index import Bits, Floats, Ids
from .votes import Votes, best_rival

Quorum = int | Literal["majority"]

# A lone proposal is nearly always wrong, while even a unanimous one is wrong now and then. So the odds fall
# faster below the quorum than they rise above it, and stop changing three votes from it.
_RISE, _FALL, _REACH = 0.8, 1.5, 3


def quorums(matchers: int) -> tuple[int, int]:
    """The votes that a candidate needs, and those that it needs when a rival has more."""
    usual = max(2, matchers // 5)
    return usual, min(2 * usual, matchers)


def margins(votes: Votes) -> Ids:
    """The votes that each candidate has beyond those it needs. A rival shares its source or its target."""
    counts = votes.counts
    beaten = np.maximum(best_rival(votes.sources, counts), best_rival(votes.targets, counts)) > counts
    usual, when_beaten = quorums(len(votes.matchers))
    return counts - np.where(beaten, when_beaten, usual)


def log_odds(votes: Votes) -> Floats:
    """Positive exactly for the candidates that the competition-aware vote accepts."""
    lead = np.clip(margins(votes) + 0.5, -_REACH, _REACH)
    cast = votes.cast
    # A rejected proposal deserves more doubt when all its matchers' mappings are seldom accepted.
    accepted_share = (cast[lead > 0].sum(axis=0) + 1) / (cast.sum(axis=0) + 1)
    return np.where(lead > 0, lead * _RISE, lead * _FALL + np.log((cast * accepted_share).max(axis=1)))


def plain_vote(votes: Votes, quorum: Quorum) -> Bits:
    matchers = len(votes.matchers)
    needed = matchers // 2 + 1 if quorum == "majority" else quorum
    if not 1 <= needed <= matchers:
        raise InputError(f"with {matchers} matchers, the votes needed must be from 1 to {matchers}, not {needed}")
    return votes.counts >= needed


def baselines(votes: Votes) -> dict[str, Bits]:
    three = {"three votes": plain_vote(votes, 3)} if len(votes.matchers) >= 3 else {}
    return {"majority": plain_vote(votes, "majority"), **three, "competition-aware vote": margins(votes) >= 0}
