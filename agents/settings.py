"""What a user can set about a dialogue."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from ..alignments.links import parse_link
from ..base.errors import InputError
from ..learner.fits import Language, Method

Transport = Literal["xmpp", "memory"]
Questions = Literal["committee", "random"]
Openings = Literal["chosen", "random"]

DEFAULT_THRESHOLD = 0.05
MAX_ROUNDS = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """`link` and `seed` concern both agents, `examples` the teacher, and the rest the learner."""

    link: str | Path = "iri"
    seed: int = 0
    examples: Openings = "chosen"
    method: Method = "default"
    language: Language = "full"
    questions: Questions = "committee"
    threshold: float | None = None
    """None means 0.05 for one class, and 0 for an alignment."""
    max_labels: int | None = None
    """For each class."""
    max_rounds: int = 100
    time_limit: float | None = None
    """Seconds for the whole dialogue, after loading."""

    def __post_init__(self) -> None:
        choices = {"examples": Openings, "method": Method, "language": Language, "questions": Questions}
        for name, allowed in choices.items():
            if getattr(self, name) not in get_args(allowed):
                raise InputError(
                    f"{name} must be one of {', '.join(get_args(allowed))}, not {getattr(self, name)!r}"
                )
        if self.seed < 0:
            raise InputError(f"the seed must be 0 or more, not {self.seed}")
        if self.threshold is not None and not 0 <= self.threshold < 1:
            raise InputError(f"the threshold must be at least 0 and less than 1, not {self.threshold}")
        if self.max_labels is not None and self.max_labels < 1:
            raise InputError(f"the label budget must be 1 or more, not {self.max_labels}")
        if not 1 <= self.max_rounds <= MAX_ROUNDS:
            raise InputError(f"the cap on rounds must be from 1 to {MAX_ROUNDS}, not {self.max_rounds}")
        if self.time_limit is not None and not 0 < self.time_limit < math.inf:
            raise InputError(f"the time limit must be a positive number of seconds, not {self.time_limit}")

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self) | {"link": str(parse_link(self.link))}
        return {name: value for name, value in fields.items() if name != "seed"}
