"""Whole-ontology alignment with default settings: accuracy, coherence, stability and scale.

Usage: python benchmarks/alignment.py [PART]... [--logmap JAR], with OSTEND_DATA set. `coherence` needs Java.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations
from pathlib import Path
from statistics import mean

import numpy as np
import pyoxigraph as ox
from graph_pairs import yago

from ostend.agents import AlignmentResult, Settings, align
from ostend.alignments import Alignment, Comparison, Correspondence, Score, evaluate, read_alignment, score
from ostend.alignments.coherence.repair import violations
from ostend.alignments.entities import iri_of
from ostend.alignments.orientation import orient
from ostend.ontologies.knowledge_base import KnowledgeBase, load
from ostend.ontologies.model.concepts import Named, Role
from ostend.ontologies.model.relations import Union
from ostend.ontologies.vocabulary import local_name

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.coherence import hermit_violations, without_facts
from support.taxonomies import taxonomies

DATA = Path(os.environ["OSTEND_DATA"])
CONFERENCES = ("cmt", "conference", "confOf", "edas", "ekaw")
PAIRS = list(combinations(CONFERENCES, 2))
HELD_OUT = [("cmt", "confOf"), ("cmt", "ekaw"), ("edas", "ekaw")]
TUNED_TESTS = ("201", "202", "205", "209", "249", "250", "257", "261", "301", "302", "303", "304")
BY_NAME = Settings(link="local-name")


def file_of(name: str) -> Path:
    return DATA / "populated-conference" / f"{name}_eswc.ttl"


@cache
def aligned(teacher: str, learner: str) -> AlignmentResult:
    return align(load(file_of(teacher)), load(file_of(learner)), BY_NAME, transport="memory")


def named_equivalences(alignment: Alignment) -> Alignment:
    cells = alignment.correspondences
    return Alignment(tuple(c for c in cells if c.comparison is Comparison.EQUIVALENT and iri_of(c.target)))


def votes_folder(teacher: str, learner: str) -> Path:
    return DATA / f"matcher-votes/conference-{teacher.lower()}-{learner.lower()}"


def logmap(jar: Path, first: Path, second: Path, scratch: Path) -> Alignment:
    """The files must import nothing, since LogMap would fetch it."""
    out = Path(tempfile.mkdtemp(dir=scratch))
    command = ["java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-jar", str(jar.resolve()), "MATCHER"]
    command += [first.as_uri(), second.as_uri(), f"{out}/", "false"]
    subprocess.run(command, capture_output=True, check=True, cwd=out)
    return read_alignment(out / "logmap2_mappings.rdf")


def conference(scratch: Path, jar: Path | None) -> None:
    kbs = {name: load(file_of(name)) for name in CONFERENCES}
    began = time.process_time()
    systems = {"ostend": {pair: aligned(*pair).alignment for pair in PAIRS}}
    seconds = time.process_time() - began
    for name in ("AML", "LogMap"):
        found = {pair: read_alignment(votes_folder(*pair) / f"systems/{name}.rdf") for pair in PAIRS}
        systems[f"{name}, OAEI 2019"] = {
            (a, b): orient(found[a, b], name, kbs[a].index, kbs[b].index) for a, b in PAIRS
        }
    if jar:
        files = {name: without_facts(file_of(name), scratch / f"{name}.owl") for name in CONFERENCES}
        systems["LogMap 4.0, run here"] = {(a, b): logmap(jar, files[a], files[b], scratch) for a, b in PAIRS}
    references = systems["The reference"] = {p: read_alignment(votes_folder(*p) / "reference.rdf") for p in PAIRS}
    print(
        "| Ten pairs | Precision | Recall | F1 | F1, tuned on | F1, held out | Unsatisfiable | New subsumptions |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, found in systems.items():
        scores = {pair: score(named_equivalences(found[pair]), references[pair]) for pair in PAIRS}
        parts = (PAIRS, [pair for pair in PAIRS if pair not in HELD_OUT], HELD_OUT)
        pooled = [sum((scores[pair] for pair in part), Score()) for part in parts]
        faults = Counter(
            each.kind
            for a, b in PAIRS
            for each in violations(found[a, b].correspondences, kbs[a].index, kbs[b].index)
            if isinstance(each.entity, Named)
        )
        figures = " | ".join(f"{v:.3f}" for v in (pooled[0].precision, pooled[0].recall, *(s.f1 for s in pooled)))
        print(f"| {name} | {figures} | {faults['unsatisfiable']} | {faults['subsumption']} |")
    print("\n| Confidence of a named equivalence | Rows | In the reference |\n|---|---|---|")
    for low, high in ((0.9, 2), (0.7, 0.9), (0, 0.7)):
        total = Score()
        for pair, found in systems["ostend"].items():
            cells = tuple(c for c in named_equivalences(found).correspondences if low <= c.confidence < high)
            total += score(Alignment(cells), references[pair])
        print(f"| {low} to {min(high, 1)} | {total.found} | {total.precision:.3f} |")
    recovered = np.zeros(2, np.int64)
    for (a, b), found in systems["ostend"].items():
        reference = DATA / f"populated-conference/reference-query-rewriting/{a}-{b}.edoal"
        sides = kbs[a].vocabulary, kbs[b].vocabulary
        counts = evaluate(found, reference=reference, ontologies=sides, link="local-name").instances.recovered
        recovered += (counts.found, counts.testable)
    print(f"\nComplex references recovered: {recovered[0]} of {recovered[1]}. CPU: {seconds:.0f} s.\n")


def coherence(scratch: Path, _: Path | None) -> None:
    files = {name: without_facts(file_of(name), scratch / f"{name}.owl") for name in CONFERENCES}
    totals = Counter[str]()
    for a, b in permutations(CONFERENCES, 2):
        empty, moved = hermit_violations(files[a], files[b], aligned(a, b).files()["alignment.ttl"], scratch)
        totals.update(unsatisfiable=len(empty), subsumptions=len(moved))
        if empty or moved:
            print(f"{a} to {b}: {sorted(empty)} {sorted(moved)}")
    print(f"HermiT, on 20 ordered pairs: {totals['unsatisfiable']} unsatisfiable classes, ", end="")
    print(f"{totals['subsumptions']} new subsumptions.\n")


def graphs(scratch: Path, jar: Path | None) -> None:
    folder, began = DATA / "yago-wikidata", time.process_time()
    sides, reference = (folder / "source.rdf", folder / "target.rdf"), read_alignment(folder / "reference.rdf")
    found = {"ostend": align(*sides, Settings(link="key:label"), transport="memory").alignment}
    print(f"YAGO to Wikidata took {time.process_time() - began:.0f} s of CPU.")
    if jar:
        classes = load(sides[0]).index.class_rows
        cells = logmap(jar, *sides, scratch).correspondences
        found["LogMap 4.0"] = Alignment(tuple(cell for cell in cells if iri_of(cell.source) in classes))
    for name, alignment in found.items():
        scored = score(named_equivalences(alignment), reference)
        print(f"{name}: precision {scored.precision:.3f}, recall {scored.recall:.3f}, F1 {scored.f1:.3f}.")

    pair, began = yago(scratch), time.process_time()
    (links := scratch / "links.tsv").write_text("".join(f"{b}\t{a}\n" for a, b in sorted(pair.links)))
    result = align(pair.learner, pair.teacher, Settings(link=links), transport="memory")
    gold = _relations_gold({local_name(iri): iri for iri in load(pair.learner).index.roles})
    hits = {
        source
        for cell in result.alignment.correspondences
        if (source := iri_of(cell.source)) in gold
        and gold[source] & set(cell.target.operands if isinstance(cell.target, Union) else [cell.target])
    }
    print(
        f"\nYAGO to DBpedia: {len(hits)} of {len(gold)} relations have a reference property as the target, or in ",
        end="",
    )
    print(f"its union. CPU: {time.process_time() - began:.0f} s. Without: ", end="")
    print(", ".join(sorted(map(local_name, gold.keys() - hits))) + ".\n")
    for row in result.summary.correspondences:
        print(f"    {row.source_label} {row.relation} {row.definition} ({row.precision}, {row.recall})")


def _relations_gold(used: dict[str, str]) -> dict[str, set[Role]]:
    gold = defaultdict(set)
    for line in (DATA / "dbpedia-yago/relations-gold.txt").read_text().splitlines():
        for ours, theirs in permutations(
            line.replace("dbp:", "http://dbpedia.org/").replace('"', "").split()[:2], 2
        ):
            if iri := used.get(local_name(ours).removesuffix("-")) if "dbpedia.org" in theirs else None:
                is_inverse = ours.endswith("-") != theirs.endswith("-")
                gold[iri].add(Role(theirs.removesuffix("-"), is_inverse))
    return gold


def oaei(*_: object) -> None:
    f1s = {}
    for folder in sorted((DATA / "oaei-benchmark").iterdir()):
        if (reference := read_alignment(folder / "refalign.rdf")).correspondences:
            result = align(DATA / "oaei-benchmark/101/onto.rdf", folder / "onto.rdf", BY_NAME, transport="memory")
            f1s[folder.name] = score(named_equivalences(result.alignment), named_equivalences(reference)).f1
    groups = {
        "206": ["206"],
        f"Mean of all {len(f1s)}": list(f1s),
        "… of those not tuned on": [name for name in f1s if name not in TUNED_TESTS],
        "Mean of 301 to 304": ["301", "302", "303", "304"],
    }
    print("| OAEI 101 to | F1 |\n|---|---|")
    for title, names in groups.items():
        print(f"| {title} | {mean(f1s[name] for name in names):.3f} |")
    print()


def dropped(scratch: Path, _: Path | None, seeds: int = 2) -> None:
    kept = Counter[tuple[bool, bool]]()
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        kbs = {name: _thinned(file_of(name), scratch / f"{name}-{seed}.nt", rng) for name in CONFERENCES}
        for a, b in PAIRS:
            after = set(_equivalences(align(kbs[a], kbs[b], BY_NAME, transport="memory").alignment))
            kept.update((bool(iri_of(c.target)), c in after) for c in _equivalences(aligned(a, b).alignment))
    for title, kinds in (("Equivalences", (True, False)), ("… named", (True,)), ("… complex", (False,))):
        same, total = sum(kept[kind, True] for kind in kinds), sum(kept[k, s] for k in kinds for s in (True, False))
        print(f"{title} unchanged when each side loses 2% of its facts: {same} of {total}, {same / total:.3f}.")


def _equivalences(alignment: Alignment) -> Iterator[Correspondence]:
    cells = alignment.correspondences
    return (Correspondence(c.source, c.target) for c in cells if c.comparison is Comparison.EQUIVALENT)


def _thinned(path: Path, copy: Path, rng: np.random.Generator) -> KnowledgeBase:
    individuals = load(path).index.ids
    triples = [quad.triple for quad in ox.parse(path=path, lenient=True)]
    is_fact = np.array(
        [t.subject.value in individuals and "#NamedIndividual" not in str(t.object) for t in triples]
    )
    lost = is_fact & (rng.random(len(triples)) < 0.02)
    ox.serialize((t for t, gone in zip(triples, lost, strict=True) if not gone), copy, ox.RdfFormat.N_TRIPLES)
    return load(copy, cache=False)


def scale(scratch: Path, _: Path | None) -> None:
    print("| Classes | Individuals | Right | CPU seconds | Peak MB |\n|---|---|---|---|---|")
    for classes in (500, 5_000):
        *files, truth = taxonomies(scratch, classes, individuals=10 * classes, noise=0.02)
        out = scratch / f"run-{classes}"
        command = [sys.executable, "-m", "ostend.cli", "align", *files, "--out", out, "--no-cache"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        usage: resource.struct_rusage = os.wait4(child.pid, 0)[2]
        found = named_equivalences(read_alignment(out / "alignment.rdf")).correspondences
        right = sum(truth.get(str(iri_of(cell.source))) == iri_of(cell.target) for cell in found)
        seconds = usage.ru_utime + usage.ru_stime
        sizes = f"| {classes:,} | {10 * classes:,} | {right:,} of {len(found):,}"
        print(f"{sizes} | {seconds:.1f} | {usage.ru_maxrss / 1024:.0f} |")


def main() -> None:
    parts = {part.__name__: part for part in (conference, coherence, graphs, oaei, dropped, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}")
    parser.add_argument("--logmap", type=Path, metavar="JAR", help="also run LogMap, from logmap-matcher-4.0.jar")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or parts:
            parts[name](Path(scratch), arguments.logmap)


if __name__ == "__main__":
    main()
