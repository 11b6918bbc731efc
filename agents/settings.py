"""What a user can set about a dialogue."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, get_args

from ..alignments.links import Link, parse_link
from ..base import plugins
from ..base.errors import InputError
from ..base.options import option
from ..learner.fits import Language, Method
from ..learner.parts import Parts, Proposer, QuestionStrategy, Selector

Transport = Literal["xmpp", "memory"]
Openings = Literal["chosen", "random"]

DEFAULT_THRESHOLD = 0.05
MAX_ROUNDS = 10_000
AGENTS_MEMBERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """`link` and `seed` concern both agents, `examples` and `members` the teacher, and the rest the learner."""

    link: str | Path | Link | Mapping[str, Any] = "iri"
    seed: int = 0
    examples: Openings = "chosen"
    method: Method = "default"
    language: Language = "full"
    proposers: tuple[str | Proposer, ...] = ()
    """In place of the method's own. A part is a function, `module:name`, or the name of an entry point."""
    selector: str | Selector = "score"
    questions: str | QuestionStrategy = "committee"
    exact: bool = False
    """For `learn`: fit every example, however long the definition gets."""
    threshold: float | None = None
    """None means 0.05 for one class, and the noise found in the data for an alignment."""
    max_labels: int | None = None
    """For each class."""
    max_rounds: int = 100
    time_limit: float | None = None
    """Seconds for the whole dialogue, after loading."""
    revise: bool = False
    """Replace the learner's own definition of the taught class, in a copy, and add no class beside it."""
    open_names: bool = False
    """Name individuals with no meeting first, as simple peers do. The method `paper` does so too."""
    least_shared: int | None = None
    most_shared: int | None = None
    members: int | None = None
    """The most members of one entity that the teacher names. None is 200 in an agent's survey, or else all."""
    return_rows: bool = False
    """Send an alignment's rows back to the teacher."""

    def __post_init__(self) -> None:
        choices = {"examples": Openings, "method": Method, "language": Language}
        for name, allowed in choices.items():
            if getattr(self, name) not in get_args(allowed):
                raise InputError(
                    f"{option(name)} must be one of {', '.join(get_args(allowed))}, not {getattr(self, name)!r}"
                )
        if isinstance(self.proposers, str) or callable(self.proposers):
            object.__setattr__(self, "proposers", (self.proposers,))
        _ = self.parts  # A part that cannot be loaded is an error now, and not in mid-dialogue.
        if self.seed < 0:
            raise InputError(f"{option('seed')} must be 0 or more, not {self.seed}")
        if self.threshold is not None and not 0 <= self.threshold < 1:
            raise InputError(f"{option('threshold')} must be at least 0 and less than 1, not {self.threshold}")
        if self.max_labels is not None and self.max_labels < 1:
            raise InputError(f"{option('max_labels')} must be 1 or more, not {self.max_labels}")
        if self.members is not None and self.members < 1:
            raise InputError(f"{option('members')} must be 1 or more, not {self.members}")
        least, most = self.least_shared, self.most_shared
        bounds = option("least_shared"), option("most_shared")
        if (least or 0) < 0 or (most is not None and most < (least or 0)):
            raise InputError("{} must be 0 or more, and {} at least as many".format(*bounds))
        if self.open_names and (least or most is not None):
            raise InputError(f"{' and '.join(bounds)} need the meeting, which {option('open_names')} leaves out")
        if not 1 <= self.max_rounds <= MAX_ROUNDS:
            raise InputError(f"{option('max_rounds')} must be from 1 to {MAX_ROUNDS}, not {self.max_rounds}")
        if self.time_limit is not None and not 0 < self.time_limit < math.inf:
            raise InputError(f"{option('time_limit')} must be above 0 seconds, not {self.time_limit}")

    @property
    def parts(self) -> Parts:
        return Parts(tuple(self.proposers), self.selector, self.questions)

    def to_json(self, *names: str) -> dict[str, Any]:
        """Those that are named, or all but the seed."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        given["link"] = str(parse_link(self.link))
        stored = {name: given[name] for name in names or given if name != "seed"}
        if "link" in stored and isinstance(self.link, Mapping) and (table := parse_link(self.link).table):
            stored["links"] = hashlib.sha256(
                table.encode()
            ).hexdigest()  # They are in no file that the run records.
        return plugins.stored_settings(stored, map(stored.get, ("proposers", "selector", "questions")))


DEFAULTS = Settings()
