"""`align` with default settings on OAEI's tracks, beside equal strings, and its time and memory beside LogMap's.

Usage: python benchmarks/alignment_tracks.py [FAMILY]... [--weights FILE] [--logmap JAR], with OSTEND_DATA set.
MultiFarm needs the embeddings extra. With --logmap it only times the two programs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from alignment_tasks import FAMILIES, TRACKS, equal_strings, equivalences, leave_out, tasks
from sklearn.metrics import roc_auc_score

import ostend
from ostend.alignments import Score, read_alignment
from ostend.alignments.matching.candidates import SURE
from ostend.alignments.outline import outline_of


def accuracy(family: str) -> str:
    total, baseline, rows = Score(), Score(), []
    for task in tasks(family):
        sides = ostend.load(task.source), ostend.load(task.target)
        found = equivalences(ostend.align(*sides, link=task.link, embeddings=task.needs_embeddings).alignment)
        total += task.score(found)
        baseline += task.score(equal_strings(*(outline_of(side.vocabulary) for side in sides)))
        right, ignored = task.answers()
        rows += [(confidence, pair in right) for pair, confidence in found.items() if pair not in ignored]
    confidences, are_right = np.array(rows).T
    sure = are_right[confidences >= SURE]
    figures = baseline.f1, total.precision, total.recall, total.f1, roc_auc_score(are_right, confidences)
    text = " | ".join(f"{each:.3f}" for each in figures)
    return f"| {FAMILIES[family]} | {text} | {sure.sum():.0f} of {len(sure)} |"


def cost(command: list[str], folder: Path) -> str:
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=folder)
    usage = os.wait4(child.pid, 0)[2]
    return (
        f"{usage.ru_utime + usage.ru_stime:.1f} | {time.perf_counter() - began:.1f} | {usage.ru_maxrss / 1024:.0f}"
    )


def speed(family: str, jar: Path) -> None:
    """Neither task imports anything, so LogMap fetches nothing."""
    task = next(tasks(family))
    java = ["java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-jar", str(jar.resolve()), "MATCHER"]
    ours = [sys.executable, "-m", "ostend.cli", "align", str(task.source), str(task.target), "--no-cache"]
    with tempfile.TemporaryDirectory() as scratch:
        for name, command, output in (
            ("ostend", [*ours, "--out", "run"], "run/alignment.rdf"),
            (
                "LogMap",
                [*java, task.source.as_uri(), task.target.as_uri(), f"{scratch}/", "false"],
                "logmap2_mappings.rdf",
            ),
        ):
            figures = cost(command, Path(scratch))
            f1 = task.score(equivalences(read_alignment(Path(scratch) / output))).f1
            print(f"| {FAMILIES[family]} | {name} | {figures} | {f1:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(FAMILIES)}")
    parser.add_argument("--logmap", type=Path, metavar="JAR", help="logmap-matcher-4.0.jar")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="from alignment_fit.py --write")
    arguments = parser.parse_args()
    if arguments.logmap:
        print("| Task | Program | CPU seconds | Seconds | Peak MB | F1 |\n|---|---|---|---|---|---|")
        for family in sorted({"anatomy", "largebio"}.intersection(arguments.families or TRACKS)):
            speed(family, arguments.logmap)
        return
    print("| Track | Equal strings | Precision | Recall | F1 | AUC | Right, of the sure rows |")
    print("|---|---|---|---|---|---|---|")
    for family in arguments.families or TRACKS:
        leave_out(family, arguments.weights)
        print(accuracy(family), flush=True)


if __name__ == "__main__":
    main()
