"""One login to an XMPP server, over verified TLS or not at all.

slixmpp has no public way to insist on TLS, to refuse a redirection or to end its sending task. This takes three
private names for those, so its version is pinned.
"""

import asyncio
import logging
import os
import socket
import ssl
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NoReturn, cast
from xml.etree.ElementTree import SubElement

from slixmpp import ClientXMPP, Message
from slixmpp.exceptions import IqError, IqTimeout
from slixmpp.plugins.xep_0004.stanza.field import FormField
from slixmpp.plugins.xep_0004.stanza.form import Form
from slixmpp.util.sasl import MECHANISMS
from slixmpp.xmlstream import StanzaBase, register_stanza_plugin

from ...base.errors import OstendError
from .accounts import Account

LOGIN_SECONDS = 20
SHORTEST_LOGIN_SECONDS = 5
PING_SECONDS = 60
"""Long, because a server that limits bandwidth answers only after reading all that was sent before."""

_STARTTLS = "{urn:ietf:params:xml:ns:xmpp-tls}starttls"
_DELAY = "{urn:xmpp:delay}delay"
_NO_STORE = "{urn:xmpp:hints}no-store"

register_stanza_plugin(Form, FormField, iterable=True)  # SPADE writes its metadata as such a form.
logging.getLogger("slixmpp").addHandler(logging.NullHandler())  # Each failure is reported once, as an error.


class Outage(Exception):
    """The server cannot be used just now, but another try may work."""


class Violation(Outage):
    """The server closed the connection under its own policy, as it does when a stanza is too large."""


