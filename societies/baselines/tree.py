"""A member that holds a decision tree for each word, and splits a leaf when it loses a game.

This is our own implementation, in the manner of the agents in Lazy lavender (Bourahla, Atencia and Euzenat, 2021).
There, the agent with the lower payoff loses, and splits a leaf by the winner's definition. Here members share no
vocabulary and pass on only labels, so a member loses if the labels that it is given contradict its tree.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..member import Member
from ..seat import Labels


@dataclass
class Node:
    """A leaf with its labels and its answer or, once it is split, a feature with a branch for each case."""

    answer: bool = False
    labels: dict[int, bool] = field(default_factory=dict)
    feature: str = ""
    branches: dict[bool, "Node"] = field(default_factory=dict)


class Tree(Member):
    def begin(self) -> None:
        self.trees: dict[str, Node] = {}

    def learn(self, word: str, labels: Labels) -> None:
        if labels.teller is None:  # Its own sample, at the start or after the meaning has changed.
            self.trees[word] = Node()
        leaves = {}
        for individual, label in labels.items():
            leaf = self._leaf(word, individual)
            leaf.labels[individual] = self.seat.seen.get(word, {}).get(individual, label)
            leaves[id(leaf)] = leaf
        for leaf in leaves.values():
            self._split(leaf)

    def holds(self, word: str, individual: int) -> bool:
        return word in self.trees and self._leaf(word, individual).answer

    def describe(self, word: str) -> str:
        rules = [" and ".join(path) or "Thing" for path in _paths_to_yes(self.trees.get(word, Node()))]
        return " or ".join(rules) or "Nothing"

    def _leaf(self, word: str, individual: int) -> Node:
        node, features = self.trees.setdefault(word, Node()), self.features(individual)
        while node.branches:
            node = node.branches[node.feature in features]
        return node

    def _split(self, leaf: Node) -> None:
        """Split by the feature that leaves the least entropy, as ID3 does, until the leaves fit their labels."""
        size, members = len(leaf.labels), sum(leaf.labels.values())
        leaf.answer = 2 * members > size
        if members in (0, size):
            return
        having = Counter(feature for individual in leaf.labels for feature in self.features(individual))
        hits = Counter(feature for at, label in leaf.labels.items() if label for feature in self.features(at))
        if not (candidates := sorted(feature for feature, count in having.items() if count < size)):
            return
        leaf.feature = min(
            candidates, key=lambda f: _entropy(hits[f], having[f]) + _entropy(members - hits[f], size - having[f])
        )
        for case in (True, False):
            own = {at: label for at, label in leaf.labels.items() if (leaf.feature in self.features(at)) == case}
            leaf.branches[case] = Node(labels=own)
            self._split(leaf.branches[case])
        leaf.labels = {}


def _entropy(members: int, size: int) -> float:
    """In all, for `size` labels."""
    return -sum(part * math.log(part / size) for part in (members, size - members) if part)


def _paths_to_yes(node: Node) -> Iterator[list[str]]:
    if not node.branches and node.answer:
        yield []
    test = f"({node.feature})" if " " in node.feature else node.feature
    for case, branch in node.branches.items():
        yield from ([test if case else f"not {test}", *path] for path in _paths_to_yes(branch))
