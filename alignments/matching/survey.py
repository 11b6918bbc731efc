"""What a learner has been told of a teacher's ontology."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...ontologies.index import Ids
from ...ontologies.model.tbox import TBox
from ..outline import Outline
from ..values.told import Told
from .samples import Samples


@dataclass(frozen=True, eq=False)
class TeacherSurvey:
    """Individuals are ids in the learner's index, and every array is sorted and has no repeats."""

    outline: Outline
    shared: Ids
    """The individuals that both sides have."""
    members: Mapping[str, Ids] = field(default_factory=dict)
    """All of an entity's members among the shared: individuals, packed pairs, or packed (holder, value code)."""
    holders: Mapping[str, Ids] = field(default_factory=dict)
    """For a data property whose values were not told, the shared individuals that have one."""
    withheld: frozenset[str] = frozenset()
    """The entities whose members a cap on labels kept back."""
    salt: str = ""
    """Of the value codes."""
    axioms: TBox = field(default_factory=TBox)
    """Those that came with the outline."""
    values: Mapping[str, Told] = field(default_factory=dict)
    """The values themselves, where the teacher told them. A table's columns are in its own order."""
    samples: Samples | None = None
    """Which of the lists above hold only the first members, and in which order."""
    is_cut: bool = False
    """Whether the teacher's cap kept back any list. It may not have named the entity."""
