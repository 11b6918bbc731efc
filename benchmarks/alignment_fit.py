"""Fits the weights of the evidence for alignments, leaving each family of tasks out in turn."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from alignment_tasks import Pair, Task

from ostend.agents import Settings
from ostend.agents.teacher.syllabus import Syllabus
from ostend.alignments.matching.entity_tables import EntityTable
from ostend.alignments.matching.evidence.meanings import Meanings
from ostend.alignments.matching.extents import Extents
from ostend.alignments.matching.inputs import extents_of
from ostend.alignments.matching.named import NamedMatches
from ostend.alignments.matching.pairs import PairScorer
from ostend.alignments.matching.survey import TeacherSurvey
from ostend.base.embeddings import embedder
from ostend.ontologies.knowledge_base import load

EMBED = embedder()


def extents_for(task: Task) -> Extents:
    """What the learner would hear, without the conversation."""
    learner = load(task.target).vocabulary
    syllabus = Syllabus(load(task.source), Settings(link=task.link)).offer_everything(outline="all", holders=True)
    met, ids = syllabus.meet(learner), np.full(syllabus.index.named_count, -1)
    ids[met.teacher.ids] = met.learner.ids
    lists = (
        {each.iri: items for each in lessons if len(items := each.as_shared(ids).members)}
        for lessons in (syllabus.lessons, syllabus.holders.values())
    )
    return extents_of(TeacherSurvey(syllabus.outline or (), np.unique(met.learner.ids), *lists), learner)


@dataclass
class Problem:
    task: Task
    extents: Extents
    answers: tuple[set[Pair], set[Pair]]
    embeddings: bool

    @cached_property
    def scorer(self) -> PairScorer:
        sides = EntityTable.of_teacher(self.extents), EntityTable.of_learner(self.extents, inverses=True)
        return PairScorer(self.extents, *sides, further=[partial(Meanings, embed=EMBED)] * self.embeddings)

    def match(self) -> NamedMatches:
        return NamedMatches(self.scorer)

    def iris(self, named: NamedMatches) -> list[Pair]:
        pairs, theirs = named.pairs, named.learner
        return [
            (named.teacher.entries[source].iri, "-" * int(theirs.inverted[target]) + theirs.entries[target].iri)
            for source, target in zip(pairs.sources.tolist(), pairs.targets.tolist(), strict=True)
        ]
