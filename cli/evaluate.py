from pathlib import Path
from typing import Any

import click

from . import options


@click.command("evaluate", short_help="Score an alignment against a reference, or on instances.")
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
    from ..alignments.evaluation import evaluate
    from ..alignments.formats.reading import alignment_file, read_alignment
    from ..alignments.links import parse_link
    from ..reports.results.evaluation import show_evaluation
    from ..runs.folder import FORMAT, claim

    link, loading = parse_link(given["link"]), options.loading_from(given)
    alignment, reference = alignment_file(alignment), reference and alignment_file(reference)
    found, expected = read_alignment(alignment), reference and read_alignment(reference)
    vocabularies = None
    if ontologies:
        from ..ontologies.knowledge_base import load

        vocabularies = load(ontologies[0], **loading).vocabulary, load(ontologies[1], **loading).vocabulary
    evaluation = evaluate(
        found,
        reference=expected,
        ontologies=vocabularies,
        link=link,
        rewrites=given["rewrites"],
        seed=given["seed"],
    )
    result = {"format": FORMAT, "command": "evaluate", **evaluation.to_json()}
    inputs = {"alignment": [alignment], "reference": [reference], "ontology": ontologies or (), "link": [link.path]}
    files = {role: [path for path in paths if path] for role, paths in inputs.items()}
    settings = {"link": str(link), "reasoner": given["reasoner"], "rewrites": given["rewrites"]}
    with claim(given["out"], "evaluate", settings, files, given["seed"]) as folder:
        if folder.result is None:
            folder.finish(result)
        result = folder.result or result
    options.finish(result, given["as_json"], lambda: show_evaluation(result, given["out"]))
