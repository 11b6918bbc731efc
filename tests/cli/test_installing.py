"""The package works away from the checkout. Its dependencies come from this environment, so nothing is fetched."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from support.requirements import program

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A fresh repository of the tracked files as they now are."""
    git, copy = program("git"), tmp_path_factory.mktemp("repository")
    for name in run(git, "ls-files", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run(git, "init", cwd=copy)
    run(git, "add", ".", cwd=copy)
    run(git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_once_installed(repository, tmp_path, source):
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = (tmp_path / "env/lib").glob("python*/site-packages")
    # A path in a .pth file is not searched for further .pth files, so the editable install stays out of sight.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository, cwd=tmp_path)
        [target] = tmp_path.glob("*.whl")
    python = tmp_path / "env/bin/python"
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")
    run(python, "-m", "pip", "install", *options, target, cwd=tmp_path)

    result = json.loads(run(tmp_path / "env/bin/ostend", "demo", "--json", "--out", "run", cwd=tmp_path))
    assert result["status"] == "agreed"
    run(tmp_path / "env/bin/ostend", "log", "html", "run", cwd=tmp_path)
    installed = {path.relative_to(packages / "ostend") for path in (packages / "ostend").rglob("*")}
    for folder in (marker.parent for marker in repository.glob("*/py.typed")):
        top = folder if folder.name == "api" else repository
        assert {path.relative_to(top) for path in folder.rglob("*")} <= installed
