"""The `ostend` command. Its modules import the rest of the package only when they run, to keep --help quick."""

import atexit
import gc
import io
import sys
from importlib import import_module

import click

from ..base.options import on_command_line

COMMANDS = (
    "demo",
    "teach",
    "learn",
    "link",
    "align",
    "review",
    "convert",
    "evaluate",
    "scenario",
    "agent",
    "society",
    "log",
    "experiment",
    "consensus",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __name__).command if cmd_name in COMMANDS else None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit codes: 0 success; 3 no agreement (approximate, budget, stalled, inexpressible); 2 bad input; "
    "1 other failures.",
)
@click.version_option(package_name="ostend", prog_name="ostend")
@click.pass_context
def ostend(context: click.Context) -> None:
    """Two agents with private OWL ontologies agree on what a class means, by example.

    Start with `ostend demo`.
    """
    context.with_resource(on_command_line())


def main() -> None:
    gc.set_threshold(50_000)  # At the default of 700, collecting takes a tenth of a short command's time.
    atexit.register(gc.freeze)  # Otherwise Python frees every object, which takes a second after a large run.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every locale has ≡, or the letters of a name.
    try:
        ostend(prog_name="ostend")
    except Exception as error:
        from ..base.errors import InputError, OstendError
        from ..base.wording import printable

        if not isinstance(error, OstendError | OSError | MemoryError):
            raise
        click.echo(f"Error: {printable(' '.join(str(error).splitlines())) or 'out of memory'}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
