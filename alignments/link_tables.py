"""Writing found links as a table that a person can review, and `--link` can read back."""

import csv
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .sssom import inert

if TYPE_CHECKING:
    from ..linking.found import FoundLink


def link_table(links: Iterable["FoundLink"], answer: str = "") -> str:
    """`answer` fills the column `match`, in which a reviewer writes yes or no."""
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n")
    writer.writerow(("teacher", "learner", "confidence", "match", "made_from", "reasons"))
    for link in links:
        reasons = inert("; ".join(link.reasons))
        writer.writerow((link.teacher, link.learner, link.confidence, answer, " ".join(link.made_from), reasons))
    return table.getvalue()
