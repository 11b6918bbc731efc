"""A lesson between two agents of a society, held by the roles of `teach`."""

from urllib.parse import quote

from ..agents.learner.role import LearnerRole
from ..agents.session.party import Party
from ..agents.settings import Settings
from ..agents.teacher.role import TeacherRole
from ..agents.teacher.syllabus import Syllabus
from ..ontologies.index import Ids
from ..ontologies.model.concepts import Concept
from ..ontologies.vocabulary import Vocabulary
from ..protocols.messages import Message
from .trust import Labels


def word_iri(word: str) -> str:
    return f"urn:ostend:word#{quote(word, safe='')}"


class Teacher:
    def __init__(self, vocabulary: Vocabulary, settings: Settings, word: str, members: Ids) -> None:
        self._party = Party(TeacherRole(Syllabus(vocabulary, settings).offer_members(word_iri(word), members)))

    def begin(self) -> Message:
        self._party.begin()
        assert self._party.last_sent is not None
        return self._party.last_sent

    def receive(self, message: Message) -> Message | None:
        return self._party.receive(message)

    @property
    def closed(self) -> bool:
        return self._party.closed


class Pupil:
    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        self._role = LearnerRole(vocabulary, settings, aligning=False)
        self._party = Party(self._role)
        self._party.begin()

    def receive(self, message: Message) -> Message | None:
        return self._party.receive(message)

    @property
    def closed(self) -> bool:
        return self._party.closed

    def learned(self) -> tuple[Concept, Labels, int] | None:
        """The definition, its labels, and how many of them were given outright. None if no member was shared."""
        (finding,) = self._role.findings()
        if finding.status == "unshared" or not isinstance(finding.expression, Concept):
            return None
        evidence = finding.evidence
        labels = dict.fromkeys(evidence.negatives.tolist(), False) | dict.fromkeys(
            evidence.positives.tolist(), True
        )
        return finding.expression, labels, finding.labels
