"""The agents test proposed mappings on the individuals that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from ..alignments.links import Link
from ..alignments.matching.extents import Overlap
from ..alignments.matching.noise import Noise
from ..learner.clock import Clock
from ..ontologies.knowledge_base import KnowledgeBase
from ..ontologies.model.relations import expression_length
from ..ontologies.notation import manchester
from ..ontologies.outline import Entity, outline_of
from .aligning.matching import extents_of
from .aligning.search import ExpressionSearch
from .api import Carrier, carrier
from .runs.findings import LISTED, item_name
from .session.in_memory import introduced
from .settings import Settings, Transport
from .teacher.syllabus import Syllabus


@dataclass(frozen=True, slots=True)
class Verdict:
    """`narrower` says that the first of the pair is the narrower. `definition` is learned for the first."""

    kind: Literal["supported", "refuted", "narrower", "broader", "untestable"]
    jaccard: float | None = None
    support: int = 0
    counterexamples: tuple[str, ...] = ()
    definition: str | None = None


def judge(
    first: KnowledgeBase,
    second: KnowledgeBase,
    candidates: Sequence[tuple[str, str]],
    link: Link,
    *,
    seed: int = 0,
    transport: Transport | Carrier = "xmpp",
) -> dict[tuple[str, str], Verdict]:
    """`first` lists the members of each entity that a candidate names, and `second` measures its own."""
    settings = Settings(link=link, seed=seed)
    syllabus = Syllabus(first, settings)
    syllabus.outline, syllabus.needs_shared = outline_of(first.vocabulary, {iri for iri, _ in candidates}), False
    entries = {entry.iri: entry for entry in reversed(syllabus.outline)}
    # One user holds both ontologies here, so there is nobody to keep the values from.
    syllabus.offer_each([entry.entity for entry in entries.values()], allow_values=True)
    verdicts = dict.fromkeys(candidates, Verdict("untestable"))
    if not syllabus.lessons:
        return verdicts
    *parties, role = introduced(syllabus, second.vocabulary)
    with carrier(transport) as converse:
        converse(*parties)
    assert role.survey is not None
    extents = extents_of(role.survey, second.vocabulary, role.keys.made_from)
    search = ExpressionSearch(extents, settings, Clock())

    @cache
    def definition(source: Entity) -> str | None:
        found = search(source, extents.of_source(source), Noise(0, threshold=0))
        exact = [each for each in found if extents.overlap(source, each).counts[1:] == (0, 0)]
        return manchester(min(exact, key=expression_length), second.vocabulary) if exact else None

    for source, target in verdicts:
        if entry := entries.get(source):
            overlap = extents.overlap(entry.entity, type(entry.entity)(target))
            both, missed, extra = overlap.counts
            # An entity with no shared members may just be unpopulated, which refutes nothing.
            if both + missed and both + extra:
                against = [*overlap.teacher_only[: LISTED // 2], *overlap.learner_only[: LISTED // 2]]
                names = tuple(item_name(second.vocabulary, entry.kind, int(item)) for item in against)
                verdicts[source, target] = _verdict(overlap, names, definition(entry.entity) if names else None)
    return verdicts


def _verdict(overlap: Overlap, counterexamples: tuple[str, ...], definition: str | None) -> Verdict:
    both, missed, extra = overlap.counts
    kind = "refuted" if missed and extra else "broader" if missed else "narrower" if extra else "supported"
    return Verdict(kind, both / (both + missed + extra), both, counterexamples, definition)
