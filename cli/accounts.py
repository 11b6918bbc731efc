"""The options of a command that logs in to an XMPP server, and those of an agent's own files."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from . import options

if TYPE_CHECKING:
    from ..agents.xmpp.accounts import Account

own_files = options.combined(
    click.argument("ontology", type=options.PATH, envvar="OSTEND_ONTOLOGY"),
    click.option(
        "--file", type=options.PATH, multiple=True, metavar="FILE", help="A further file of this agent's."
    ),
)


def login_options(*, required: bool) -> Callable[[Any], Any]:
    def option(name: str, **more: Any) -> Callable[[Any], Any]:
        return click.option(f"--{name}", envvar=f"OSTEND_{name}".upper().replace("-", "_"), **more)

    return options.combined(
        option("jid", required=required, metavar="JID", help="The XMPP account to use, as name@domain."),
        option(
            "server", metavar="HOST[:PORT]", help="Where to connect. Default: as DNS says for the JID's domain."
        ),
        option("password-file", type=options.PATH, metavar="FILE", help="Its first line is the password."),
        option("ca-file", type=options.PATH, metavar="FILE", help="Trust this authority, not the system's."),
    )


login = login_options(required=False)
"""For a command that uses the embedded server unless it is given an account. See `account_from`."""
keys_folder = click.option(
    "--keys",
    type=options.PATH,
    envvar="OSTEND_KEYS",
    metavar="DIR",
    help="Where this agent's key and its peers' fingerprints are kept. Default: the user's state folder.",
)


def account_from(given: dict[str, Any]) -> "Account | None":
    from ..agents.xmpp.accounts import account
    from ..base.errors import InputError

    if given["jid"] is not None:
        return account(given["jid"], _password(given), given["server"], given["ca_file"])
    if given["server"] and not is_exported("server"):
        raise InputError("--server needs --jid, the account to log in with")
    return None


def is_exported(option: str) -> bool:
    """Whether the value comes from the environment, where it may be meant for `ostend agent` alone."""
    return click.get_current_context().get_parameter_source(option) is ParameterSource.ENVIRONMENT


def load_own(given: dict[str, Any]) -> Any:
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
