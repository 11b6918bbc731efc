"""What each rule and constant of the learner is worth: the same problems, with it and without it.

A row gives the mean change of quality (F1 or accuracy) in thousandths, with its paired standard error; the changes
in length, labels and CPU time; and the families of problems that lose and gain most.

Usage: python benchmarks/ablation/run.py [VARIANT ...] [--seed N] [--scale X]
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.machinery import SourceFileLoader
from types import CodeType

import numpy as np
from variants import VARIANTS

Results = tuple[np.ndarray, np.ndarray]
"""Each problem's family, and a row of its quality, length, labels and CPU seconds."""


def measure(variant: str | None, suite: str, seed: int, scale: float) -> Results:
    """Needs a fresh process, since the variant is applied while the learner is imported."""
    edits = (
        {f"ostend.learner.{module}": edit for module, edit in VARIANTS[variant].edits.items()} if variant else {}
    )
    unchanged = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if name not in edits:
            return unchanged(loader, name)
        return compile(edits.pop(name)(loader.get_source(name)), loader.path, "exec")

    SourceFileLoader.get_code = get_code
    from cases import cases

    if edits:
        raise LookupError(f"{', '.join(edits)} was not imported")
    families, rows = [], []
    for family, case in cases(suite, seed, scale):
        began = time.process_time()
        rows.append((*case(), time.process_time() - began))
        families.append(family)
    return np.array(families), np.array(rows)


def compared(before: Results, after: Results) -> str:
    families, change = before[0], after[1] - before[1]
    quality, (length, labels) = 1000 * change[:, 0], change[:, 1:3].mean(axis=0)
    by_family = sorted((quality[families == family].mean(), family) for family in set(families))
    extremes = ", ".join(f"{family} {mean:+.0f}" for mean, family in (by_family[0], by_family[-1]) if round(mean))
    error, slowdown = quality.std(ddof=1) / len(quality) ** 0.5, after[1][:, 3].sum() / before[1][:, 3].sum()
    return f"{quality.mean():+.1f} ± {error:.1f} | {length:+.2f} | {labels:+.1f} | {slowdown:.2f} | {extremes}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("variants", nargs="*", help=f"by default all of: {', '.join(VARIANTS)}")
    parser.add_argument("--seed", type=int, default=23000)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of problems")
    args = parser.parse_args()
    if unknown := set(args.variants) - set(VARIANTS):
        parser.error(f"there is no variant {', '.join(sorted(unknown))}")
    jobs = [(name, VARIANTS[name].suite) for name in args.variants or VARIANTS]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        baselines = dict.fromkeys((None, suite) for _, suite in jobs)
        running = {job: pool.submit(measure, *job, args.seed, args.scale) for job in (*baselines, *jobs)}
        for _, suite in baselines:
            rows = running[None, suite].result()[1]
            print(f"{suite}: {len(rows)} problems, quality {rows[:, 0].mean():.3f}, {rows[:, 3].sum():.0f} CPU s")
        print(
            "| Variant | Suite | Quality | Length | Labels | CPU ratio | Families |\n|---|---|---|---|---|---|---|"
        )
        for name, suite in jobs:
            print(
                f"| {name} | {suite} | {compared(running[None, suite].result(), running[name, suite].result())} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
