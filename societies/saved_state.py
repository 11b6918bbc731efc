"""A member's attributes as text for a checkpoint.

Loading a pickle can run any code, and a run folder may come from a stranger. So each pickle is sealed with a key
that stays in the user's state folder, and one that this key did not seal is never loaded.
"""

import io
import pickle
from typing import Any

import cloudpickle
from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock
from platformdirs import user_state_path

from ..base.errors import InputError
from ..base.files import read_text, write_atomically, writing


def sealed(content: bytes) -> str:
    return _key().encrypt(content).decode()


def unsealed(token: str) -> bytes:
    try:
        return _key().decrypt(token)
    except (InvalidToken, TypeError, ValueError):
        raise InputError("its saved state was changed, or sealed by another user or machine") from None


def pickled(member: Any) -> str:
    """All but the seat, which is made anew. References to the member or its seat stay references."""
    places = {id(each): place for place, each in enumerate(_given(member))}

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, obj: Any) -> int | None:
            return places.get(id(obj))

    Pickler(buffer := io.BytesIO()).dump(vars(member))
    return sealed(buffer.getvalue())


def unpickled(member: Any, token: str) -> dict[str, Any]:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, pid: Any) -> Any:
            return _given(member)[pid]

    return Unpickler(io.BytesIO(unsealed(token))).load()


def _given(member: Any) -> tuple[object, ...]:
    return member, member.seat, member.seat.view, member.seat.group


def _key() -> Fernet:
    file = user_state_path("ostend") / "checkpoints.key"
    if not file.exists():
        with writing(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(file.with_suffix(".lock")):
                if not file.exists():
                    write_atomically(file, Fernet.generate_key(), private=True)
    try:
        return Fernet(read_text(file))
    except ValueError:
        raise InputError(f"{file} is damaged; delete it") from None
