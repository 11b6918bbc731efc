"""Weighing witnesses by how they agree with what an agent saw, and telling a second meaning from noise."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

from ...ontologies.index import Bits


def _packed(labels: dict[int, bool]) -> list[int]:
    return [individual if label else ~individual for individual, label in labels.items()]


def _unpacked(numbers: list[int]) -> dict[int, bool]:
    return {max(number, ~number): number >= 0 for number in numbers}


Labelling = Annotated[dict[int, bool], BeforeValidator(_unpacked), PlainSerializer(_packed)]
"""Whether each of some individuals is a member. Labels fill most of a checkpoint, so each is stored as one number:
the individual's id for a member, and its complement (~id) otherwise."""

SLIPS = 0.1
"""The share of labels on which those who mean the same may differ, from each other or from their definition."""
_BENEFIT_OF_DOUBT = (4.0, 0.5)
"""The right and wrong labels that a stranger is credited with."""
_REPUTATION = 4.0
"""When a witness is judged on one word, its accuracy on all words weighs as much as this many labels."""
_LEAST_ACCURACY = 0.75
_HEARSAY = 0.25
"""The weight of a label that a teacher inferred, beside one that it saw."""
_SIGNIFICANT = 3.8
"""A likelihood-ratio statistic with p = .05, before allowing for the choice among splits."""


@dataclass(slots=True)
class HeardLabels:
    """The labels of one witness for one word, as one teller passed them on."""

    source: str
    teller: str
    seen: int
    """The game at which the source saw them."""
    labels: Labelling
    hearsay: bool = False
    """Whether the source only inferred them, as a teacher does that has not seen every individual."""
    right: int = 0
    """How many of the labels agree with what the agent saw for itself or, if it saw nothing, with the majority."""
    wrong: int = 0

    @property
    def is_direct(self) -> bool:
        return self.source == self.teller

    def outranks(self, other: "HeardLabels") -> bool:
        """Whether this account of a witness supersedes the other: it is newer, fuller, or a first-hand denial."""
        if self.teller == other.teller:
            return self.seen > other.seen
        if self.seen < other.seen or other.is_direct:
            return False
        return other.labels.items() <= self.labels.items() or (
            self.is_direct and bool(conflicts(self.labels, other.labels))
        )

    def check(self, own: Labelling) -> None:
        agreements = [own[individual] == self.labels[individual] for individual in self.labels.keys() & own.keys()]
        self.right, self.wrong = sum(agreements), len(agreements) - sum(agreements)


@dataclass(frozen=True, slots=True)
class Witness:
    name: str
    weight: float
    """The log-odds that a label is right, or 0 for a witness that is not believed."""
    labels: Labelling
    seen: int = 0
    hearsay: bool = False
    changed: int = 0
    """The game at which the word's meaning last changed, as far as the teller knows."""


def reputations(accounts: Iterable[HeardLabels]) -> dict[str, float]:
    """Each teller's accuracy on all words. Labels that it only passed on count too, as it may have made them up."""
    records: dict[str, tuple[float, float]] = {}
    for account in accounts:
        right, wrong = records.get(account.teller, _BENEFIT_OF_DOUBT)
        records[account.teller] = right + account.right, wrong + account.wrong
    return {teller: right / (right + wrong) for teller, (right, wrong) in records.items()}


def is_credible(accuracy: float, noise: float) -> bool:
    """`noise` is the agent's own rate of mistakes, which count against even a perfect witness."""
    return accuracy > max(0.5, _LEAST_ACCURACY - noise)


def weight_of(account: HeardLabels, reputation: Mapping[str, float], noise: float) -> float:
    expected = min(reputation[account.teller], reputation.get(account.source, 1.0))
    accuracy = (account.right + _REPUTATION * expected) / (account.right + account.wrong + _REPUTATION)
    if not is_credible(accuracy, noise):
        return 0.0
    return math.log(accuracy / (1 - accuracy)) * (_HEARSAY if account.hearsay else 1)


def witnesses(accounts: Sequence[HeardLabels], reputation: Mapping[str, float], noise: float) -> list[Witness]:
    """One for each source, however many tellers passed its labels on. The most credible teller prevails."""
    found: dict[tuple[str, bool], Witness] = {}
    weighed = ((weight_of(account, reputation, noise), account) for account in accounts)
    for weight, account in sorted(weighed, key=lambda pair: -pair[0]):
        key = account.source, account.hearsay
        if (known := found.get(key)) is None:
            found[key] = Witness(account.source, weight, account.labels, account.seen, account.hearsay)
        elif weight:
            found[key] = replace(known, labels=account.labels | known.labels)
    return list(found.values())


