"""What MkDocs needs from outside docs/: the README, the examples that pages link to, and the source."""

import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "build/docs-source"


class FencedExamples(griffe.Extension):
    """Markdown would read a docstring's `>>>` lines as quotations, unless they are in an Examples section."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = re.sub(r"(?m)^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", obj.docstring.value)


def on_startup(**_: Any) -> None:
    """Docstrings are found by following imports through folders, so lay the source out as it is installed."""
    shutil.rmtree(SOURCE, ignore_errors=True)
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    for package, folder in folders.items():
        for path in (ROOT / folder).rglob("*.py*"):
            if path.suffix in (".py", ".pyi"):
                copy = SOURCE.joinpath(*package.split("."), path.relative_to(ROOT / folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    readme = (ROOT / "README.md").read_text("utf-8").replace("](docs/", "](")
    files.append(File.generated(config, "index.md", content=readme))
    for path in sorted(ROOT.glob("examples/**/*.py")):
        name = path.relative_to(ROOT).as_posix()
        page = f"# {name}\n\n````python\n{path.read_text('utf-8')}````\n"
        files.append(File.generated(config, f"{name}.md", content=page))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """In the repository examples/ is beside docs/, and in the site it is inside."""
    return re.sub(r"\]\(\.\./((?:\.\./)*examples/[^)]+\.py)\)", r"](\1.md)", markdown)
