import math
import os
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from . import member, options
from .accounts import account_from, keys_folder, load_own, login_options, own_files

if TYPE_CHECKING:
    from ..agents.session.ledger import Ledger

OpenSession = Callable[[str, Path | None], AbstractContextManager[Any]]

_EPILOG = (
    "The password is read from --password-file, else from OSTEND_PASSWORD, else from the terminal. Any other "
    "option but --json and --cache can be set in the environment too: --ca-file as OSTEND_CA_FILE, and so on."
)


def _seconds(_: click.Context, parameter: click.Parameter, value: float) -> float:
    if not value >= 0:
        raise click.BadParameter("give a number of seconds, or 0 for no limit", param=parameter)
    return value or math.inf


_ledger_folder = click.option(
    "--ledger", type=options.PATH, metavar="DIR", help="Where the cap keeps count across restarts."
)
_network = options.combined(
    login_options(required=True),
    click.option(
        "--peer",
        required=True,
        multiple=True,
        metavar="JID",
        help="Whom to talk to; repeatable. Others are ignored.",
    ),
    click.option(
        "--fingerprint",
        multiple=True,
        metavar="[JID=]HEX",
        help="The key that a peer must have. Default: the one that it showed first.",
    ),
    keys_folder,
    click.option("--unsealed", is_flag=True, help="Talk in plain text, which the server can read and forge."),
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
    """Run a teacher, a learner or a society's member on its own, on any XMPP server. They may start in any order.

    \b
    Example, on two machines, each with its own OSTEND_PASSWORD:
      ostend agent teacher ekaw.ttl Paper --jid ann@example.org --peer bob@example.org --out runs/bob
      ostend agent learner cmt.ttl --jid bob@example.org --peer ann@example.org --out runs/ann
    """


@command.command(cls=options.Command, epilog=_EPILOG)
@own_files
@click.argument("subjects", metavar="[CLASS]...", nargs=-1)
@_network
@click.option(
    "--label-cap", type=click.IntRange(1), metavar="N", help="Give each peer at most N labels, over all dialogues."
)
@_ledger_folder
@click.option(
    "--outline",
    type=options.choice("offered", "all", "none"),
    default="offered",
    help="With no CLASS, send the labels and axioms of the entities that have a shared member (offered, the "
    "default), of all, or of none. Only all names an entity with no shared member.",
)
@click.option(
    "--properties/--no-properties", default=True, help="With no CLASS, teach properties too (the default)."
)
@click.option(
    "--members",
    type=click.IntRange(1),
    metavar="N",
    help="Name at most N members of each class or property. Default: 200 with no CLASS; a CLASS has no limit.",
)
@options.combined(
    options.allow_values, options.link, options.meeting, options.examples, options.loading, options.output
)
def teacher(subjects: tuple[str, ...], **given: Any) -> None:
    """Teach each CLASS of ONTOLOGY to the peers. With no CLASS, teach everything, for an alignment.

    CLASS is an IRI, a local name, a label, a Manchester expression, a property or a .sparql file. One can also be
    given as OSTEND_CLASS.
    """
    from ..agents.sessions import teacher_session
    from ..agents.teacher.syllabus import Syllabus
    from ..reports.terminal import notify

    def prepare(several: bool) -> OpenSession:
        settings = options.settings_from(given)
        kb = load_own(given)
        syllabus = Syllabus(kb, settings)
        for subject in subjects or filter(None, [os.environ.get("OSTEND_CLASS", "").strip()]):
            syllabus.offer(subject, allow_values=given["allow_values"])
        if not syllabus.lessons:
            syllabus.offer_everything(**{name: given[name] for name in ("properties", "allow_values", "outline")})
            which = "those that have a shared member among its " * syllabus.needs_shared
            notify(f"With no CLASS, it will name {which}{len(syllabus.outline or ()):,} classes and properties")
        syllabus.needs_shared = given["outline"] != "all"

        def open_session(peer: str, folder: Path | None) -> AbstractContextManager[Any]:
            ledger = _ledger(given, peer, given["label_cap"], "labels.txt")
            return teacher_session(kb, syllabus, folder, ledger=ledger, on_meeting=_meeting_view(peer, several))

        return open_session

    _run("teacher", prepare, given)


@command.command(cls=options.Command, epilog=_EPILOG)
@own_files
@_network
@click.option(
    "--guess-cap", type=click.IntRange(1), metavar="N", help="Show each peer at most N guesses, over all dialogues."
)
@_ledger_folder
@click.option(
    "--return-rows",
    is_flag=True,
    help="Send an alignment's rows to the teacher, with the labels and axioms of the entities that they use.",
)
@click.option("--copy-ontology", is_flag=True, help="Make ontology.ttl a whole copy, which imports no file.")
@options.combined(options.link, options.meeting, options.inquiry, options.revise, options.learning)
@options.combined(options.loading, options.output)
def learner(**given: Any) -> None:
    """Learn what the peers teach, in the vocabulary of ONTOLOGY. Several lessons make an alignment."""
    from ..agents.sessions import learner_session
    from ..reports.progress import live_rounds
    from ..runs.memory import Memory

    def prepare(several: bool) -> OpenSession:
        settings = options.settings_from(given)
        observe = click.get_current_context().with_resource(live_rounds(quiet=several or given["as_json"]))
        kb = load_own(given).standalone() if given["copy_ontology"] else load_own(given)
        with learner_session(kb, settings, None):  # A bad --link shows now, and not when the first teacher calls.
            memory = Memory(kb, given["out"] if several else None)
        return lambda peer, folder: learner_session(
            memory.before(folder),
            settings,
            folder,
            observe,
            teacher=peer,
            keep=memory.keep,
            ledger=_ledger(given, peer, given["guess_cap"], "guesses.txt"),
            on_meeting=_meeting_view(peer, several),
        )

    _run("learner", prepare, given)


@command.command()
@click.option("--jid", required=True, envvar="OSTEND_JID", metavar="JID", help="The agent's account.")
@keys_folder
def key(jid: str, keys: Path | None) -> None:
    """Print the fingerprint of an agent's key, for its peers' --fingerprint. The key is made on first use."""
    from ..agents.xmpp.accounts import bare_jid
    from ..agents.xmpp.keys import Keyring

    click.echo(Keyring(bare_jid(jid), keys).fingerprint)


command.add_command(member.command)

for _parameter in (*teacher.params, *learner.params):
    # OSTEND_CACHE already names the cache's folder.
    if isinstance(_parameter, click.Option) and _parameter.name not in ("as_json", "cache"):
        _parameter.envvar = f"OSTEND_{_parameter.name}".upper()


def _run(
    side: Literal["teacher", "learner"], prepare: Callable[[bool], OpenSession], given: dict[str, Any]
) -> None:
    from ..agents.xmpp.accounts import peers_of
    from ..agents.xmpp.behaviour import Setup
    from ..agents.xmpp.keys import keyring_for
    from ..agents.xmpp.limits import Timeouts
    from ..agents.xmpp.runner import run_forever, run_once
    from ..base.errors import InputError
    from ..reports.agents import show_ending
    from ..reports.terminal import notify

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if given["stay"] and given["out"] is None:
        raise InputError("--stay needs --out, where each conversation gets a folder")
    peers = peers_of(given["jid"], given["peer"])
    own = account_from(given)
    assert own
    keyring = keyring_for(own.jid, peers, given["keys"], given["fingerprint"], unsealed=given["unsealed"])
    several, statuses = given["stay"] or len(peers) > 1, set()

    def report(peer: str, folder: Path | None, result: Any) -> None:
        document = result.to_json()
        statuses.add(document["status"])
        show_ending(document, folder, peer if several else None, as_json=given["as_json"])

    outage = math.inf if given["stay"] else given["timeout"]
    timeouts = Timeouts(server=given["connect_timeout"], outage=outage, peer=given["timeout"])
    setup = Setup(side, prepare(several), keyring, report, timeouts, notify)
    if keyring:
        notify(f"The key of {own.jid} is {keyring.fingerprint}")
    if given["stay"]:
        with suppress(KeyboardInterrupt):
            run_forever(setup, own, peers, given["out"])
    else:
        run_once(setup, own, peers, given["out"])
        if statuses.intersection(options.UNFINISHED):
            raise click.exceptions.Exit(3)


def _meeting_view(peer: str, several: bool) -> Callable[[int, int, int | None], None]:
    from ..reports.agents import MeetingView

    view = MeetingView(peer, with_bar=not several)
    if not several:
        click.get_current_context().call_on_close(view.close)
    return view


def _ledger(given: dict[str, Any], peer: str, cap: int | None, name: str) -> "Ledger | None":
    """By default it is kept apart from any run folder, so that a new --out does not reset the count."""
    from platformdirs import user_state_path

    from ..agents.session.ledger import Ledger
    from ..agents.xmpp.accounts import bare_jid
    from ..agents.xmpp.folders import peer_folder

    own = peer_folder(given["ledger"] or user_state_path("ostend") / "ledgers", bare_jid(given["jid"]))
    return Ledger(cap, peer_folder(own, peer) / name) if cap else None
