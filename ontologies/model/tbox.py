"""The stated axioms about classes and properties."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .concepts import Concept, Role
from .literals import DataRange
from .relations import DataProperty


@dataclass(frozen=True)
class Definition:
    """What a learned class is equivalent to, and what is recorded about it."""

    concept: Concept
    label: str = ""
    annotations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Texts to keep with the class. `teacher` is written as `urn:ostend:annotation#teacher`."""


@dataclass(frozen=True)
class TBox:
    """Each field is in an order that does not depend on how the file was written."""

    inclusions: tuple[tuple[Concept, Concept], ...] = ()
    """C ⊑ D, in normal form. An equivalence is two of them, a domain is ∃r.⊤ ⊑ D, and a range is ∃r⁻.⊤ ⊑ D."""
    role_inclusions: tuple[tuple[tuple[Role, ...], Role], ...] = ()
    """r₁ ∘ … ∘ rₙ ⊑ s. A symmetric property is r⁻ ⊑ r, and a transitive one is r ∘ r ⊑ r."""
    data_inclusions: tuple[tuple[str, str], ...] = ()
    disjoint: tuple[tuple[Concept, ...], ...] = ()
    functional: tuple[Role | DataProperty, ...] = ()
    """An inverse functional property is here as its inverse."""
    data_ranges: tuple[tuple[str, DataRange], ...] = ()

    @cached_property
    def subroles(self) -> list[tuple[Role, Role]]:
        """Inverse, symmetric and equivalent properties are among them."""
        return [(steps[0], head) for steps, head in self.role_inclusions if len(steps) == 1]

    @cached_property
    def transitive(self) -> set[str]:
        return {head.iri for steps, head in self.role_inclusions if steps == (head, head)}

    @cached_property
    def chains(self) -> list[tuple[tuple[Role, ...], str]]:
        """The other chains, each with the property that it implies."""
        return [
            (tuple(step.inverted() for step in reversed(steps)) if head.inverse else steps, head.iri)
            for steps, head in self.role_inclusions
            if len(steps) > 1 and steps != (head, head)
        ]
