"""Many dialogues at once on one Prosody, each compared with what it gives alone.

    python benchmarks/concurrency.py [PAIRS] [--open]

Each agent is a process with its own account. They are forked once the ontologies are loaded, and none speaks
until all have logged in. `--open` leaves out the private meeting, which shows what that costs.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from ostend.agents import Settings, Syllabus
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.sessions import learner_session, teacher_session
from ostend.agents.xmpp.behaviour import Setup
from ostend.agents.xmpp.folders import peer_folder
from ostend.agents.xmpp.keys import Keyring
from ostend.agents.xmpp.limits import Timeouts
from ostend.agents.xmpp.runner import run_forever, run_once
from ostend.ontologies.knowledge_base import KnowledgeBase, load
from support.agents import DIETICIAN, OWNER, result, transcript, until, without_secrets
from support.prosody import Prosody

FORK = multiprocessing.get_context("fork")
TIMEOUTS = Timeouts(server=300)
SETTINGS = Settings(open_names="--open" in sys.argv)

Notify = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Dialogue:
    teacher: KnowledgeBase
    learner: KnowledgeBase
    teacher_seed: int
    learner_seed: int

    def syllabus(self) -> Syllabus:
        return Syllabus(self.teacher, replace(SETTINGS, seed=self.teacher_seed)).offer("HighQuality")

    def alone(self, out: Path) -> tuple[Any, Any]:
        with (
            teacher_session(self.teacher, self.syllabus(), None) as teacher,
            learner_session(self.learner, replace(SETTINGS, seed=self.learner_seed), out) as learner,
        ):
            converse_in_memory(teacher.party, learner.party)
            learner.finish()
        return record(out)

    def teach(self, server: Prosody, jid: str, peer: str, notify: Notify) -> None:
        keys = Keyring(jid, server.folder / "keys")
        setup = Setup("teacher", lambda _, folder: teacher_session(self.teacher, self.syllabus(), folder), keys)
        run_once(replace(setup, timeouts=TIMEOUTS, notify=notify), server.account(jid), [peer], None)

    def learn(
        self, how: Callable[..., None], server: Prosody, jid: str, peers: list[str], out: Path, notify: Notify
    ) -> None:
        settings, keys = replace(SETTINGS, seed=self.learner_seed), Keyring(jid, server.folder / "keys")
        setup = Setup("learner", lambda _, folder: learner_session(self.learner, settings, folder), keys)
        how(replace(setup, timeouts=TIMEOUTS, notify=notify), server.account(jid), peers, out)


def record(folder: Path) -> tuple[Any, Any]:
    return without_secrets(transcript(folder)), result(folder)


def after(barrier: Barrier, agent: Callable[[Notify], None]) -> None:
    barriers = [barrier]

    def wait_at_first_login(notice: str) -> None:
        if notice.startswith("Logged in") and barriers:
            barriers.pop().wait(TIMEOUTS.server)

    agent(wait_at_first_login)


@contextmanager
def together(jobs: list[Callable[[Notify], None]]) -> Iterator[list[Any]]:
    barrier = FORK.Barrier(len(jobs))
    processes = [FORK.Process(target=after, args=(barrier, job)) for job in jobs]
    for process in processes:
        process.start()
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.join()


def separate_pairs(server: Prosody, dialogues: list[Dialogue], out: Path) -> list[Path]:
    jobs, folders = [], [out / str(number) for number in range(len(dialogues))]
    for dialogue, folder in zip(dialogues, folders, strict=True):
        teacher, learner = server.register("teacher"), server.register("learner")
        jobs.append(partial(dialogue.teach, server, teacher, learner))
        jobs.append(partial(dialogue.learn, run_once, server, learner, [teacher], folder))
    with together(jobs) as processes:
        for process in processes:
            process.join()
            assert process.exitcode == 0
    return folders


def one_learner(server: Prosody, dialogues: list[Dialogue], out: Path) -> list[Path]:
    learner, teachers = server.register("learner"), [server.register("teacher") for _ in dialogues]
    jobs = [partial(each.teach, server, jid, learner) for each, jid in zip(dialogues, teachers, strict=True)]
    with together([*jobs, partial(dialogues[0].learn, run_forever, server, learner, teachers, out)]) as processes:
        for process in processes[:-1]:
            process.join()
            assert process.exitcode == 0
        folders = [next(peer_folder(out, teacher).iterdir()) for teacher in teachers]
        until(lambda: all((folder / "result.json").exists() for folder in folders))
    return folders


def most_at_once(folders: list[Path]) -> int:
    """A conversation is open from when its thread is stored until its result is."""
    spans = [
        [(folder / name).stat().st_mtime for name in ("conversation.json", "result.json")] for folder in folders
    ]
    return max(sum(start <= moment <= end for start, end in spans) for moment, _ in spans)


def main() -> None:
    count = next((int(each) for each in sys.argv[1:] if each != "--open"), 50)
    owner, dietician = load(OWNER), load(DIETICIAN)
    directions = ((owner, dietician), (dietician, owner))
    setups = {
        f"{count} pairs, {2 * count} processes": (
            separate_pairs,
            [Dialogue(*directions[seed % 2], seed, seed) for seed in range(count)],
        ),
        f"{count} teachers, one staying learner": (
            one_learner,
            [Dialogue(owner, dietician, seed, 0) for seed in range(count)],
        ),
    }
    print("| Restaurant dialogues | Open at once | Same as alone | Messages | Seconds | One by one, in memory |")
    print("|---|---|---|---|---|---|")
    for name, (run, dialogues) in setups.items():
        with tempfile.TemporaryDirectory() as temporary, Prosody(Path(temporary, "server")) as server:
            began = time.monotonic()
            alone = [each.alone(Path(temporary, "alone", str(number))) for number, each in enumerate(dialogues)]
            in_memory, began = time.monotonic() - began, time.monotonic()
            folders = run(server, dialogues, Path(temporary, "together"))
            seconds = time.monotonic() - began
            same = sum(record(folder) == expected for folder, expected in zip(folders, alone, strict=True))
            messages = sum(len(transcript(folder)) for folder in folders)
            figures = (most_at_once(folders), f"{same} of {count}", messages, f"{seconds:.1f}", f"{in_memory:.1f}")
            print(f"| {name} | {' | '.join(map(str, figures))} |", flush=True)


if __name__ == "__main__":
    main()
