"""Every address here is on loopback."""

import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ostend.base.errors import InputError, OstendError
from ostend.scenarios.catalogue import open_scenario
from ostend.scenarios.running import run_scenario


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("OSTEND_DATA", raising=False)
    monkeypatch.setenv("OSTEND_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache/data/public/zoo.ttl"


@pytest.fixture
def server(tmp_path):
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as served:
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{served.server_port}", requests
        served.shutdown()


def downloading(pets, url, name="public/zoo.ttl"):
    digest = hashlib.sha256((pets.parent / "zoo.ttl").read_bytes()).hexdigest()
    text = pets.read_text().replace("zoo.ttl", name)
    pets.write_text(f'{text}\n[[downloads]]\nname = "{name}"\nurl = "{url}"\nsha256 = "{digest}"\n')
    return pets


def test_a_file_is_downloaded_once_and_again_if_damaged(pets, server, cache):
    address, requests = server
    scenario = downloading(pets, f"{address}/zoo.ttl")
    assert run_scenario(scenario, transport="memory")["definition"] == "Mammal and Small"
    assert open_scenario(scenario).file("public/zoo.ttl") == cache
    assert requests == ["/zoo.ttl"]
    cache.write_text("damaged")
    assert open_scenario(scenario).file("public/zoo.ttl").read_text() == (pets.parent / "zoo.ttl").read_text()


@pytest.mark.parametrize(("served", "message"), [("home.ttl", "another checksum"), ("absent.ttl", "HTTP 404")])
def test_a_bad_download_is_not_kept(pets, server, cache, served, message):
    with pytest.raises(OstendError, match=message):
        run_scenario(downloading(pets, f"{server[0]}/{served}"), transport="memory")
    assert not list(cache.parent.iterdir())


def test_offline_the_error_says_which_file_to_put_where(pets, cache):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/zoo.ttl"
        with pytest.raises(OstendError) as failure:
            run_scenario(downloading(pets, url), transport="memory")
        assert url in str(failure.value) and str(cache) in str(failure.value)
        cache.write_bytes((pets.parent / "zoo.ttl").read_bytes())
        assert run_scenario(pets, transport="memory")["status"] == "agreed"


def test_a_data_folder_is_only_read(pets, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OSTEND_DATA", str(tmp_path / "data"))
    scenario, copy = downloading(pets, f"{server[0]}/zoo.ttl"), tmp_path / "data/public/zoo.ttl"
    with pytest.raises(InputError, match=f"{copy} is missing: save {server[0]}/zoo.ttl there"):
        run_scenario(scenario, transport="memory")
    copy.parent.mkdir(parents=True)
    copy.write_text("edited")
    with pytest.raises(InputError, match="another checksum"):
        run_scenario(scenario, transport="memory")
    assert copy.read_text() == "edited" and server[1] == []


@pytest.mark.parametrize("name", ["../zoo.ttl", "/tmp/zoo.ttl", "C:/zoo.ttl"])
def test_a_download_cannot_leave_its_folder(pets, server, name):
    with pytest.raises(InputError, match="should be a relative path"):
        open_scenario(downloading(pets, f"{server[0]}/zoo.ttl", name))
