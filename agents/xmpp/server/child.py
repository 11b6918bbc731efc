"""The embedded server's process: pyjabber, confined to loopback and to the accounts that its parent asks for.

Left to itself pyjabber also listens on the LAN, lets anybody register, dials other domains, serves an admin page
with no login, and signs with a key that ships in its package. Undoing that takes private names, so its version is
pinned.

`EmbeddedServer` runs this file by its path, which spares the child from importing the rest of ostend. It reads one
line of JSON with the domain, certificate and key, then one for each account, which it answers with its port. It
ends as soon as its standard input is closed. The system closes that when the parent dies, however it dies.
"""

import asyncio
import hashlib
import json
import os
import sys
import tempfile
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any, cast

LOOPBACK = "127.0.0.1"
IDLE_SECONDS = 86_400

_files_on_disk = threading.Lock()


class _Absent(ModuleType):
    """Stands in for a module of which nothing is used: any name can be imported from it, and called."""

    def __init__(self, *_: object) -> None:
        super().__init__("absent")

    def __getattr__(self, name: str) -> Any:
        return _Absent


def main() -> None:
    line = sys.stdin.readline()
    if not line.endswith("\n"):
        return
    if sys.platform == "win32":
        from winloop import run  # pyright: ignore[reportMissingImports]
    else:
        from uvloop import run  # On asyncio's own loop, pyjabber's logins often hang.
    try:
        run(_serve(json.loads(line)))
    except BaseException:
        traceback.print_exc()
    os._exit(1)  # An ordinary exit would abort on the lock of standard input, which a thread holds.


def _follow_parent(loop: asyncio.AbstractEventLoop, requests: asyncio.Queue[str]) -> None:
    for line in sys.stdin:
        loop.call_soon_threadsafe(requests.put_nowait, line)
    with _files_on_disk:
        os._exit(0)


async def _serve(settings: dict[str, Any]) -> None:
    requests: asyncio.Queue[str] = asyncio.Queue()
    threading.Thread(target=_follow_parent, args=(asyncio.get_running_loop(), requests), daemon=True).start()
    server = _confined_server(settings)
    serving = asyncio.create_task(server.start())
    await asyncio.wait([serving, asyncio.create_task(server.ready.wait())], return_when=asyncio.FIRST_COMPLETED)
    if serving.done():
        return serving.result()
    server._server_listener.close()  # The port for other servers.
    serving.add_done_callback(lambda _: os._exit(1))
    while True:
        await _add_account(**json.loads(await requests.get()))
        print(server._client_listener.sockets[0].getsockname()[1], flush=True)


def _confined_server(settings: dict[str, Any]) -> Any:
    # Migrations, the admin page and uploads are never used. They take half of the time to import, and the last
    # makes a temporary folder that it never removes.
    unused = ("http_server", "webpage.adminPage", "plugins.xep_0363.upload_server")
    for name in ("alembic", "alembic.config", *(f"pyjabber.{part}" for part in unused)):
        sys.modules[name] = _Absent(name)

    import loguru

    loguru.logger.remove()  # It would log raw traffic.

    from pyjabber import Parameters, server
    from pyjabber.features.SASL.SASL import SASL

    async def dial_nobody() -> None:
        pass

    async def refuse_registration(self: Any, _: object) -> None:
        self._transport.close()

    SASL.handle_iq = refuse_registration  # pyright: ignore[reportAttributeAccessIssue]
    cast(Any, vars(server)).update(
        setup_query_local_ip=lambda: None,
        setup_ip_by_host=lambda _: LOOPBACK,
        server_connection_worker=dial_nobody,
        ProcessPoolExecutor=ThreadPoolExecutor,  # Worker processes would outlive this one.
    )

    domain = settings["domain"]
    with _files_on_disk, tempfile.TemporaryDirectory(prefix="ostend-") as folder:
        Path(folder, f"{domain}_cert.pem").write_text(settings["certificate"])
        Path(folder, f"{domain}_key.pem").write_text(settings["key"])
        confined: Any = server.Server(
            Parameters(
                host=domain,
                client_port=0,
                server_port=0,
                connection_timeout=IDLE_SECONDS,
                database_in_memory=True,
                message_persistence=False,
                cert_path=folder,
                plugins=["urn:xmpp:ping", "urn:xmpp:http:upload:0"],  # Without the second, nothing is routed.
            )
        )
    confined._host = LOOPBACK
    confined._http_server = None
    return confined


async def _add_account(user: str, password: str) -> None:
    from pyjabber.db.database import DB
    from pyjabber.db.model import Model

    salt = os.urandom(16)
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)  # A random password needs no stretching.
    stored = f"sha256$1${salt.hex()}${digest.hex()}"
    async with await DB.connection_async() as connection, connection.begin():
        await connection.execute(Model.Credentials.insert().values(jid=user, hash_pwd=stored))


if __name__ == "__main__":
    main()
