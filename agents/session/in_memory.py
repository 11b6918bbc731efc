"""The transport with no server."""

from .party import Party


def converse_in_memory(teacher: Party, learner: Party) -> None:
    teacher.begin()
    learner.begin()
    while not learner.closed:
        # After a resume either side may be the one that is ahead; the other ignores what it has heard before.
        for speaker, listener in ((teacher, learner), (learner, teacher)):
            if speaker.last_sent is not None:
                listener.receive(speaker.last_sent)
