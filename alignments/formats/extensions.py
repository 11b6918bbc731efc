"""What ostend records about a correspondence beyond the standard fields, as text for either format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote, unquote

from ..correspondences import Correspondence

EXTENSIONS = "urn:ostend:alignment#"
"""The namespace of these fields, in XML and in OWL."""
# Everything printable but the separators: `,` between items, and SSSOM's `|` and `=`.
_UNESCAPED = "!#$&'()*+/:;?@[]"


def extension_fields(correspondence: Correspondence) -> dict[str, str]:
    fields = {
        "voters": _joined(correspondence.voters),
        "support": "" if correspondence.support is None else str(correspondence.support),
        "precision": _share(correspondence.precision),
        "recall": _share(correspondence.recall),
        "precisionBound": _share(correspondence.precision_bound),
        "recallBound": _share(correspondence.recall_bound),
        "evidence": _joined(correspondence.evidence),
        "counterexamples": _joined(correspondence.counterexamples),
        "closedWorld": "true" if correspondence.closed_world else "",
        "skosOnly": "true" if correspondence.skos_only else "",
    }
    return {name: text for name, text in fields.items() if text}


def with_extension_fields(correspondence: Correspondence, fields: Mapping[str, str]) -> Correspondence:
    if not fields:
        return correspondence
    support = fields.get("support", "")
    return replace(
        correspondence,
        voters=_split(fields.get("voters", "")),
        support=int(support) if support.isdecimal() and len(support) < 19 else None,
        precision=_read_share(fields.get("precision", "")),
        recall=_read_share(fields.get("recall", "")),
        precision_bound=_read_share(fields.get("precisionBound", "")),
        recall_bound=_read_share(fields.get("recallBound", "")),
        evidence=_split(fields.get("evidence", "")),
        counterexamples=_split(fields.get("counterexamples", "")),
        closed_world=fields.get("closedWorld") == "true",
        skos_only=fields.get("skosOnly") == "true",
    )


def _share(share: float | None) -> str:
    return "" if share is None else f"{share:.4f}"


def _read_share(text: str) -> float | None:
    return float(text) if re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", text) else None


@lru_cache(4096)  # Thousands of mappings share a few sets of voters.
def _joined(names: tuple[str, ...]) -> str:
    return ",".join(quote(name, safe=_UNESCAPED, errors="replace") for name in names)


def _split(text: str) -> tuple[str, ...]:
    return tuple(unquote(name) for name in text.split(",") if name)
