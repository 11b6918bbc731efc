"""What each side has disclosed, worked out from the messages alone."""

from contextlib import suppress
from dataclasses import dataclass, field

from .errors import PeerFault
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
    Restart,
    Rows,
    Sample,
    Shared,
    Side,
    Survey,
    SurveyRequest,
    Validation,
    names_in,
)
from .payloads import Listings, assembled

Totals = dict[str, int | None]
"""The `teacher`'s labels, those `implied` by its complete lists and cuts, and the `learner`'s guesses."""


@dataclass(slots=True)
class LessonDisclosure:
    """All that was said about one class or property, before and after any restart."""

    kind: LessonKind = "class"
    labels: dict[Name, bool] = field(default_factory=dict)
    guessed: set[Name] = field(default_factory=set)
    outcome: Outcome | None = None
    complete: bool = False
    """Whether the teacher has said that there are no other members."""
    passed_over: int = 0
    """How many names its draws in a common order have shown not to be members."""
    checked: int = 0
    """How many guesses the teacher checked."""
    wrong: int = 0
    right_in_a_row: int = 0
    """How many came after the last proposal with an error."""

    @property
    def settled(self) -> int:
        """How many individuals or pairs the labels are about."""
        if self.kind != "data-property":
            return len(self.labels)
        return len({name if isinstance(name, str) else name[0] for name in self.labels})

    def add(self, content: Content, previous: Content | None) -> None:
        self.complete |= isinstance(content, Examples | Sample) and content.exhausted
        match content, previous:
            case Examples(members=members, non_members=non_members), _:
                self.labels |= dict.fromkeys(non_members, False) | dict.fromkeys(members, True)
            case Sample(members=members, implied=implied), _:
                self.labels |= dict.fromkeys(members, True)
                self.passed_over += implied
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
        """How many each side said that it has, over the rounds of the last meeting."""
        self.matched: dict[Side, int] = {}
        """With match keys, how many of each side's individuals have had one matched."""
        self.hidden: dict[Side, int] = {"teacher": 0, "learner": 0}
        """How many tags and blinded points have been sent, over all meetings."""
        self.shared: int | None = None
        self.in_the_open: int | None = None
        """With no meeting, how many individuals the teacher's lists cover. Only the teacher knows this number."""
        self.outlined = self.listed = 0
        """How many entities and labels a survey held."""
        self._surveyed: dict[tuple[str, LessonKind], tuple[int, int] | None] = {}
        """For each entity of a survey with a whole list, its arity and how many individuals or pairs it held."""
        self._passed_over: dict[tuple[str, LessonKind], int] = {}
        """For each that had a sample, how many labels follow from its cut."""
        self._stated: dict[tuple[str, LessonKind], int] = {}
        """For each, the length of its longest list, before or after any restart."""
        self.survey_share = ""
        """The learner's first share in the order of a survey."""
        self.rows = self.returned_entities = 0
        """How many rows the learner sent back, and how many of its classes and properties they name."""
        self._pages: list[str] = []
        self._unread: list[list[str]] = []
        """Whole surveys. They are unpacked only if somebody asks what they held."""
        self._is_counted = False

    @property
    def totals(self) -> Totals:
        """Over all lessons and any survey."""
        lessons = [self.totals_of(lesson) for lesson in self.lessons.values()]
        implied = [*(each["implied"] for each in lessons), *map(self.implied_by_listing, self._listings())]
        listed = max(self.listed, sum(self._stated.values()))
        return {
            "teacher": listed + sum(len(lesson.labels) for lesson in self.lessons.values()),
            "learner": sum(len(lesson.guessed) for lesson in self.lessons.values()),
            "implied": None if None in implied else sum(filter(None, implied)),
        }

    @property
    def named(self) -> list[str]:
        """The IRIs of the classes and properties that the teacher named."""
        return list(dict.fromkeys(iri for iri, _ in (*self.lessons, *self._listings())))

    def unshared_matched(self, side: Side) -> int:
        """How many of its individuals had a match key in common with the peer's, and are not linked."""
        return max(self.matched.get(side, 0) - (self.shared or 0), 0)

    def totals_of(self, lesson: LessonDisclosure) -> Totals:
        """Each distinct name counts once."""
        implied = self._left_out(1 + (lesson.kind == "property"), lesson.settled)
        if not lesson.complete:
            implied = lesson.passed_over if implied is None else min(lesson.passed_over, implied)
        return {"teacher": len(lesson.labels), "learner": len(lesson.guessed), "implied": implied}

    def implied_by_listing(self, entity: tuple[str, LessonKind]) -> int | None:
        told = self._listings().get(entity)
        return self._left_out(*told) if told else self._passed_over.get(entity, 0)

    def lesson(self, offer: Offer) -> LessonDisclosure:
        return self.lessons.setdefault((offer.iri, offer.kind), LessonDisclosure(offer.kind))

    def add_listings(self, document: Listings) -> None:
        """Count a survey that is about to be sent, which then need not be unpacked again."""
        self._count(document)
        self._is_counted = True

    def _count(self, document: Listings) -> None:
        # A teacher that keeps its values to itself lists every data property as empty.
        tells_values = any(each.subjects for each in document.listings if each.entity.kind == "data-property")
        for listing in document.listings:
            key: tuple[str, LessonKind] = listing.entity.iri, listing.entity.kind
            gaps = listing.subjects
            self._stated[key] = max(len(gaps), self._stated.get(key, 0))
            if listing.told == "withheld" or (key[1] == "data-property" and not tells_values):
                self._surveyed.setdefault(key, None)
            elif listing.partial:
                self._surveyed.setdefault(key, None)
                self._passed_over[key] = max(listing.implied, self._passed_over.get(key, 0))
            elif key[1] == "property":
                self._surveyed[key] = 2, len(gaps)
            else:
                self._surveyed[key] = 1, len(gaps) - gaps[1:].count(0)

    def _listings(self) -> dict[tuple[str, LessonKind], tuple[int, int] | None]:
        while self._unread:
            with suppress(PeerFault):  # The learner refuses such a survey.
                self._count(assembled(Listings, self._unread.pop(0)))
        return self._surveyed

    def _left_out(self, arity: int, stated: int) -> int | None:
        """How many non-members a complete list implies, by leaving them out. None if that is not known."""
        individuals = self.in_the_open if self.shared is None else self.shared
        return None if individuals is None else max(individuals**arity - stated, 0)

    def add(self, sender: Side, content: Content) -> None:
        match content:
            case Blinded() | Evaluated():
                self.hidden[sender] += content.key_count
            case Shared(count=count, matched=matched):
                self.shared, self.matched[sender] = count, matched
            case Survey(entities=entities, labels=labels):  # From the first page on, all of it counts as told.
                self.outlined, self.listed = max(self.outlined, entities), max(self.listed, labels)
                self._pages.append(content.data)
                if not content.more:
                    self._unread += [] if self._is_counted else [self._pages]
                    self._pages, self._is_counted = [], False
            case SurveyRequest(share=share):
                self.survey_share = self.survey_share or share
            case Rows(rows=rows, entities=entities):
                self.rows, self.returned_entities = max(self.rows, rows), max(self.returned_entities, entities)
            case Restart():
                self._pages, self._is_counted = [], False
