"""OBO, which fastobo maps to OWL. It crashes on comment lines and on instances, so it is given neither."""

import re
from dataclasses import replace

import numpy as np

from ..model.iris import OWL, TYPE
from .triples import Triples

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

_INSTANCE_CLAUSES = {
    b"instance_of": b"property_value: " + TYPE.encode(),
    b"relationship": b"property_value:",
}
"""Clauses of a term that map to the same statements."""


def with_instances_as_terms(content: bytes) -> tuple[bytes, set[str]]:
    """The text for fastobo, line for line, and the ids of the terms in it that stand for instances."""
    lines, instances, in_instance = [], set(), False
    # fastobo takes trailing spaces and a bare CR for text.
    for line in map(bytes.strip, content.splitlines()):
        if line.startswith(b"["):
            in_instance = line.startswith(b"[Instance]")
            line = line.replace(b"[Instance]", b"[Term]", 1)
        elif in_instance:
            tag, _, value = line.partition(b":")
            if tag == b"id" and value:
                instances.add(re.sub(r"\\(.)", r"\1", value.split()[0].decode()))
            elif tag in _INSTANCE_CLAUSES:
                line = _INSTANCE_CLAUSES[tag] + b" " + value.strip()
        lines.append(b"" if line.startswith(b"!") else line)
    return b"\n".join([*lines, b""]), instances


def with_individuals(triples: Triples, instances: set[str]) -> Triples:
    """Turn the terms that have these ids from classes into individuals."""
    ids = triples.valued(OBO_IN_OWL + "id").tolist()
    own = triples.mask([node for node, position in ids if triples.literals[position].lexical in instances])
    links, values = triples.links, triples.values
    declarations = own[links[:, 0]] & triples.named(TYPE)[links[:, 1]] & triples.named(OWL + "Class")[links[:, 2]]
    # On an individual these would count as facts, and be learned from.
    bookkeeping = own[values[:, 0]] & triples.named(OBO_IN_OWL + "id", OBO_IN_OWL + "hasOBONamespace")[values[:, 1]]
    kept = replace(triples, links=links[~declarations], values=values[~bookkeeping])
    return kept.with_type(np.flatnonzero(own), OWL + "NamedIndividual")
