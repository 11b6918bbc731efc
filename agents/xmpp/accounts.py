"""Who an agent is, and where it logs in."""

import ssl
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...base.errors import InputError, OstendError
from ...base.files import reading

DEFAULT_PORT = 5222
DNS_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Account:
    jid: str
    password: str = field(repr=False)
    host: str
    port: int
    tls: ssl.SSLContext
    """Verifies the server's certificate for the JID's domain, whatever `host` is."""
    follows_srv: bool = False
    """Whether `host` and `port` are only for a domain that has no SRV records."""

    @property
    def server(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def account(jid: str, password: str, server: str | None = None, ca_file: Path | None = None) -> Account:
    """`server` is HOST or HOST:PORT, by default what DNS says. `ca_file` replaces the system's authorities."""
    from slixmpp.util.sasl import saslprep
    from slixmpp.util.stringprep_profiles import StringPrepError

    jid = bare_jid(jid)
    if not password:
        raise InputError(f"the password of {jid} is empty")
    try:
        saslprep(password)
    except (StringPrepError, UnicodeError):
        raise InputError(
            f"the password of {jid} holds a line break or another character that XMPP forbids"
        ) from None
    host, port = _address(server or jid.partition("@")[2])
    return Account(jid, password, host, port, _trusting(ca_file), follows_srv=not server and _is_dns_name(host))


async def locate(account: Account) -> list[Account]:
    """The account at each address to try, in order (RFC 6120, section 3.2)."""
    if not account.follows_srv:
        return [account]
    import dns.asyncresolver
    import dns.exception
    import dns.name

    try:
        answer = await dns.asyncresolver.resolve(f"_xmpp-client._tcp.{account.host}.", "SRV", lifetime=DNS_SECONDS)
    except dns.exception.DNSException:
        return [account]
    records: list[Any] = answer.rrset.processing_order() if answer.rrset else []
    found = [
        replace(account, host=record.target.to_text(omit_final_dot=True), port=record.port)
        for record in records
        if record.target != dns.name.root and record.port
    ]
    if not found:
        raise OstendError(f"the DNS records of {account.host} say that it has no XMPP server")
    return found


def peers_of(jid: str, given: Iterable[str]) -> list[str]:
    """Each text may hold several JIDs, between commas or spaces."""
    peers = list(dict.fromkeys(bare_jid(peer) for text in given for peer in text.replace(",", " ").split()))
    if not peers:
        raise InputError("no peer was given")
    if bare_jid(jid) in peers:
        raise InputError(f"{jid} cannot be its own peer; the teacher and the learner need an account each")
    return peers


def bare_jid(text: str) -> str:
    """The form in which JIDs are compared: name@domain, normalised, with no resource."""
    from slixmpp import JID, InvalidJID

    try:
        jid = JID(text.strip())
    except InvalidJID:
        jid = JID()
    if not jid.user:
        raise InputError(f"{text!r} is not a JID; write it as name@domain")
    return jid.bare


def _is_dns_name(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] != "localhost"
    return False


def _address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        if parts.hostname and parts.port != 0 and not (parts.path or parts.username):
            parts.hostname.encode("idna")
            return parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise InputError(f"{text!r} is not a server address; write it as HOST or HOST:PORT")


def _trusting(ca_file: Path | None) -> ssl.SSLContext:
    if ca_file is None:
        return ssl.create_default_context()
    with reading(ca_file):
        try:
            return ssl.create_default_context(cafile=ca_file)
        except ssl.SSLError as error:
            raise InputError(f"{ca_file} holds no certificate in PEM form") from error
