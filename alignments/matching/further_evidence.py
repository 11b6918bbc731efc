"""The parts of the evidence that a user asks for: embeddings, background ontologies and the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...base import plugins
from ...base.embeddings import embedder
from ...base.errors import InputError
from ...ontologies.knowledge_base import KnowledgeBase
from ..outline import outline_of
from .evidence import Evidence
from .evidence.background import Background
from .evidence.meanings import Meanings
from .evidence.names import Names
from .pairs import MakePart


@dataclass(frozen=True)
class FurtherEvidence:
    embeddings: bool | str = False
    """True for the default model, or another's name or folder."""
    background: Sequence[KnowledgeBase] = ()
    own: Sequence[type[Evidence] | str] = ()
    """Subclasses of `Evidence`, or their names as `module:Name`."""

    def parts(self) -> list[MakePart]:
        """It raises at once for a part that cannot be had. The model is loaded only when it is first used."""
        found: list[MakePart] = [partial(_own_part, _subclass(each)) for each in self.own]
        if self.embeddings:
            found.append(partial(Meanings, embed=embedder(self.embeddings)))
        if self.background:
            third = [entry for kb in self.background for entry in outline_of(kb.vocabulary)]
            found.append(partial(Background, third=third))
        return found

    @property
    def identity(self) -> dict[str, Any]:
        """For run.json, so that a run folder refuses a run with other evidence."""
        given = {"embeddings": self.embeddings, "background": [kb.digest for kb in self.background]}
        given |= plugins.stored_settings({"evidence": list(self.own)}, self.own) if self.own else {}
        return {name: value for name, value in given.items() if value}


def _subclass(part: type[Evidence] | str) -> type[Evidence]:
    found = plugins.load("evidence", part, {})
    if not (isinstance(found, type) and issubclass(found, Evidence)):
        raise InputError(f"{plugins.short_name(part)} is not a subclass of ostend.Evidence")
    return found


def _own_part(kind: type[Evidence], names: Names) -> Evidence:
    return kind(names.teacher, names.learner)
