"""A judge as the learner's inquiry sees it. A judge cannot list members, so they are found by asking."""

import time
from collections.abc import Iterator
from itertools import chain, zip_longest

import numpy as np

from ...base.errors import InputError
from ...base.judges import Question, StopAsking
from ...base.wording import counted, with_article
from ...learner.classes import ClassLearner
from ...learner.clock import Clock
from ...learner.fits import Fit
from ...learner.validation.evidence import NO_ITEMS, Evidence, OutOfBudget, Talk, contains
from ...learner.validation.loop import ENOUGH_POSITIVES, Inquiry, Status
from ...ontologies.cards import Cards
from ...ontologies.index import Ids, Index
from ...ontologies.model.concepts import Concept
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary
from ...runs.answers import Answers

STOPPED = "the judge stopped"


class JudgeOracle:
    """Stored answers are taken in as the inquiry comes to them, so a resumed lesson goes on where it stopped."""

    has_common_order = True

    def __init__(
        self,
        answers: Answers,
        vocabulary: Vocabulary,
        name: str,
        learner: ClassLearner,
        evidence: Evidence,
        rng: np.random.Generator,
        clock: Clock,
    ) -> None:
        self.evidence = evidence
        self.waited = 0.0
        """The seconds that the judge took, which the time limit leaves out."""
        self._answers, self._vocabulary, self._learner, self._rng, self._clock = (
            answers,
            vocabulary,
            learner,
            rng,
            clock,
        )
        self._index, self._cards = vocabulary.index, Cards(vocabulary)
        self._kind = with_article(name) if name else "a member"
        self._inquiry: Inquiry[Concept] | None = None
        self._varied = _kind_by_kind(self._index, rng)
        self._first_fit: Fit[Concept] | None = None
        """A fit to the opening labels, used until the inquiry has a definition of its own."""
        self._audit: int | None = None
        self._order = NO_ITEMS
        self._undrawn: Iterator[int] = iter(())
        self._has_caught_up = False

    def answer(self, inquiry: Inquiry[Concept]) -> Status:
        """Run the inquiry to its end."""
        self._inquiry = inquiry
        self._take_stored(only_volunteered=True)
        try:
            next(inquiry.run())
        except StopIteration as end:
            return end.value
        raise AssertionError("a judge answers at once, so the inquiry never pauses")

    def examples(self, count: int) -> Talk[None]:
        """Looks for a few members and a non-member: in each kind of individual, and then near the members."""
        yield from ()
        evidence = self.evidence
        for turn in range(count):
            if evidence.complete or (len(evidence.positives) >= ENOUGH_POSITIVES and len(evidence.negatives)):
                return
            near = []
            if len(evidence.positives):
                self._first_fit = self._learner.fit(evidence.examples, self._rng, self._clock)
                if turn % 2 == 0 and len(evidence.positives) < ENOUGH_POSITIVES:
                    near = self._rng.permutation(self._learner.members(self._first_fit.definition)).tolist()
            if (individual := next(filter(self._is_open, chain(near, self._varied)), None)) is None:
                return
            self._label(individual)

    def check(self, items: Ids, covered: Ids) -> Talk[None]:
        yield from ()
        for individual in items.tolist():
            self._label(individual)

    def sample(self, audit: int, count: int) -> Talk[Ids]:
        """The members among individuals that come in a random order are uniform draws from the class."""
        yield from ()
        if audit != self._audit:
            self._audit, self._order = audit, self._rng.permutation(self._index.named_count)
            self._undrawn = iter(self._order.tolist())
        drawn: list[int] = []
        while len(drawn) < count and (individual := next(self._undrawn, None)) is not None:
            self._label(individual)
            if contains(self.evidence.positives, np.array([individual]))[0]:
                drawn.append(individual)
        return np.array(drawn, np.int64)

    def arranged(self, items: Ids) -> Ids:
        return self._order[contains(items, self._order)]

    def _is_open(self, individual: int) -> bool:
        return bool(self.evidence.is_open(np.array([individual]))[0])

    def _label(self, individual: int) -> None:
        subject = (self._index.individuals[individual],)
        if not self._has_caught_up and subject not in self._answers.given and self._is_open(individual):
            self._take_stored()  # Another version, or a later budget, may have asked about other individuals.
        if not self._is_open(individual):
            return
        try:
            self.evidence.allowance()
            stored = self._answers.given.get(subject)
            self._record(individual, stored.truth if stored else self._ask(individual))
        except OutOfBudget:
            self._take_stored()
            raise

    def _ask(self, individual: int) -> bool | None:
        question, began = self._question(individual), time.perf_counter()
        try:
            return self._answers.ask(question)
        except StopAsking:
            raise OutOfBudget(STOPPED) from None
        finally:
            self.waited += (waited := time.perf_counter() - began)
            self._clock.extend(waited)

    def _question(self, individual: int) -> Question:
        assert self._inquiry is not None
        fit, iri = self._inquiry.fit or self._first_fit, self._index.individuals[individual]
        facts = self._cards.facts(individual, (fit.definition, *fit.rivals) if fit else ())
        text = "\n  ".join([f"Is {self._cards.name(individual)} {self._kind}?", f"<{iri}>", *facts])
        if fit is None:
            return Question((iri,), text)
        covered = self._inquiry.covered if self._inquiry.fit else self._learner.members(fit.definition)
        basis = f"{manchester(fit.definition, self._vocabulary)}  ({counted(len(covered), 'member')})"
        return Question((iri,), text, bool(contains(covered, np.array([individual]))[0]), basis)

    def _take_stored(self, *, only_volunteered: bool = False) -> None:
        self._has_caught_up = not only_volunteered
        for answer in self._answers.given.values():
            if answer.individual not in self._index.ids:
                raise InputError(f"the stored answers name {answer.individual}, which the ontology does not have")
            individual = self._index.ids[answer.individual]
            if not (only_volunteered and answer.asked) and self._is_open(individual):
                self._record(individual, answer.truth)

    def _record(self, individual: int, truth: bool | None) -> None:
        evidence, one = self.evidence, np.array([individual], np.int64)
        if truth is None:
            evidence.record_unknown(one)
        else:
            evidence.record(*((one, NO_ITEMS) if truth else (NO_ITEMS, one)))
        evidence.complete = evidence.size + len(evidence.unknown) == self._index.named_count


def _kind_by_kind(index: Index, rng: np.random.Generator) -> Iterator[int]:
    """Every individual, taking one from each combination of classes in turn, so that a rare kind comes early."""
    # Sums of random numbers are equal only where the classes are.
    kinds = (rng.random(len(index.classes)) @ index.types)[: index.named_count]
    groups: dict[float, list[int]] = {}
    for individual in rng.permutation(index.named_count).tolist():
        groups.setdefault(kinds[individual], []).append(individual)
    return (each for turn in zip_longest(*groups.values()) for each in turn if each is not None)
