"""The agents test proposed mappings on the individuals that they share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..alignments.links import Link
from ..learner.validation.audit import Overlap
from ..ontologies.knowledge_base import KnowledgeBase
from ..ontologies.model.concepts import Named, Role
from ..ontologies.model.relations import DataProperty
from .api import Carrier, carrier, require_shared
from .learner.role import LearnerRole
from .runs.findings import LISTED, Finding
from .session.party import Party
from .settings import Settings, Transport
from .teacher.role import TeacherRole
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
    """`first` teaches each of its classes and properties that a candidate names, and `second` measures its own."""
    require_shared(first, second, link)
    hypotheses: dict[str, list[str]] = defaultdict(list)
    for source, target in sorted(set(candidates)):
        hypotheses[source].append(target)
    index, settings = first.index, Settings(link=str(link), seed=seed, threshold=0)
    owned = ((Named, index.class_rows), (Role, index.roles), (DataProperty, index.columns))
    syllabus = Syllabus(first, settings)
    # One user holds both ontologies here, so there is nobody to keep the values from.
    syllabus.offer_each([kind(iri) for kind, iris in owned for iri in hypotheses if iri in iris], allow_values=True)
    verdicts = dict.fromkeys(candidates, Verdict("untestable"))
    if not syllabus.lessons:
        return verdicts
    role = LearnerRole(second.vocabulary, settings, aligning=True, hypotheses=hypotheses)
    with carrier(transport) as converse:
        converse(Party(TeacherRole(syllabus)), Party(role))
    for finding in role.findings():
        for entity, overlap in finding.tested.items():
            # An entity with no shared members may just be unpopulated, which refutes nothing.
            if overlap.both or len(overlap.extra):
                verdicts[finding.iri, entity.iri] = _verdict(finding, overlap)
    return verdicts


def _verdict(finding: Finding, overlap: Overlap) -> Verdict:
    missed, extra = len(overlap.missed), len(overlap.extra)
    if not missed and not extra:
        return Verdict("supported", 1.0, overlap.both)
    return Verdict(
        "refuted" if missed and extra else "broader" if missed else "narrower",
        overlap.jaccard,
        overlap.both,
        finding.names(overlap.missed[: LISTED // 2]) + finding.names(overlap.extra[: LISTED // 2]),
        finding.definition if finding.is_equivalence else None,
    )
