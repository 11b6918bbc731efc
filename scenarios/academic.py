"""Writes the two academic ontologies: `python -m ostend.scenarios.academic scenarios/data/academic`.

They state the same facts about the same individuals, one in English and the other in Italian.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path

from ..base.files import write_atomically

_BASE = "http://example.org/academic/"

# English name: Italian name, superclass, and how many individuals have this as their most specific class.
CLASSES = {
    "Person": ("Persona", None, 0),
    "Student": ("Studente", "Person", 0),
    "UndergraduateStudent": ("StudenteTriennale", "Student", 40),
    "MastersStudent": ("StudenteMagistrale", "Student", 20),
    "DoctoralStudent": ("Dottorando", "Student", 12),
    "Staff": ("Personale", "Person", 0),
    "Professor": ("Professore", "Staff", 0),
    "FullProfessor": ("ProfessoreOrdinario", "Professor", 7),
    "AssociateProfessor": ("ProfessoreAssociato", "Professor", 10),
    "Researcher": ("Ricercatore", "Staff", 12),
    "Administrator": ("Amministrativo", "Staff", 8),
    "Organisation": ("Ente", None, 0),
    "University": ("Ateneo", "Organisation", 3),
    "Department": ("Dipartimento", "Organisation", 8),
    "Course": ("Insegnamento", None, 18),
    "Seminar": ("Seminario", "Course", 7),
    "Publication": ("Pubblicazione", None, 0),
    "Article": ("Articolo", "Publication", 30),
    "Book": ("Libro", "Publication", 6),
    "Thesis": ("Tesi", "Publication", 10),
}
# English name: Italian name, domain, range, and the fewest and most fillers of a member of the domain.
_PROPERTIES = {
    "partOf": ("parteDi", "Department", "University", 1, 1),
    "worksFor": ("lavoraPer", "Staff", "Organisation", 1, 1),
    "enrolledAt": ("iscrittoA", "Student", "University", 1, 1),
    "attends": ("frequenta", "Student", "Course", 0, 3),
    "teaches": ("insegna", "Professor", "Course", 0, 3),
    "supervises": ("supervisiona", "Professor", "Student", 0, 2),
    "hasAuthor": ("haAutore", "Publication", "Person", 1, 2),
}
_HEADER = """# Written by `python -m ostend.scenarios.academic`. The individuals are invented.
@prefix : <{base}{language}#> .
@prefix campus: <{base}campus#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .

<{base}{language}> a owl:Ontology .
"""


def _lineage(name: str | None) -> list[str]:
    return [name, *_lineage(CLASSES[name][1])] if name else []


def academic_turtle(language: str) -> str:
    """The `english` or the `italian` ontology."""
    term = {name: f":{row[0] if language == 'italian' else name}" for name, row in (CLASSES | _PROPERTIES).items()}
    lines = [_HEADER.format(base=_BASE, language=language)]
    for name, (_, parent, _) in CLASSES.items():
        lines.append(f"{term[name]} a owl:Class{f' ; rdfs:subClassOf {term[parent]}' if parent else ''} .")
    for name, (_, domain, range_, *_) in _PROPERTIES.items():
        lines.append(
            f"{term[name]} a owl:ObjectProperty ; rdfs:domain {term[domain]} ; rdfs:range {term[range_]} ."
        )
    lines.append("")

    rng = random.Random(2006)
    types = [name for name, (_, _, count) in CLASSES.items() for _ in range(count)]
    rng.shuffle(types)
    members: dict[str, list[str]] = defaultdict(list)
    type_of = {}
    for type_ in types:
        root = _lineage(type_)[-1]
        individual = f"campus:{root.lower()}{len(members[root]) + 1:03}"
        type_of[individual] = type_
        for ancestor in _lineage(type_):
            members[ancestor].append(individual)
    for individual, type_ in sorted(type_of.items()):
        facts = [f"a {term[type_]}"]
        for name, (_, domain, range_, fewest, most) in _PROPERTIES.items():
            if domain in _lineage(type_) and (count := rng.randint(fewest, most)):
                facts.append(f"{term[name]} {', '.join(sorted(rng.sample(members[range_], count)))}")
        lines.append(f"{individual} {' ; '.join(facts)} .")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for english_or_italian in ("english", "italian"):
        write_atomically(Path(sys.argv[1], f"{english_or_italian}.ttl"), academic_turtle(english_or_italian))
