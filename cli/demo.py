from typing import Any

import click

from . import options, scenario


@click.command("demo", cls=options.Command, short_help="Watch one agent teach another, over XMPP.")
@options.combined(options.transport, options.inquiry, options.examples, options.learning)
@options.output
def command(**given: Any) -> None:
    """A restaurant's owner teaches a dietician what it means by a high-quality meal, round by round.

    The agents talk through an XMPP server that starts on this machine's loopback and stops with the command.
    """
    from ..reports.scenarios import show_next_steps

    scenario.run("restaurant", "owner-teaches", given)
    if not given["as_json"]:
        show_next_steps(given["out"])
