"""The inputs from which an alignment's rows are chosen. survey.json stores them, so a review needs no teacher."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...base.errors import InputError
from ...base.files import read_text
from ...base.records import Record
from ...ontologies.index import Ids, pack, unpack
from ...ontologies.model.plain import from_plain, to_plain
from ...ontologies.model.relations import Entity
from ...ontologies.model.tbox import TBox
from ...ontologies.model.values import value_code
from ...ontologies.vocabulary import Vocabulary
from ..coherence.merge import Schema
from ..correspondences import Comparison
from ..outline import OutlineEntry, outline_of
from ..outline_axioms import unnamed_in
from ..values.told import Told
from .answer_model import AnswerModel
from .candidates import CandidateRow
from .decision_format import DecisionFormat
from .decisions import Decision, applied, latest
from .extents import Extents
from .samples import Samples
from .stale import Releases, Stale, with_successors
from .survey import TeacherSurvey

SURVEY = "survey.json"


def extents_of(survey: TeacherSurvey, learner: Vocabulary, made_from: Mapping[str, Ids] = {}) -> Extents:
    return Extents(survey, learner, partial(value_code, salt=survey.salt), made_from)


class _SurveyFile(Record):
    """An individual is its place in `shared`. Axioms and expressions are as `to_plain` gives them."""

    format: Literal[1] = 1
    outline: list[OutlineEntry]
    axioms: Any
    shared: list[str]
    teacher_iris: list[str]
    members: dict[str, list[list[int]]]
    holders: dict[str, list[int]]
    made_from: dict[str, list[int]]
    withheld: list[str]
    salt: str
    candidates: list[dict[str, Any]]
    values: dict[str, tuple[list[int], list[str], str, str]] = {}  # noqa: RUF012 (Pydantic copies it.)
    """The fields of each `Told`."""
    samples: tuple[list[str], tuple[str, str], list[int]] | None = None
    """The fields of `Samples`."""
    conservative: bool = True
    """A file that does not say is from a release that allowed no new subsumption."""


@dataclass(frozen=True, eq=False)
class Matching:
    extents: Extents
    axioms: TBox
    """The teacher's, as far as the learner knows them."""
    candidates: Sequence[CandidateRow]
    teacher_iris: Sequence[str] = ()
    """The teacher's IRI for each shared individual, in their order, if the learner knows them."""
    conservative: bool = False
    """Whether a row that adds a subsumption is refused."""

    @cached_property
    def teacher(self) -> Schema:
        named = [entry.entity for entry in self.extents.survey.outline]
        return Schema([*named, *unnamed_in(self.axioms)], self.axioms)

    @cached_property
    def decision_format(self) -> DecisionFormat:
        return DecisionFormat(self.extents.survey.outline, self.extents.learner)

    @cached_property
    def learner_entries(self) -> dict[Entity, OutlineEntry]:
        return {entry.entity: entry for entry in outline_of(self.extents.learner)}

    @cached_property
    def answer_model(self) -> AnswerModel:
        return AnswerModel(
            self.candidates, lambda: (self.extents.survey.outline, tuple(self.learner_entries.values()))
        )

    @cached_property
    def releases(self) -> Releases:
        return Releases(self.extents.survey.outline, self.extents.learner)

    def decided(self, decisions: Sequence[Decision]) -> tuple[list[CandidateRow], list[Stale]]:
        """The candidates in the light of the decisions, before any check for coherence; and the stale decisions."""
        standing, stale = self.releases.sorted_out(latest(decisions), self.candidates) if decisions else ({}, [])
        return applied(with_successors(self.answer_model.reweighed(standing), stale), standing), stale

    def links(self) -> list[tuple[str, str]]:
        """Each IRI of a shared individual, with the teacher's, where they differ."""
        theirs = dict(zip(self.extents.survey.shared.tolist(), self.teacher_iris, strict=False))
        ids = self.extents.learner.index.ids
        return sorted((iri, theirs[own]) for iri, own in ids.items() if theirs.get(own, iri) != iri)

    def to_text(self) -> str:
        survey, iris = self.extents.survey, self.extents.learner.index.individuals
        kinds, samples = {entry.iri: entry.kind for entry in survey.outline}, survey.samples

        def places(ids: Ids) -> list[int]:
            return np.searchsorted(survey.shared, ids).tolist()

        def columns(iri: str, items: Ids) -> list[list[int]]:
            firsts, seconds = unpack(items)
            if kinds[iri] == "class":
                return [places(items)]
            return [places(firsts), places(seconds) if kinds[iri] == "property" else seconds.tolist()]

        stored = _SurveyFile.model_construct(
            outline=list(survey.outline),
            axioms=to_plain(self.axioms),
            shared=[iris[individual] for individual in survey.shared.tolist()],
            teacher_iris=list(self.teacher_iris),
            members={iri: columns(iri, items) for iri, items in survey.members.items()},
            holders={iri: places(items) for iri, items in survey.holders.items()},
            made_from={
                iri: places(np.intersect1d(ids, survey.shared)) for iri, ids in self.extents.made_from.items()
            },
            withheld=sorted(survey.withheld),
            salt=survey.salt,
            samples=samples and (sorted(samples.partial), samples.shares, places(samples.in_order)),
            values={
                iri: (places(each.subjects), list(each.texts), each.datatype, each.spelling)
                for iri, each in survey.values.items()
            },
            candidates=[_plain(candidate) for candidate in self.candidates],
            conservative=self.conservative,
        )
        return json.dumps(stored.to_json(), separators=(",", ":")) + "\n"

    @staticmethod
    def read(path: Path, learner: Vocabulary) -> "Matching":
        try:
            return _matching(_SurveyFile.read(json.loads(read_text(path, max_bytes=2**32)), path), learner)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"{path} is damaged, or is for another ontology: {error!r}") from error


