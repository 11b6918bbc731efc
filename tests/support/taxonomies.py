"""Two copies of one random taxonomy, with unrelated names and some mistyped individuals."""

import numpy as np

TYPE, SUBCLASS = (
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
    "http://www.w3.org/2000/01/rdf-schema#subClassOf",
)


def taxonomies(folder, classes, individuals, noise=0.0, seed=0):
    """The teacher's file, the learner's, and each of the teacher's classes with its counterpart."""
    rng = np.random.default_rng(seed)
    roots = max(2, classes // 50)
    parents = {child: int(rng.integers(child)) for child in range(roots, classes)}
    types, friends = np.arange(individuals) % classes, rng.integers(individuals, size=individuals)
    names, files = [], []
    for side in ("teacher", "learner"):
        words = ("".join(rng.choice(list("bcdfgklmnprstvaeiou"), 9)) for _ in range(classes))
        names.append(iris := [f"http://example.org/{side}#{word.capitalize()}" for word in words])
        slips = rng.random(individuals) < noise / 2
        own = np.where(slips, rng.integers(classes, size=individuals), types)
        lines = [f"<{iris[child]}> <{SUBCLASS}> <{iris[parent]}> .\n" for child, parent in parents.items()]
        for number, (row, friend) in enumerate(zip(own.tolist(), friends.tolist(), strict=True)):
            lines.append(f"<urn:x:{number}> <{TYPE}> <{iris[row]}> .\n")
            lines.append(f"<urn:x:{number}> <http://example.org/{side}#knows> <urn:x:{friend}> .\n")
        files.append(path := folder / f"{side}-{classes}.nt")
        path.write_text("".join(lines))
    return *files, dict(zip(*names, strict=True))


def axiomatised(folder, classes, *, chain=False, seed=0):
    """Two files with the same names and no individuals: a chain, or a tree with restrictions and disjointness.

    In the learner's tree one class in fifty has another parent, which may be disjoint from the teacher's.
    """
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("bcdfgklmnprstvaeiou"), 9)).capitalize() for _ in range(classes)]
    parents = {
        child: child - 1 if chain else int(rng.integers(child)) for child in range(1 if chain else 10, classes)
    }
    wholes = {} if chain else {child: int(rng.integers(classes)) for child in range(10, classes, 3)}
    files = []
    for side in ("teacher", "learner"):
        if side == "learner" and not chain:
            parents |= {child: int(rng.integers(child)) for child in range(50, classes, 50)}
        lines = [
            f"@prefix : <http://example.org/{side}#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .",
            ":partOf a owl:ObjectProperty, owl:TransitiveProperty .",
            *(f":{word} a owl:Class ." for word in words),
            *(f":{words[child]} <{SUBCLASS}> :{words[parent]} ." for child, parent in parents.items()),
        ]
        for child, whole in wholes.items():
            part = f"[ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :{words[whole]} ]"
            lines.append(f":{words[child]} <{SUBCLASS}> {part} .")
            if child % 30 == 10:
                both = f"[ a owl:Class ; owl:intersectionOf (:{words[parents[child]]} {part}) ]"
                lines.append(f":{words[child]} owl:equivalentClass {both} .")
        if not chain:
            lines.append(f"[ a owl:AllDisjointClasses ; owl:members ({' '.join(f':{w}' for w in words[:10])}) ] .")
        files.append(path := folder / f"{side}-{classes}.ttl")
        path.write_text("\n".join(lines))
    return files
