from pathlib import Path
from typing import Any

import click

from . import options


@click.command("learn", short_help="Learn a definition from examples, or from your answers.")
@click.argument("files", metavar="KB...", type=options.PATH, nargs=-1, required=True)
@click.option("--pos", type=options.PATH, metavar="FILE", help="The members, one name a line.")
@click.option("--neg", type=options.PATH, metavar="FILE", help="The non-members, one name a line.")
@click.option(
    "--interactive", is_flag=True, help="Be the teacher: answer questions, and watch the definition change."
)
@click.option("--exact", is_flag=True, help="Fit every example, however long the definition gets.")
@options.explain
@options.learning
@options.loading
@options.output
def command(files: tuple[Path, ...], pos: Path | None, neg: Path | None, interactive: bool, **given: Any) -> None:
    """Find a class expression over the ontology KB that covers the positive examples and not the negative ones.

    \b
    Examples:
      ostend learn family.owl --pos aunts.txt --neg others.txt
      ostend learn family.owl --interactive --out runs/aunt
    """
    if pos is None and (neg is not None or not interactive):
        raise click.UsageError("give the members with --pos FILE, or use --interactive alone")

    from ..agents.api import learn, loaded
    from ..reports.results.dialogues import show_result

    settings, out = options.settings_from(given), given["out"]
    kb = loaded(files, **options.loading_from(given))
    options.check_explained(kb, given["explain"])
    if pos is None or interactive:
        from ..agents.interactive import default_folder, interview
        from ..reports.interactive.learning import TerminalTeacher

        out = out or default_folder(kb, (pos, neg), settings)
        result = interview(kb, pos, neg, settings, out, TerminalTeacher(kb.vocabulary, out))
    else:
        result = learn(kb, pos, neg, settings, out=out)
    document = result.to_json(explained=given["explain"])
    options.finish(document, given["as_json"], lambda: show_result(document, out))
