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
