from pathlib import Path
from typing import Any

import click

from . import options


@click.command("align", cls=options.Command, short_help="Align two whole ontologies by dialogue.")
@click.argument("teacher", type=options.PATH)
@click.argument("learner", type=options.PATH)
@click.option("--both-ways", is_flag=True, help="Then swap the roles. That run goes in the subfolder `reverse`.")
@click.option(
    "--properties/--no-properties", default=True, help="Align properties as well as classes (the default)."
)
@click.option(
    "--with",
    "matchers",
    type=options.PATH,
    multiple=True,
    metavar="ALIGNMENT",
    help="Weigh another matcher's alignment as evidence. Repeatable.",
)
@click.option(
    "--embeddings",
    is_flag=True,
    help="Also compare labels by meaning, across languages. It needs the `embeddings` extra.",
)
@click.option("--embedding-model", metavar="NAME", help="Do that with another model, by its name or its folder.")
@click.option(
    "--background",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="A third ontology, whose synonyms bridge the two. Repeatable.",
)
@click.option(
    "--evidence", multiple=True, metavar="MODULE:NAME", help="Weigh your own ostend.Evidence. Repeatable."
)
@click.option("--decisions", type=options.PATH, metavar="FILE", help="Apply the decisions from `ostend review`.")
@click.option(
    "--since",
    type=options.PATH,
    metavar="RUN",
    help="Carry over an earlier run's decisions, and show what changed. Exits with 3 if any is stale.",
)
@click.option("--conservative", is_flag=True, help="Refuse every row that adds a subsumption to either hierarchy.")
@click.option(
    "--members",
    type=click.IntRange(1),
    metavar="N",
    help="Align by questions, as two agents do, with at most N members of each word. Default: use them all.",
)
@options.judge
@options.more_files
@options.compare_values
@options.combined(options.link, options.overlap_bounds, options.threshold, options.max_labels)
@options.transport_by_default("memory")
@options.combined(options.searching, options.loading, options.output)
def command(teacher: Path, learner: Path, both_ways: bool, properties: bool, **given: Any) -> None:
    """Find what each class and property of the TEACHER's ontology is in the LEARNER's.

    Either may be a table. The side whose terms you want goes first, and the data to convert goes second.

    It weighs shared individuals, names and both hierarchies, and accepts only rows that are coherent together.
    With --out it writes the correspondences as OWL, EDOAL, the Alignment format, SSSOM and SPARQL.

    \b
    Example:
      ostend align ekaw.ttl cmt.ttl --link local-name --out runs/ekaw-cmt
    """
    from ..agents.aligning.asking import with_answers
    from ..agents.alignment import align
    from ..agents.api import carrier
    from ..ontologies.knowledge_base import loaded
    from ..reports.interactive.judge import TerminalJudge
    from ..reports.progress import live_lessons
    from ..reports.results.dialogues import show_alignment

    ask = given.pop("ask")
    judge = given.pop("judge") or (TerminalJudge() if ask else None)
    if getattr(judge, "labeller", "") == "person" and not given["out"]:
        raise click.UsageError("your answers are saved at once, so they need --out DIR")
    settings = options.settings_from(given)
    with carrier(given["transport"]) as converse, live_lessons(quiet=given["as_json"]) as observe:
        result = align(
            loaded([teacher, *given["teacher_file"]], **options.loading_from(given)),
            loaded([learner, *given["learner_file"]], **options.loading_from(given)),
            settings,
            transport=converse,
            out=given["out"],
            both_ways=both_ways,
            properties=properties,
            allow_values=given["allow_values"],
            matchers=given["matchers"],
            embeddings=given["embedding_model"] or given["embeddings"],
            background=given["background"],
            evidence=given["evidence"],
            decisions=given["decisions"],
            since=given["since"],
            conservative=given["conservative"],
            observe=observe,
            warn=lambda note: click.echo(f"Note: {note}", err=True),
        )
    result = with_answers(result, judge, ask)
    options.finish(result, given["as_json"], lambda: show_alignment(result, given["out"]))
    if given["since"] and any(each and each.summary.stale for each in (result, result.reverse)):
        raise click.exceptions.Exit(3)
