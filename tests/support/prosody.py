"""A real Prosody on loopback, with its own authority and with registration off."""

import secrets
import socket
import subprocess
import time
from pathlib import Path

from ostend.agents.xmpp.accounts import account
from ostend.agents.xmpp.certificates import issue

DOMAIN = "localhost"

CONFIGURATION = """
run_as_root = true
data_path = "{folder}/data"
certificates = "{folder}"
plugin_paths = {{ "{folder}" }}
log = {{ {level} = "{folder}/server.log" }}
interfaces = {{ "127.0.0.1" }}
c2s_ports = {{ {port} }}
modules_enabled = {{ "roster", "saslauth", "tls", "disco", "ping", {modules} }}
modules_disabled = {{ "s2s", "s2s_auth_certs" }}
authentication = "internal_plain"
ssl = {{ certificate = "{folder}/server.crt", key = "{folder}/server.key" }}
{settings}
VirtualHost "{domain}"
"""


def free_port():
    """A port below the range that the system hands out, so that no client takes it while a server restarts."""
    while True:
        port = 12_000 + secrets.randbelow(20_000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


class Server:
    """As a context manager it runs."""

    def __init__(self, folder, domain=DOMAIN, certified=None):
        self.domain = domain
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.ca_file = self.folder / "ca.pem"
        self.log = self.folder / "server.log"
        self.passwords = {}
        self._process = None
        certificates = issue(certified or domain)
        self.ca_file.write_text(certificates.authority)
        (self.folder / "server.crt").write_text(certificates.certificate)
        (self.folder / "server.key").write_text(certificates.key)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._process = self.launch()
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
            except OSError:
                time.sleep(0.02)
            else:
                return
        self.kill()
        raise RuntimeError(f"The server did not start; see {self.log}")

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def register(self, name):
        """A fresh JID that starts with `name`, unless that is a whole JID already."""
        jid = name if "@" in name else f"{name}{secrets.token_hex(4)}@{self.domain}"
        self.passwords[jid] = secrets.token_hex(16)
        return jid

    def account(self, jid):
        return account(jid, self.passwords[jid], self.address, self.ca_file)

    def environment(self, jid):
        """What `ostend agent` needs to log in as `jid`."""
        return {
            "OSTEND_JID": jid,
            "OSTEND_PASSWORD": self.passwords[jid],
            "OSTEND_SERVER": self.address,
            "OSTEND_CA_FILE": str(self.ca_file),
        }


class Prosody(Server):
    """Like most servers, it queues messages for accounts that are away."""

    def __init__(self, folder, *, log_stanzas=False, modules=(), settings="", **names):
        super().__init__(folder, **names)
        self._accounts = self.folder / "data" / self.domain.replace(".", "%2e") / "accounts"
        self._accounts.mkdir(parents=True)
        (self.folder / "prosody.cfg.lua").write_text(
            CONFIGURATION.format(
                folder=self.folder,
                port=self.port,
                domain=self.domain,
                level="debug" if log_stanzas else "info",
                modules=", ".join(f'"{name}"' for name in (*modules, *["stanza_debug"] * log_stanzas)),
                settings=settings,
            )
        )

    def launch(self):
        command = ["prosody", "-F", "--config", self.folder / "prosody.cfg.lua"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def register(self, name):
        jid = super().register(name)
        record = f'return {{ ["password"] = "{self.passwords[jid]}" }};\n'
        (self._accounts / f"{jid.partition('@')[0]}.dat").write_text(record)
        return jid
