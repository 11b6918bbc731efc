"""Conversations over XMPP. Importing this package does not import SPADE."""

from .network import Network
from .server import EmbeddedServer

__all__ = ["EmbeddedServer", "Network"]
