from typing import Any

import click
from click.core import ParameterSource

from . import options
from .society import changes


@click.command("scenario", cls=options.Command, short_help="Run a scenario that ships with ostend, or your own.")
@click.argument("name", required=False)
@click.option("--list", "listing", is_flag=True, help="List the scenarios that ship with ostend.")
@click.option("--step", metavar="STEP", help="Run only this step of the scenario.")
@changes
@options.combined(options.transport, options.inquiry, options.examples, options.learning)
@options.combined(options.loading, options.output)
def command(name: str | None, listing: bool, step: str | None, **given: Any) -> None:
    """Run the scenario NAME, or a .toml file that describes one.

    Public data is downloaded on first use, or read from the folder that OSTEND_DATA names.

    \b
    Examples:
      ostend scenario --list
      ostend scenario conference --step accepted-paper --out runs/accepted
      ostend scenario zoo --set liars=4
      ostend scenario my-scenario.toml
    """
    if listing == (name is not None):
        raise click.UsageError("Give either the NAME of a scenario, or --list.")
    if name is not None:
        run(name, step, given)
        return
    from ..reports.scenarios import show_catalogue
    from ..runs.folder import FORMAT
    from ..scenarios.catalogue import shipped_scenarios

    scenarios = shipped_scenarios()
    listed = {"format": FORMAT, "scenarios": [scenario.to_json() for scenario in scenarios]}
    options.finish(listed, given["as_json"], lambda: show_catalogue(scenarios))


def run(name: str, step: str | None, given: dict[str, Any]) -> None:
    from ..reports.scenarios import live_step, show_heading, show_step
    from ..reports.terminal import notify
    from ..scenarios.catalogue import open_scenario
    from ..scenarios.running import run_scenario

    quiet, settings = given["as_json"], options.settings_from(given)
    is_default = click.get_current_context().get_parameter_source("transport") is ParameterSource.DEFAULT
    scenario = open_scenario(name, notify)
    scenario.steps(step)  # A wrong step is reported before the heading.
    if not quiet:
        show_heading(scenario.content)
    result = run_scenario(
        scenario,
        settings,
        step=step,
        transport="memory" if is_default else given["transport"],
        dialogues=given["transport"],
        changes=given.get("changes", {}),
        out=given["out"],
        watch=lambda each: live_step(each, quiet=quiet),
        show=(lambda _, __: None) if quiet else show_step,
        **options.loading_from(given),
    )
    options.finish(result, quiet, lambda: None)
