"""The ways into and out of an owlready2 World, and reading Manchester syntax, in CPU seconds.

Usage: python benchmarks/loading.py [--triples N ...] [--frames N] [--seed N].
"""

import argparse
import gc
import io
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import owlready2

from ostend.ontologies import load
from ostend.ontologies.reading import quadstore
from ostend.ontologies.reading.syntaxes import parse_document
from ostend.scenarios.generated import write_generated

BASE = "http://example.org/generated#"


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def routes(path: Path) -> list[float]:
    """In by the public loader and by an insert, then out by the public writer and by a query."""
    triples = parse_document(path.read_bytes(), path, BASE).triples
    public, private = (owlready2.World().get_ontology(BASE) for _ in range(2))

    def saved() -> None:
        public.save(stream := io.BytesIO(), format="ntriples")
        parse_document(stream.getvalue(), path, BASE)

    return [
        seconds(lambda: public.load(fileobj=io.BytesIO("".join(triples.ntriples()).encode()), format="ntriples")),
        seconds(lambda: quadstore.insert(private, triples)),
        seconds(saved),
        seconds(lambda: quadstore.read(private.world, [private])),
    ]


def manchester_document(frames: int, rng: random.Random) -> str:
    """A third are classes with a label and two superclasses, and the rest have a type and three facts."""
    classes, individuals = range(frames // 3), range(frames - frames // 3)
    lines = [f"Prefix: : <{BASE}>", "Ontology: <urn:generated>", "DataProperty: size"]
    lines += (f"ObjectProperty: r{n}" for n in range(20))
    for n in classes:
        filler = " or ".join(f"C{other}" for other in rng.sample(classes, 2))
        lines.append(f'Class: C{n} Annotations: rdfs:label "c {n}"@en SubClassOf: C{n // 3}, r0 some ({filler})')
    for n in individuals:
        links = ", ".join(f"r{rng.randrange(20)} i{other}" for other in rng.sample(individuals, 2))
        lines.append(f"Individual: i{n} Types: C{rng.choice(classes)} Facts: {links}, size {rng.randrange(100)}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, nargs="*", default=[2_000, 20_000, 200_000, 1_000_000])
    parser.add_argument("--frames", type=int, default=9_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    gc.disable()  # As `load` does.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "generated.owl")
        print("| Triples | In by the loader | In by an insert | Out by `save` and parsing | Out by a query |")
        print("|---:|---:|---:|---:|---:|")
        for size in options.triples:
            write_generated(path, size, options.seed, BASE)
            print(f"| {size:,} | {' | '.join(f'{spent:.2f}' for spent in routes(path))} |")
        path.write_text(manchester_document(options.frames, random.Random(options.seed)), encoding="utf-8")
        print(f"\nManchester syntax, {options.frames:,} frames: {seconds(lambda: load(path, cache=False)):.1f}")


if __name__ == "__main__":
    main()
