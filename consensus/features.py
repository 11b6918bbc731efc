"""What a model sees of a candidate. No feature depends on a label."""

import numpy as np

from ..ontologies.index import Floats
from .votes import Votes, best_rival
from .voting import log_odds


def confidence_ranks(votes: Votes) -> Floats:
    """Where a confidence stands among its matcher's own, from -1 to 1: no two matchers use the same scale."""
    ranks = np.zeros(votes.confidences.shape)
    for column, cast in enumerate(votes.cast.T):
        _, level, ties = np.unique(votes.confidences[cast, column], return_inverse=True, return_counts=True)
        ranks[cast, column] = (2 * np.cumsum(ties) - ties)[level] / max(cast.sum(), 1) - 1
    return ranks


def linear_features(votes: Votes) -> Floats:
    """Few and of one scale, so that a hundred labels can fit them."""
    counts = votes.counts
    columns = [np.ones(len(votes)), votes.cast, confidence_ranks(votes), log_odds(votes) / 2, counts == 1]
    for groups in (votes.sources, votes.targets):
        rival = best_rival(groups, counts)
        columns += [rival > counts, rival == counts, (rival > 0) & (rival < counts)]
    return np.column_stack([*columns, ~votes.equivalent]).astype(float)


def competition_features(votes: Votes) -> Floats:
    """Each candidate's votes and confidences, and features of its rivals for the source and for the target.

    Those are how many rivals there are, its lead over them, and their voters.
    """
    cast, counts, ranks = votes.cast, votes.counts, confidence_ranks(votes)
    strength = counts + ranks.sum(axis=1) / (2 * counts)  # Confidence breaks ties, and never outweighs a vote.
    columns = [cast, np.where(cast, ranks, -2), counts, votes.equivalent]
    backs_a_rival = np.zeros(cast.shape, dtype=bool)
    for groups in (votes.sources, votes.targets):
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        in_group = np.column_stack([np.bincount(group, weights=column) for column in cast.T])
        elsewhere = in_group[group] > cast
        backs_a_rival |= elsewhere
        columns += [counts - best_rival(groups, counts), strength - best_rival(groups, strength), sizes[group] - 1]
        columns.append((elsewhere & ~cast).sum(axis=1))  # Voting for a rival says more than not voting.
    return np.column_stack([*columns, backs_a_rival]).astype(float)
