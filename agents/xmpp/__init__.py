"""Conversations over XMPP. Importing this package does not import SPADE."""

from contextlib import nullcontext

from ...base.errors import OstendError
from ..session.party import Party
from .network import Network
from .server import EmbeddedServer

__all__ = ["EmbeddedServer", "Network", "converse_embedded"]


def converse_embedded(teacher: Party, learner: Party, server: EmbeddedServer | None = None) -> None:
    """Talk over the embedded server. Give one that was entered earlier to hide its start-up time."""
    with nullcontext(server) if server else EmbeddedServer() as started:
        from .runner import converse

        try:
            converse(teacher, learner, started.account("teacher"), started.account("learner"))
        except OstendError:
            started.check()
            raise