def _plain(candidate: CandidateRow) -> dict[str, Any]:
    values = {each.name: getattr(candidate, each.name) for each in fields(candidate)}
    return {name: v if isinstance(v, float) else to_plain(v) for name, v in values.items() if v is not None}


def _matching(stored: _SurveyFile, learner: Vocabulary) -> Matching:
    shared = np.array([learner.index.ids[iri] for iri in stored.shared], np.int64)
    kinds = {entry.iri: entry.kind for entry in stored.outline}

    def items(iri: str, columns: list[list[int]]) -> Ids:
        if kinds[iri] == "class":
            return np.sort(shared[columns[0]])
        return np.sort(pack(shared[columns[0]], shared[columns[1]] if kinds[iri] == "property" else columns[1]))

    survey = TeacherSurvey(
        tuple(stored.outline),
        np.sort(shared),
        {iri: items(iri, columns) for iri, columns in stored.members.items()},
        {iri: np.sort(shared[places]) for iri, places in stored.holders.items()},
        frozenset(stored.withheld),
        stored.salt,
        samples=stored.samples
        and Samples(frozenset(stored.samples[0]), stored.samples[1], shared[stored.samples[2]]),
        values={iri: Told.of(shared[places], *rest) for iri, (places, *rest) in stored.values.items()},  # pyright: ignore[reportArgumentType]
    )
    values: list[dict[str, Any]] = [{name: from_plain(v) for name, v in each.items()} for each in stored.candidates]
    candidates = [CandidateRow(comparison=Comparison(each.pop("comparison")), **each) for each in values]
    made_from = {iri: shared[places] for iri, places in stored.made_from.items()}
    teacher_iris = [stored.teacher_iris[place] for place in np.argsort(shared)] if stored.teacher_iris else []
    extents = extents_of(survey, learner, made_from)
    return Matching(extents, from_plain(stored.axioms), candidates, teacher_iris, stored.conservative)
