"""An alignment's rows in the terminal."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...alignments.entities import MINTED_EXPRESSION
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary, RowName, Since
from ...runs.row_cards import CASES_SHOWN, STANDINGS, member_facts, term_facts
from ..logs.runs import UNEXPORTED
from ..terminal import brief, counted, disclosure_text, fixed, plain, print_table, some_of

SYMBOLS = {"equivalent": "≡", "narrower": "⊑", "broader": "⊒"}
NAMES_SHOWN = 8
ROWS_SHOWN = 200
REJECTED_SHOWN = 10
CHANGES_SHOWN = 40
TERMS = {
    "r from A": "those pairs of r that start at an A",
    "r to B": "those pairs of r that end at a B",
    "r o s": "a step along r, and then one along s",
    "inverse r": "r, read backwards",
    "(≥…)": "the figure is from a sample of the teacher's members, and is at least this with 95% confidence",
    "holders": "the same individuals have a value for both properties; the values were not compared",
    "outline": "the two have matching parents, children, domains or ranges",
}
"""The words in a row that OWL's Manchester syntax lacks, or that are not plain English."""
_KEYWORDS = {"from": "r from A", "to": "r to B", "o": "r o s", "inverse": "inverse r"}
_WORDS = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s()]+""")


def terms_of(row: AlignmentRow) -> list[str]:
    """Those of TERMS that a reader meets in this row."""
    used = {
        *row.evidence,
        *map(_KEYWORDS.get, _WORDS.findall(row.definition)),
        row.recall_bound is not None and "(≥…)",
    }
    return [term for term in TERMS if term in used]


def warnings_among(notes: Iterable[str]) -> list[str]:
    """The notes that put the whole result in doubt, and so come before it."""
    return [note for note in notes if "guessed links" in note or note == UNEXPORTED]


def namer(result: AlignmentSummary) -> Callable[[str], str]:
    """A function from an IRI to its name. Two of the teacher's entities with the same name keep their IRIs."""
    names = {iri: name for lesson in result.lessons for iri, name in lesson.names.items()} | result.names
    sources = {row.source for row in (*result.correspondences, *result.rejected)}
    uses = Counter(names.get(iri) or brief(iri) for iri in sources)
    return lambda iri: iri if uses[name := names.get(iri) or brief(iri)] > 1 and iri in sources else name


def to_review(result: AlignmentSummary) -> list[AlignmentRow]:
    """The doubtful rows that nobody has decided yet, first those whose answers should change the most."""
    rows = [row for row in (*result.correspondences, *result.rejected) if row.doubtful and not row.decision]
    return sorted(rows, key=lambda row: (-row.priority, -row.confidence))


def show_rows(screen: Console, result: AlignmentSummary) -> None:
    name = namer(result)
    for warning in warnings_among(result.notes):
        screen.print(plain(f"Warning: {warning}", "yellow"))
    if result.since:
        _show_since(screen, result.since, len(result.correspondences))
    else:
        _show_all(screen, result, name)
    show_stale(screen, result)
    _show_outcome(screen, result)


def show_stale(screen: Console, result: AlignmentSummary) -> None:
    if result.stale:
        screen.print(f"{counted(len(result.stale), 'stale decision')}, not applied:", style="bold yellow")
    for each in result.stale:
        term = "expression" if each.term.startswith(MINTED_EXPRESSION) else brief(each.term)
        cause = f"the {each.side}'s {term} is {each.cause}"
        cause += f", replaced by {', '.join(map(brief, each.replaced_by))}" * bool(each.replaced_by)
        screen.print(Text.assemble(f"  {each.verdict:<10}", _said(each), plain(f"  ({cause})", "dim")))
        for row in each.proposed:
            screen.print(Text.assemble(f"  {'proposed':<10}", _said(row)))


def _show_since(screen: Console, since: Since, rows: int) -> None:
    same = counted(rows - len(since.came), "row")
    screen.print(
        plain(f"Since {since.run}: {len(since.came):,} came, {len(since.went):,} went, {same} unchanged.", "bold")
    )
    changed = sorted(
        [*(("went", row) for row in since.went), *(("came", row) for row in since.came)],
        key=lambda each: each[1].source,
    )
    for heading, row in changed[:CHANGES_SHOWN]:
        named = f"  ({brief(row.source)}, {brief(row.target)})" if row.target else ""
        screen.print(Text.assemble(f"  {heading:<10}", _said(row), plain(named, "dim")))
    if len(changed) > CHANGES_SHOWN:
        screen.print(
            f"  and {len(changed) - CHANGES_SHOWN:,} more; --json gives them all, under `since`", style="dim"
        )


def _said(row: RowName) -> Text:
    return statement(row, lambda _: row.source_label)


