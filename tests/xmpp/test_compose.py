"""The compose files, as Compose itself reads them, and their services run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from ostend.agents.xmpp.accounts import account
from ostend.agents.xmpp.client import Client
from ostend.ontologies import load
from ostend.scenarios.running import run_scenario
from support.agents import DIETICIAN, ENGLISH, ITALIAN, OWNER, PATIENCE, result, transcript, until
from support.prosody import free_port
from support.requirements import program

ROOT = Path(__file__).parents[2]
WITH_PAIRS = ("-f", "docker-compose.yml", "-f", "docker/pairs.yml")


def configuration(*files, **variables):
    command = [program("docker-compose"), *files, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home())} | variables
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def mounts(service):
    return {volume["target"]: volume["source"] for volume in service["volumes"]}


class Stack:
    """Runs each service's own command, with the host's paths for the container's, and loopback for the network."""

    def __init__(self, agents, services):
        self.agents, self.services, self.port = agents, services, free_port()

    def volume(self, source):
        return self.agents.folder / "volumes" / source  # A bind mount's source is absolute, and stays as it is.

    def prepare(self, name):
        root = self.agents.folder / "containers" / name
        for target, source in mounts(self.services[name]).items():
            link = root / target.lstrip("/")
            if not link.is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(self.volume(source))
                if not link.exists():
                    self.volume(source).mkdir(parents=True)
        return root

    def start(self, name, command=None):
        root, service = self.prepare(name), self.services[name]
        local = {"0.0.0.0": "127.0.0.1", "5222": str(self.port), "server:5222": f"127.0.0.1:{self.port}"}

        def on_host(text):
            if text.startswith("/opt/docker/"):
                assert f"docker/{Path(text).name} " in (ROOT / "Dockerfile").read_text()
                return str(ROOT / text.removeprefix("/opt/"))
            return f"{root}{text}" if text.startswith("/") else local.get(text, text)

        variables = {key: on_host(value) for key, value in service["environment"].items()}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return self.agents.run(*map(on_host, command or service["command"]), PATH=path, **variables)

    def start_server(self):
        self.start("folders").succeeds()
        server = self.start("server")
        check = self.services["server"]["healthcheck"]["test"][1:]
        until(lambda: not server.running or self.start("server", check).wait() == 0, "a healthy server")
        assert server.running, server.stderr
        return server

    def up(self, server):
        agents = [self.start(name) for name in self.services if name not in ("folders", "server")]
        for process in [*agents, server]:
            process.succeeds()


@pytest.mark.parametrize("scenario", sorted(file.stem for file in (ROOT / "docker/scenarios").iterdir()))
def test_each_agent_mounts_its_own_ontology_and_login_alone(scenario, request):
    is_public = "OSTEND_DATA" in (ROOT / f"docker/scenarios/{scenario}.yml").read_text()
    variables = {"OSTEND_DATA": str(request.getfixturevalue("data"))} if is_public else {}
    document = configuration(
        *WITH_PAIRS, OSTEND_SCENARIO=scenario, TEACHER_FILE=str(ENGLISH), LEARNER_FILE=str(ITALIAN), **variables
    )
    services = document["services"]
    assert document["networks"]["xmpp"]["internal"]
    folders = services.pop("folders")
    assert folders["network_mode"] == "none"
    given = {Path(mounts(folders)["/results"], name) for name in " ".join(folders["environment"].values()).split()}
    assert given == {Path(mounts(service)["/results"]) for service in services.values()}
    for service in services.values():
        assert "ports" not in service
        assert list(service["networks"]) == ["xmpp"]
        assert Path(service["build"]["context"], service["build"]["dockerfile"]).is_file()
        assert not [key for key in service["environment"] if "PASSWORD" in key and not key.endswith("_FILE")]
    server = mounts(services.pop("server"))
    assert len(services) == 6
    for name, service in services.items():
        own, peer = mounts(service), mounts(services[service["environment"]["OSTEND_PEER"].partition("@")[0]])
        assert service["environment"]["OSTEND_JID"] == f"{name}@server"
        assert set(own) == {"/ontology.owl", "/login", "/keys", "/results"}
        assert own["/keys"] not in server.values()
        assert own["/login"] == server[f"/logins/{name}"]
        assert set(own.values()).isdisjoint(peer.values())
        assert Path(own["/ontology.owl"]).is_file()
        assert [volume["target"] for volume in service["volumes"] if volume.get("read_only")] == ["/ontology.owl"]


