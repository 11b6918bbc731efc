from pathlib import Path
from typing import Any

import click

from . import options


@click.command("link", cls=options.Command, short_help="Find the individuals that two ontologies share.")
@click.argument("teacher", type=options.PATH)
@click.argument("learner", type=options.PATH)
@click.option("--seeds", type=options.PATH, metavar="FILE", help="Links that are already known, to start from.")
@click.option(
    "--comparison",
    "comparisons",
    multiple=True,
    metavar="PART",
    help="Your own way to compare two values, as module:name.",
)
@click.option(
    "--embeddings",
    is_flag=True,
    help="Also compare names by meaning, across languages. It needs the `embeddings` extra.",
)
@click.option("--embedding-model", metavar="NAME", help="Do that with another model, by its name or its folder.")
@options.judge
@options.more_files
@options.loading
@options.output
def command(teacher: Path, learner: Path, **given: Any) -> None:
    """Find which of the TEACHER's individuals are which of the LEARNER's, from values, names and neighbours.

    It needs no key and no examples. --link reads the links.tsv that it writes.

    \b
    Examples:
      ostend link acm.ttl dblp.ttl --out runs/links
      ostend link abt.csv buy.csv --ask 20 --out runs/products
      ostend align acm.ttl dblp.ttl --link runs/links/links.tsv
    """
    from ..agents.linking import link
    from ..ontologies.knowledge_base import loaded
    from ..reports.interactive.judge import TerminalJudge
    from ..reports.results.linking import show_link_result

    result = link(
        loaded([teacher, *given["teacher_file"]], **options.loading_from(given)),
        loaded([learner, *given["learner_file"]], **options.loading_from(given)),
        seeds=given["seeds"],
        comparisons=given["comparisons"],
        embeddings=given["embedding_model"] or given["embeddings"],
        judge=given["judge"] or (TerminalJudge() if given["ask"] else None),
        ask=given["ask"],
        out=given["out"],
        seed=given["seed"],
    )
    options.finish(result, given["as_json"], lambda: show_link_result(result, given["out"]))