def _show_all(screen: Console, result: AlignmentSummary, name: Callable[[str], str]) -> None:
    if result.correspondences:
        shown = result.correspondences[:ROWS_SHOWN]
        print_table(screen, _table(screen, shown, name))
        if hidden := len(result.correspondences) - len(shown):
            screen.print(f"… and {counted(hidden, 'more row')}. --json and --out give them all.\n", style="dim")
        used = {term for row in shown for term in terms_of(row)}
        if used:
            screen.print(
                "".join(f"  {term}: {text}\n" for term, text in TERMS.items() if term in used), style="dim"
            )
    rejected = sorted(result.rejected, key=lambda row: -row.confidence)
    if rejected:
        rest = f" (the likeliest {REJECTED_SHOWN} of {len(rejected):,})" if len(rejected) > REJECTED_SHOWN else ""
        screen.print(f"Rejected{rest}:", style="bold")
        for row in rejected[:REJECTED_SHOWN]:
            screen.print(Text.assemble("  ", statement(row, name), plain(f": {row.reason}", "dim")))
        screen.print()
    _show_subsumptions(screen, result.correspondences, name)
    by_reason = defaultdict(list)
    for entity in result.untaught:
        by_reason[entity.reason].append(name(entity.iri))
    for reason, names in by_reason.items():
        listed = some_of(names[:NAMES_SHOWN], len(names))
        screen.print(Text.assemble(plain(f"Not aligned ({reason}): ", "dim"), plain(listed)))


def _show_outcome(screen: Console, result: AlignmentSummary) -> None:
    if result.judges:
        screen.print(plain(f"Answers: {', '.join(each.text for each in result.judges)}.", "dim"))
    equivalences = sum(row.relation == "equivalent" for row in result.correspondences)
    bounds = counted(len(result.correspondences) - equivalences, "narrower or broader expression")
    seconds = sum(result.seconds.values())
    shared = "" if result.shared is None else f", on {counted(result.shared, 'shared individual')}"
    screen.print(
        Text.assemble(
            plain(result.status, "bold green" if result.status == "aligned" else "bold yellow"),
            f": {counted(equivalences, 'equivalence')} and {bounds} in {seconds:.1f} s{shared}",
            f"; disclosed {disclosure_text(result.disclosed)}",
        )
    )


def _show_subsumptions(screen: Console, rows: Sequence[AlignmentRow], name: Callable[[str], str]) -> None:
    adding = sorted((row for row in rows if row.subsumption_count), key=lambda row: -row.subsumption_count)
    if adding:
        total = counted(sum(row.subsumption_count for row in adding), "new subsumption")
        screen.print(f"{total}, from {counted(len(adding), 'row')} (--conservative allows none):", style="bold")
        for row in adding[:CASES_SHOWN]:
            screen.print(Text.assemble("  ", statement(row, name), plain(f": {_subsumptions(row, 2)}", "dim")))
        screen.print()


def _subsumptions(row: AlignmentRow, most: int = CASES_SHOWN) -> str:
    return some_of([each.text for each in row.subsumptions[:most]], row.subsumption_count, "; ")


def _table(screen: Console, rows: Sequence[AlignmentRow], name: Callable[[str], str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("teacher's", overflow="fold")
    table.add_column("")
    table.add_column("learner's", overflow="fold", max_width=None if screen.is_terminal else 100)
    for heading in ("support", "prec.", "rec.", "conf."):
        table.add_column(heading, justify="right", min_width=len(heading))
    table.add_column("rests on", style="dim", overflow="fold")
    for row in rows:
        ties = plain(f"  (ties: {', '.join(map(name, row.ties))})" if row.ties else "", "dim")
        table.add_row(
            plain(name(row.source)),
            SYMBOLS[row.relation],
            Text.assemble(plain(row.definition, "cyan" if row.relation == "equivalent" else ""), ties),
            f"{row.support:,}",
            _bounded(row.precision, row.precision_bound),
            _bounded(row.recall, row.recall_bound),
            fixed(row.confidence),
            plain(", ".join(row.evidence) + "; SKOS only" * (row.skos_only and bool(row.reason))),
        )
    return table


def _bounded(share: float | None, bound: float | None) -> str:
    return "" if share is None else fixed(share) + ("" if bound is None else f" (≥{int(bound * 100) / 100:.2f})")


def statement(row: AlignmentRow | RowName, name: Callable[[str], str]) -> Text:
    return Text.assemble(
        plain(name(row.source), "bold"), f" {SYMBOLS[row.relation]} ", plain(row.definition, "cyan")
    )


def row_facts(row: AlignmentRow, name: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """All that a person needs to judge a row."""
    standing = STANDINGS[row.relation]
    yield "says", f"the teacher's {name(row.source)} is {standing} the learner's {row.definition}"
    yield from term_facts(row)
    shares = {
        "confidence": fixed(row.confidence),
        "precision": _bounded(row.precision, row.precision_bound),
        "recall": _bounded(row.recall, row.recall_bound),
    }
    yield "scores", ", ".join(f"{title} {text}" for title, text in shares.items() if text)
    yield "rests on", ", ".join(row.evidence)
    for position, term in enumerate(terms_of(row)):
        yield "" if position else "where", f"{term}: {TERMS[term]}"
    yield "also implies", _subsumptions(row)
    yield "ties with", ", ".join(map(name, row.ties))
    yield from member_facts(row)
