"""The built-in proposers, and which of them each method runs, in order."""

from .fits import Method
from .problem import Proposer
from .search.complete import by_complete_search
from .search.refinement import by_beam, by_polishing
from .yinyang import by_quick_yinyang, by_yinyang

PROPOSERS: dict[str, Proposer] = {
    "beam": by_beam,
    "yinyang": by_yinyang,
    "quick-yinyang": by_quick_yinyang,
    "complete": by_complete_search,
    "polish": by_polishing,
}
METHODS: dict[Method, tuple[str, ...]] = {
    "default": ("beam", "quick-yinyang", "complete", "polish"),
    "beam": ("beam", "polish"),
    "yinyang": ("yinyang",),
}
