"""Small ontologies written in a test, and their contents in a form that is easy to compare."""

import numpy as np

from ostend.ontologies.knowledge_base import load

EX = "http://example.org/t#"
PREFIXES = f"""@prefix : <{EX}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def write_turtle(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(PREFIXES + text, encoding="utf-8")
    return path


def load_turtle(folder, text, **options):
    return load(write_turtle(folder / "test.ttl", text), **{"cache": False, **options})


def restriction(property_, kind, filler):
    return f"[ a owl:Restriction ; owl:onProperty {property_} ; owl:{kind} {filler} ]"


def instances(kb, name):
    """The members of a class, as local names with spaces between."""
    members = np.flatnonzero(kb.index.instances(EX + name))
    return " ".join(kb.index.individuals[member].removeprefix(EX) for member in members)


def links(kb, name):
    short = [iri.removeprefix(EX) for iri in kb.index.individuals]
    return " ".join(f"{short[s]}>{short[o]}" for s, o in np.transpose(kb.index.roles[EX + name].nonzero()))


def contents(index):
    """Everything in an index, as plain values."""
    return {
        **{name: getattr(index, name) for name in ("individuals", "named_count", "classes", "aliases", "rules")},
        **{name: getattr(index, name) for name in ("superclasses", "superproperties", "closed_classes", "tbox")},
        "types": np.transpose(index.types.nonzero()).tolist(),
        "roles": [
            (iri, matrix.dtype, np.transpose(matrix.nonzero()).tolist()) for iri, matrix in index.roles.items()
        ],
        "columns": [
            (iri, [(c.space, c.literals, c.subjects.tolist(), c.ranks.tolist()) for c in columns])
            for iri, columns in index.columns.items()
        ],
    }
