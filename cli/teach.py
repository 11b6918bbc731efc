from pathlib import Path
from typing import Any

import click

from . import options


@click.command("teach", cls=options.Command, short_help="Teach one class from one agent to another.")
@click.argument("teacher", type=options.PATH)
@click.argument("learner", type=options.PATH)
@click.argument("subject", metavar="CLASS")
@options.more_files
@options.compare_values
@options.revise
@options.explain
@options.combined(options.link, options.meeting, options.transport, options.inquiry, options.examples)
@options.combined(options.learning, options.loading, options.output)
def command(teacher: Path, learner: Path, subject: str, **given: Any) -> None:
    """Teach CLASS from the TEACHER's ontology to the LEARNER's, by naming examples.

    CLASS is an IRI, a local name, a label, a Manchester expression, a property or a .sparql file.

    \b
    Examples:
      ostend teach ekaw.ttl cmt.ttl Accepted_Paper --link local-name
      ostend teach mine.owl yours.owl "Meal and hasCourse some Dessert" --out runs/dessert
    """
    from ..agents.api import carrier, teach
    from ..agents.settings import Settings
    from ..agents.teacher.syllabus import Syllabus
    from ..ontologies.knowledge_base import loaded
    from ..reports.progress import live_rounds
    from ..reports.results.dialogues import show_result
    from ..runs.definition_results import check_explainable

    settings = options.settings_from(given)
    with carrier(given["transport"]) as converse, live_rounds(quiet=given["as_json"]) as observe:
        teacher_kb = loaded([teacher, *given["teacher_file"]], **options.loading_from(given))
        learner_kb = loaded([learner, *given["learner_file"]], **options.loading_from(given))
        options.check_explained(learner_kb, given["explain"])
        if given["explain"]:
            check_explainable(Syllabus(teacher_kb, Settings()).offer(subject, allow_values=True).lessons[0].kind)
        result = teach(
            teacher_kb,
            learner_kb,
            subject,
            settings,
            transport=converse,
            out=given["out"],
            allow_values=given["allow_values"] is not False,
            observe=observe,
        )
    document = result.to_json(explained=given["explain"])
    options.finish(document, given["as_json"], lambda: show_result(document, given["out"]))
