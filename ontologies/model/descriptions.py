"""What an ontology says of an entity in words, apart from its axioms."""

from dataclasses import dataclass
from typing import Literal

Scope = Literal["label", "exact", "related", "broad", "narrow"]
"""How a name stands to its entity. A broad synonym names something wider, and a narrow one something finer."""
Name = tuple[str, str, Scope]
"""A text, its language and its scope. The language is a primary tag such as "en", or is empty."""


@dataclass(frozen=True, slots=True)
class Description:
    names: tuple[Name, ...] = ()
    """Labels, and then synonyms."""
    definitions: tuple[str, ...] = ()
    """English ones come first, here and in `comments`."""
    comments: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    """The IRIs to use in place of a deprecated entity."""
    is_declared: bool = False
    """Whether the ontology says what kind of entity it is, and does not merely use it."""
    is_concept: bool = False
    """Whether it is a SKOS concept. The index holds that as an individual, and as a class with no members."""
    broader: tuple[str, ...] = ()
    """A concept's broader concepts, which need not subsume it."""
    usual_domains: tuple[str, ...] = ()
    """From schema.org's domainIncludes, which entails nothing."""
    usual_ranges: tuple[str, ...] = ()
