"""One side of a lesson between two members of a society, held by the roles of `teach`."""

from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

from ...agents.learner.role import LearnerRole
from ...agents.session.party import Party
from ...agents.session.shared import Met, SharedNames
from ...agents.settings import Settings
from ...agents.teacher.role import TeacherRole
from ...agents.teacher.syllabus import Syllabus
from ...alignments.links import Keys
from ...ontologies.index import Ids
from ...ontologies.model.concepts import Concept
from ..seat import Seat
from .trust import Labelling


def word_iri(word: str) -> str:
    return f"urn:ostend:word#{quote(word, safe='')}"


@dataclass(frozen=True, slots=True)
class WordLesson:
    """The two members have met already, so each side is told the individuals that they share."""

    party: Party
    _pupil: LearnerRole | None = None

    @classmethod
    def given(cls, word: str, members: Ids, shared: SharedNames, seat: Seat, game: int) -> Self:
        syllabus = Syllabus(seat.view.vocabulary, _settings(seat, game)).offer_members(word_iri(word), members)
        (party := Party(TeacherRole(syllabus, met=_met(shared)))).begin()
        return cls(party)

    @classmethod
    def taken(cls, shared: SharedNames, seat: Seat, game: int) -> Self:
        role = LearnerRole(seat.view.vocabulary, _settings(seat, game), met=_met(shared), aligning=False)
        (party := Party(role)).begin()
        return cls(party, role)

    def learned(self) -> tuple[Concept, Labelling, int] | None:
        """The pupil's definition, its labels, and how many of them were given outright.

        None on the teacher's side, and if no member was shared.
        """
        if self._pupil is None:
            return None
        (finding,) = self._pupil.findings()
        if finding.status == "unshared" or not isinstance(finding.expression, Concept):
            return None
        evidence = finding.evidence
        labels = dict.fromkeys(evidence.negatives.tolist(), False) | dict.fromkeys(
            evidence.positives.tolist(), True
        )
        return finding.expression, labels, finding.labels


def _settings(seat: Seat, game: int) -> Settings:
    return replace(seat.settings, seed=seat.seed * 2**32 + game)


def _met(shared: SharedNames) -> Met:
    """A role reads only its own side of a meeting."""
    return Met(shared, shared, Keys(zip(shared.names, shared.ids.tolist(), strict=True)))
