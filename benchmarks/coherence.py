"""The check for coherence: what the whole command costs on hard tasks, and what HermiT finds after it.

Usage: python benchmarks/coherence.py [size|answer|hermit]..., with OSTEND_DATA set. `hermit` needs Java.
"""

import math
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import ostend
from ostend.alignments import Alignment, Comparison, Correspondence, read_alignment
from ostend.alignments.coherence.merge import Schema
from ostend.alignments.coherence.repair import bridges_of, merged, violations
from ostend.alignments.formats.exports import alignment_files
from ostend.ontologies.model.concepts import Named, Role

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.coherence import hermit_violations, without_facts
from support.taxonomies import axiomatised

TRACKS = Path(os.environ["OSTEND_DATA"]) / "oaei-tracks"


def sides(task: str) -> list[Path]:
    return [TRACKS / task / f"{name}.rdf" for name in ("source", "target")]


def size(scratch: Path) -> None:
    tasks = {
        "hydrOntology to SWO": sides("hydrography/hydrOntology_translated-swo"),
        "Anatomy": sides("anatomy/mouse-human"),
        "FMA to NCI": sides("largebio/fma-nci"),
        "A chain of 500 subclasses": axiomatised(scratch, 500, chain=True),
        "20,000 classes a side": axiomatised(scratch, 20_000),
    }
    print("| Task | Rows | CPU seconds | Peak MB |\n|---|---|---|---|")
    for number, (name, files) in enumerate(tasks.items()):
        out = scratch / f"run-{number}"
        command = [sys.executable, "-m", "ostend.cli", "align", *files, "--out", out, "--no-cache"]
        usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)[2]
        rows = len(read_alignment(out / "alignment.rdf").correspondences)
        print(
            f"| {name} | {rows:,} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f} |",
            flush=True,
        )


def answer(_: Path) -> None:
    review = ostend.align(*sides("largebio/fma-nci")).review()
    next(review.questions())
    began = time.process_time()
    review.ask(lambda question: question.guess, 10)
    print(f"One answer and the next question, on FMA to NCI: {(time.process_time() - began) / 10:.2f} CPU seconds.")


def hermit(scratch: Path) -> None:
    """Each reference with 33 random rows, most of them absurd. HermiT classifies what the check lets through."""
    print(
        "| Task | Rows | Admitted | Unsatisfiable | New subsumptions | Of those, found |\n|---|---|---|---|---|---|"
    )
    for folder in islice(sorted((TRACKS / "conference").iterdir()), 0, None, 3):
        paths, rng = sides(f"conference/{folder.name}"), random.Random(0)
        first, second = map(ostend.load, paths)
        schemas = Schema.of(first.index), Schema.of(second.index)
        bridges = list(filter(None, bridges_of(read_alignment(folder / "reference.rdf").correspondences, *schemas)))
        for kind, count in ((Named, 25), (Role, 8)):
            sources, targets = ([each for each in schema.entities if isinstance(each, kind)] for schema in schemas)
            bridges += [(rng.choice(sources), Comparison.EQUIVALENT, rng.choice(targets)) for _ in range(count)]
        merge = merged(*schemas, bridges)
        cells = [
            Correspondence(a, b, how)
            for a, how, b in bridges
            if not merge.admit((a, how, b), tolerated=math.inf).refusal
        ]
        files = [without_facts(path, scratch / f"{folder.name}-{path.stem}.owl") for path in paths]
        turtle = alignment_files(Alignment(tuple(cells)), {}, second.vocabulary)["alignment.ttl"]
        empty, moved = hermit_violations(*files, turtle, scratch)
        found = {
            (each.entity.iri, each.parent.iri)
            for each in violations(cells, first.index, second.index)
            if each.parent
        }
        counts = map(len, (bridges, cells, empty, moved, moved & found))
        print(f"| {folder.name} | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, answer, hermit)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
