"""Whole-ontology alignment, on Populated Conference and on the OAEI benchmark series.

Usage: python benchmarks/alignment.py [conference] [half] [oaei] [--seed N], with OSTEND_DATA set.
"""

import argparse
import os
import time
from collections import Counter
from itertools import permutations
from pathlib import Path
from statistics import mean

import numpy as np

from ostend.agents import Settings, Syllabus, align, simulate
from ostend.agents.api import carrier
from ostend.agents.runs.results import correspondences_of
from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.entities import iri_of
from ostend.alignments.links import Link, shared
from ostend.alignments.reading import read_alignment
from ostend.alignments.scoring import score
from ostend.base.errors import InputError
from ostend.ontologies.index import Bits, Ids
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.knowledge_base import KnowledgeBase, load
from ostend.ontologies.model.concepts import Named

DATA = Path(os.environ["OSTEND_DATA"])
CONFERENCES = ("cmt", "conference", "confOf", "edas", "ekaw")
LINK = Link("local-name")


def conference(name: str) -> KnowledgeBase:
    return load(DATA / "populated-conference" / f"{name}_eswc.ttl", cache=False)


def class_equivalences(alignment: Alignment) -> list[Correspondence]:
    cells = alignment.correspondences
    return [cell for cell in cells if cell.comparison is Comparison.EQUIVALENT and isinstance(cell.source, Named)]


def both_sides(
    cell: Correspondence, teacher: KnowledgeBase, learner: KnowledgeBase, ours: Ids, theirs: Ids
) -> tuple[Bits, Bits]:
    return extension(teacher.index, cell.source)[ours], extension(learner.index, cell.target)[theirs]


def whole(seed: int) -> None:
    counts, began, results = Counter[str](), time.perf_counter(), []
    kbs = [conference(name) for name in CONFERENCES]
    with carrier("xmpp") as converse:
        for teacher, learner in permutations(kbs, 2):
            results.append(
                (teacher, align(teacher, learner, Settings(link=str(LINK), seed=seed), transport=converse))
            )
    seconds = time.perf_counter() - began
    for teacher, result in results:
        ours, theirs = shared(teacher.vocabulary, result.kb.vocabulary, LINK)
        taught = Counter(finding.kind for finding in result.findings if finding.status != "unshared")
        cells, equivalences = result.alignment.correspondences, class_equivalences(result.alignment)
        exact = sum(np.array_equal(*both_sides(cell, teacher, result.kb, ours, theirs)) for cell in equivalences)
        equal = sum(cell.comparison is Comparison.EQUIVALENT for cell in cells)
        counts.update(
            {
                "Teacher classes with shared members": taught["class"],
                "Exact class equivalences": exact,
                "… to a named class": sum(isinstance(cell.target, Named) for cell in equivalences),
                "Class equivalences that a shared individual refutes": len(equivalences) - exact,
                "Teacher properties with shared pairs": taught["property"],
                "Property equivalences": equal - len(equivalences),
                "Narrower and broader expressions": len(cells) - equal,
            }
        )
    print("| Populated Conference, 20 ordered pairs | |\n|---|---|")
    for title, count in counts.items():
        print(f"| {title} | {count} |")
    print(f"| Seconds, over XMPP, with loading | {seconds:.0f} |\n")


def half(seed: int) -> None:
    scores, rng = [], np.random.default_rng(seed)
    for teacher, learner in permutations([conference(name) for name in CONFERENCES], 2):
        knows = np.flatnonzero(rng.random(teacher.index.named_count) < 0.5)
        ours, theirs = shared(teacher.vocabulary, learner.vocabulary, LINK)
        unseen = ~np.isin(ours, knows)
        syllabus = Syllabus(teacher, Settings(link=str(LINK), seed=seed), knows).offer_everything(properties=False)
        findings = simulate(syllabus, learner.vocabulary, aligning=True)
        for cell in class_equivalences(
            Alignment(tuple(c for found in findings for c in correspondences_of(found)))
        ):
            true, found = both_sides(cell, teacher, learner, ours[unseen], theirs[unseen])
            scores.append(2 * (true & found).sum() / size if (size := true.sum() + found.sum()) else None)
    scored = [value for value in scores if value is not None]
    print("| The teacher knows half of its individuals | |\n|---|---|")
    print(f"| Class equivalences | {len(scores)} |")
    print(f"| … with a member on either side in the other half | {len(scored)} |")
    print(f"| Their mean F1 on that half | {mean(scored):.3f} |\n")


def oaei(seed: int) -> None:
    teacher, counts, f1s, wrong = load(DATA / "oaei-benchmark/101/onto.rdf"), Counter[str](), [], []
    for folder in sorted((DATA / "oaei-benchmark").iterdir()):
        learner = load(folder / "onto.rdf")
        try:
            result = align(
                teacher, learner, Settings(link=str(LINK), seed=seed), transport="memory", allow_values=True
            )
        except InputError:
            counts["Tests with no shared individuals"] += 1
            continue
        counts["Tests with shared individuals"] += 1
        reference = read_alignment(folder / "refalign.rdf")
        ours, theirs = shared(teacher.vocabulary, learner.vocabulary, LINK)
        learned = {iri_of(cell.source): cell for cell in class_equivalences(result.alignment)}
        for source in {iri_of(cell.source) for cell in reference.correspondences} & set(teacher.index.classes):
            if not teacher.index.instances(source)[ours].any():
                counts["Reference classes with no shared instances"] += 1
            elif source in learned and np.array_equal(*both_sides(learned[source], teacher, learner, ours, theirs)):
                counts["Populated reference classes defined with the right members"] += 1
            else:
                wrong.append(f"{folder.name} {teacher.vocabulary.short(source)}")
        named = [cell for cell in result.alignment.correspondences if cell.comparison is Comparison.EQUIVALENT]
        f1s.append(score(Alignment(tuple(cell for cell in named if iri_of(cell.target))), reference))
    print("| OAEI 101 against the series | |\n|---|---|")
    for title, count in sorted(counts.items(), reverse=True):
        print(f"| {title} | {count} |")
    print(f"| Populated reference classes without such a definition | {len(wrong)} |")
    means = (mean(getattr(one, name) for one in f1s) for name in ("precision", "recall", "f1"))
    print(f"| Mean precision, recall and F1 of the named equivalences | {', '.join(f'{m:.3f}' for m in means)} |\n")
    if wrong:
        print(f"Without a definition: {', '.join(sorted(wrong))}\n")


def main() -> None:
    parts = {"conference": whole, "half": half, "oaei": oaei}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.seed)


if __name__ == "__main__":
    main()
