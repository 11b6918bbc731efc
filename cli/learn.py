from pathlib import Path
from typing import Any

import click

from . import options


@click.command(
    "learn", cls=options.Command, short_help="Learn a definition from examples, or from a judge's answers."
)
@click.argument("files", metavar="KB...", type=options.PATH, nargs=-1, required=True)
@click.option("--pos", type=options.PATH, metavar="FILE", help="The members, one name a line.")
@click.option("--neg", type=options.PATH, metavar="FILE", help="The non-members, one name a line.")
@click.option("--label", metavar="COLUMN=VALUE", help="For a table: the members are the rows with this value.")
@click.option("--interactive", is_flag=True, help="Be the teacher: answer questions. The same as --judge terminal.")
@options.judge
@click.option("--name", default="", metavar="NAME", help="What the questions call the class, and its label.")
@options.threshold
@click.option("--exact", is_flag=True, help="Fit every example, however long the definition gets.")
@options.explain
@options.learning
@options.loading
@options.output
def command(files: tuple[Path, ...], pos: Path | None, neg: Path | None, interactive: bool, **given: Any) -> None:
    """Find a class expression over the ontology or table KB that covers the positives and not the negatives.

    \b
    Examples:
      ostend learn family.owl --pos aunts.txt --neg others.txt
      ostend learn patients.csv --label outcome=recovered
      ostend learn family.owl --interactive --name Aunt --out runs/aunt
      ostend learn family.owl --judge mine:is_aunt --ask 200
    """
    if interactive and given["judge"]:
        raise click.UsageError("--interactive is --judge terminal; give one of them")
    is_judged = interactive or given["judge"] is not None
    if given["label"] and (pos or neg or is_judged):
        raise click.UsageError("--label gives all the examples, so it goes with no --pos, --neg or judge")
    if pos is None and not given["label"] and (neg is not None or not is_judged):
        raise click.UsageError("give the members with --pos FILE or --label, or use --interactive or --judge alone")
    unused = ("exact",) if is_judged else ("ask", "name", "threshold", "questions")
    if name := next((name for name in unused if given[name] not in (None, "") and given[name] is not False), None):
        raise click.UsageError(
            f"--{name} has no effect {'with' if is_judged else 'without'} --interactive or --judge"
        )

    from ..agents.api import learn
    from ..ontologies.knowledge_base import loaded
    from ..reports.results.dialogues import show_result

    settings, out = options.settings_from(given | {"max_labels": given["ask"]}), given["out"]
    kb = loaded(files, **options.loading_from(given))
    options.check_explained(kb, given["explain"])
    if given["label"]:
        from ..ontologies.labelled import labelled

        result = learn(*labelled(kb, given["label"]), settings, out=out)
    elif pos is None or is_judged:
        from ..agents.judged import default_folder, learn_from_judge
        from ..reports.interactive.judge import TerminalJudge
        from ..reports.interactive.replies import say_where_saved
        from ..reports.terminal import console

        judge = given["judge"] or TerminalJudge()
        out = out or default_folder(kb, (pos, neg), settings, judge, given["name"])
        say_where_saved(console(stderr=True), out)
        result = learn_from_judge(judge, kb, given["name"], settings, positives=pos, negatives=neg, out=out)
    else:
        result = learn(kb, pos, neg, settings, out=out)
    document = result.to_json(explained=given["explain"])
    options.finish(document, given["as_json"], lambda: show_result(document, out))
