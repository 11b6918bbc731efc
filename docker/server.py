"""The server's container: it makes the certificates and accounts, and runs Prosody until every agent has ended.

Each folder under XMPP_LOGINS is a volume shared with one agent, and is named after its account.
"""

import fcntl
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

CONFIGURATION = Path(__file__).with_name("prosody.cfg.lua")


def main() -> None:
    if sys.argv[1:] == ["--check"]:
        socket.create_connection(("127.0.0.1", int(os.environ["XMPP_PORT"]))).close()
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    domain, state = os.environ["XMPP_DOMAIN"], Path(os.environ["XMPP_STATE"])
    logins = sorted(Path(os.environ["XMPP_LOGINS"]).iterdir())
    log = Path(os.environ["XMPP_LOGS"], "prosody.log")
    log.touch()
    os.chown(log, log.parent.stat().st_uid, -1)
    os.umask(0o077)
    (state / "data").mkdir(exist_ok=True)
    authority = certify(domain, state)
    for login in logins:
        (login / "ca.pem").write_text(authority)
        enrol(login.name, domain, login / "password")
    serve(logins)


def certify(domain: str, state: Path) -> str:
    """The authority's certificate, made on the first start."""
    if not (state / "ca.pem").exists():
        from ostend.agents.xmpp.certificates import issue

        certificates = issue(domain)
        (state / "server.key").write_text(certificates.key)
        (state / "server.crt").write_text(certificates.certificate)
        (state / "ca.pem").write_text(certificates.authority)
    return (state / "ca.pem").read_text()


def enrol(user: str, domain: str, password_file: Path) -> None:
    """Make the account, or set its password again: either volume may have been removed without the other."""
    password = (password_file.read_text() if password_file.exists() else "") or secrets.token_urlsafe()
    password_file.write_text(password)
    # From Prosody 13, `adduser` needs a running server. Given no password, `register` reads it from standard input.
    command = ["prosodyctl", "--config", CONFIGURATION, "register", user, domain]
    done = subprocess.run(command, input=f"{password}\n" * 2, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"Error: cannot make the account {user}@{domain}: {done.stdout.strip()}")


def serve(logins: list[Path]) -> None:
    """An agent has not started while its lock file is missing, and has ended once that is no longer locked."""
    locks = [login / "agent.lock" for login in logins]
    if not any(map(is_held, locks)):  # They are from an earlier run, unless only this container was restarted.
        for login in logins:
            for name in ("agent.lock", "gave-up", "stop"):
                (login / name).unlink(missing_ok=True)
    prosody = subprocess.Popen(["prosody", "-F", "--config", CONFIGURATION])
    try:
        while not all(lock.exists() and not is_held(lock) for lock in locks):
            if prosody.poll() is not None:
                sys.exit("Error: Prosody stopped; see prosody.log")
            stop_abandoned(logins)
            time.sleep(0.5)
        print("Every agent has ended.")
    finally:
        prosody.terminate()
        prosody.wait()


def stop_abandoned(logins: list[Path]) -> None:
    """The peer of an agent that has ended on bad input would wait for it in vain."""
    peers = {(login / "gave-up").read_text().partition("@")[0] for login in logins if (login / "gave-up").exists()}
    for login in logins:
        if login.name in peers:
            (login / "stop").touch()


def is_held(lock: Path) -> bool:
    try:
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


if __name__ == "__main__":
    main()
