"""The readable form of `ostend link`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...agents.linking import DOUBTFUL, LinkSummary
from ...alignments.links.files import LINKS
from ...linking.found import FoundLink
from ..terminal import brief, console, counted, fixed, plain, print_closing

SHOWN = 5


def show_link_result(document: Mapping[str, Any], out: Path | None) -> None:
    screen, result = console(), LinkSummary.read(document, Path(out or "", "result.json"))
    among = f"among {result.teacher_individuals:,} and {result.learner_individuals:,} individuals"
    screen.print(plain(f"{counted(len(result.links), 'link')}, {among}", "bold"))
    if result.cause:
        screen.print(plain(f"Why so few: {result.cause}"))
    sections = {
        "They rest on": [
            f"{pair.links:>7,}  {pair.teacher} ~ {pair.learner}" for pair in result.properties[: 2 * SHOWN]
        ],
        "The least sure": _lines(sorted(result.links, key=lambda link: link.confidence)),
        "The likeliest other pairs": _lines(result.doubtful if result.cause else []),
        "Answers": [each.text for each in result.judges],
    }
    for heading, lines in sections.items():
        if lines:
            screen.print(plain(heading, "bold"))
            for line in lines:
                screen.print(plain(f"  {line}"))
    if result.doubtful:
        place = f", listed in {out / DOUBTFUL}" if out else ""
        screen.print(plain(f"Not linked: {counted(len(result.doubtful), 'doubtful pair')}{place}"))
    print_closing(screen, result.notes, None)
    if result.links:
        use = (
            f"Give {out / LINKS} to --link, or review it first with `ostend log html {out}`"
            if out
            else f"Add --out DIR to keep them as DIR/{LINKS}"
        )
        screen.print(plain(use, "dim"))


def _lines(links: list[FoundLink]) -> list[str]:
    return [
        f"{fixed(link.confidence)}  {brief(link.teacher)} = {brief(link.learner)}  ({'; '.join(link.reasons)})"
        for link in links[:SHOWN]
    ]
