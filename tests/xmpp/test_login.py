"""Servers that cannot be reached or trusted, and settings that cannot work."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import psutil
import pytest

from ostend.agents.xmpp.accounts import account, peers_of
from ostend.agents.xmpp.certificates import issue
from ostend.agents.xmpp.client import Client
from ostend.base.errors import InputError
from support.agents import ENGLISH, OSTEND, until

STREAM = (
    "<stream:stream xmlns='jabber:client' xmlns:stream='http://etherx.jabber.org/streams' from='localhost' "
    "id='1' version='1.0'>"
)


@contextmanager
def mock_server(greeting):
    """Says `greeting` to its first client. Gives its address and a function for all that the client sent."""
    received = []

    def serve():
        connection, _ = listener.accept()
        with connection:
            received.append(connection.recv(4096))
            connection.sendall((STREAM + greeting).encode())
            received.extend(iter(lambda: connection.recv(4096), b""))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", lambda: b"".join(received).decode()


@pytest.mark.slow
def test_an_unreachable_server(prosody, agents):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # It does not listen, so connections are refused.
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        error = agents.pair(prosody).start("teacher", "--server", address, "--connect-timeout", 0.5).fails(1)
    assert f"Error: cannot reach the XMPP server at {address}: connection refused (tried for 0.5 s)" in error


@pytest.mark.slow
def test_a_server_that_is_lost_for_good(make_prosody, agents):
    server = make_prosody()
    server.start()
    learner = agents.pair(server).start("learner", "--timeout", 3).says("Logged in")
    server.kill()
    assert f"cannot reach the XMPP server at {server.address}" in learner.fails(1)


@pytest.mark.slow
def test_a_wrong_password(prosody, agents):
    pair = agents.pair(prosody)
    process = pair.start("learner", OSTEND_PASSWORD="not-the-password")
    assert f"refused the login of {pair.jids['learner']}; check the JID and the password" in process.fails(1)
    assert "not-the-password" not in process.stderr + process.stdout


@pytest.mark.slow
def test_certificates_are_verified_by_default(prosody, agents):
    error = agents.pair(prosody).start("learner", OSTEND_CA_FILE="").fails(1)
    assert "has a certificate that cannot be trusted for localhost" in error
    assert "--ca-file" in error


@pytest.mark.slow
def test_a_certificate_from_another_authority(prosody, agents, tmp_path):
    (tmp_path / "other.pem").write_text(issue("localhost").authority)
    assert "cannot be trusted" in agents.pair(prosody).start("learner", "--ca-file", tmp_path / "other.pem").fails(
        1
    )


@pytest.mark.slow
def test_a_certificate_for_another_domain(make_prosody, agents):
    server = make_prosody(certified="other.test")
    server.start()
    assert "not valid for 'localhost'" in agents.pair(server).start("learner").fails(1)


@pytest.mark.slow
def test_no_login_is_tried_where_tls_is_not_offered(prosody, agents):
    mechanisms = "".join(f"<mechanism>{name}</mechanism>" for name in ("PLAIN", "LOGIN", "ANONYMOUS"))
    offer = f"<mechanisms xmlns='urn:ietf:params:xml:ns:xmpp-sasl'>{mechanisms}</mechanisms>"
    with mock_server(f"<stream:features>{offer}</stream:features>") as (address, sent):
        assert "does not offer TLS" in agents.pair(prosody).start("learner", "--server", address).fails(1)
    assert "stream:stream" in sent()
    assert "<auth" not in sent()


def test_a_redirection_is_not_followed(prosody, agents):
    target = f"<see-other-host xmlns='urn:ietf:params:xml:ns:xmpp-streams'>{prosody.address}</see-other-host>"
    with mock_server(f"<stream:error>{target}</stream:error>") as (address, _):
        assert "redirects to another host" in agents.pair(prosody).start("learner", "--server", address).fails(1)


@pytest.mark.slow
def test_passwords_stay_out_of_arguments_output_and_run_folders(prosody, agents, tmp_path_factory):
    pair = agents.pair(prosody)
    file = tmp_path_factory.mktemp("secret") / "password"
    file.write_bytes(b"\xef\xbb\xbf" + prosody.passwords[pair.jids["teacher"]].encode() + b"\r\n")
    teacher = pair.start("teacher", "--password-file", file, OSTEND_PASSWORD="")
    arguments = until(psutil.Process(teacher.popen.pid).cmdline)
    pair.start("learner").succeeds()
    teacher.succeeds()
    written = [each.read_text() for each in agents.folder.rglob("*") if each.is_file()]
    assert len(written) > 10
    for jid in pair.jids.values():
        assert prosody.passwords[jid] not in "".join([*arguments, *written])


def test_a_missing_password_is_bad_input(prosody, agents):
    arguments = ("--jid", "a@localhost", "--peer", "b@localhost", "--server", prosody.address)
    assert "set OSTEND_PASSWORD" in agents.run(*OSTEND, "agent", "learner", ENGLISH, *arguments).fails(2)


@pytest.mark.parametrize(
    ("server", "expected"),
    [(None, "example.org:5222"), ("Host", "host:5222"), (" host:5333 ", "host:5333"), ("[::1]:5333", "[::1]:5333")],
)
def test_addresses(server, expected):
    made = account("Ann@Example.org/laptop", "secret", server)
    assert (made.jid, made.server) == ("ann@example.org", expected)
    assert "secret" not in repr(made)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("example.org", "secret"), "is not a JID"),
        (("a b@example.org", "secret"), "is not a JID"),
        (("a@example.org", ""), "is empty"),
        (("a@example.org", "two\nlines"), "line break"),
        (("a@example.org", "secret", "host:port"), "not a server address"),
        (("a@example.org", "secret", "host:70000"), "not a server address"),
        (("a@example.org", "secret", "xmpp://host"), "not a server address"),
        (("a@example.org", "secret", "a..b"), "not a server address"),
        (("a@example.org", "secret", None, ENGLISH), "holds no certificate"),
        (("a@example.org", "secret", None, ENGLISH.with_name("absent.pem")), "cannot read"),
    ],
)
def test_bad_accounts(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        account(*arguments)


def test_peers_are_normalised():
    assert peers_of("a@x.org", ["B@x.org/home, c@x.org", "b@x.org"]) == ["b@x.org", "c@x.org"]
    with pytest.raises(InputError, match="its own peer"):
        peers_of("a@x.org", ["A@x.org"])


@pytest.mark.parametrize("turns", range(6))
async def test_a_login_can_be_stopped_just_as_it_succeeds(prosody, turns):
    client = Client(prosody.account(prosody.register(f"hasty{turns}")), [], print)
    login = asyncio.create_task(client.log_in())

    def stop_after(turns):
        return client.loop.call_soon(stop_after, turns - 1) if turns else login.cancel()

    client.add_event_handler("session_start", lambda _: stop_after(turns))
    await asyncio.wait([login])
    await client.close(1)
    assert login.cancelled()
