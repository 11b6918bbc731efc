"""Where each conversation is kept, and the file that ties a run folder to its peer and thread."""

import hashlib
from pathlib import Path
from urllib.parse import quote

from ...base.errors import InputError
from ...base.options import option
from ...base.records import Record
from ...runs.folder import FORMAT, read_record, write_record

CONVERSATION_FILE = "conversation.json"


class _ConversationFile(Record):
    format: int = FORMAT
    peer: str
    thread: str


def peer_folder(out: Path, peer: str) -> Path:
    """A JID always has an @, so the name is never `..`; a long one is cut and told apart by its hash."""
    name = quote(peer, safe="@")
    return out / (name if len(name) <= 120 else f"{name[:100]}-{_digest(peer)}")


def thread_folder(out: Path, peer: str, thread: str) -> Path:
    """The peer may have chosen the thread, so only its hash goes into the path."""
    return peer_folder(out, peer) / _digest(thread)


def stored_thread(folder: Path | None, peer: str) -> str | None:
    if folder is None or not (folder / CONVERSATION_FILE).exists():
        return None
    stored = read_record(_ConversationFile, folder / CONVERSATION_FILE)
    if stored.peer != peer:
        raise InputError(f"{folder} holds a conversation with {stored.peer}; choose another {option('out')} folder")
    return stored.thread


def store_thread(folder: Path | None, peer: str, thread: str) -> None:
    if folder is not None:
        write_record(folder / CONVERSATION_FILE, _ConversationFile(peer=peer, thread=thread))


def unfinished_threads(out: Path, peer: str, limit: int) -> list[str]:
    """Of the latest conversations with the peer that have no result."""
    files = peer_folder(out, peer).glob(f"*/{CONVERSATION_FILE}")
    unfinished = [file for file in files if not file.with_name("result.json").exists()]
    unfinished.sort(key=lambda file: file.stat().st_mtime, reverse=True)
    return [read_record(_ConversationFile, file).thread for file in unfinished[:limit]]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
