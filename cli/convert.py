from pathlib import Path

import click

from . import options


@click.command("convert", cls=options.Command, short_help="Write the learner's data in the teacher's terms.")
@click.argument("run", type=options.PATH)
@click.option(
    "--out", "target", type=options.PATH, required=True, metavar="FILE", help="Its ending gives the format."
)
@click.option("--learner", type=options.PATH, metavar="FILE", help="The data, if it has moved or has newer rows.")
@click.option("--table", metavar="NAME", help="Which of the teacher's tables to fill, if it has several.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON, and nothing else.")
def command(run: Path, target: Path, learner: Path | None, table: str | None, as_json: bool) -> None:
    """Convert the learner's data by the alignment in the folder RUN: a table for a table, and RDF for a graph.

    A table gets the teacher's columns, and a row for each of the learner's. A cell that no accepted row gives
    stays empty, and the report says why. FILE ends in .csv, .tsv, .xlsx, .parquet, .sqlite, .ttl, .nt, .rdf or
    .jsonld.

    \b
    Example:
      ostend align wanted.csv mine.csv --out runs/mine
      ostend convert runs/mine --out converted.csv
    """
    from ..converting import convert
    from ..reports.results.conversions import show_conversion

    result = convert(run, out=target, learner=learner, table=table)
    options.finish(result, as_json, lambda: show_conversion(result.summary, target))
