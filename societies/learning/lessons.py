"""A lesson between two agents of a society, held by the roles of `teach`."""

from urllib.parse import quote

from ...agents.in_memory import introduced
from ...agents.settings import Settings
from ...agents.teacher.syllabus import Syllabus
from ...ontologies.index import Ids
from ...ontologies.model.concepts import Concept
from ...ontologies.vocabulary import Vocabulary
from .trust import Labelling


def word_iri(word: str) -> str:
    return f"urn:ostend:word#{quote(word, safe='')}"


class WordLesson:
    """As in `teach`, the two agents find their shared individuals directly, and then only messages pass."""

    def __init__(self, word: str, members: Ids, teacher: Vocabulary, pupil: Vocabulary, settings: Settings) -> None:
        syllabus = Syllabus(teacher, settings).offer_members(word_iri(word), members)
        self.teacher, self.pupil, self._role = introduced(syllabus, pupil, aligning=False)
        self.teacher.begin()
        self.pupil.begin()

    def learned(self) -> tuple[Concept, Labelling, int] | None:
        """The definition, its labels, and how many of them were given outright. None if no member was shared."""
        (finding,) = self._role.findings()
        if finding.status == "unshared" or not isinstance(finding.expression, Concept):
            return None
        evidence = finding.evidence
        labels = dict.fromkeys(evidence.negatives.tolist(), False) | dict.fromkeys(
            evidence.positives.tolist(), True
        )
        return finding.expression, labels, finding.labels
