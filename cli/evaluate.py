from pathlib import Path
from typing import Any

import click

from . import options


@click.command(
    "evaluate", cls=options.Command, short_help="Score an alignment against a reference, or on instances."
)
@click.argument("alignment", type=options.PATH)
@click.option("--reference", type=options.PATH, metavar="FILE", help="Give precision, recall and F1 against this.")
@click.option(
    "--ontologies",
    type=options.PATH,
    nargs=2,
    metavar="A B",
    help="Compare each correspondence's members in these two, and check that the three are coherent together.",
)
@options.link
@options.rewrite
@options.loading
@options.output
def command(alignment: Path, reference: Path | None, ontologies: tuple[Path, Path] | None, **given: Any) -> None:
    """Evaluate any matcher's ALIGNMENT, in the Alignment format, EDOAL or SSSOM.

    The folder of an `align` or `consensus` run stands for its alignment, here and after --reference.

    \b
    Examples:
      ostend evaluate found.rdf --reference reference.rdf
      ostend evaluate found.rdf --ontologies ekaw.ttl cmt.ttl --link local-name
    """
    if reference is None and not ontologies:
        raise click.UsageError("give --reference FILE, --ontologies A B, or both")
    if not ontologies and given["link"] != "iri":
        raise click.UsageError("--link needs --ontologies A B")
    from ..evaluating import evaluate
    from ..reports.results.evaluation import show_evaluation

    loading = options.loading_from(given)
    del loading["lenient_names"]
    chosen = {name: given[name] for name in ("link", "rewrites", "out", "seed")}
    result = evaluate(alignment, reference=reference, ontologies=ontologies, **chosen, **loading)
    options.finish(result, given["as_json"], lambda: show_evaluation(result, given["out"]))
