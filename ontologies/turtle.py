"""Turtle for people to read, with blank nodes and lists written in place.

rdflib's writer is slow and rounds doubles to seven digits, and pyoxigraph's gives every blank node a label.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import groupby

from .model.iris import FIRST, NIL, REST, TYPE, is_blank, legal_iri
from .model.literals import STRING, Literal
from .reading.triples import Statement, Term, quoted_literal

# Narrower than Turtle allows, for the sake of older parsers.
PREFIX = r"([A-Za-z][A-Za-z0-9]*)?"
_LOCAL_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)


def turtle(graph: Iterable[Statement], namespaces: Mapping[str, str], first: str) -> str:
    """Only the prefixes that are used are declared. No blank node may lead back to itself."""
    statements: dict[str, list[tuple[str, Term]]] = defaultdict(list)
    for subject, predicate, object_ in dict.fromkeys(graph):
        statements[subject].append((predicate, object_))
    usable = sorted((p, iri) for p, iri in namespaces.items() if re.fullmatch(PREFIX, p) and iri == legal_iri(iri))
    uses = Counter(o for own in statements.values() for _, o in own if isinstance(o, str) and is_blank(o))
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
        if uses.get(value) != 1:
            return name(value)
        items, cell = [], value
        while uses.get(cell) == 1 and (parts := dict(statements[cell])).keys() == {FIRST, REST}:
            items.append(parts[FIRST])
            cell = str(parts[REST])
        if cell == NIL:
            return f"( {' '.join(term(item, indent) for item in items)} )"
        return f"[ {described(value, indent + '    ')} ]"

    def described(subject: str, indent: str) -> str:
        lines = []
        pairs = sorted(statements[subject], key=lambda pair: (pair[0] != TYPE, pair[0]))
        for predicate, group in groupby(pairs, key=lambda pair: pair[0]):
            objects = f",\n{indent}    ".join(sorted(term(value, indent) for _, value in group))
            lines.append(f"{'a' if predicate == TYPE else name(predicate)} {objects}")
        return f" ;\n{indent}".join(lines)

    subjects = sorted((s for s in statements if uses.get(s) != 1), key=lambda s: (s != first, is_blank(s), s))
    blocks = [f"{'[]' if is_blank(s) and s not in uses else name(s)} {described(s, '    ')} .\n" for s in subjects]
    return "\n".join(["".join(f"@prefix {p}: <{iri}> .\n" for p, iri in sorted(used.items())), *blocks])
