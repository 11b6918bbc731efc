"""`ostend agent member`, and the login that it has in common with the convener of a society."""

import signal
from typing import TYPE_CHECKING, Any

import click

from . import accounts, options

if TYPE_CHECKING:
    from ..agents.xmpp.calls import Login


def login_from(given: dict[str, Any], peers: list[str]) -> "Login":
    from ..agents.xmpp.calls import Login
    from ..reports.terminal import notify

    account = accounts.account_from(given)
    assert account
    login = Login.of(account, peers, given["keys"], given["fingerprint"], given["timeout"], notify)
    notify(f"The key of {account.jid} is {login.keyring.fingerprint}")
    return login


def sealing(silence: str, seconds: float) -> Any:
    return options.combined(
        click.option(
            "--fingerprint",
            multiple=True,
            envvar="OSTEND_FINGERPRINT",
            metavar="[JID=]HEX",
            help="The key that a peer must have. Default: the one that it showed first.",
        ),
        accounts.keys_folder,
        click.option(
            "--timeout",
            default=seconds,
            type=click.FloatRange(0),
            envvar="OSTEND_TIMEOUT",
            metavar="SECONDS",
            help=f"{silence} after this long ({seconds:g}); 0 never does.",
        ),
    )


@click.command("member", cls=options.Command, epilog="The password is read as for `ostend agent teacher`.")
@accounts.own_files
@click.argument("classes", metavar="[CLASS]...", nargs=-1)
@accounts.login_options(required=True)
@click.option("--peer", required=True, envvar="OSTEND_PEER", metavar="JID", help="The account of `ostend society`.")
@sealing("Give up on a silent society", 300.0)
@click.option(
    "--member", default="ostend", metavar="PART", help="ostend, tree, memoriser, or your own as module:name."
)
@options.judge
@click.option(
    "--out", type=options.PATH, envvar="OSTEND_OUT", metavar="DIR", help="Write this member's files here."
)
@options.loading
def command(classes: tuple[str, ...], **given: Any) -> None:
    """Play in a society as one member, whose ONTOLOGY stays in this process.

    The society's file lists this account under `jids`. It may take any CLASS as one of this member's words or, if
    none is given, any class of ONTOLOGY.

    \b
    Example:
      ostend agent member cmt.ttl Reviewer --jid cmt@example.org --peer society@example.org --out runs/cmt
    """
    from ..agents.xmpp.accounts import bare_jid
    from ..reports.results.society import show_member
    from ..societies.apart.lodging import Lodger, run_member

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    login = login_from(given, [given["peer"]])
    lodger = Lodger(accounts.load_own(given), classes, given["member"], given["judge"], given["ask"])
    show_member(run_member(lodger, login, bare_jid(given["peer"]), given["out"]), given["out"])
