"""Messages as JSON text, and how much of it fits in one stanza."""

import json
import re

from pydantic import ValidationError

from .errors import PeerFault
from .messages import MAX_REASON_LENGTH, VERSION, Message, Name

MAX_BODY_BYTES = 256 * 1024
"""A longer body is refused unread."""
PAGE_BYTES = 58_000
"""What the names in one message may take after XML escaping. Some servers drop a stanza of 64 KiB."""
MAX_NAMES_A_PAGE = PAGE_BYTES // 14
"""The shortest name takes 14 bytes."""

_ESCAPING_COST = {'"': 5, "'": 5, "&": 4, "<": 3, ">": 3}


def encode(message: Message) -> str:
    """ASCII only, because XML cannot carry every character."""
    return json.dumps(message.model_dump(), separators=(",", ":"))


def decode(body: str) -> Message:
    if len(body) > MAX_BODY_BYTES:
        raise PeerFault(f"the message is larger than the limit of {MAX_BODY_BYTES} bytes")
    try:
        return Message.model_validate_json(body)
    except ValidationError as error:
        if error.errors(include_input=False)[0]["loc"] == ("version",):
            spoken = f"version {VERSION} of the protocol, and 1 in the open mode"
            raise PeerFault(f"this agent speaks {spoken}; upgrade the older agent") from None
        raise malformed(error) from None


def decode_stored(line: str) -> Message:
    """A line of a transcript. Every message of version 2 means the same in version 3."""
    return decode(re.sub(r'"version"\s*:\s*2\b', f'"version":{VERSION}', line, count=1))


def malformed(error: ValidationError) -> PeerFault:
    fault = error.errors(include_input=False)[0]
    place = ".".join(map(str, fault["loc"])) or "body"
    # The text is escaped and shortened, because it may quote the peer, and will be sent back and displayed.
    reason = f"malformed message: {place}: {fault['msg']}".encode("unicode_escape").decode()
    return PeerFault(reason[:MAX_REASON_LENGTH])


def wire_size(name: Name) -> int:
    text = json.dumps(name)
    return len(text) + 1 + sum(text.count(character) * cost for character, cost in _ESCAPING_COST.items())
