"""What each side has disclosed, worked out from the messages alone."""

from dataclasses import dataclass, field

from .messages import (
    Blinded,
    Content,
    Evaluated,
    Examples,
    LessonKind,
    Name,
    Offer,
    Outcome,
    Proposal,
    Sample,
    Shared,
    Side,
    Survey,
    Validation,
    names_in,
)


@dataclass(slots=True)
class LessonDisclosure:
    """All that was said about one class or property, before and after any restart."""

    labels: dict[Name, bool] = field(default_factory=dict)
    guessed: set[Name] = field(default_factory=set)
    outcome: Outcome | None = None
    checked: int = 0
    """How many guesses the teacher checked."""
    wrong: int = 0
    right_in_a_row: int = 0
    """How many came after the last proposal with an error."""

    @property
    def totals(self) -> dict[Side, int]:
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
                self.checked += len(answered)
                self.wrong += len(wrong)
                self.right_in_a_row = 0 if wrong else self.right_in_a_row + len(answered)
            case Outcome(), _:
                self.outcome = content


class Disclosure:
    def __init__(self) -> None:
        self.lessons: dict[tuple[str, LessonKind], LessonDisclosure] = {}
        self.keys: dict[Side, int] = {"teacher": 0, "learner": 0}
        """How many each side said that it has, at the meeting."""
        self.hidden: dict[Side, int] = {"teacher": 0, "learner": 0}
        """How many tags and blinded points have been sent, over all meetings."""
        self.shared: int | None = None
        self.outlined = self.listed = 0
        """How many entities and labels a survey held."""

    @property
    def totals(self) -> dict[Side, int]:
        """The teacher's labels and the learner's guesses, over all lessons and any survey."""
        labels = self.listed + sum(len(lesson.labels) for lesson in self.lessons.values())
        return {"teacher": labels, "learner": sum(len(lesson.guessed) for lesson in self.lessons.values())}

    def lesson(self, offer: Offer) -> LessonDisclosure:
        return self.lessons.setdefault((offer.iri, offer.kind), LessonDisclosure())

    def add(self, sender: Side, content: Content) -> None:
        match content:
            case Blinded() | Evaluated():
                self.keys[sender] = content.total
                self.hidden[sender] += content.key_count
            case Shared(count=count):
                self.shared = count
            case Survey(entities=entities, labels=labels):  # From the first page on, all of it counts as told.
                self.outlined, self.listed = max(self.outlined, entities), max(self.listed, labels)
