import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.requirements import missing

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Tests run side by side, so BLAS threads would only spin. The processes that the tests start inherit this.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OSTEND_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark files."""
    folder = os.environ.get("OSTEND_DATA")
    if not folder or not Path(folder).is_dir():
        missing("OSTEND_DATA does not name the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def one_embedded_server():
    """Commands that run in this process keep their default transport, and share a server to spare its start."""
    from ostend.agents.xmpp import EmbeddedServer

    with EmbeddedServer() as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(EmbeddedServer, "__enter__", lambda _: server)
        patch.setattr(EmbeddedServer, "__exit__", lambda *_: None)
        yield
