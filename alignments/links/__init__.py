"""Deciding which of the teacher's individuals is which of the learner's."""

from ...linking.values import normalised_value
from ..keys import Keys
from .modes import Link, joined_links, keys, link_advice, parse_link, resolved, shared

__all__ = [
    "Keys",
    "Link",
    "joined_links",
    "keys",
    "link_advice",
    "normalised_value",
    "parse_link",
    "resolved",
    "shared",
]
