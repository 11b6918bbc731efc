"""What each side has disclosed, worked out from the messages alone."""

from dataclasses import dataclass, field

from .messages import Content, Examples, Kind, Name, Offer, Outcome, Proposal, Sample, Side, Validation, names_in


@dataclass(slots=True)
class LessonAccount:
    """All that was said about one class or property, before and after any restart."""

    labels: dict[Name, bool] = field(default_factory=dict)
    guessed: set[Name] = field(default_factory=set)
    outcome: Outcome | None = None

    @property
    def disclosed(self) -> dict[Side, int]:
        """How many distinct names each side has put a label or a guess to."""
        return {"teacher": len(self.labels), "learner": len(self.guessed)}

    def add(self, content: Content, previous: Content | None) -> None:
        match content, previous:
            case Examples(members=members, non_members=non_members), _:
                self.labels |= dict.fromkeys(non_members, False) | dict.fromkeys(members, True)
            case Sample(members=members), _:
                self.labels |= dict.fromkeys(members, True)
            case Proposal(), _:
                self.guessed.update(names_in(content))
            case Validation(), Proposal(members=members) as proposal:
                wrong, unknown, claimed = set(content.wrong), set(content.unknown), set(members)
                answered = [name for name in names_in(proposal) if name not in unknown]
                self.labels |= {name: (name in claimed) != (name in wrong) for name in answered}
            case Outcome(), _:
                self.outcome = content


class Account:
    def __init__(self) -> None:
        self.lessons: dict[tuple[str, Kind], LessonAccount] = {}

    def lesson(self, offer: Offer) -> LessonAccount:
        return self.lessons.setdefault((offer.iri, offer.kind), LessonAccount())
