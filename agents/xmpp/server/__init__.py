"""An XMPP server of one's own: a pyjabber child process on loopback."""

import json
import secrets
import ssl
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from ....base.errors import OstendError
from ....base.options import option
from ...session.party import Party
from ..accounts import Account
from ..certificates import issue

DOMAIN = "localhost"
STOP_SECONDS = 2


class EmbeddedServer:
    """A context manager. Entering returns at once, so that the server can start while the ontologies load."""

    def __enter__(self) -> Self:
        certificates = issue(DOMAIN)
        self._tls = ssl.create_default_context(cadata=certificates.authority)
        self._accounts: dict[str, Account] = {}
        self._errors = tempfile.TemporaryFile()
        self._child = subprocess.Popen(
            # -P keeps the script's neighbours from shadowing installed modules.
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
            start_new_session=True,  # Ctrl-C is for the parent, which then stops the child.
        )
        self._tell({"domain": DOMAIN, "certificate": certificates.certificate, "key": certificates.key})
        return self

    def __exit__(self, *_: object) -> None:
        with self._child, self._errors:
            assert self._child.stdin
            self._child.stdin.close()
            try:
                self._child.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._child.kill()

    @property
    def pid(self) -> int:
        return self._child.pid

    def account(self, user: str) -> Account:
        """Wait until the server listens, and give the account of that name, which is made on first use."""
        if user not in self._accounts:
            password = secrets.token_urlsafe()
            self._tell({"user": user, "password": password})
            assert self._child.stdout
            if not (port := self._child.stdout.readline()):
                raise self._failure("stopped" if self._accounts else "did not start")
            self._accounts[user] = Account(f"{user}@{DOMAIN}", password, "127.0.0.1", int(port), self._tls)
        return self._accounts[user]

    def converse(self, teacher: Party, learner: Party) -> None:
        """Carry the messages of two parties until they are done."""
        from ..runner import converse

        try:
            converse(teacher, learner, self.account("teacher"), self.account("learner"))
        except OstendError:
            self.check()
            raise

    def _tell(self, line: dict[str, str]) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError):  # `account` says why it died.
            self._child.stdin.write(json.dumps(line).encode() + b"\n")

    def check(self) -> None:
        if self._child.poll() is not None:
            raise self._failure("stopped")

    def _failure(self, what: str) -> OstendError:
        code = self._child.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"exit code {code}"
        return OstendError(
            f"the embedded XMPP server {what} ({cause}); {option('transport', 'memory')} needs no server"
        )
