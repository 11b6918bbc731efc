"""The state diagram and the JSON Schema in the docs, drawn from the code."""

import json

from .messages import Message
from .states import MOVES, State


def state_diagram() -> str:
    """Mermaid source."""
    moves = [f"{state} --> {after}: {sender} {move}" for (state, sender, move), after in MOVES.items()]
    return "\n    ".join(["stateDiagram-v2", f"[*] --> {State.START}", *moves, f"{State.CLOSED} --> [*]"])


def json_schema() -> str:
    schema = Message.model_json_schema()
    for definition in schema["$defs"].values():
        # The code fills `type` in, but on the wire it is what tells the contents apart.
        definition["required"] = ["type", *definition.get("required", ())]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


if __name__ == "__main__":
    print(json_schema(), end="")
