"""An agent's container: it runs `ostend` as the owner of its results' folder.

Three files in the login volume speak with the server's container. `agent.lock` is held while this one runs,
`gave-up` names the peer of an agent that ended on bad input, and `stop` comes back when that peer is this agent.
"""

import fcntl
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BAD_INPUT = 2


def main() -> int:
    login = Path(os.environ["OSTEND_PASSWORD_FILE"]).parent
    lock = os.open(login / "agent.lock", os.O_CREAT | os.O_WRONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)  # The system releases it when this process ends, however it ends.
    with tempfile.TemporaryDirectory() as home:
        keys = Path(os.environ.get("OSTEND_KEYS", home))
        keys.mkdir(exist_ok=True)
        user = give_to_owner(Path(os.environ["OSTEND_OUT"]), Path(home), login, keys)
        command = ["ostend", *sys.argv[1:]]
        agent = subprocess.Popen(command, env=os.environ | {"HOME": home}, pass_fds=[lock], **user)
        signal.signal(signal.SIGTERM, lambda *_: agent.terminate())
        while agent.poll() is None and not (login / "stop").exists():
            time.sleep(0.2)
        if agent.poll() is None:
            agent.terminate()
            agent.wait()
            print("Error: the peer has ended on bad input; see its message", file=sys.stderr)
            return 1
    if agent.returncode == BAD_INPUT:
        (login / "gave-up").write_text(os.environ.get("OSTEND_PEER", ""))
    return agent.returncode


def give_to_owner(results: Path, *folders: Path) -> dict:
    """Give the folders to the owner of `results`, and return the arguments that run a command as that user."""
    if os.geteuid() != 0:
        return {}
    owner = results.stat()
    for folder in folders:
        for path in (folder, *folder.rglob("*")):
            os.chown(path, owner.st_uid, owner.st_gid)
    return {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}


if __name__ == "__main__":
    sys.exit(main())
