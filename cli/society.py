import tomllib
from pathlib import Path
from typing import Any

import click

from . import options
from .accounts import account_from, is_exported, login
from .member import login_from, sealing


def _changes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    changes = {}
    for key, sign, text in (text.partition("=") for text in texts):
        if not sign:
            raise click.BadParameter("write it as KEY=VALUE, such as agents=40")
        try:
            changes[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            changes[key.strip()] = text.strip()
    return changes


changes = click.option(
    "--set",
    "changes",
    multiple=True,
    callback=_changes,
    metavar="KEY=VALUE",
    help="Use this value for a key of the society's file. Repeatable.",
)


@click.command("society", cls=options.Command, short_help="Simulate many agents that teach each other their words.")
@click.argument("spec", type=options.PATH, metavar="SPEC.toml")
@changes
@click.option(
    "--transport",
    type=options.choice("xmpp", "memory"),
    help="With no server (the default, without --jid), or as SPADE agents over XMPP. The result is the same.",
)
@options.combined(
    login, sealing("A member that runs apart and is silent leaves", 120.0), options.loading, options.output
)
def command(spec: Path, **given: Any) -> None:
    """Run the society that SPEC.toml describes. The least that it holds:

    \b
      world = "zoo.ttl"            # an ontology, from the file's folder
      words = ["Mammal", "Bird"]   # classes of the world; no agent is given their facts
      agents = 20
      games = 40000

    \b
    Examples:
      ostend society zoo.toml --out runs/zoo
      ostend society zoo.toml --set liars=4 --set network=small-world
    """
    from ..reports.interactive.judge import TerminalJudge
    from ..reports.progress import live_society
    from ..reports.results.society import show_society
    from ..societies.running import run_society
    from ..societies.spec import read_spec

    described = read_spec(spec, given["changes"])
    names_a_server = any(given[option] and not is_exported(option) for option in ("jid", "server"))
    transport = given["transport"] or ("xmpp" if names_a_server else "memory")
    convener = login_from(given, described.jids) if described.jids and given["jid"] else None
    account = account_from(given) if transport == "xmpp" and not described.jids else None
    asks_a_person = any(group.judge == "terminal" for group in described.groups)
    with live_society(quiet=given["as_json"] or asks_a_person) as observe:
        result = run_society(
            spec,
            seed=given["seed"],
            changes=given["changes"],
            transport=transport,
            account=account,
            login=convener,
            judges={"terminal": TerminalJudge()},
            out=given["out"],
            observe=observe,
            **options.loading_from(given),
        )
    options.finish(result, given["as_json"], lambda: show_society(result, given["out"]))
