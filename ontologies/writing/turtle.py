"""Turtle for people to read, with blank nodes and lists written in place.

rdflib's writer is slow and rounds doubles to seven digits, and pyoxigraph's gives every blank node a label.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from ..model.iris import FIRST, NIL, REST, TYPE, is_blank, legal_iri
from ..model.literals import STRING, Literal
from ..reading.triples import Statement, Term, quoted_literal

# Narrower than Turtle allows, for the sake of older parsers.
_PREFIX = re.compile(r"([A-Za-z][A-Za-z0-9]*)?")
_LOCAL_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_MAX_DEPTH = 100
"""Blank nodes that lie deeper get labels, since this writer and most parsers recurse."""

Subjects = Mapping[str, Mapping[str, list[Term]]]
"""The objects of each subject and predicate."""


def turtle(graph: Iterable[Statement], namespaces: Mapping[str, str], first: str) -> str:
    """The subject `first` leads. Only the prefixes that are used are declared."""
    subjects: Subjects = defaultdict(lambda: defaultdict(list))
    uses: Counter[Term] = Counter()
    for subject, predicate, object_ in graph:
        subjects[subject][predicate].append(object_)
        if isinstance(object_, str) and is_blank(object_):
            uses[object_] += 1
    in_place, cells = _nesting(subjects, {node for node, count in uses.items() if count == 1})
    usable = sorted((p, iri) for p, iri in namespaces.items() if _PREFIX.fullmatch(p) and iri == legal_iri(iri))
    used: dict[str, str] = {}

    @cache
    def name(iri: str) -> str:
        for prefix, namespace in usable:
            if iri.startswith(namespace) and _LOCAL_NAME.fullmatch(iri, len(namespace)):
                used[prefix] = namespace
                return f"{prefix}:{iri[len(namespace) :]}"
        return iri if is_blank(iri) else f"<{iri}>"

    def term(value: Term, indent: str) -> str:
        if isinstance(value, Literal):
            text = quoted_literal(value)
            if value.language:
                return text
            return text.rpartition("^^")[0] + ("" if value.datatype == STRING else f"^^{name(value.datatype)}")
        if value not in in_place:
            return name(value)
        if value not in cells:
            return f"[ {described(value, indent + '    ')} ]"
        items = []
        while value != NIL:
            cell = subjects[str(value)]
            items.append(term(cell[FIRST][0], indent))
            value = cell[REST][0]
        return f"( {' '.join(items)} )"

    def described(subject: str, indent: str) -> str:
        lines, objects = [], subjects[subject]
        for predicate in sorted(objects, key=lambda iri: (iri != TYPE, iri)):
            texts = f",\n{indent}    ".join(sorted(term(value, indent) for value in set(objects[predicate])))
            lines.append(f"{'a' if predicate == TYPE else name(predicate)} {texts}")
        return f" ;\n{indent}".join(lines)

    tops = sorted(subjects.keys() - in_place, key=lambda subject: (subject != first, is_blank(subject), subject))
    blocks = [f"{'[]' if is_blank(s) and s not in uses else name(s)} {described(s, '    ')} .\n" for s in tops]
    return "\n".join(["".join(f"@prefix {p}: <{iri}> .\n" for p, iri in sorted(used.items())), *blocks])


def _nesting(subjects: Subjects, used_once: set[Term]) -> tuple[set[Term], set[Term]]:
    """The blank nodes to write in place, which leaves out those in a cycle, and the cells of well-formed lists."""
    rests = {
        node: objects[REST][0]
        for node in used_once
        if (objects := subjects.get(str(node), {})).keys() == {FIRST, REST}
        and len(objects[FIRST]) == len(objects[REST]) == 1
    }
    previous, cells = {rest: cell for cell, rest in rests.items()}, set()
    for cell in (last for last, rest in rests.items() if rest == NIL):
        while cell is not None:
            cells.add(cell)
            cell = previous.get(cell)
    in_place: set[Term] = set()
    pending = [(subject, 0) for subject in subjects if subject not in used_once] if used_once else []
    while pending:
        subject, depth = pending.pop()
        for predicate, objects in subjects.get(subject, {}).items():
            inner = depth if predicate == REST and subject in cells else depth + 1
            if inner <= _MAX_DEPTH:
                in_place.update(nested := used_once.intersection(objects))
                pending += ((str(node), inner) for node in nested)
    return in_place, cells
