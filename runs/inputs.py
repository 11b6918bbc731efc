"""The ontologies that a run was given: how run.json records them, and loading them again."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.files import Source, checksum
from ..base.options import option
from ..base.wording import excerpt
from ..ontologies.index.compilation import Options
from ..ontologies.knowledge_base import KnowledgeBase, load
from ..tables.sources import is_table
from .folder import MAX_INPUT_BYTES
from .manifest import Manifest


def loading_of(options: Options, prefix: str = "") -> dict[str, Any]:
    """For run.json: how a knowledge base was loaded."""
    given = asdict(options) | {"columns": dict(options.columns) or None}
    return {prefix + name: value for name, value in given.items() if name != "lenient_names"}


def files_of(side: str, kb: KnowledgeBase) -> dict[str, Sequence[Path | Source]]:
    """For run.json: the files that were given, apart from those that they import."""
    given = len(kb.ontology_iris)
    return {side: kb.sources[:given], f"{side} imports": kb.sources[given:]}


def recorded_learner(manifest: Manifest, files: Sequence[str | Path] = ()) -> KnowledgeBase:
    """The learner's knowledge base, loaded as it was for the run. `files` stand in for the recorded ones."""
    options = {name: manifest.settings[name] for name in loading_of(Options()) if name in manifest.settings}
    if files:
        return load(files, **options, lenient_names=True)
    recorded = manifest.inputs.get("learner", ())
    sources = [_table_source(file.path) for file in recorded]
    if not sources or not all(map(is_table, sources)):
        return load(recorded_files(manifest, "learner"), **options, lenient_names=True)
    # A database has no file to check, so tables are checked once they are read.
    try:
        kb = load(sources, **options, lenient_names=True)
    except InputError as error:
        raise InputError(f"{error}; name the data to use with {option('learner')}") from None
    for source, file, found in zip(sources, recorded, kb.sources, strict=True):
        if found.sha256 != file.sha256:
            raise InputError(f"{source} has changed since the run; name the data to use with {option('learner')}")
    return kb


def _table_source(recorded: str) -> str:
    """A database is recorded as a description, in a Path, which merged the slashes of its URL."""
    match = re.fullmatch(r"<database ([\w+]+):[/\\](.*)>", recorded)
    return (
        f"{match[1]}://{match[2].replace(os.sep, '/')}" if match and not match[1].startswith("sqlite") else recorded
    )


def recorded_files(manifest: Manifest, name: str) -> list[Path]:
    paths = []
    for file in manifest.inputs.get(name, ()):
        path = Path(file.path)
        if file.path.startswith("<"):
            raise InputError(
                f"the run was given an {excerpt(file.path[1:-1])}; save it, and name the file with {option(name)}"
            )
        if not path.is_file() or checksum(path, MAX_INPUT_BYTES) != file.sha256:
            raise InputError(f"{path} has moved or changed since the run; name the file to use with {option(name)}")
        paths.append(path)
    return paths