def vote(camp: Sequence[Witness]) -> Labelling:
    """For each individual, the label whose witnesses weigh more. An individual on which they tie is left out."""
    if len(camp) == 1:
        return camp[0].labels
    balance: dict[int, float] = {}
    for witness in camp:
        for individual, label in witness.labels.items():
            balance[individual] = balance.get(individual, 0.0) + (witness.weight if label else -witness.weight)
    return {individual: total > 0 for individual, total in balance.items() if abs(total) > 1e-9}


def errors(labels: Labelling, covered: Bits) -> int:
    says = covered.tobytes()
    return sum(says[individual] != label for individual, label in labels.items())


def conflicts(first: Labelling, second: Labelling) -> int:
    return sum(first[individual] != second[individual] for individual in first.keys() & second.keys())


def disagreement(first: Labelling, second: Labelling) -> float:
    return conflicts(first, second) / max(1, len(first.keys() & second.keys()))


def factions(dissenters: Sequence[Witness], tolerance: float) -> list[list[Witness]]:
    """Groups of dissenters that agree among themselves, the one with most labels first. All get the same weight."""
    found: list[list[Witness]] = []
    for witness in dissenters:
        home = next((each for each in found if disagreement(witness.labels, vote(each)) <= tolerance), None)
        if home is None:
            found.append(home := [])
        home.append(replace(witness, weight=1.0))
    return sorted(found, key=lambda faction: -sum(len(witness.labels) for witness in faction))


def majority(accounts: Mapping[str, Sequence[HeardLabels]]) -> dict[str, Labelling]:
    """For each word, the labels of the largest group of witnesses that agree with each other. Empty on a tie.

    A witness counts once, by what it said in person on all words together. Labels that were passed on do not
    count, since a liar forges those in honest names. Neither do teachers' inferences, since its pupils repeat it.
    """
    said: dict[str, set[tuple[str, int, bool]]] = {}
    for word, own in accounts.items():
        for account in (each for each in own if each.is_direct and not each.hearsay):
            said.setdefault(account.source, set()).update((word, *label) for label in account.labels.items())
    denied = {name: {(word, at, not label) for word, at, label in labels} for name, labels in said.items()}
    allies = {name: [name] for name in said}
    opponents: dict[str, list[str]] = {name: [] for name in said}
    for first, second in combinations(said, 2):
        same, opposite = len(said[first] & said[second]), len(said[first] & denied[second])
        if same + opposite:
            side = allies if opposite <= SLIPS * (same + opposite) else opponents
            side[first].append(second)
            side[second].append(first)
    leader = max(said, key=lambda name: len(allies[name]), default=None)
    if leader is None or not any(opponents.values()):
        return {}
    if any(len(allies[name]) == len(allies[leader]) for name in opponents[leader]):
        return {}
    return {
        word: vote(
            [
                Witness(each.source, 1.0, each.labels)
                for each in own
                if each.is_direct and not each.hearsay and each.source in allies[leader]
            ]
        )
        for word, own in accounts.items()
    }


def suspects(camp: Sequence[Witness], covered: Bits, anchor: str) -> list[Witness]:
    """The witnesses that may mean something else. All are sorted by a definition's error rate on their labels, and
    split at the widest gap. The suspects are the worse side, unless the witness named `anchor` is on it."""
    rates = sorted((errors(w.labels, covered) / len(w.labels), at) for at, w in enumerate(camp) if w.labels)
    if len(rates) < 2 or rates[0][0] == rates[-1][0]:
        return []
    cut = max(range(1, len(rates)), key=lambda at: rates[at][0] - rates[at - 1][0])
    better, worse = ([camp[at] for _, at in side] for side in (rates[:cut], rates[cut:]))
    return better if any(witness.name == anchor for witness in worse) else worse


def errs_alone(ours: Sequence[Witness], theirs: Sequence[Witness], apart: Bits, together: Bits) -> bool:
    """Whether errors fall on `theirs` more than noise would explain.

    `apart` is what a definition fitted to `ours` alone covers, and `together` one fitted to both. Errors that the
    joint definition mends came from having too few labels, so they do not count.
    """
    sizes = [sum(len(witness.labels) for witness in camp) for camp in (ours, theirs)]
    own = sum(errors(witness.labels, apart) for witness in ours)
    joint = sum(errors(witness.labels, together) for witness in (*ours, *theirs))
    other = min(sum(errors(witness.labels, apart) for witness in theirs), joint - own)
    if other * sizes[0] <= 3 * own * sizes[1]:
        return False
    gain = _likelihood(own, sizes[0]) + _likelihood(other, sizes[1]) - _likelihood(own + other, sum(sizes))
    return 2 * gain > _SIGNIFICANT + 2 * math.log(len(ours) + len(theirs) - 1)


def _likelihood(wrong: int, count: int) -> float:
    return sum(part * math.log(part / count) for part in (wrong, count - wrong) if part)
