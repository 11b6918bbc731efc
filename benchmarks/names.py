"""How long names, example files and links take with many individuals. Prints a Markdown table of CPU seconds."""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ostend.alignments.links import parse_link, shared
from ostend.base.errors import InputError
from ostend.ontologies.cards import Cards
from ostend.ontologies.reading.examples import read_examples
from ostend.ontologies.vocabulary import Vocabulary, local_name
from ostend.scenarios.generated import generate_index

SIZES = (30_000, 300_000)


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def measure(size: int, folder: Path) -> dict[str, float]:
    index = generate_index(size, seed=0)
    fresh = partial(Vocabulary, index)
    iris = list(index.ids)
    names = [local_name(iri) for iri in iris]
    (folder / "examples.txt").write_text("\n".join(["name", *names[: size // 3]]))
    (folder / "links.csv").write_text("\n".join(f"{iri},{iri}" for iri in iris))

    def mistyped() -> None:
        with suppress(InputError):
            fresh().find(names[-1] + "x", "individual")

    jobs = {
        "Print a class": lambda: fresh().short(index.classes[0]),
        "Find an individual by local name, the first time": lambda: fresh().find(names[-1], "individual"),
        "Suggest names for a mistyped individual": mistyped,
        "An individual's main facts, the first time": lambda: Cards(fresh()).facts(0),
        "Read a third of the individuals as examples": lambda: read_examples(
            fresh(), folder / "examples.txt", None
        ),
    }
    for name, text in (("IRI", "iri"), ("local name", "local-name"), ("a table", str(folder / "links.csv"))):
        jobs[f"Link all by {name}"] = partial(shared, fresh(), fresh(), parse_link(text))
    return {name: seconds(job) for name, job in jobs.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(size, Path(folder)) for size in SIZES]
    print("| Job |", " | ".join(f"{size:,} individuals" for size in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for job in columns[0]:
        print(f"| {job} |", " | ".join(f"{column[job]:.2f} s" for column in columns), "|")


if __name__ == "__main__":
    main()
