"""A member that only remembers labels, and so says no of every individual that it has not been told about."""

from ..member import Member
from ..seat import Labels


class Memoriser(Member):
    def begin(self) -> None:
        self.labels: dict[str, dict[int, bool]] = {}

    def learn(self, word: str, labels: Labels) -> None:
        """What it saw itself prevails, and otherwise the latest label."""
        self.labels[word] = self.labels.get(word, {}) | labels | self.seat.seen.get(word, {})

    def holds(self, word: str, individual: int) -> bool:
        return self.labels.get(word, {}).get(individual, False)

    def describe(self, word: str) -> str:
        return f"a list of {sum(self.labels.get(word, {}).values())}"