def test_the_image_gets_every_package_and_no_ontology():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    folders = re.findall(r'^"ostend\.\w+" = "(\w+)"$', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    needed = ("pyproject.toml", "constraints.txt", "README.md", "LICENSE")
    assert {f"!{name}" for name in (*folders, "docker", *needed)} <= {line.removesuffix("/*.py") for line in lines}
    assert folders
    assert {"*", "scenarios/data"} <= set(lines)


@pytest.mark.slow
async def test_the_restaurant_pair_runs_and_ends(agents, tmp_path):
    program("prosody")
    services = configuration(OSTEND_RESULTS=str(tmp_path / "results"))["services"]
    assert [mounts(services[side])["/ontology.owl"] for side in ("teacher", "learner")] == [
        str(OWNER),
        str(DIETICIAN),
    ]
    stack = Stack(agents, services)
    server = stack.start_server()
    (prosody,) = psutil.Process(server.popen.pid).children()
    assert [each.laddr.port for each in prosody.net_connections() if each.status == "LISTEN"] == [stack.port]

    login, offered = stack.volume("teacher-login"), set()
    client = Client(
        account("teacher@server", (login / "password").read_text(), f"127.0.0.1:{stack.port}", login / "ca.pem"),
        [],
        print,
    )
    client.incoming_filter = lambda xml: offered.update(child.tag for child in xml) or xml
    await client.log_in()
    await client.close(5)
    assert "{urn:ietf:params:xml:ns:xmpp-sasl}mechanisms" in offered
    assert not [feature for feature in offered if "register" in feature]

    stack.up(server)
    assert not prosody.is_running()
    results = tmp_path / "results/restaurant"
    assert result(results / "learner")["status"] == "agreed"
    assert transcript(results / "learner") == transcript(results / "teacher")
    assert "file:" not in (results / "learner/ontology.ttl").read_text()
    assert load(results / "learner/ontology.ttl").index.individuals == load(DIETICIAN).index.individuals
    assert "Authenticated as learner@server" in (results / "server/prosody.log").read_text()

    files = [stack.volume(f"{side}-login") / "password" for side in ("teacher", "learner")]
    passwords = [file.read_text() for file in files]
    holders = [file for file in tmp_path.rglob("*") if file.is_file() and "containers" not in file.parts]
    assert {file for file in holders if any(word.encode() in file.read_bytes() for word in passwords)} == set(files)

    files[0].unlink()  # A second `up` makes a password that is missing, and keeps the other.
    shutil.rmtree(results / "teacher")
    shutil.rmtree(results / "learner")
    stack.up(stack.start_server())
    assert [file.read_text() == old for file, old in zip(files, passwords, strict=True)] == [False, True]


@pytest.mark.slow
def test_several_pairs_and_ones_own_files_share_one_server(agents, tmp_path):
    program("prosody")
    own = {"TEACHER_FILE": str(ITALIAN), "LEARNER_FILE": str(ENGLISH), "CLASS": "Studente and Persona"}
    document = configuration(*WITH_PAIRS, OSTEND_SCENARIO="own", OSTEND_RESULTS=str(tmp_path / "results"), **own)
    stack = Stack(agents, document["services"])
    stack.up(stack.start_server())
    assert result(tmp_path / "results/own/learner")["definition"] == "Student"
    assert result(tmp_path / "results/pair2/learner")["status"] == "agreed"
    assert result(tmp_path / "results/pair3/learner")["status"] == "aligned"


@pytest.mark.slow
def test_a_typo_in_the_class_ends_all_three(agents, tmp_path):
    program("prosody")
    own = {"TEACHER_FILE": str(ITALIAN), "LEARNER_FILE": str(ENGLISH), "CLASS": "Studnete"}
    stack = Stack(
        agents, configuration(OSTEND_SCENARIO="own", OSTEND_RESULTS=str(tmp_path / "out"), **own)["services"]
    )
    server = stack.start_server()
    teacher, learner = stack.start("teacher"), stack.start("learner")
    assert "Studnete" in teacher.fails(2)
    assert "the peer has ended on bad input" in learner.fails(1)
    server.succeeds()


@pytest.mark.slow
def test_five_ontologies_in_five_processes_mean_the_same_as_in_one(agents, data, tmp_path):
    program("prosody")
    document = configuration(
        "-f", "docker/society.yml", OSTEND_RESULTS=str(tmp_path / "out"), OSTEND_DATA=str(data)
    )
    services, games = document["services"], 6
    ontologies = [mounts(service).get("/ontology.owl") for service in services.values()]
    assert document["networks"]["xmpp"]["internal"] and len(set(ontologies) - {None}) == 5 == len(ontologies) - 3
    assert set(mounts(services["society"])) == {"/login", "/keys", "/results", "/society.toml"}
    services["society"]["command"] += ["--set", f"games={games}"]
    stack = Stack(agents, services)
    server = stack.start_server()
    members = [stack.start(name) for name in services if name not in ("folders", "server", "society")]
    assert (convener := stack.start("society")).popen.wait(10 * PATIENCE) == 0, convener.stderr
    for process in (*members, server):
        process.succeeds()
    apart, together = (
        result(tmp_path / "out/society/run"),
        run_scenario("conference-society", changes={"games": games}),
    )
    assert apart["words"] == together["words"] and apart["agents"] == together["agents"]
    assert apart["measures"]["lessons"] > 0 and (tmp_path / "out/society/confof/agents/confOf.ttl").exists()


@pytest.mark.slow
def test_a_society_in_one_container_runs_and_ends(agents, tmp_path):
    program("prosody")
    variables = {"OSTEND_RESULTS": str(tmp_path / "out"), "SOCIETY": "societies/restaurants.toml"}
    services = configuration("-f", "docker/society.yml", **variables)["services"]
    services["society"]["command"] += ["--set", "agents=2", "--set", "games=50"]
    stack = Stack(agents, services)
    stack.up(stack.start_server())
    assert "success" in result(tmp_path / "out/society/run")
    assert (tmp_path / "out/society/server/prosody.log").read_text().count(
        "Authenticated as society@"
    ) == 3  # With the owner.


@pytest.mark.skipif(os.geteuid() != 0, reason="containers start as root")
def test_results_belong_to_the_owner_of_the_checkout():
    """A script stands in for `ostend`, which another user may be unable to read where it is installed."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        root.chmod(0o755)
        for folder in ("results/run/learner", "busy/other", "login"):
            (root / folder).mkdir(parents=True)
        (root / "login/password").touch(0o600)
        (root / "ostend").write_text('#!/bin/sh\ncat "$OSTEND_PASSWORD_FILE" > "$OSTEND_OUT/made" && : > "$HOME/x"')
        (root / "ostend").chmod(0o755)
        os.chown(root / "ostend", 1234, 5678)
        variables = {
            "PATH": f"{root}:{os.environ['PATH']}",
            "FOLDERS": "run/learner",
            "OSTEND_OUT": f"{root}/results/run/learner",
            "OSTEND_PASSWORD_FILE": f"{root}/login/password",
        }
        for script, *arguments in (
            ["folders.py", "ostend", "results"],
            ["folders.py", "ostend", "busy"],
            ["agent.py"],
        ):
            subprocess.run(
                [sys.executable, ROOT / "docker" / script, *arguments], cwd=root, env=variables, check=True
            )
        made = ("results", "results/run", "results/run/learner", "results/run/learner/made", "busy/run")
        assert {((root / name).stat().st_uid, (root / name).stat().st_gid) for name in made} == {(1234, 5678)}
        assert {(root / name).stat().st_uid for name in ("busy", "busy/other")} == {0}
