"""What a conversion filled, and what it left empty."""

from collections import defaultdict
from pathlib import Path

from ...base.wording import counted, excerpt
from ...runs.conversion_results import ConversionSummary
from ..terminal import console, plain


def show_conversion(summary: ConversionSummary, path: Path) -> None:
    screen, unfilled = console(), defaultdict[str, list[str]](list)
    width = max((len(each.column[:30]) for each in summary.columns if each.definition), default=0)
    for each in summary.columns:
        if not each.definition:
            unfilled[next(iter(each.empty), each.remark)].append(each.column)
            continue
        screen.print(plain(f"{excerpt(each.column):{width}}  {each.filled:>9,}  {excerpt(each.definition, 70)}"))
        remarks = [*filter(None, [each.remark]), *(f"{count:,} empty: {why}" for why, count in each.empty.items())]
        for remark in remarks:
            screen.print(plain(f"{'':{width + 13}}{remark}", "dim"))
    for reason, names in unfilled.items():
        cells = f", {counted(summary.size, 'cell')} each" if summary.form == "table" else ""
        screen.print(plain(f"Left empty{cells} ({reason}): {excerpt(', '.join(names), 600)}", "yellow"))
    for note in summary.notes:
        screen.print(plain(f"Note: {note}"))
    screen.print(
        plain(f"Wrote {counted(summary.size, 'row' if summary.form == 'table' else 'statement')} to {path}")
    )
