"""Run folders to read back, and commands run in this process."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from ostend.agents import Settings, Syllabus
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.sessions import learner_session, teacher_session
from ostend.cli import main
from ostend.protocols.codec import encode
from ostend.protocols.messages import Message
from ostend.runs.folder import claim

MARKUP = "</script><img src=x onerror=alert(1)><script>alert(2)</script><!--[bold red]"
ESCAPES = "\x1b]0;title\x07\x1b[2J\u202e"


@dataclass
class Printed:
    code: int
    out: str
    err: str

    def is_error(self, code, text):
        return self.code == code and text in self.err and self.err.count("\n") == 1


def command(*arguments, typed=""):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        patch.object(sys, "argv", ["ostend", *map(str, arguments)]),
        patch.object(sys, "stdin", io.StringIO(typed)),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit_:
            return Printed(exit_.code, out.buffer.getvalue().decode(), err.getvalue())


def log(*arguments):
    return command("log", *arguments)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and not file.name.endswith(".lock"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def apart(teacher, learner, subject, folder):
    """Each agent with a folder of its own, as under compose."""
    settings = Settings()
    syllabus = Syllabus(teacher, settings).offer(subject)
    with (
        teacher_session(teacher, syllabus, folder / "teacher") as one,
        learner_session(learner, settings, folder / "learner") as other,
    ):
        converse_in_memory(one.party, other.party)
        one.finish()
        other.finish()
    return folder


def recorded(folder, contents):
    """A teacher's folder, whose transcript has these contents in turn."""
    with claim(folder, "agent teacher", {}, {}, 0) as run:
        sides = ("teacher", "learner")
        run.journal("dialogue.jsonl").append(
            encode(Message.of(n, sides[n % 2], said)) for n, said in enumerate(contents)
        )
    return folder


def rewrite(path, change):
    """Put a file's list of lines through `change`."""
    path.write_text("".join(change(path.read_text("utf-8").splitlines(keepends=True))), "utf-8")


def cut(folder, count):
    """As if the run had stopped after so many messages."""
    (folder / "result.json").unlink()
    rewrite(folder / "dialogue.jsonl", lambda lines: lines[:count])
    if (trace := folder / "trace.jsonl").exists():
        rewrite(trace, lambda lines: _before(lines, count))


def _before(lines, count):
    late = (n for n, line in enumerate(lines) if json.loads(line).get("seq", 0) >= count)
    return lines[: next(late, len(lines))]


def result_of(folder):
    return json.loads((folder / "result.json").read_text("utf-8"))
