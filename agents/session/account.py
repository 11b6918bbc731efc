"""disclosed.json, kept up with the transcript, so that it is true however the process ends."""

from collections.abc import Iterable

from ...base.files import write_atomically
from ...protocols.states import Conversation
from ...runs.folder import TRANSCRIPT, RunFolder, to_json
from ...runs.journal import Journal
from ...runs.schema import DisclosureFile

ACCOUNT = "disclosed.json"


class AccountedTranscript(Journal):
    """The account is written before each message is recorded, and a message is recorded before it is sent."""

    def __init__(self, folder: RunFolder) -> None:
        super().__init__(folder.path and folder.path / TRANSCRIPT)
        self.conversation = Conversation()
        """The party's, once there is one."""
        self._account = folder.path / ACCOUNT if folder.path and folder.result is None else None
        self._written = ""

    def append(self, lines: Iterable[str]) -> None:
        self.write_account(durable=False)  # The transcript does not wait for the disk either.
        super().append(lines)

    def write_account(self, *, durable: bool = True) -> None:
        if self._account is None or not self.conversation.next_seq:
            return
        text = to_json(DisclosureFile.of(self.conversation).to_json())
        if durable or text != self._written:
            write_atomically(self._account, text, durable=durable)
            self._written = text
