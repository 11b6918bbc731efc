from pathlib import Path
from typing import Any

import click

from . import options


@click.command("review", cls=options.Command, short_help="Accept, reject or rewrite an alignment's doubtful rows.")
@click.argument("run", type=options.PATH)
@click.option(
    "--decisions",
    type=options.PATH,
    metavar="FILE",
    help="Apply this file, saved by the page or by another review, and ask nothing. Later decisions stand.",
)
@click.option("--all", "everything", is_flag=True, help="Go through every row, doubtful or not, decided or not.")
@click.option(
    "--learner", type=options.PATH, multiple=True, metavar="FILE", help="In place of the recorded ontology files."
)
@click.option("--out", type=options.PATH, metavar="DIR", help="Review a copy of RUN in this folder.")
@click.option("--seed", type=int, metavar="N", expose_value=False, help="A review draws nothing at random.")
@options.judge
@options.as_json
def command(
    run: Path,
    decisions: Path | None,
    everything: bool,
    learner: tuple[Path, ...],
    out: Path | None,
    as_json: bool,
    judge: Any,
    ask: int | None,
) -> None:
    """Show the doubtful rows of the alignment in RUN, take your decision on each, and write the exports again.

    Each answer is saved at once in RUN/decisions.sssom.tsv, which `align --decisions` carries to later runs.

    \b
    Examples:
      ostend review runs/ekaw-cmt
      ostend review runs/ekaw-cmt --judge my_judges:model --ask 20
      ostend review runs/ekaw-cmt --decisions ~/Downloads/decisions.sssom.tsv
    """
    from ..reports.interactive.review import review

    document, show = review(run, decisions, learner, out, everything=everything, judge=judge, ask=ask)
    options.finish(document, as_json, show)
