"""An XMPP server of one's own: a pyjabber child process on loopback."""

import json
import secrets
import ssl
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from ....base.errors import OstendError
from ..accounts import Account
from ..certificates import issue

DOMAIN = "localhost"
STOP_SECONDS = 2


class EmbeddedServer:
    """A context manager. Entering returns at once, so that the server can start while the ontologies load."""

    def __enter__(self) -> Self:
        certificates = issue(DOMAIN)
        self._tls = ssl.create_default_context(cadata=certificates.authority)
        self._passwords = {user: secrets.token_urlsafe() for user in ("teacher", "learner")}
        self._port: int | None = None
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
        settings = {
            "domain": DOMAIN,
            "certificate": certificates.certificate,
            "key": certificates.key,
            "passwords": self._passwords,
        }
        assert self._child.stdin
        with suppress(BrokenPipeError):  # `account` says why it died.
            self._child.stdin.write(json.dumps(settings).encode() + b"\n")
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

    def account(self, user: Literal["teacher", "learner"]) -> Account:
        """Wait until the server listens, and give one of its two accounts."""
        if self._port is None:
            assert self._child.stdout
            line = self._child.stdout.readline()
            if not line:
                raise self._failure("did not start")
            self._port = int(line)
        return Account(f"{user}@{DOMAIN}", self._passwords[user], "127.0.0.1", self._port, self._tls)

    def check(self) -> None:
        if self._child.poll() is not None:
            raise self._failure("stopped")

    def _failure(self, what: str) -> OstendError:
        code = self._child.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"exit code {code}"
        return OstendError(f"the embedded XMPP server {what} ({cause}); --transport memory needs no server")
