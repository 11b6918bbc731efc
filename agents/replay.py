"""Running the learner again against a recorded teacher."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..alignments.links import Link, parse_link
from ..alignments.links.files import LINKS
from ..base.errors import InputError
from ..base.files import reading
from ..base.wording import excerpt
from ..protocols.codec import decode_stored
from ..protocols.errors import PeerFault
from ..runs.folder import TRACE, TRANSCRIPT, read_manifest
from ..runs.inputs import recorded_files, recorded_learner
from ..runs.journal import MAX_JOURNAL_BYTES, Journal, read_lines
from ..runs.manifest import Manifest, this_build
from ..runs.memory import recall, with_memory
from ..runs.trace import Trace
from .learner.role import LearnerRole
from .session.party import Divergence, Party
from .session.shared import MeetingFile
from .settings import Settings

_REPLAYABLE = ("teach", "align", "agent learner")


def replay(run: Path, learner: Sequence[Path] = (), links: Path | None = None, *, load_parts: bool = False) -> int:
    """Check every message of a run, and give their number. Raises Divergence at the first that does not match.

    `learner` and `links` stand in for the recorded files, if those have moved or a changed ontology is to be tried.
    A run may come from anybody, so the Python modules that it names as parts are imported only with `load_parts`.
    """
    manifest = read_manifest(run)
    if manifest.command == "society":
        raise InputError("a society is not replayed; the same file and seed give the same run")
    if (command := manifest.command) not in _REPLAYABLE:
        raise InputError(
            f"{run} holds a run of `ostend {command}`; a replay needs the learner's side of a dialogue"
        )
    try:
        stored = manifest.settings
        given = {name: stored[name] for name in Settings.__dataclass_fields__ if name in stored}
        parts = [*given.get("proposers", ()), given.get("selector", ""), given.get("questions", "")]
        if not load_parts and (own := [part for part in parts if ":" in part]):
            raise InputError(f"the run used the code in {excerpt(own[0])}; to import and run it, add --load-parts")
        settings = replace(Settings(**given, seed=manifest.seed), link=recorded_link(run, manifest, links))
        aligning = stored["aligning"]
    except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{run / 'run.json'} is damaged: {error!r}") from error
    with reading(run / TRANSCRIPT, MAX_JOURNAL_BYTES):
        lines = (run / TRANSCRIPT).read_text(encoding="utf-8-sig").rstrip().splitlines()
    kb = with_memory(recorded_learner(manifest, learner), run)
    trace = Trace(kb.vocabulary, Journal(lines=read_lines(run / TRACE)))
    role = LearnerRole(
        kb.vocabulary,
        settings,
        trace,
        aligning=aligning,
        meeting_file=MeetingFile(run),
        recalled=recall(kb),
        ontology=kb.ontology_iris[0],
    )
    try:
        # A learner on its own gives up waiting for `done` if the teacher has gone, and is finished without it.
        _check(Party(role), lines, needs_done=command != "agent learner")
    except Divergence as divergence:
        if manifest.builds == [this_build()]:
            raise
        raise InputError(f"{other_version(manifest)}, so the run cannot be replayed: {divergence}") from None
    return len(lines)


def other_version(manifest: Manifest) -> str:
    """Empty if this very code made the whole run."""
    made_by = excerpt(" and ".join(manifest.builds))
    return (
        ""
        if made_by == this_build()
        else f"another version made this run (ostend {made_by}; this is {this_build()})"
    )


def _check(party: Party, lines: Sequence[str], *, needs_done: bool) -> None:
    numbers = list(map(_number, lines))
    due = next((due for due, number in enumerate(numbers) if number not in (due, None)), len(lines))
    party.replay(lines[:due])
    if due < len(lines):
        found, place = numbers[due] or 0, f"line {due + 1} of the transcript"
        if found > due and due not in numbers:
            raise Divergence(f"message {due} is missing: {place} holds message {found}")
        raise Divergence(f"message {found} is out of turn: {place} should hold message {due}")
    if not (party.closed if needs_done else party.finished):
        raise Divergence(f"message {due} is missing: the transcript ends before the dialogue does")


def _number(line: str) -> int | None:
    """None for a damaged line, which the party reports when it gets there."""
    try:
        return decode_stored(line).seq
    except PeerFault:
        return None


def recorded_link(run: Path, manifest: Manifest, links: Path | None = None) -> Link:
    stored = manifest.settings
    # Two agents find their links at the meeting, which a replay repeats.
    if stored["link"] == "file" or (stored["link"] == "auto" and manifest.command != "agent learner"):
        path = links or (run / LINKS if stored["link"] == "auto" else recorded_files(manifest, "links")[0])
        return Link("file", path=path.absolute(), swapped=stored["links_swapped"])
    if links is not None:
        raise InputError(f"--links replaces a file of links, and this run used --link {stored['link']}")
    return parse_link(stored["link"])
