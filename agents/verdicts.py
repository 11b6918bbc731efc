"""The agents test proposed mappings on the individuals that they share."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..alignments.entities import entities_of
from ..alignments.links import Link, link_advice, resolved, shared
from ..alignments.matching.inputs import extents_of
from ..alignments.matching.noise import Noise
from ..alignments.matching.search import ExpressionSearch
from ..alignments.orientation import Signature, correction, sides
from ..alignments.outline import outline_of
from ..alignments.overlap import Overlap
from ..base.errors import InputError
from ..base.options import option
from ..consensus.schema import AgentVerdict
from ..consensus.tables import VoteTable
from ..consensus.verdicts import TestedCandidates
from ..learner.clock import Clock
from ..ontologies.knowledge_base import KnowledgeBase
from ..ontologies.model.relations import Entity, expression_length
from ..ontologies.notation import manchester
from ..runs.findings import LISTED, item_name
from .api import Carrier, carrier
from .in_memory import introduced
from .settings import Settings, Transport
from .teacher.syllabus import Syllabus

_UNTESTABLE = AgentVerdict(kind="untestable", jaccard=None, support=0, counterexamples=[], definition=None)


def tested_candidates(
    table: VoteTable,
    ontologies: Sequence[tuple[Path, KnowledgeBase]],
    link: Link,
    seed: int,
    transport: Transport | Carrier,
) -> TestedCandidates:
    """The teacher is whichever ontology holds the mappings' sources. `link` goes from the first to the second."""
    (_, first), (second_path, second) = ontologies
    link = resolved(link, first.vocabulary, second.vocabulary)
    ours, theirs = (Signature(each.iri for each in entities_of(kb.index)) for kb in (first, second))
    pairs = [(candidate.source, candidate.target) for candidate in table.candidates]
    fix = correction(pairs, (ours, theirs), "the matchers' output", "the ontologies")
    pairs = [fix.pair(*pair) for pair in pairs]
    notes = [f"{new} in the ontologies is the matchers' {old}" for old, new in fix.rewrites.items()]
    for (path, _), owned, named in zip(ontologies, (ours, theirs), sides(pairs), strict=True):
        notes += _on_missing(path, owned.iris, named.iris)
    teacher, learner = (second, first) if fix.swapped else (first, second)
    if fix.swapped:
        pairs = [(source, target) for target, source in pairs]
        notes.append(f"the matchers' sources are in {second_path}, so that ontology taught")
    found = judge(teacher, learner, pairs, link.reversed() if fix.swapped else link, seed=seed, transport=transport)
    if all(verdict.kind == "untestable" for verdict in found.values()):
        notes.append("no candidate has shared members on both sides, so the agents decided none")
        both = first.vocabulary, second.vocabulary
        if first.index.named_count and second.index.named_count and not len(shared(*both, link)[0]):
            notes.append(
                f"the two ontologies share no individuals with {option('link', link)}; {link_advice(*both)}"
            )
    notes += [f"{path}: {note}" for path, kb in ontologies for note in kb.notes]
    verdicts = tuple(found[pair] for pair in pairs)
    return TestedCandidates(verdicts, tuple(pairs), (teacher.index, learner.index), tuple(notes))


def _on_missing(path: Path, owned: set[str], named: set[str]) -> list[str]:
    """A note if the ontology lacks some of the entities that the matchers name, and an error if it lacks all."""
    if owned.isdisjoint(named):
        raise InputError(f"{path} has none of the matchers' classes and properties, such as {min(named)}")
    if not (absent := named - owned):
        return []
    return [
        f"{path} lacks {len(absent)} of the {len(named)} classes and properties that the matchers name in it, "
        f"such as {min(absent)}"
    ]


def judge(
    first: KnowledgeBase,
    second: KnowledgeBase,
    candidates: Sequence[tuple[str, str]],
    link: Link,
    *,
    seed: int = 0,
    transport: Transport | Carrier = "memory",
) -> dict[tuple[str, str], AgentVerdict]:
    """`first` lists the members of each entity that a candidate names, and `second` measures its own."""
    settings = Settings(link=link, seed=seed)
    syllabus = Syllabus(first, settings)
    syllabus.outline, syllabus.needs_shared = outline_of(first.vocabulary, {iri for iri, _ in candidates}), False
    entries = {entry.iri: entry for entry in reversed(syllabus.outline)}
    # One user holds both ontologies here, so there is nobody to keep the values from.
    syllabus.offer_each([entry.entity for entry in entries.values()], allow_values=True)
    verdicts = dict.fromkeys(candidates, _UNTESTABLE)
    if not syllabus.lessons:
        return verdicts
    *parties, role = introduced(syllabus, second.vocabulary)
    with carrier(transport) as converse:
        converse(*parties)
    assert role.survey is not None
    extents = extents_of(role.survey, second.vocabulary, role.keys.made_from)
    search = ExpressionSearch(extents, Clock(), settings.language, settings.method, settings.parts)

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
                names = [item_name(second.vocabulary, entry.kind, int(item)) for item in against]
                verdicts[source, target] = _verdict(overlap, names, definition(entry.entity) if names else None)
    return verdicts


def _verdict(overlap: Overlap, counterexamples: list[str], definition: str | None) -> AgentVerdict:
    both, missed, extra = overlap.counts
    kind = "refuted" if missed and extra else "broader" if missed else "narrower" if extra else "supported"
    return AgentVerdict(
        kind=kind, jaccard=overlap.jaccard, support=both, counterexamples=counterexamples, definition=definition
    )
