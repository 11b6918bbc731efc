"""What one agent takes each word to mean, and on whose labels.

A *witness* is an agent whose labels it has, itself included. Its *camp* is the witnesses that it believes, less
those that seem to mean something else by the word. Definitions are fitted to the camp's vote.
"""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, PlainSerializer, PlainValidator, with_config

from ...learner import ClassLearner, Clock, Examples
from ...learner.parts import Parts
from ...learner.problem import Candidate, Problem
from ...learner.scoring.selector import standing
from ...ontologies.index import Bits
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import BOTTOM, Concept, length
from ...ontologies.model.plain import from_plain, to_plain
from ..environment.views import AgentView
from ..seat import UNTAUGHT
from . import trust
from .trust import HeardLabels, Labelling, Witness

_CERTAIN = 1e6
"""The weight of an agent's own labels if it makes no mistakes."""
_PATIENCE = 4
"""After so many failures that bring no new label, an agent accepts that its definition has exceptions."""
_SHORT, _FEW_LABELS = 20, 200
"""A definition up to this length, for up to so many labels, is no mere list of them."""
_MOST_SURPRISES = 2
"""How many of the labels that refute one definition are noted. More would mostly make the same point."""
_RETRY = 1.15
"""After a search for such a definition has failed, the next waits until the labels have grown this much."""
_MORE_ERRORS = 2
"""A definition that had errors is fitted again only when they have grown this much, so noise costs few fits."""


_StoredConcept = Annotated[Concept, PlainValidator(from_plain), PlainSerializer(to_plain)]


@with_config(ConfigDict(extra="forbid"))
@dataclass(slots=True)
class LexicalEntry:
    """All that an agent keeps about one word. A checkpoint stores it as it is."""

    definition: _StoredConcept = BOTTOM
    alone: _StoredConcept = BOTTOM
    """The definition that its own observations gave."""
    exceptions: list[int] = field(default_factory=list)
    """The individuals on which it goes by a label, against its definition."""
    own: Labelling = field(default_factory=dict)
    """The labels that it saw for itself."""
    seen: int = 0
    """The game at which it last looked."""
    changed: int = 0
    """The game at which the meaning last changed, as far as it knows."""
    hops: int = UNTAUGHT
    """0 if it sees all its individuals, 1 if it sees a sample, and otherwise one more than its nearest teacher."""
    accounts: list[HeardLabels] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)
    """The witnesses that seem to mean something else."""
    teachers: list[str] = field(default_factory=list)
    failures: dict[str, int] = field(default_factory=dict)
    """How many games have failed with each peer."""
    shown: list[str] = field(default_factory=list)
    """The peers to whom it has given a whole sample as an introduction."""
    surprises: list[int] = field(default_factory=list)
    """The individuals whose labels have refuted a definition of its."""
    unfitted: int = 0
    """How many labels it had when it last found no short definition that fits them all."""
    errors: int = 0
    """On the labels that the definition was last fitted to."""
    fitted: int = 0
    """A hash of the labels on which it was last fitted from scratch."""
    disputed_on: int = 0
    """A hash of the labels that it had after its last failed game."""
    fruitless: int = 0
    """How many failed games in a row have not changed them."""
    wanted: int = 0
    """How many labels it needs before another fit from scratch is worth the time."""


