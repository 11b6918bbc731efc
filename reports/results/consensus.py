"""The readable form of a consensus run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...alignments.scoring import Score
from ...consensus.schema import AgentVerdict, ConsensusSummary, DecidedCandidate, Matcher
from ..terminal import brief, console, counted, fixed, plain, print_table

SHOWN = 8
_VERDICTS = ("supported", "narrower", "broader", "refuted", "untestable")
_UNREMARKABLE = ("supported", "untestable")


def show(document: Mapping[str, Any], out: Path | None = None) -> None:
    screen, result = console(), ConsensusSummary.read(document, Path(out or "", "result.json"))
    screen.print(_headline(result))
    if answers := Counter(result.answers):
        kinds = f"{answers['correct']} yes, {answers['wrong']} no, {answers['unsure']} skipped"
        screen.print(f"{answers['given']} of {counted(answers['wanted'], 'question')} answered: {kinds}")
    for title, table in _sections(result, screen):
        screen.print(Text.assemble("\n", plain(title, "bold")))
        if table.row_count:
            print_table(screen, table)
    if result.notes or out:
        screen.print()
    for note in result.notes:
        screen.print(plain(f"Note: {note}", "yellow"))
    screen.print(plain(f"Written to {out}" if out else "Nothing was saved: add --out DIR for the mappings.", "dim"))


def _headline(result: ConsensusSummary) -> Text:
    sources = counted(len(result.matchers), "matcher")
    sources += f" in {len(result.tasks)} tasks" if len(result.tasks) > 1 else ""
    if result.action == "train":
        labels, tuned = Counter(result.labels), (f"; {name} = {value}" for name, value in result.parameters.items())
        done = f"Trained on {labels['correct']:,} correct and {labels['wrong']:,} wrong candidates"
    else:
        done, tuned = f"Accepted {result.accepted or 0:,} of {counted(len(result.candidates), 'candidate')}", ()
    method = plain(f"Method: {result.method}{''.join(tuned)}")
    return Text.assemble((done, "bold green"), f" from {sources}\n", method)


def _sections(result: ConsensusSummary, screen: Console) -> Iterator[tuple[str, Table]]:
    yield "Matchers", _matchers(result.matchers)
    title = f"Agreement (Jaccard, in percent; mean {fixed(100 * result.agreement.mean, 1)}%)"
    yield title, _agreement(result, min(screen.width, 160))
    doubtful = [row for row in result.candidates if row.decided_by != "label" and 0.2 < row.probability < 0.8]
    if tested := [(row, row.verdict) for row in result.candidates if row.verdict]:
        kinds = Counter(verdict.kind for _, verdict in tested)
        title = "Verdicts: " + ", ".join(f"{kinds[kind]} {kind}" for kind in _VERDICTS if kinds[kind])
        yield title, _verdicts([(row, v) for row, v in tested if v.conflict or v.kind not in _UNREMARKABLE])
    elif doubtful:
        yield f"Most doubtful (of {len(doubtful):,} between 0.2 and 0.8)", _doubtful(doubtful)
    if result.baselines:
        yield "Against the reference", _scores(result)


def _table(*headings: str, text: Sequence[int] = (0,)) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim")
    for at, heading in enumerate(headings):
        table.add_column(heading, justify="left" if at in text else "right", overflow="fold")
    return table


def _rates(score: Score | None) -> list[str]:
    return [f"{rate:.4f}" for rate in (score.precision, score.recall, score.f1)] if score else []


def _matchers(matchers: Sequence[Matcher]) -> Table:
    estimated = () if matchers[0].estimated_precision is None else ("estimated\nprecision", "estimated\nrecall")
    table = _table("", "mappings", *estimated, *(("precision", "recall", "F1") if matchers[0].score else ()))
    for each in matchers:
        estimates = (fixed(rate) for rate in (each.estimated_precision, each.estimated_recall) if rate is not None)
        table.add_row(plain(each.name), f"{each.mappings:,}", *estimates, *_rates(each.score))
    return table


def _agreement(result: ConsensusSummary, width: int) -> Table:
    """The lower triangle, or each matcher's closest other if that would not fit."""
    names, matrix = [matcher.name for matcher in result.matchers], result.agreement.matrix
    if 4 * len(names) + max(map(len, names)) + 4 > width:
        table = _table("", "closest to", "", text=(0, 1))
        for at, row in enumerate(matrix):
            other = max((n for n in range(len(names)) if n != at), key=row.__getitem__)
            table.add_row(plain(names[at]), plain(names[other]), fixed(100 * row[other], 0))
        return table
    table = _table("", *(f"{number:>3}" for number in range(1, len(names))))
    table.padding = 0
    for at, row in enumerate(matrix):
        cells = (Text(fixed(100 * x, 0), "green" if x >= 0.75 else "dim" if x < 0.4 else "") for x in row[:at])
        table.add_row(plain(f"{at + 1:>2} {names[at]}"), *cells)
    return table


def _mapping(row: DecidedCandidate) -> Text:
    return plain(f"{brief(row.source)} {row.relation} {brief(row.target)}")


def _decision(row: DecidedCandidate) -> Text:
    return Text("accepted", "green") if row.accepted else Text("rejected", "red")


def _doubtful(rows: Sequence[DecidedCandidate]) -> Table:
    table = _table("mapping", "prob.", "", "voters", text=(0, 2, 3))
    for row in sorted(rows, key=lambda row: abs(row.probability - 0.5))[:SHOWN]:
        table.add_row(_mapping(row), fixed(row.probability), _decision(row), plain(", ".join(row.voters)))
    return table


def _verdicts(rows: Sequence[tuple[DecidedCandidate, AgentVerdict]]) -> Table:
    """The most popular of the candidates that the individuals do not bear out exactly, or that conflict."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row, verdict in sorted(rows, key=lambda pair: -len(pair[0].voters))[:SHOWN]:
        overlap = "" if verdict.jaccard is None else f", overlap {fixed(verdict.jaccard)}"
        table.add_row(Text(" ") + _decision(row), _mapping(row) + plain(f": {verdict.kind}{overlap}"))
        if verdict.conflict:
            table.add_row("", plain(f"dropped for coherence: {verdict.conflict}", "yellow"))
        if verdict.counterexamples:
            table.add_row("", plain(f"shown by {', '.join(map(brief, verdict.counterexamples[:2]))}", "dim"))
        if verdict.definition:
            table.add_row("", plain(f"learned: {brief(row.source)} ≡ {verdict.definition}", "cyan"))
    if len(rows) > SHOWN:
        table.add_row("", Text(f"and {len(rows) - SHOWN:,} more in result.json", "dim"))
    return table


def _scores(result: ConsensusSummary) -> Table:
    table = _table("", "precision", "recall", "F1")
    if result.score:
        table.add_row("this run", *_rates(result.score), style="bold")
    for name, score in result.baselines.items():
        table.add_row(plain(name), *_rates(score))
    return table
