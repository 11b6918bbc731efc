import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.dialogues import ostend

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_each_command_of_the_tutorial_prints_what_the_page_shows(tmp_path):
    folder = shutil.copytree(ROOT / "examples/tutorial", tmp_path / "tutorial")
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    steps = [step.splitlines() for step in re.split(r"^\$ ostend ", "".join(blocks), flags=re.MULTILINE)[1:]]
    assert len(steps) == 6
    for command, *shown in steps:
        done = ostend(*shlex.split(command), cwd=folder)
        assert done.returncode == (2 if "".join(shown).startswith("Error") else 0), done.stderr
        printed = " ".join((done.stdout + done.stderr).split())
        for line in shown:
            assert " ".join(line.split()) in printed
    for name in ("novel/report.html", "books/alignment.ttl", "books/mappings.sssom.tsv", "books/translate.sparql"):
        assert (folder / name).exists()
