"""The transport with no server."""

from typing import Any

from ..ontologies.vocabulary import Vocabulary
from .learner.role import LearnerRole
from .session.party import Party
from .teacher.role import TeacherRole
from .teacher.syllabus import Syllabus


def introduced(syllabus: Syllabus, learner: Vocabulary, **for_learner: Any) -> tuple[Party, Party, LearnerRole]:
    """A teacher and a learner that have met directly and store nothing, and the learner's role."""
    met = syllabus.meet(learner)
    role = LearnerRole(learner, syllabus.settings, met=met, **for_learner)
    return Party(TeacherRole(syllabus, met=met)), Party(role), role


def converse_in_memory(teacher: Party, learner: Party) -> None:
    rejoin(teacher, learner)
    while not learner.closed:
        _exchange(teacher, learner)


def rejoin(teacher: Party, learner: Party) -> None:
    """Resume both sides, and complete any restart here. A transport would take a finished side to be done."""
    teacher.begin(peer_waits=True)
    learner.begin(peer_waits=True)
    while teacher.restarting or learner.restarting or teacher.finished != learner.finished:
        _exchange(teacher, learner)


def _exchange(teacher: Party, learner: Party) -> None:
    # After a resume either side may be the one that is ahead; the other ignores what it has heard before.
    for speaker, listener in ((teacher, learner), (learner, teacher)):
        if speaker.last_sent is not None:
            listener.receive(speaker.last_sent)
