"""Where each conversation is kept, and what ties a run folder to its peer and thread."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ...base.errors import InputError
from ...base.files import write_atomically
from ..runs.folder import FORMAT, read_document, to_json
from ..session.party import Party

CONVERSATION_FILE = "conversation.json"


@dataclass(frozen=True, slots=True)
class Seat:
    party: Party
    conclude: Callable[[], None] = lambda: None
    """Writes the result. Called once, when the party has finished."""


Seating = Callable[[str, Path | None], AbstractContextManager[Seat]]
"""Takes a run folder for a conversation with the peer whose JID is given, and holds it until the exit."""


def peer_folder(out: Path, peer: str) -> Path:
    """A JID always has an @, so the name is never `..`; a long one is cut and told apart by its hash."""
    name = quote(peer, safe="@")
    return out / (name if len(name) <= 120 else f"{name[:100]}-{_digest(peer)}")


def thread_folder(out: Path, peer: str, thread: str) -> Path:
    """The peer may have chosen the thread, so only its hash goes into the path."""
    return peer_folder(out, peer) / _digest(thread)


def single_folders(out: Path | None, peers: Sequence[str]) -> dict[str, Path | None]:
    """For an agent that has one conversation with each peer."""
    return {peer: peer_folder(out, peer) if out and len(peers) > 1 else out for peer in peers}


def unfinished_threads(out: Path, peer: str, limit: int) -> list[str]:
    """Of the latest conversations with the peer that have no result."""
    files = peer_folder(out, peer).glob(f"*/{CONVERSATION_FILE}")
    unfinished = [file for file in files if not file.with_name("result.json").exists()]
    unfinished.sort(key=lambda file: file.stat().st_mtime, reverse=True)
    return [str(read_document(file).get("thread")) for file in unfinished[:limit]]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Sitting:
    """One conversation's party and folder. Its methods block, so they are called at the desk."""

    def __init__(self, seating: Seating, peer: str, folder: Path | None, thread: str | None = None) -> None:
        self.peer = peer
        self.folder = folder
        self.thread = thread
        self._seating = seating
        self._held = ExitStack()
        self._seat: Seat | None = None

    def open(self) -> Seat:
        """Take the folder and resume what it holds."""
        if self._seat is None:
            seat = self._held.enter_context(self._seating(self.peer, self.folder))
            if self.folder and (file := self.folder / CONVERSATION_FILE).exists():
                stored = read_document(file)
                if stored.get("peer") != self.peer or not isinstance(stored.get("thread"), str):
                    raise InputError(
                        f"{self.folder} holds a conversation with {stored.get('peer')}; choose another --out folder"
                    )
                self.thread = stored["thread"]
            elif self.thread:
                self.bind(self.thread)
            seat.party.begin()
            self._seat = seat
        return self._seat

    def bind(self, thread: str) -> None:
        self.thread = thread
        if self.folder:
            document = {"format": FORMAT, "peer": self.peer, "thread": thread}
            write_atomically(self.folder / CONVERSATION_FILE, to_json(document))

    def close(self) -> None:
        self._seat = None
        self._held.close()
