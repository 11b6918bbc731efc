"""The result of a society."""

from typing import TYPE_CHECKING

from ...base.wording import counted
from ...runs.results import Result, frame
from ..schema import SocietySummary

if TYPE_CHECKING:
    from pandas import DataFrame


class SocietyResult(Result[SocietySummary]):
    """The result of `society`.

    >>> result = ostend.society(world="library.ttl", words=["Novel"], agents=3, games=60, sample=0.8)
    >>> list(result.to_frame().columns[:2])
    ['game', 'success']
    """

    _schema = SocietySummary
    _exports = ("predictions.csv", "disputes.csv", "agents/*.ttl")

    def to_frame(self) -> "DataFrame":
        """A row for each measurement, with the `game` and a column for each measure."""
        return frame(self.summary.curves).astype(float).astype({"game": int})

    def _headline(self) -> str:
        summary = self.summary
        figures = {"success": summary.success, "held-out F1": summary.f1.society}
        measured = "".join(f", {name} {value:.3f}" for name, value in figures.items() if value is not None)
        return f"{counted(len(summary.agents), 'agent')} after {counted(summary.games, 'game')}{measured}"

    def _preview(self) -> "DataFrame":
        senses = ((word, sense) for word in self.summary.words for sense in word.meanings[:2])
        return frame(
            {"word": word.word, "f1": word.f1, "agents": len(sense.agents), "meaning": sense.definition}
            for word, sense in senses
        )
