"""Converting tables: generated pairs, the power plants, and a million rows.

Usage: python benchmarks/conversion.py pairs [--seeds N] [--first N] [--rows N]
       python benchmarks/conversion.py plants DATA
       python benchmarks/conversion.py scale [--rows N]
"""

import argparse
import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
import pyarrow as pa
from pyarrow.csv import write_csv

import ostend

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.table_pairs import UNRELATED, same, scored, table_pair, things


def pairs(folder: Path, seeds: range, rows: int) -> None:
    """The baseline copies, for each of the teacher's columns, whichever of the learner's is right most often."""
    shares, copied, wrongly = defaultdict(list), [], []
    for seed in seeds:
        pair = table_pair(folder, seed, rows)
        ostend.convert(ostend.align(pair.teacher, pair.learner), out=folder / "converted.csv")
        right, filled = scored(pair, folder / "converted.csv")
        wrongly += [f"{kind} (seed {seed})" for kind in filled]
        own = read(pair.learner)
        for kind, share in right.items():
            shares[kind].append(share)
            cases = [(row, truth[kind]) for row, truth in zip(own, pair.truth, strict=True) if kind in truth]
            copied.append(max(mean(same(row[column], cell) for row, cell in cases) for column in own[0]))
    for kind, each in sorted(shares.items()):
        print(f"{kind:12} {mean(each):.4f}, at worst {min(each):.4f} (seed {seeds[each.index(min(each))]})")
    print(f"all cells    {mean(map(mean, shares.values())):.4f}; copying the best column {mean(copied):.4f}")
    print(f"wrongly filled, of {len(seeds) * len(UNRELATED)} columns that nothing gives: {wrongly or 'none'}")


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def plants(folder: Path, data: Path) -> None:
    """Scored on the JRC's own links. An empty cell counts as wrong."""
    theirs, ours, links = (
        data / "power-plants" / f"{name}.csv" for name in ("database_GEODB", "JRC_OPEN_UNITS", "JRC_OPEN_LINKAGES")
    )
    aligned = ostend.align(theirs, ours, link="auto")
    conversion = ostend.convert(aligned, out=folder / "converted.csv")
    print(f"{aligned.shared:,} links")
    for column in (each for each in conversion.columns if each.filled):
        print(f"{column.column:14} {column.filled:6,}  {column.definition[:80]}")
    observatory = {int(row["gppd_idnr"].removeprefix("GEODB")): row for row in read(theirs)}
    partners = {(row["eic_p"], row["eic_g"]): observatory.get(int(row["GEO_id"] or 0)) for row in read(links)}
    by_plant, copied = defaultdict(list), []
    for unit, row in zip(read(ours), read(folder / "converted.csv"), strict=True):
        if partner := partners.get((unit["eic_p"], unit["eic_g"])):
            by_plant[partner["gppd_idnr"]].append(row["primary_fuel"] == partner["primary_fuel"])
            copied.append(unit["type_g"] == partner["primary_fuel"])
    units = [each for own in by_plant.values() for each in own]
    print(
        f"fuel: {mean(map(mean, by_plant.values())):.3f} of {len(by_plant):,} plants, "
        f"{mean(units):.3f} of {len(units):,} units"
    )
    print(f"copying the JRC's type: {mean(copied):.3f} of the units")


def write_large(folder: Path, rows: int) -> None:
    """Fifteen columns drawn from a generated pair's, and five more. Five of the twenty hardly repeat."""
    made, rng = list(things(random.Random(0), 20_000)), np.random.default_rng(0)
    with (folder / "theirs.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([made[0][0], *(theirs.values() for theirs, _ in made[:1000])])
    drawn = [pa.array(column) for column in zip(*(ours for _, ours in made), strict=True)]
    columns = [each.take(np.append(np.arange(1000), rng.integers(len(made), size=rows - 1000))) for each in drawn]
    columns[0] = pa.array([*drawn[0][:1000].to_pylist(), *(f"L{each}" for each in rng.permutation(rows - 1000))])
    columns += [rng.normal(0, 9999, rows).round(2), rng.random(rows).round(8), rng.integers(10**9, size=rows)]
    columns += [
        rng.choice(list("xyz"), rows),
        [f"note {each:x}" for each in rng.integers(2**48, size=rows).tolist()],
    ]
    table = pa.table(columns, [f"b{at}" for at in range(20)])
    write_csv(table, folder / "ours.csv")
    write_csv(table[:2000], folder / "sample.csv")


def scale(folder: Path, rows: int) -> None:
    """The rows are learned on a sample, and convert the whole table. Each step is a process of its own."""
    write_large(folder, rows)
    ostend.align(folder / "theirs.csv", folder / "sample.csv", out=folder / "run")
    steps = {
        "load": "ostend.load('ours.csv')",
        "convert": "ostend.convert('run', learner='ours.csv', out='converted.csv')",
    }
    for name, code in steps.items():
        peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        memory = subprocess.check_output([sys.executable, "-c", f"import ostend; {code}; {peak}"], cwd=folder)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(
            f"{name:8} {seconds:6.1f} s of CPU, "
            f"{time.perf_counter() - began:6.1f} s, {int(memory) / 2**20:.2f} GiB",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("pairs", "plants", "scale"))
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=100)
    parser.add_argument("--rows", type=int)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.what == "pairs":
            pairs(Path(scratch), range(given.first, given.first + given.seeds), given.rows or 600)
        elif given.what == "plants":
            plants(Path(scratch), given.data)
        else:
            scale(Path(scratch), given.rows or 1_000_000)
