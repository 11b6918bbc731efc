"""A teacher and a learner that share nothing but messages, with no server."""

from ostend.agents import Settings, Syllabus
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.learner.role import LearnerRole
from ostend.agents.session.party import Party
from ostend.agents.session.shared import MeetingFile
from ostend.agents.teacher.role import TeacherRole
from ostend.protocols import decode
from ostend.protocols.messages import names_in
from ostend.runs.journal import Journal

PLAIN = Settings()


class Agents:
    """Two agents that each hold one ontology and one folder."""

    def __init__(self, folder, kbs, subject="Cat", teaching=PLAIN, learning=None, *, labels=None, guesses=None):
        self.folders = [folder / "teacher", folder / "learner"]
        for own in self.folders:
            own.mkdir(parents=True, exist_ok=True)
        syllabus = Syllabus(kbs[0], teaching)
        syllabus.offer_everything(**subject) if isinstance(subject, dict) else syllabus.offer(subject)
        files = [MeetingFile(own) for own in self.folders]
        self.teaching = TeacherRole(syllabus, labels, meeting_file=files[0])
        self.learning = LearnerRole(kbs[1].vocabulary, learning or teaching, meeting_file=files[1], ledger=guesses)
        self.teacher = Party(self.teaching, Journal(self.folders[0] / "dialogue.jsonl"))
        self.learner = Party(self.learning, Journal(self.folders[1] / "dialogue.jsonl"))

    def talk(self):
        self.teacher.begin()
        self.learner.begin()
        converse_in_memory(self.teacher, self.learner)
        return self

    def until(self, kind, sender):
        """The first such message, not yet delivered."""
        self.teacher.begin()
        self.learner.begin()
        message = self.teacher.last_sent
        while (message.content.type, message.sender) != (kind, sender):
            message = (self.learner if message.sender == "teacher" else self.teacher).receive(message)
        return message

    def texts(self):
        return [(own / "dialogue.jsonl").read_text() for own in self.folders]

    def named(self):
        return {
            name for text in self.texts() for line in text.splitlines() for name in names_in(decode(line).content)
        }
