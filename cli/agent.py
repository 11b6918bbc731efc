import math
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from . import options

if TYPE_CHECKING:
    from ..agents.xmpp.accounts import Account
    from ..agents.xmpp.seats import Concluded
    from ..agents.xmpp.sittings import Seating

_EPILOG = (
    "The password is read from --password-file, else from OSTEND_PASSWORD, else from the terminal. Any other "
    "option but --json and --cache can be set in the environment too: --ca-file as OSTEND_CA_FILE, and so on."
)


def _seconds(_: click.Context, parameter: click.Parameter, value: float) -> float:
    if not value >= 0:
        raise click.BadParameter("give a number of seconds, or 0 for no limit", param=parameter)
    return value or math.inf


_ontology = options.combined(
    click.argument("ontology", type=options.PATH, envvar="OSTEND_ONTOLOGY"),
    click.option(
        "--file", type=options.PATH, multiple=True, metavar="FILE", help="A further file of this agent's."
    ),
)
_network = options.combined(
    click.option("--jid", required=True, metavar="JID", help="This agent's account, as name@domain."),
    click.option(
        "--peer",
        required=True,
        multiple=True,
        metavar="JID",
        help="Whom to talk to; repeatable. Others are ignored.",
    ),
    click.option("--server", metavar="HOST[:PORT]", help="Where to connect. Default: the JID's domain, port 5222."),
    click.option("--password-file", type=options.PATH, metavar="FILE", help="Its first line is the password."),
    click.option("--ca-file", type=options.PATH, metavar="FILE", help="Trust this authority, not the system's."),
    click.option(
        "--stay", is_flag=True, help="Stay up, and hold every dialogue that a peer asks for. Needs --out."
    ),
    click.option(
        "--timeout",
        default=300.0,
        callback=_seconds,
        metavar="SECONDS",
        help="Give up on a silent peer or a lost server after this long (300); 0 never does.",
    ),
    click.option(
        "--connect-timeout",
        default=30.0,
        callback=_seconds,
        metavar="SECONDS",
        help="Give up on the first login after this long (30); 0 never does.",
    ),
)


@click.group("agent", short_help="Run one agent, on any XMPP server.")
def command() -> None:
    """Run a teacher or a learner on its own, on any XMPP server. The two may start in either order.

    \b
    Example, on two machines, each with its own OSTEND_PASSWORD:
      ostend agent teacher ekaw.ttl Paper --jid ann@example.org --peer bob@example.org --out runs/bob
      ostend agent learner cmt.ttl --jid bob@example.org --peer ann@example.org --out runs/ann
    """


@command.command(epilog=_EPILOG)
@_ontology
@click.argument("subjects", metavar="[CLASS]...", nargs=-1)
@_network
@click.option(
    "--label-cap", type=click.IntRange(1), metavar="N", help="Give each peer at most N labels, over all dialogues."
)
@click.option("--ledger", type=options.PATH, metavar="DIR", help="Where --label-cap keeps count across restarts.")
@click.option(
    "--properties/--no-properties", default=True, help="With no CLASS, teach properties too (the default)."
)
@options.combined(options.allow_values, options.link, options.examples, options.loading, options.output)
def teacher(subjects: tuple[str, ...], **given: Any) -> None:
    """Teach each CLASS of ONTOLOGY to the peers. With no CLASS, teach everything, for an alignment.

    CLASS is an IRI, a local name, a label, a Manchester expression, a property or a .sparql file. One can also be
    given as OSTEND_CLASS.
    """
    from ..agents.teacher.syllabus import Syllabus
    from ..agents.xmpp.seats import ledgers, teaching

    def seating(account: "Account", report: Callable[["Concluded"], None], _: bool) -> "Seating":
        settings = options.settings_from(given)
        kb = _load(given)
        syllabus = Syllabus(kb, settings)
        for subject in subjects or filter(None, [os.environ.get("OSTEND_CLASS", "").strip()]):
            syllabus.offer(subject, allow_values=given["allow_values"])
        if not syllabus.lessons:
            syllabus.offer_everything(properties=given["properties"], allow_values=given["allow_values"])
        cap = given["label_cap"]
        return teaching(kb, syllabus, report, ledgers(cap, given["ledger"], account.jid) if cap else None)

    _run("teacher", seating, given)


@command.command(epilog=_EPILOG)
@_ontology
@_network
@options.combined(options.link, options.inquiry, options.learning, options.loading, options.output)
def learner(**given: Any) -> None:
    """Learn what the peers teach, in the vocabulary of ONTOLOGY. Several lessons make an alignment."""
    from ..agents.xmpp.seats import learning
    from ..reports.progress import live_rounds

    def seating(_: "Account", report: Callable[["Concluded"], None], several: bool) -> "Seating":
        settings = options.settings_from(given)
        observe = click.get_current_context().with_resource(live_rounds(quiet=several or given["as_json"]))
        seat = learning(_load(given), settings, report, observe)
        with seat("", None):  # A bad --link shows now, and not when the first teacher calls.
            return seat

    _run("learner", seating, given)


for _parameter in (*teacher.params, *learner.params):
    # OSTEND_CACHE already names the cache's folder.
    if isinstance(_parameter, click.Option) and _parameter.name not in ("as_json", "cache"):
        _parameter.envvar = f"OSTEND_{_parameter.name}".upper()


def _run(
    side: Literal["teacher", "learner"], make_seating: Callable[..., "Seating"], given: dict[str, Any]
) -> None:
    from ..agents.runs.folder import to_json
    from ..agents.xmpp.accounts import account, peers_of
    from ..agents.xmpp.limits import Patience
    from ..agents.xmpp.running import attend, stay
    from ..base.errors import InputError
    from ..reports.agents import json_line, notify, show_concluded

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if given["stay"] and given["out"] is None:
        raise InputError("--stay needs --out, where each conversation gets a folder")
    peers = peers_of(given["jid"], given["peer"])
    own = account(given["jid"], _password(given), given["server"], given["ca_file"])
    several, statuses = given["stay"] or len(peers) > 1, set()

    def report(concluded: "Concluded") -> None:
        statuses.add(concluded.result["status"])
        if given["as_json"]:
            click.echo(json_line(concluded) if several else to_json(concluded.result).rstrip())
        else:
            show_concluded(concluded, named=several)

    seating = make_seating(own, report, several)
    outage = math.inf if given["stay"] else given["timeout"]
    patience = Patience(server=given["connect_timeout"], outage=outage, peer=given["timeout"])
    if given["stay"]:
        with suppress(KeyboardInterrupt):
            stay(side, own, peers, seating, given["out"], patience, notify)
    else:
        attend(side, own, peers, seating, given["out"], patience, notify)
        if statuses.intersection(options.UNFINISHED):
            raise click.exceptions.Exit(3)


def _load(given: dict[str, Any]) -> Any:
    from ..ontologies.knowledge_base import load

    return load([given["ontology"], *given["file"]], **options.loading_from(given))


def _password(given: dict[str, Any]) -> str:
    from ..base.errors import InputError
    from ..base.files import read_text

    password = os.environ.pop("OSTEND_PASSWORD", None)  # So that no child, such as a reasoner, inherits it.
    file: Path | None = given["password_file"]
    if file is not None:
        return read_text(file).partition("\n")[0]
    if password is not None:
        return password
    if not sys.stdin.isatty():
        raise InputError("no password was given; set OSTEND_PASSWORD or give --password-file")
    return click.prompt(f"Password of {given['jid']}", hide_input=True, err=True)
