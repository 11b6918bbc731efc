"""A judge as a member: a person, a language model or a function answers each claim that it hears."""

import hashlib
import re
from typing import Any

import numpy as np

from ..base.judges import Judge, Question, StopAsking, TakeBack
from ..base.wording import counted, with_article
from ..ontologies.index import Bits
from ..runs.answers import Answers
from ..runs.journal import Journal
from .member import Member
from .seat import Labels


class JudgedMember(Member):
    """It passes its answers on as labels that it saw, and speaks of the individuals that it has said yes of."""

    on_demand = True

    def __init__(self, judge: Judge, most: int | None) -> None:
        self._judge, self._most = judge, most
        self._said: dict[tuple[str, int], bool | None] = {}
        self._answers: dict[str, Answers] = {}
        self._has_stopped = False

    def learn(self, word: str, labels: Labels) -> None:
        """A judge is not told what others think."""

    def holds(self, word: str, individual: int) -> bool | None:
        waiting = [(word, individual)]
        while waiting and not self._has_stopped:
            if waiting[-1] in self._said or len(self._said) == self._most:
                waiting.pop()
                continue
            try:
                self._said[waiting[-1]] = self._ask(*waiting[-1])
            except StopAsking:
                self._has_stopped = True
            except TakeBack:  # It withdraws the last answer on this word, which is then asked for again.
                for earlier in [key for key in self._said if key[0] == word][-1:]:
                    del self._said[earlier]
                    waiting.append(earlier)
        return self._said.get((word, individual))

    def extension(self, word: str) -> Bits:
        bits = np.zeros(len(self.seat.view.scope.origins), dtype=np.bool_)
        bits[[at for at, label in self._labels(word).items() if label]] = True
        return bits

    def testify(self, word: str, individual: int, peer: str) -> list[dict[int, bool]]:
        return [self._labels(word)]

    def wants_lesson(self, word: str, peer: str) -> bool:
        return False

    def describe(self, word: str) -> str:
        return f"yes to {counted(sum(self._labels(word).values()), 'individual')} so far"

    def rests_on(self, word: str) -> int:
        return len(self._labels(word))

    def state(self) -> Any:
        return [[*key, answer] for key, answer in self._said.items()]

    def restore(self, state: Any) -> None:
        self._said = {(word, individual): answer for word, individual, answer in state}

    def _labels(self, word: str) -> dict[int, bool]:
        return {at: label for (own, at), label in self._said.items() if own == word and label is not None}

    def _ask(self, word: str, individual: int) -> bool | None:
        """Each answer is saved at once, so the games that a resumed run plays again ask nothing twice."""
        if word not in self._answers:
            self._answers[word] = Answers(self._journal(word), self._judge)
        view = self.seat.view
        iri = view.scope.index.individuals[individual]
        lines = [
            f"Is {view.cards.name(individual)} {with_article(word)}?",
            f"<{iri}>",
            *view.cards.facts(individual),
        ]
        return self._answers[word].ask(Question((iri,), "\n  ".join(lines), word=word))

    def _journal(self, word: str) -> Journal:
        if self.seat.folder is None:
            return Journal()
        stem = f"{re.sub('[^A-Za-z0-9]+', '_', word)[:40]}-{hashlib.sha256(word.encode()).hexdigest()[:8]}"
        return Journal(self.seat.folder / f"answers.{self.seat.name}.{stem}.jsonl")
