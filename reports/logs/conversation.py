"""A dialogue as a conversation in the terminal."""

from collections.abc import Sequence

from rich.text import Text

from ...base.errors import InputError
from ...protocols.messages import Offer
from ...runs.schema import DisputedIndividual
from ..results.alignments import SYMBOLS
from ..terminal import brief, console, counted, disclosure_text, fixed, plain
from .changes import difference, operators
from .runs import StoredRun
from .selection import LogFilter
from .speech import KINDS, NameGroup, listing_text, names_text, speech_of, title_of
from .timeline import Attempt, Conclusion, Listed, LogEntry, Timeline, Turn

DISPUTES_SHOWN = 3
OPERATORS_SHOWN = 8
_MARGIN = 15
_SIDES = {"teacher": "bold magenta", "learner": "bold blue"}
_TONES = {"member": "green", "non-member": "", "wrong": "yellow", "unknown": "dim", "right": "green"}


def show_conversation(run: StoredRun, selection: LogFilter, *, follow: bool, full: bool) -> None:
    if selection.rounds and not run.has_trace and not (follow and len(run.folders) > 1):
        raise InputError(f"{run.path} holds only the teacher's side, and only the learner knows the rounds")
    timeline, printer = Timeline(run), _Printer(run, selection, full)
    for entry in selection.apply(timeline.follow() if follow else timeline.read(), run.settings.titles):
        printer.show(entry)
    printer.close(timeline)


