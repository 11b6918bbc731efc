"""From what a teacher told of its ontology to the candidate rows. It needs no peer, session or folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...base.embeddings import INSTALL
from ...base.options import option
from ...learner.clock import Clock
from ...learner.fits import Language, Method
from ...learner.parts import Parts
from ..correspondences import Alignment
from ..outline import OutlineEntry
from ..values.rows import ValueRows
from .candidates import CandidateRow
from .entity_tables import KINDS
from .extents import Extents
from .pairs import MakePart
from .proposing import RowProposer
from .search import ExpressionSearch


@dataclass(frozen=True)
class Proposed:
    candidates: list[CandidateRow]
    noise: dict[str, float]
    """For each kind of entity, the share of members on which matching ones typically disagree."""
    notes: list[str]


def propose_rows(
    extents: Extents,
    clock: Clock,
    *,
    language: Language,
    method: Method,
    parts: Parts,
    threshold: float | None = None,
    matchers: Sequence[Alignment] = (),
    evidence: Sequence[MakePart] = (),
    progress: Callable[[OutlineEntry, int], None] = lambda *_: None,
) -> Proposed:
    """`progress` is told each of the teacher's entities in turn, and how many remain after it."""
    proposer = RowProposer(
        extents, threshold=threshold, matchers=matchers, evidence=evidence, inverses=language != "alc"
    )
    search, teacher, candidates = ExpressionSearch(extents, clock, language, method, parts), proposer.teacher, []
    by_values = ValueRows(extents, search, threshold)
    # The largest entities go first, in case the search runs out of time or stops after many failures.
    for done, number in enumerate(np.argsort(-teacher.sizes, kind="stable").tolist(), start=1):
        progress(teacher.entries[number], len(teacher) - done)
        candidates += by_values.candidates(teacher.entities[number], partial(proposer.candidates, number))
    notes = [
        f"most searches for an expression failed, so the {search.skipped:,} smallest unmatched entities got only "
        "names and unions of names; `teach` searches for any one of them"
    ] * bool(search.skipped)
    if languages := proposer.unbridged_languages:
        notes.append(
            f"the teacher's names are mostly in {languages[0]} and the learner's in {languages[1]}; to compare "
            f"them by meaning, align with {option('embeddings', True)}, which needs `{INSTALL}`"
        )
    noise = {kind: round(each.rate, 4) for kind, each in zip(KINDS, proposer.noise, strict=True)}
    return Proposed(candidates, noise, notes)