class Client(ClientXMPP):
    """Used for one connection only. SPADE's own client may look up and dial other hosts when it reconnects."""

    def __init__(self, account: Account, peers: Collection[str], deliver: Callable[[Message], object]) -> None:
        super().__init__(account.jid, account.password, ssl_context=account.tls, loop=asyncio.get_running_loop())
        self.enable_direct_tls = False
        # Python cannot bind a login to a TLS 1.3 channel. slixmpp would try anyway, which ejabberd refuses.
        cast(Any, self["feature_mechanisms"]).use_mechs = [name for name in MECHANISMS if "-PLUS" not in name]
        self.auto_authorize = None  # Nobody gets to watch this account's presence.
        self._account = account
        self._peers = peers
        self._deliver = deliver
        self._caught_up = False
        self._session = asyncio.Event()
        self.ended: asyncio.Future[Exception] = self.loop.create_future()
        """Why the connection is over: an Outage, or an OstendError if trying again cannot help."""

        self.add_filter("in", self._admit)
        self.add_filter("out", _ask_not_to_store)
        self.add_event_handler("session_start", lambda _: self._session.set())
        self.add_event_handler("connection_failed", lambda error: self._end(Outage(_cause(error))))
        self.add_event_handler("disconnected", self._on_disconnection)
        self.add_event_handler("ssl_invalid_chain", self._on_disconnection)
        self.add_event_handler("failed_auth", self._on_refused_login)
        self.add_event_handler("failed_all_auth", lambda _: self._fail("offers no way to log in with a password"))

    async def log_in(self, patience: float = LOGIN_SECONDS) -> None:
        seconds = max(SHORTEST_LOGIN_SECONDS, min(patience, LOGIN_SECONDS))
        self.connect(self._account.host, self._account.port)  # With both given, slixmpp looks up no SRV record.
        try:
            # In Python 3.11, wait_for loses a cancellation that comes as the wait ends, and the agent never stops.
            async with asyncio.timeout(seconds):
                await self._unless_ended(self._session.wait())
        except TimeoutError:
            raise Outage("it does not answer") from None
        self.send_presence()
        # What the server queued while this account was away comes before the answer to this ping. It is dropped:
        # a peer that is still there resends its message, and one that is not must not start a conversation.
        await self.ping()
        self._caught_up = True

    async def hold(self, interval: float) -> NoReturn:
        """Raise why the connection ended. Without pings, one that died silently would never be noticed."""
        while True:
            await self._unless_ended(asyncio.sleep(interval))
            await self.ping()

    async def ping(self) -> None:
        """Return once the server has handled everything that was sent before."""
        request = self.make_iq_get(ito=self.boundjid.domain)
        SubElement(request.xml, "{urn:xmpp:ping}ping")
        try:
            with suppress(IqError):  # An error is an answer too.
                await self._unless_ended(request.send(timeout=PING_SECONDS))
        except IqTimeout:
            self._end(outage := Outage("it stopped answering"))
            raise outage from None

    async def close(self, seconds: float) -> None:
        """Wait this long for unsent data to leave, and then drop the connection."""
        try:
            if self._caught_up and not self.ended.done():
                with suppress(TimeoutError, Outage):
                    async with asyncio.timeout(seconds):
                        await self.ping()
                    self.send_raw(self.stream_footer)
        finally:
            self._end(Outage("the connection was closed"))
            if self._run_out_filters:
                self._run_out_filters.cancel()

    def disconnect(self, *_: Any, **__: Any) -> asyncio.Future[Any]:
        """slixmpp calls this when it gives up, and would then write to a connection that may be gone."""
        self._end(Outage("the connection was closed"))
        return self.ended

    async def _unless_ended(self, work: Any) -> None:
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self.ended], return_when=asyncio.FIRST_COMPLETED)
        finally:
            task.cancel()
        if self.ended.done():
            raise self.ended.result()
        task.result()

    def _admit(self, stanza: StanzaBase) -> StanzaBase | None:
        """Messages from peers go to the agent. Nobody else but the server gets any answer, even an error."""
        sender = stanza["from"].bare if stanza.xml.get("from") else ""
        if isinstance(stanza, Message):
            fresh = self._caught_up and stanza.xml.find(_DELAY) is None
            if fresh and sender in self._peers:
                self._deliver(stanza)
            return None
        return stanza if sender in ("", self.boundjid.domain, self.boundjid.bare) else None

    async def _handle_stream_features(self, features: Any) -> Any:
        """slixmpp would carry on in the clear if the offer of TLS were stripped on the way."""
        if "starttls" not in self.features and features.xml.find(_STARTTLS) is None:
            return self._fail("does not offer TLS, so the password was not sent")
        return await super()._handle_stream_features(features)

    def _handle_stream_error(self, error: Any) -> None:
        """slixmpp would follow a redirection, and then accept a certificate for the other host."""
        match error["condition"]:
            case "see-other-host":
                self._fail("redirects to another host; name that host as the server if you trust it")
            case "policy-violation":
                self._end(Violation("it closed the connection with policy-violation"))
            case "host-unknown":
                self._fail(f"does not serve the domain {self.requested_jid.domain}")
            case condition:
                self._end(Outage(f"it closed the connection with {condition or 'an error'}"))

    def _on_disconnection(self, error: object) -> None:
        if isinstance(error, ssl.SSLCertVerificationError):
            self._fail(
                f"has a certificate that cannot be trusted for {self.requested_jid.domain} "
                f"({error.verify_message.rstrip('.')}); if it has its own authority, give that with --ca-file"
            )
        else:
            self._end(Outage("the connection was closed"))

    def _on_refused_login(self, failure: Any) -> None:
        match failure["condition"]:
            case "temporary-auth-failure":
                self._end(Outage("it cannot check passwords just now"))
            case "not-authorized" | "account-disabled" | "credentials-expired":
                self._fail(f"refused the login of {self._account.jid}; check the JID and the password")

    def _fail(self, what: str) -> None:
        self._end(OstendError(f"the XMPP server at {self._account.server} {what}"))

    def _end(self, reason: Exception) -> None:
        if not self.ended.done():
            self.ended.set_result(reason)
        self.cancel_connection_attempt()
        self.abort()


def _ask_not_to_store(stanza: StanzaBase) -> StanzaBase:
    if isinstance(stanza, Message):
        SubElement(stanza.xml, _NO_STORE)
    return stanza


def _cause(error: OSError | str) -> str:
    if isinstance(error, str | socket.gaierror):
        return "its name is unknown"
    return os.strerror(error.errno).lower() if error.errno else "no connection"
