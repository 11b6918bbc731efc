"""After a lesson: names that tie with the definition, and the closest expressions on either side of the class."""

import numpy as np

from ...ontologies.index import Ids
from ..clock import Clock
from ..fits import D, Learner
from .audit import RISK, clean_draws_needed
from .evidence import Evidence, Oracle, Talk, contains
from .loop import MAX_AUDITS
from .sampling import Overlap, refute

ATTEMPTS = 8


def ties(named: list[tuple[D, Ids]], covered: Ids, evidence: Evidence) -> list[D]:
    """The names whose members differ from the covered ones only where the teacher has no such individual."""
    shared = covered[~contains(evidence.unknown, covered)]
    return [
        name
        for name, members in _sharing_first(named, shared)
        if len(shared) <= len(members) <= len(shared) + len(evidence.unknown)
        and np.array_equal(members[~contains(evidence.unknown, members)], shared)
    ]


def settle_ties(named: list[tuple[D, Ids]], oracle: Oracle, rng: np.random.Generator) -> Talk[None]:
    """Try each name that fits every label so far, since its other members may all be unshared."""
    for _, members in _sharing_first(named, oracle.evidence.positives):
        if len(members) >= len(oracle.evidence.positives) and not oracle.evidence.errors(members):
            yield from refute(oracle, members, rng)


def _sharing_first(named: list[tuple[D, Ids]], items: Ids) -> list[tuple[D, Ids]]:
    """The names that hold the first item: a quick sieve, since an alignment tries every name for every class."""
    return [
        (name, members)
        for first in items[:1]
        for name, members in named
        if (place := members.searchsorted(first)) < len(members) and members[place] == first
    ]


def narrower(
    learner: Learner[D], oracle: Oracle, threshold: float, rng: np.random.Generator, clock: Clock
) -> Talk[tuple[D, Overlap] | None]:
    """An expression in which the teacher denies no member."""
    enough = clean_draws_needed(threshold, RISK / ATTEMPTS) if threshold else None
    for _ in range(ATTEMPTS):
        definition = learner.narrower(oracle.evidence.examples, clock)
        if definition is None:
            break
        covered = learner.members(definition)
        if not (yield from refute(oracle, covered, rng, enough)):
            overlap = Overlap.of(oracle.evidence, covered)
            return (definition, overlap) if overlap.both and not len(overlap.extra) else None
    return None


def broader(
    learner: Learner[D], oracle: Oracle, threshold: float, rng: np.random.Generator, clock: Clock
) -> Talk[tuple[D, Overlap] | None]:
    """An expression that misses none of the teacher's members."""
    evidence = oracle.evidence
    for attempt in range(1, ATTEMPTS + 1):
        definition = learner.broader(evidence.examples, clock)
        if definition is None:
            break
        covered, drawn = learner.members(definition), 0
        enough = clean_draws_needed(threshold, RISK / ATTEMPTS) if threshold else 0
        while drawn < enough and not evidence.complete:
            drawn += len((yield from oracle.sample(MAX_AUDITS + attempt, enough)))
        if len(evidence.missed(covered)):
            continue
        # A first expression was chosen on few non-members, and a tighter one may show once they are known.
        if attempt == 1 and (yield from refute(oracle, covered, rng, enough or None)):
            continue
        if not threshold:
            yield from oracle.check(covered, covered)
        return definition, Overlap.of(oracle.evidence, covered)
    return None
