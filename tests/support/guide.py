"""Follows a page of the guide as a reader would: Python in a Jupyter kernel, and commands in a shell.

docs/development.md says how a page marks its code, files and output.
"""

import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs/guide").glob("*.md"))

_BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$(?:\n\n!\[.*?\]\((.+?)\))?', re.DOTALL | re.MULTILINE)
_TYPED = re.compile(r"^\w+>(?: (.*))?$", re.MULTILINE)
_READER = "get_ipython().kernel.raw_input = lambda prompt='': 'q'"  # Nobody sits at this notebook, so it quits.


@dataclass
class Step:
    kind: str
    """`python`, `command`, or `file`."""
    source: str
    shown: str = ""
    path: str = ""
    """The file to write, or the picture of the plot that a cell draws."""
    printed: str = ""
    displays: list[dict] = field(default_factory=list)

    @property
    def plot(self):
        return next((b64decode(each["image/png"]) for each in self.displays if "image/png" in each), None)

    def faults(self):
        """The shown lines must come in order. Spacing does not count, and `…` stands for any text."""
        printed, position = " ".join(self.printed.split()), 0
        for line in _TYPED.sub("", self.shown).splitlines():
            pattern = ".*?".join(map(re.escape, " ".join(line.split()).split("…")))
            if not (found := re.compile(pattern).search(printed, position)):
                return [f"{self.source}\ndoes not give\n{line}\nbut\n{self.printed}"]
            position = found.end()
        return [f"{self.source}\ndraws no plot"] if self.kind == "python" and self.path and not self.plot else []


def steps_of(text):
    steps = []
    for language, title, body, picture in _BLOCK.findall(text):
        if title:
            steps.append(Step("file", body, path=title))
        elif language == "python":
            steps.append(Step("python", body, path=picture))
        elif language == "text":
            assert steps[-1].kind == "python" and not steps[-1].shown, f"no cell gives this output:\n{body}"
            steps[-1].shown = body
        elif language == "console":
            commands = (each.partition("\n") for each in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:])
            steps += [Step("command", line, shown) for line, _, shown in commands]
        else:
            assert language == "sh" and "pip install" in body, f"nothing would run this block:\n{body}"
    return steps


def follow(steps, folder):
    """Fills in what each step prints, in a folder that is set up as the guide's first page says."""
    for example in (*ROOT.glob("examples/tutorial/*"), *ROOT.glob("scenarios/data/restaurant/*")):
        shutil.copy(example, folder)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"COLUMNS": "160", "IPYTHONDIR": str(folder / ".ipython")}
    environment.pop("MPLBACKEND", None)
    client = NotebookClient(new_notebook(), km=AsyncKernelManager(kernel_name="python3"), timeout=300)
    with client.setup_kernel(cwd=str(folder), env=environment, cleanup_kc=True):
        _run_cell(client, Step("python", _READER))
        for step in steps:
            if step.kind == "file":
                (folder / step.path).write_text(step.source, "utf-8")
            elif step.kind == "python":
                _run_cell(client, step)
            else:
                _run_command(step, folder, environment)


def _run_cell(client, step):
    client.nb.cells.append(cell := new_code_cell(step.source))
    client.execute_cell(cell, len(client.nb.cells) - 1)
    step.displays = [output["data"] for output in cell.outputs if "data" in output]
    step.printed = "\n".join(output.get("text") or output["data"]["text/plain"] for output in cell.outputs)
    assert "Warning:" not in step.printed, step.printed


def _run_command(step, folder, environment):
    typed = "".join(f"{reply}\n" for reply in _TYPED.findall(step.shown))
    done = subprocess.run(
        step.source,
        shell=True,
        cwd=folder,
        env=environment,
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    step.printed = done.stdout
    assert done.returncode == (2 if step.shown.startswith("Error") else 0), f"{step.source}\n{done.stdout}"


if __name__ == "__main__":  # Draws the plots of the given pages again.
    from tempfile import TemporaryDirectory

    for page in map(Path, sys.argv[1:]):
        with TemporaryDirectory() as temporary:
            follow(steps := steps_of(page.read_text("utf-8")), Path(temporary))
        for step in steps:
            if step.path and step.plot:
                (page.parent / step.path).write_bytes(step.plot)
            for fault in step.faults():
                print(f"{page}: {fault}\n")