class _Printer:
    def __init__(self, run: StoredRun, selection: LogFilter, full: bool) -> None:
        self._run, self._selection, self._full = run, selection, full
        self._titles = run.settings.titles
        self._screen = console()
        self._offer: Offer | None = None
        self._definition: str | None = None
        self._started = False

    def show(self, entry: LogEntry) -> None:
        if not self._started:
            self._started = True
            self._screen.print(plain(self._run.cast(), "dim"))
        match entry:
            case Turn() if self._full or not entry.routine:
                self._show_turn(entry)
            case Listed():
                self._show_listed(entry)
            case Attempt():
                self._show_round(entry)
            case Conclusion():
                self._show_conclusion(entry)

    def close(self, timeline: Timeline) -> None:
        run, remarks = self._run, []
        if len(timeline.heard) > 1:
            counts = (
                f"the {folder.name}'s ({counted(count, 'message')})" for folder, count in timeline.heard.items()
            )
            remarks.append(f"Merged from two logs: {' and '.join(counts)}.")
        if not run.has_trace:
            remarks.append("This is the teacher's side, which never sees a definition.")
        if timeline.timed_out:
            remarks.append("The time limit was reached.")
        if not (timeline.closed or run.finished):
            remarks.append("The run is unfinished. If it is still going, --follow shows the rest as it comes.")
        if not run.finished and not self._selection and timeline.conversation.next_seq:
            disclosed = timeline.disclosed()
            remarks.append(f"Disclosed so far: {disclosure_text(disclosed)}.")
        if reverse := run.reverse():
            remarks.append(f"The run with the roles swapped is in {reverse.path}.")
        if remarks and self._started:
            self._screen.print()
        for remark in remarks:
            self._screen.print(plain(remark, "dim"))

    def _show_turn(self, turn: Turn) -> None:
        if turn.offer and turn.offer is not self._offer:
            self._offer, self._definition = turn.offer, None
            title, about = title_of(turn.offer.iri, self._titles), f"  {KINDS[turn.offer.kind]} {turn.offer.iri}"
            self._screen.print(Text.assemble("\n", plain(title, "bold underline"), plain(about, "dim")))
        message, speech = turn.message, speech_of(turn.message, turn.previous, self._titles)
        speaker = Text.assemble((f"{message.seq:>5} ", "dim"), (message.sender, _SIDES[message.sender]))
        self._line(speaker, plain(speech.sentence))
        for group in speech.groups:
            if turn.offer and (group.tone != "right" or self._selection.individuals):
                self._show_group(group, turn.offer.link)

    def _show_listed(self, listed: Listed) -> None:
        entity = listed.listing.entity
        title = plain(title_of(entity.iri, {}), "bold")
        self._line(Text(KINDS[entity.kind], "dim"), Text.assemble(title, ": ", plain(listing_text(listed.listing))))
        if self._full or self._selection:
            self._show_group(NameGroup("members", "member", listed.members), listed.link)
        for row in listed.rows:
            confidence = (f"  (confidence {fixed(row.confidence)})", "dim")
            self._line(
                Text(), Text.assemble(f"{SYMBOLS[row.relation]} ", plain(row.definition, "cyan"), confidence)
            )

    def _show_group(self, group: NameGroup, link: str) -> None:
        if names := tuple(filter(self._selection.wants_name, group.names)):
            listed = plain(names_text(names, link, full=self._full), _TONES[group.tone])
            self._line(Text(), Text.assemble((f"{group.heading}: ", "dim"), listed))

    def _show_round(self, attempt: Attempt) -> None:
        round_ = attempt.round
        wrong = (f"{round_.wrong:,} wrong", "yellow") if round_.wrong else ("none wrong", "green")
        found = (f"{counted(round_.answered, 'new label')}, ", wrong) if round_.answered else ("no new labels",)
        total = (f" ({round_.labels:,} told in all)", "dim")
        if round_.is_last_fit:
            self._line(Text("finally", "bold"), Text(f"fitted to all {counted(round_.known, 'label')}"))
        else:
            news = Text.assemble(plain(f"{round_.phase}: "), *found, total)
            self._line(Text(f"round {round_.round}", "bold"), news)
        self._line(Text("definition", "dim"), self._marked(round_.definition))
        self._show_derivation(attempt)
        if round_.audit:
            for name, measure in (("precision", round_.audit.precision), ("recall", round_.audit.recall)):
                self._line(Text(name, "dim"), Text(measure.text))
        self._show_disputes(round_.disputed, round_.wrong)
        self._screen.print()

    def _show_conclusion(self, conclusion: Conclusion) -> None:
        if conclusion.end.status == "unshared":
            return
        style = "bold green" if conclusion.end.status in ("agreed", "known") else "bold yellow"
        self._line(
            plain(conclusion.end.status, style), plain(conclusion.end.definition or "no definition", "bold cyan")
        )
        self._show_derivation(conclusion)
        if finding := conclusion.finding:
            if finding.reason:
                self._line(Text("because", "dim"), plain(finding.reason))
            self._show_disputes(finding.disputed, len(finding.disputed) + finding.unlisted)

    def _marked(self, definition: str) -> Text:
        """With what is new in bold."""
        previous, self._definition = self._definition, definition
        if previous == definition:
            return Text.assemble(plain(definition, "cyan"), (" (unchanged)", "dim"))
        pieces = difference(previous, definition)[1] if previous else [(definition, False)]
        return Text.assemble(*(plain(text, "bold cyan" if is_new else "cyan") for text, is_new in pieces))

    def _show_derivation(self, entry: Attempt | Conclusion) -> None:
        if self._full:
            for step in entry.derivation:
                self._line(
                    Text("by", "dim"), Text.assemble(plain(f"{step.operator}: "), plain(step.definition, "dim"))
                )
        elif names := operators(entry.derivation):
            shown = names if len(names) <= OPERATORS_SHOWN else [names[0], "…", *names[2 - OPERATORS_SHOWN :]]
            self._line(Text("by", "dim"), plain(" → ".join(shown)))

    def _show_disputes(self, listed: Sequence[DisputedIndividual], count: int) -> None:
        asked = self._selection.individuals
        disputes = [d for d in listed if any(map(self._selection.wants_name, d.individual.split(" ")))]
        shown = disputes if self._full or asked else disputes[:DISPUTES_SHOWN]
        for dispute in shown:
            fault = "is a member, but was left out" if dispute.member else "is not a member, but was covered"
            self._line(
                Text("disputed", "dim"), Text.assemble(plain(brief(dispute.individual), "yellow"), " ", fault)
            )
            if self._full or asked:
                for line in dispute.explanation:
                    self._line(Text(), plain(f"  {line}", "dim"))
        if not asked and count > len(shown):
            self._line(Text(), Text(f"and {count - len(shown):,} more", "dim"))

    def _line(self, margin: Text, text: Text) -> None:
        """On a terminal, a long line wraps under its own start."""
        screen = self._screen
        margin.pad_left(_MARGIN - 2 - margin.cell_len)
        for part in text.wrap(screen, max(screen.width - _MARGIN, 20)) if screen.is_terminal else [text]:
            screen.print(Text.assemble(margin, "  ", part), soft_wrap=True)
            margin = Text(" " * (_MARGIN - 2))
