"""`ostend link` as a function."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from ..alignments.links import Link, shared
from ..alignments.links.files import LINKS
from ..base.errors import InputError
from ..base.options import option
from ..base.wording import counted
from ..linking.found import Linking, find_links, link_table
from ..ontologies.knowledge_base import Ontology, loaded
from ..runs.folder import claim
from ..runs.inputs import files_of
from ..runs.manifest import FORMAT
from ..runs.results import Result, frame

if TYPE_CHECKING:
    from pandas import DataFrame

DOUBTFUL = "doubtful.tsv"


class LinkSummary(Linking):
    format: int = FORMAT
    command: str = "link"
    notes: list[str]
    seconds: dict[str, float]


class LinkResult(Result[LinkSummary]):
    """The result of `link`."""

    _schema = LinkSummary
    _exports = (LINKS, DOUBTFUL)

    def to_frame(self, *, doubtful: bool = False) -> "DataFrame":
        """The links and, with `doubtful`, the pairs that might be links after them."""
        pairs = [*self["links"], *(self["doubtful"] if doubtful else ())]
        rows = (pair | {"reasons": "; ".join(pair["reasons"])} for pair in pairs)
        return frame(rows, ("teacher", "learner", "confidence", "reasons"))

    def _headline(self) -> str:
        among = f"among {self['teacher_individuals']:,} and {self['learner_individuals']:,} individuals"
        return (
            f"{counted(len(self['links']), 'link')} {among}, and {counted(len(self['doubtful']), 'doubtful pair')}"
        )


def link(teacher: Ontology, learner: Ontology, *, out: str | Path | None = None, seed: int = 0) -> LinkResult:
    """Find the individuals that two ontologies share, from their values, names and neighbours."""
    sides = {"teacher": loaded(teacher), "learner": loaded(learner)}
    for side, kb in sides.items():
        if not kb.index.named_count:
            raise InputError(f"the {side}'s ontology has no named individuals to link")
    inputs = files_of("teacher", sides["teacher"]) | files_of("learner", sides["learner"])
    with claim(out, "link", {"reasoner": sides["teacher"].reasoner}, inputs, seed) as folder:
        if folder.result is not None:
            return LinkResult(folder.result, folder.path, learner=lambda: sides["learner"])
        began = time.perf_counter()
        ours, theirs = (kb.vocabulary for kb in sides.values())
        found = find_links(ours, theirs, seed)
        notes = [f"{side}'s ontology: {note}" for side, kb in sides.items() for note in kb.notes]
        if (alike := len(shared(ours, theirs, Link("local-name"))[0])) > 2 * len(found.links):
            notes.append(
                f"{alike:,} local names are on both sides; "
                f"if that is no accident, use {option('link', 'local-name')}"
            )
        seconds = {"load": sum(kb.seconds for kb in sides.values()), "link": time.perf_counter() - began}
        summary = LinkSummary(**dict(found), notes=notes, seconds={k: round(v, 3) for k, v in seconds.items()})
        result = LinkResult(
            summary,
            folder.path,
            learner=lambda: sides["learner"],
            files=lambda: {LINKS: link_table(found.links), DOUBTFUL: link_table(found.doubtful, "?")},
        )
        if folder.path is not None:
            folder.finish(result, result.files())
        return result
