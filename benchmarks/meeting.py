"""What the private meeting costs, when half of each side's individuals are shared.

python benchmarks/meeting.py [INDIVIDUALS]...
"""

import sys
import tempfile
import time
import zlib
from pathlib import Path

from ostend.agents import Settings, Syllabus
from ostend.agents.learner.role import LearnerRole
from ostend.agents.session.party import Party
from ostend.agents.teacher.role import TeacherRole
from ostend.ontologies.knowledge_base import KnowledgeBase, load
from ostend.protocols import decode, encode
from ostend.runs.journal import Journal


def ontology(path: Path, numbers: range) -> KnowledgeBase:
    path.write_text("".join(f"<urn:x:{n}> a <urn:{path.stem}:C{n % 5}> .\n" for n in numbers))
    return load(path, cache=False)


def measure(count: int, folder: Path) -> str:
    teacher = ontology(folder / "teacher.ttl", range(count))
    learner = ontology(folder / "learner.ttl", range(count // 2, count // 2 + count))
    syllabus = Syllabus(teacher, Settings()).offer("C0")
    began = time.process_time()
    direct = len(syllabus.meet(learner.vocabulary))
    direct_seconds = time.process_time() - began

    roles = TeacherRole(syllabus), LearnerRole(learner.vocabulary, Settings())
    parties = {role.side: Party(role, Journal(folder / f"{role.side}.jsonl")) for role in roles}
    began, began_wall, size = time.process_time(), time.monotonic(), 0
    for party in parties.values():
        party.begin()
    message = parties["teacher"].last_sent
    while message.content.type != "offer":
        body = encode(message)
        size += len(zlib.compress(body.encode()))
        message = parties[parties[message.sender].peer].receive(decode(body))
    assert len(roles[0].shared) == len(roles[1].shared) == direct
    seconds = f"{time.monotonic() - began_wall:.1f} | {time.process_time() - began:.1f}"
    return f"| {count:,} | {message.seq:,} | {size / 1e6:.2f} | {seconds} | {direct_seconds:.3f} |"


if __name__ == "__main__":
    print("| Individuals a side | Messages | MB, compressed | Seconds | CPU seconds | In one process |")
    print("|---|---|---|---|---|---|")
    for count in map(int, sys.argv[1:] or (1_000, 10_000, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            print(measure(count, Path(folder)), flush=True)
