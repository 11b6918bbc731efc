"""A whole dialogue on large files, against owlready2's bare load of the same files.

Usage: python benchmarks/scale.py [--triples N] [--syntax ntriples|rdfxml] [--seed N]. The teacher and the learner
each get a tenth of N generated triples, and then N. Every figure is of a fresh process, start-up and the embedded
XMPP server included.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyoxigraph as ox

from ostend.scenarios.generated import write_generated

TAUGHT = "A and T1 and r1 some (B1 or T3)"
BARE_LOAD = """
import sys, owlready2
worlds = [owlready2.World() for _ in sys.argv[2:]]
for world, path in zip(worlds, sys.argv[2:]):
    world.get_ontology("file://" + path).load(format=sys.argv[1])
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str


def cost(arguments: list[str], cache: Path) -> Cost:
    """Memory is the sum of the process's own peak and the sampled peak of its children."""
    start, children = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [sys.executable, *arguments], stdout=output, env=os.environ | {"OSTEND_CACHE": str(cache)}
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                family = psutil.Process(process.pid).children(recursive=True)
                children = max(children, sum(child.memory_info().rss for child in family))
            time.sleep(0.05)
        seconds, (_, status, usage) = time.perf_counter() - start, ended
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 3):
            sys.exit(f"{' '.join(arguments)} ended with {process.returncode}")
        output.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) + children
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9, output.read())


def measure(triples: int, syntax: str, seed: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [str(folder / f"{side}.owl") for side in ("teacher", "learner")]
        for file in files:
            generated, namespace = folder / "generated.nt", f"http://example.org/{Path(file).stem}#"
            write_generated(generated, triples, seed, namespace)
            if syntax == "rdfxml":
                ox.serialize(ox.parse(path=generated), file, ox.RdfFormat.RDF_XML, prefixes={"": namespace})
            else:
                generated.rename(file)
        teach = ["-m", "ostend.cli", "teach", *files, TAUGHT, "--seed", str(seed), "--json"]
        return {
            "owlready2's bare load": cost(["-c", BARE_LOAD, syntax, *files], folder),
            "`ostend teach`, empty cache": cost(teach, folder),
            "`ostend teach`, cached": cost(teach, folder),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--syntax", choices=("ntriples", "rdfxml"), default="ntriples")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sizes = {
        triples: measure(triples, options.syntax, options.seed)
        for triples in (options.triples // 10, options.triples)
    }

    print("| Triples a side | Work | Seconds | CPU seconds | Seconds loading | Memory (GB) | Outcome |")
    print("|---:|---|---:|---:|---:|---:|---|")
    for triples, costs in sizes.items():
        for work, spent in costs.items():
            result = json.loads(spent.output) if spent.output.startswith("{") else None
            loading = f"{result['seconds']['load']:.1f}" if result else ""
            outcome = f"{result['status']}, {result['labels']} labels" if result else ""
            print(
                f"| {triples:,} | {work} | {spent.seconds:.1f} | {spent.cpu_seconds:.1f} | {loading} "
                f"| {spent.gigabytes:.2f} | {outcome} |"
            )

    (_, small, _), (bare, cold, _) = (costs.values() for costs in sizes.values())
    print(f"\nIn CPU seconds, the dialogue takes {cold.cpu_seconds / bare.cpu_seconds:.2f} times the bare load,")
    print(f"and {cold.cpu_seconds / small.cpu_seconds:.1f} times as long as with a tenth of the data.")


if __name__ == "__main__":
    main()
