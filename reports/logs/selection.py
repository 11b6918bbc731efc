"""The part of a dialogue that a reader asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from ...base.errors import InputError
from ...base.wording import excerpt, near_names, suggestion
from ...ontologies.vocabulary import decoded, local_name
from ...protocols.messages import Name, Offer, Outcome, names_in
from ...runs.schema import LessonResult, RoundEvent
from .speech import title_of
from .timeline import Attempt, Conclusion, Listed, LogEntry, Turn, opens_lesson


def is_meant(typed: str, name: str) -> bool:
    """Two IRIs must be equal. Otherwise a local name will do, in any letter case."""
    typed = typed.strip().removeprefix("<").removesuffix(">")
    if "://" in typed and "://" in name:
        return decoded(typed) == decoded(name)
    return _loose(typed) == _loose(name)


def _loose(name: str) -> str:
    return decoded(local_name(name)).casefold().replace("_", " ")


@dataclass(frozen=True, slots=True)
class LogFilter:
    """The filters of `log show`. An empty one lets everything through, and an entry must pass all the others."""

    classes: tuple[str, ...] = ()
    rounds: tuple[range, ...] = ()
    individuals: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    """This and the next two are for a society."""
    words: tuple[str, ...] = ()
    games: tuple[range, ...] = ()

    def __bool__(self) -> bool:
        return self != LogFilter()

    def wants_name(self, name: Name) -> bool:
        keys = (name,) if isinstance(name, str) else name
        return not self.individuals or any(is_meant(typed, key) for typed in self.individuals for key in keys)

    def apply(self, entries: Iterable[LogEntry], titles: Mapping[str, str]) -> Iterator[LogEntry]:
        """To a dialogue. Raises InputError at the end if a filter matched nothing."""
        if self.classes:
            entries = self._of_classes(entries, titles)
        if self.rounds:
            entries = self._of_rounds(entries)
        return iter(self._of_individuals(entries) if self.individuals else entries)

    def _of_classes(self, entries: Iterable[LogEntry], titles: Mapping[str, str]) -> Iterator[LogEntry]:
        offered, unmet, wanted = [], list(self.classes), False
        for entry in entries:
            if iri := _subject(entry):
                offered.append(title := title_of(iri, titles))
                met = [typed for typed in self.classes if typed == title or is_meant(typed, iri)]
                wanted, unmet = bool(met), [typed for typed in unmet if typed not in met]
            elif isinstance(entry, Turn) and entry.offer is None:
                wanted = False
            if wanted:
                yield entry
        if unmet:
            advice = suggestion(near_names(local_name(unmet[0]), offered))
            raise InputError(f"this run has no lesson on {excerpt(unmet[0])}{advice}")

    def _of_rounds(self, entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
        """Messages wait for the end of their round, as those after the last round belong to none.

        A lesson's offer is kept, to say what the rounds are about.
        """
        opening: list[LogEntry] = []
        waiting: list[LogEntry] = []
        last, most = 0, 0
        for entry in entries:
            if opens_lesson(entry):
                opening, waiting, last = [entry], [], 0
            elif isinstance(entry, Attempt):
                last = max(entry.round.round - entry.round.is_last_fit, 1)
                if self._wants_round(last):
                    yield from (*opening, *waiting, entry)
                    opening = []
                waiting, most = [], max(most, last)
            else:
                waiting.append(entry)
        under_way = waiting and not any(map(_ends_lesson, waiting))
        if under_way and self._wants_round(last + 1):
            yield from (*opening, *waiting)
        elif all(span.start > most for span in self.rounds):
            raise InputError(f"there is no such round: the last is {most}" if most else "this run has no rounds")

    def _wants_round(self, number: int) -> bool:
        return any(number in span for span in self.rounds)

    def _of_individuals(self, entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
        """The messages about them, with the ends of those rounds and both ends of those lessons."""
        in_round = in_lesson = found = False
        opening: list[LogEntry] = []
        for entry in entries:
            if opens_lesson(entry):
                in_round = in_lesson = False
                opening = [entry]
            if _mentions(entry, self.wants_name):
                yield from (entry,) if in_lesson else (*opening, entry)
                in_round = in_lesson = found = True
            elif in_round if isinstance(entry, Attempt) else in_lesson and _ends_lesson(entry):
                yield entry
            in_round &= not isinstance(entry, Attempt)
        if not found:
            where = "that part of the run" if self.classes or self.rounds else "this run"
            raise InputError(f"nothing in {where} names {excerpt(' or '.join(self.individuals))}")


def _subject(entry: LogEntry) -> str | None:
    """The IRI that an offer or a listing introduces."""
    if isinstance(entry, Turn) and isinstance(entry.message.content, Offer):
        return entry.message.content.iri
    return entry.listing.entity.iri if isinstance(entry, Listed) else None


def _ends_lesson(entry: LogEntry) -> bool:
    return isinstance(entry, Conclusion) or (isinstance(entry, Turn) and isinstance(entry.message.content, Outcome))


def _mentions(entry: LogEntry, wanted: Callable[[Name], bool]) -> bool:
    match entry:
        case Turn(message=message, previous=previous):
            # A validation names only the wrong guesses, but it also confirms the rest of the proposal.
            about = previous if previous and message.content.type == "validation" else message
            return any(map(wanted, names_in(about.content)))
        case Attempt(round=RoundEvent(disputed=disputed)) | Conclusion(finding=LessonResult(disputed=disputed)):
            return any(wanted(part) for dispute in disputed for part in dispute.individual.split(" "))
        case Listed():
            return any(map(wanted, entry.members))
        case Conclusion():
            return False
