"""The one place where reading an ontology can open a connection. It runs only when the user asks for it."""

import time

from ...base.errors import InputError
from .limits import MAX_DOWNLOAD_BYTES

_SILENCE_SECONDS, _TOTAL_SECONDS = 30, 600


def download(address: str, accepted: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    deadline, content = time.monotonic() + _TOTAL_SECONDS, bytearray()
    try:
        with urlopen(Request(address, headers={"Accept": accepted}), timeout=_SILENCE_SECONDS) as response:
            expected = getattr(response, "length", None) or 0
            while expected <= MAX_DOWNLOAD_BYTES and (chunk := response.read1(2**20)):
                content += chunk
                expected = max(expected, len(content))
                if time.monotonic() > deadline:
                    raise TimeoutError(f"it takes more than {_TOTAL_SECONDS} s")
        if expected > MAX_DOWNLOAD_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_DOWNLOAD_BYTES // 2**20} MiB")
        if len(content) < expected:
            raise ValueError("the connection closed early")
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot fetch {address}: {getattr(error, 'reason', error)}") from error
    return bytes(content)
