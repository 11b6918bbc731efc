"""Deciding which of the teacher's individuals is which of the learner's."""

from .individual_keys import Keys
from .modes import Link, joined_links, keys, link_advice, parse_link, resolved, shared

__all__ = [
    "Keys",
    "Link",
    "joined_links",
    "keys",
    "link_advice",
    "parse_link",
    "resolved",
    "shared",
]
