"""Debian's ejabberd with its packaged settings, its rate limit included, confined to one port on loopback."""

import os
import subprocess
from pathlib import Path

import yaml

from support.agents import until
from support.prosody import Server

PACKAGED = Path("/usr/share/ejabberd/ejabberd.yml.example")


class Ejabberd(Server):
    """Register the accounts before starting it."""

    def launch(self):
        settings = yaml.safe_load(PACKAGED.read_text())
        (clients,) = [listener for listener in settings["listen"] if listener["port"] == 5222]
        settings |= {
            "hosts": [self.domain],
            "listen": [clients | {"ip": "127.0.0.1", "port": self.port}],
            "certfiles": [str(self.folder / name) for name in ("server.crt", "server.key")],
            "acme": {"auto": False},
            "s2s_access": "none",
        }
        settings["acl"]["admin"] = {"user": ["nobody"]}
        (self.folder / "ejabberd.yml").write_text(yaml.safe_dump(settings, sort_keys=False))
        steps = [
            f'ok = ejabberd_auth:try_register(<<"{jid.partition("@")[0]}">>, <<"{self.domain}">>, <<"{password}">>)'
            for jid, password in self.passwords.items()
        ]
        application = max(Path("/usr/lib").glob("*/ejabberd-*/ebin/ejabberd.app"))
        variables = {
            "ERL_LIBS": str(application.parents[2]),
            "EJABBERD_CONFIG_PATH": str(self.folder / "ejabberd.yml"),
            "EJABBERD_LOG_PATH": str(self.log),
            "HOME": str(self.folder),
        }
        # A node with no name starts neither epmd nor a distribution port.
        command = ["erl", "-noinput", "+S", "1", "+sbwt", "none", "-mnesia", "dir", '"data"', "-s", "ejabberd"]
        script = ", ".join([*steps, 'file:write_file("ready", "")'])
        with (self.folder / "console.log").open("w") as console:
            return subprocess.Popen(
                [*command, "-eval", script],
                cwd=self.folder,
                env=os.environ | variables,
                stdout=console,
                stderr=console,
            )

    def start(self):
        super().start()
        until((self.folder / "ready").exists, "ejabberd's accounts")