class Lexicon:
    def __init__(self, owner: str, view: AgentView, learner: ClassLearner, noise: float, seed: int) -> None:
        self.entries: dict[str, LexicalEntry] = {}
        self._owner, self._view, self._learner, self._noise, self._seed = owner, view, learner, noise, seed
        self._own_weight = math.log((1 - noise) / noise) if noise else _CERTAIN
        self._reputation: dict[str, float] | None = None
        self._camps: dict[str, tuple[list[Witness], Labelling]] = {}

    def entry(self, word: str) -> LexicalEntry:
        """A word that the agent has not met before gets an empty one."""
        if word not in self.entries:
            self.entries[word] = LexicalEntry()
        return self.entries[word]

    def see(self, word: str, labels: Labelling, game: int, start: Concept | None) -> None:
        """Take labels that the agent saw. `start` is its own class for the word, if it has one."""
        entry = self.entry(word)
        if entry.own and labels != entry.own:
            self._forget(entry, game)
        is_new = labels != entry.own
        entry.own, entry.seen = labels, game
        entry.hops = 0 if len(labels) == self._view.scope.topics.sum() else 1
        for account in entry.accounts:
            account.check(labels)
        self._clear_caches()
        if is_new:
            entry.definition = entry.alone = self.fit(labels, start)
            entry.errors = trust.errors(labels, self.covered(entry.definition))
            self._note_fresh_fit(entry, labels)

    def hear(self, word: str, account: HeardLabels, changed: int = 0) -> None:
        """Keep labels that a peer passed on, in place of the accounts of that witness that they supersede."""
        entry = self.entry(word)
        if account.seen < entry.changed or account.source == self._owner:
            return
        if not account.is_direct and not self.believes(account.teller):
            return
        same = [old for old in entry.accounts if (old.source, old.hearsay) == (account.source, account.hearsay)]
        if any(old.outranks(account) for old in same):
            return
        for old in same:
            if old.teller == account.teller and old.seen == account.seen:
                account.labels = old.labels | account.labels
            if old.teller == account.teller or account.outranks(old):
                entry.accounts.remove(old)
                if old.teller != account.teller and account.source in entry.apart:
                    entry.apart.remove(account.source)
        account.check(entry.own)
        entry.accounts.append(account)
        self._clear_caches()
        if not any(each.own for each in self.entries.values()):
            self._judge_by_majority()
        if changed > entry.changed and trust.weight_of(account, self.reputation, self._noise):
            self._forget(entry, changed)

    def learn(self, word: str, lesson: HeardLabels, definition: Concept, hops: int) -> None:
        """Take a lesson. Its definition was audited, so the agent adopts it unless it has other labels too."""
        self.hear(word, lesson)
        entry = self.entries[word]
        entry.hops = min(entry.hops, hops + 1)
        if [witness.name for witness in self.witnesses(word)] == [lesson.source]:
            entry.definition = definition
            self._count_errors(word)
            self._note_fresh_fit(entry, lesson.labels)
        else:
            self.reconsider(word)

    def believes(self, teller: str) -> bool:
        return trust.is_credible(self.reputation.get(teller, 1.0), self._noise)

    def is_contested(self, word: str) -> bool:
        """Whether labels may be wrong: they are noisy, contradicted or out of date."""
        entry = self.entries[word]
        if self._noise or entry.apart or entry.changed:
            return True
        if entry.own:
            return any(account.wrong for each in self.entries.values() for account in each.accounts)
        camp, labels = self.camp(word)
        return any(trust.conflicts(witness.labels, labels) for witness in camp) or not camp

    @property
    def reputation(self) -> dict[str, float]:
        if self._reputation is None:
            self._reputation = trust.reputations(a for entry in self.entries.values() for a in entry.accounts)
        return self._reputation

    def witnesses(self, word: str) -> list[Witness]:
        """The agent itself, if it has seen anything, and then the others from the most credible down."""
        entry = self.entries[word]
        own = [Witness(self._owner, self._own_weight, entry.own, entry.seen)] if entry.own else []
        return own + trust.witnesses(entry.accounts, self.reputation, self._noise)

    def camp(self, word: str) -> tuple[list[Witness], Labelling]:
        """The witnesses that the agent goes by, and the labels that they vote for."""
        if word not in self._camps:
            apart = self.entry(word).apart
            camp = [witness for witness in self._credible(word) if witness.name not in apart]
            self._camps[word] = camp, trust.vote(camp)
        return self._camps[word]

    def reconsider(self, word: str, disputed: int | None = None) -> None:
        """Mend the definition if labels contradict it.

        If they do not, but no label supports the agent on the `disputed` individual either, it fits from scratch.
        Agents with the same labels then reach the same meaning, whatever they held before.
        """
        entry = self.entries[word]
        camp, labels = self.camp(word)
        covered = self.covered(entry.definition)
        if disputed is not None:
            latest = _hashed(labels)
            entry.disputed_on, entry.fruitless = latest, entry.fruitless + 1 if latest == entry.disputed_on else 0
        if sum(trust.errors(witness.labels, covered) for witness in camp) > _MORE_ERRORS * entry.errors:
            start = entry.definition
            refuting = [at for at, label in labels.items() if covered[at] != label and at not in entry.surprises]
            entry.surprises += refuting[:_MOST_SURPRISES]
            if self._fit_every_label(word):
                return
            entry.definition, entry.apart = self._tuned(self._credible(word), start, entry.alone)
            self._camps.pop(word)
            self._count_errors(word)
            if entry.definition != start or not self.is_contested(word):
                self._note_fresh_fit(entry, self.camp(word)[1])
        elif (
            disputed is not None
            and labels.get(disputed) != covered[disputed]
            and (len(labels) >= entry.wanted or entry.fruitless >= _PATIENCE)
            and entry.fitted != _hashed(labels)
        ):
            if entry.hops and self._fit_every_label(word):
                return
            entry.definition = self.fit(labels, None if entry.hops else entry.definition)
            self._count_errors(word)
            self._note_fresh_fit(entry, labels)

    def _fit_every_label(self, word: str) -> bool:
        """While no label is in doubt, take a short definition that fits them all. Gives whether one was found.

        The usual fit weighs errors against length, as it must where labels may be wrong. It would leave out a few
        rare members, and most games would then be fought over those.
        """
        entry, labels = self.entries[word], self.camp(word)[1]
        if self.is_contested(word) or not _RETRY * entry.unfitted < len(labels) <= _FEW_LABELS:
            return False
        for learner in self._exact_learners:
            definition = fit(learner, labels, self._seed, exact=True)
            if length(definition) <= _SHORT and not trust.errors(labels, self.covered(definition)):
                entry.definition, entry.errors = definition, 0
                self._note_fresh_fit(entry, labels)
                return True
        entry.unfitted = len(labels)
        return False

    @cached_property
    def _exact_learners(self) -> list[ClassLearner]:
        """A quick one, and then one with all the proposers. There are none if the user has chosen the parts."""
        usual, learners = self._learner, []
        for proposers in (("quick-yinyang",), ()) if usual.parts == Parts(questions=usual.parts.questions) else ():
            learners.append(learner := copy(usual))  # The copy shares the pool of features.
            learner.parts = Parts(proposers, _by_fewest_errors)
        return learners

    def members(self, word: str) -> Bits:
        entry = self.entry(word)
        covered = self.covered(entry.definition)
        covered[entry.exceptions] ^= True
        return covered

    def note_exceptions(self, word: str) -> None:
        """Update the individuals on which the agent goes by a label, against its definition.

        Others' labels become exceptions only once repairs have stopped helping. Any sooner, they would prevent the
        failed games that mend a poor definition.
        """
        entry = self.entries[word]
        says = self.covered(entry.definition).tobytes()
        wrong = (at for at, label in self.camp(word)[1].items() if says[at] != label)
        entry.exceptions = sorted(at for at in wrong if at in entry.own or entry.fruitless >= _PATIENCE)

    def _count_errors(self, word: str) -> None:
        self.entries[word].errors = self._errors(self.camp(word)[0], self.entries[word].definition)

    def _note_fresh_fit(self, entry: LexicalEntry, labels: Labelling) -> None:
        """A fit that left errors would mostly come out the same, so the next waits for 50% to 100% more labels."""
        errors = trust.errors(labels, self.covered(entry.definition))
        more = min(max(errors**2, len(labels) // 2), len(labels)) if errors else 0
        entry.fitted, entry.wanted = _hashed(labels), len(labels) + more

    def dissenters(self, word: str) -> list[Witness]:
        """The witnesses that the agent does not go by, and that have themselves contradicted those that it does."""
        camp, labels = self.camp(word)
        names = {witness.name for witness in camp}
        direct = [each for each in self.entries[word].accounts if each.is_direct and each.source not in names]
        others = trust.witnesses(direct, self.reputation, self._noise)
        return [witness for witness in others if trust.conflicts(witness.labels, labels)]

    def covered(self, definition: Concept) -> Bits:
        return extension(self._view.vocabulary.index, definition)

    def fit(self, labels: Labelling, start: Concept | None) -> Concept:
        return fit(self._learner, labels, self._seed, start)

    def _outvoted(self, word: str) -> set[str]:
        """For an agent that has seen nothing: the witnesses that differ from the majority by more than slips."""
        if any(entry.own for entry in self.entries.values()):
            return set()
        tolerance = trust.SLIPS + 2 * self._noise
        in_person = (each for each in self.entries[word].accounts if each.is_direct and not each.hearsay)
        return {each.source for each in in_person if each.wrong > tolerance * (each.right + each.wrong)}

    def _judge_by_majority(self) -> None:
        """An agent that has seen nothing checks each account against the majority of its witnesses instead.

        When that changes whom it believes, it also drops what it had concluded about who means something else.
        """

        def sides() -> object:
            return set(filter(self.believes, self.reputation)), list(map(self._outvoted, self.entries))

        before = sides()
        accounts = {word: entry.accounts for word, entry in self.entries.items()}
        majority = trust.majority(accounts)
        for word, entry in self.entries.items():
            for account in entry.accounts:
                account.check(majority.get(word, {}))
        self._clear_caches()
        if sides() != before:
            for entry in self.entries.values():
                entry.apart, entry.errors, entry.wanted = [], 0, 0

    def _credible(self, word: str) -> list[Witness]:
        """The witnesses that the agent believes.

        A teacher's inferred labels are left out if first-hand labels contradict them and are at least half as many.
        """
        outvoted = self._outvoted(word)
        credible = [witness for witness in self.witnesses(word) if witness.weight and witness.name not in outvoted]
        if not any(witness.hearsay for witness in credible):
            return credible
        seen = trust.vote([witness for witness in credible if not witness.hearsay])
        return [
            witness
            for witness in credible
            if not (
                witness.hearsay and 2 * len(seen) >= len(witness.labels) and trust.conflicts(witness.labels, seen)
            )
        ]

    def _tuned(self, credible: Sequence[Witness], start: Concept, alone: Concept) -> tuple[Concept, list[str]]:
        """A definition, and the witnesses that it leaves out because they mean something else."""
        together = self.fit(trust.vote(credible), None if start == BOTTOM else start)
        own = [witness for witness in credible if witness.name == self._owner]
        anchor = min(start, alone, key=lambda definition: self._errors(own, definition))
        theirs = trust.suspects(credible, self.covered(anchor), self._owner)
        ours = [witness for witness in credible if witness not in theirs]
        if not ours or not theirs or not trust.conflicts(trust.vote(ours), trust.vote(theirs)):
            return together, []
        if not own and {all(witness.hearsay for witness in side) for side in (ours, theirs)} == {True, False}:
            return together, []  # A few first-hand labels correct a lesson. It takes many to discard it.
        apart, other = self.fit(trust.vote(ours), anchor), self.fit(trust.vote(theirs), None)
        nearer = [w for w in credible if w not in own and self._errors([w], other) < self._errors([w], apart)]
        if self._errors(theirs, other) < self._errors(theirs, apart) / 3 and 0 < len(nearer) < len(credible):
            # The suspects have a definition of their own, so each witness joins the side that fits it better.
            theirs, ours = nearer, [witness for witness in credible if witness not in nearer]
            apart = self.fit(trust.vote(ours), apart)
        # There are two reasons to keep the sides apart. If they mean different things, a definition for each makes
        # under a third of the errors of one for both. If one side lies, the errors all fall on that side.
        explained = 3 * (self._errors(ours, apart) + self._errors(theirs, other)) < self._errors(credible, together)
        if not (explained or trust.errs_alone(ours, theirs, self.covered(apart), self.covered(together))):
            return together, []
        if not own and _weight(theirs) > _weight(ours) * (1 + 1e-9):
            # An agent that saw nothing itself follows the weightier side.
            definition, dissenters = self._tuned(theirs, other, other)
            return definition, sorted({*dissenters, *(witness.name for witness in ours)})
        return apart, sorted({witness.name for witness in theirs})

    def _errors(self, witnesses: Sequence[Witness], definition: Concept) -> int:
        covered = self.covered(definition)
        return sum(trust.errors(witness.labels, covered) for witness in witnesses)

    def _forget(self, entry: LexicalEntry, changed: int) -> None:
        """Drop what was seen before the meaning changed."""
        entry.accounts = [account for account in entry.accounts if account.seen >= changed]
        entry.changed, entry.apart, entry.teachers, entry.errors, entry.wanted = changed, [], [], 0, 0
        self._clear_caches()

    def _clear_caches(self) -> None:
        self._reputation = None
        self._camps.clear()


def fit(
    learner: ClassLearner, labels: Labelling, seed: int, start: Concept | None = None, *, exact: bool = False
) -> Concept:
    positives, negatives = (
        np.array(sorted(individual for individual in labels if labels[individual] == side), dtype=np.int64)
        for side in (True, False)
    )
    examples = Examples(positives, negatives)
    # Tentative, because later games will test the definition, as the questions of a lesson would.
    return learner.fit(
        examples, np.random.default_rng(seed), Clock(), start=start, exact=exact, tentative=True
    ).definition


def _by_fewest_errors(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    return min(candidates, key=lambda each: (each.errors, standing(problem, each)))


def _weight(camp: Sequence[Witness]) -> float:
    return sum(witness.weight for witness in camp)


def _hashed(labels: Labelling) -> int:
    return hash(frozenset(labels.items()))
