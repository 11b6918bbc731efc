"""How well societies learn, and what they cost: `python benchmarks/societies.py [PART]… [--seeds N]`.

The parts are zoo, members, liars, subtle-liars, pupils, relational, chain, drift, speed and scale. All but
relational and chain need the Zoo table, which is downloaded or read from OSTEND_DATA.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ostend.ontologies.knowledge_base import load
from ostend.ontologies.notation import manchester
from ostend.scenarios.catalogue import open_scenario
from ostend.scenarios.generated import random_concept, write_generated
from ostend.societies.running import run_society
from ostend.societies.spec import Spec

Result = dict[str, Any]
PUBLISHED = {5: "0.893", 20: "0.945"}


def timed(spec: Spec, **arguments: Any) -> Result:
    began = time.process_time()
    result = run_society(spec, **arguments)
    return result | {"cpu": time.process_time() - began}


def shipped(name: str, seed: int, out: Path | None = None, **changes: Any) -> Result:
    spec, locate = open_scenario(name).society()
    return timed(spec, seed=seed, locate=locate, changes=changes, out=out)


@cache
def zoo_run(seed: int, agents: int) -> Result:
    return shipped("zoo", seed, agents=agents, measure_every=2000)


def spread(values: Iterable[float]) -> str:
    values = list(values)
    return f"{fmean(values):.3f}" + (f" ± {stdev(values) / len(values) ** 0.5:.3f}" if len(values) > 1 else "")


def row(title: str, results: list[Result]) -> None:
    scores = (
        f"{kind} {spread(result['f1'][kind] for result in results)}" for kind in ("society", "pooled", "alone")
    )
    success, cpu = (fmean(result[key] for result in results) for key in ("success", "cpu"))
    labels = fmean(result["measures"]["labels"] for result in results)
    print(f"{title}: F1 {', '.join(scores)}; success {success:.3f}; {labels:,.0f} labels; {cpu:.1f} s", flush=True)


def zoo(seeds: range) -> None:
    for agents in (5, 20, 40):
        results = [zoo_run(seed, agents) for seed in seeds]
        row(f"Zoo, {agents} agents", results)
        gap = spread(result["f1"]["society"] - result["f1"]["pooled"] for result in results)
        print(f"  society less pooled {gap}; published F {PUBLISHED.get(agents, 'none')}")
    print("  Published by Bourahla, Atencia and Euzenat (Lazy lavender, 20201001-DOLA). The set-ups may differ.")


def liars(seeds: range, lying: float = 1.0) -> None:
    results = [shipped("zoo", seed, liars=4, lying=lying, measure_every=40_000) for seed in seeds]
    row(f"Zoo, 4 of 20 lie about {lying:.0%} of the animals", results)
    losses = (zoo_run(seed, 20)["f1"]["society"] - results[at]["f1"]["society"] for at, seed in enumerate(seeds))
    print(f"  the honest agents lose {spread(losses)}")


def members(seeds: range) -> None:
    """Each kind passes on what it chooses, and then only the label in dispute, which is the least that it can."""
    ours = []
    for member, repair in [*product(("ostend", "tree"), ("member", "label")), ("memoriser", "member")]:
        results = [shipped("zoo", seed, member=member, repair=repair) for seed in seeds]
        ours = ours or results
        row(f"Zoo, 20 of {member}, repair {repair}", results)
        converged = [result["measures"] for result in results if result["measures"]["converged_at"] is not None]
        for key in ("converged_at", "converged_labels") if converged else ():
            print(f"  {key} {fmean(each[key] for each in converged):,.0f}, in {len(converged)} runs")
        gaps = (own["f1"]["society"] - other["f1"]["society"] for own, other in zip(ours, results, strict=True))
        print(f"  ostend's F1 less theirs {spread(gaps)}")


def pupils(seeds: range, sample: float = 0.5) -> None:
    def scores(seed: int, lying: float) -> list[float]:
        teachers = [{"name": "teacher", "count": 2}, {"name": "third", "lying": lying}]
        groups = [*teachers, {"name": "pupil", "count": 4, "sample": 0.0}]
        result = shipped("zoo", seed, agents=0, groups=groups, sample=sample, games=2000, measure_every=2000)
        return [agent["f1"] for agent in result["agents"] if agent["group"] == "pupil"]

    pairs = []
    for seed in seeds:
        pairs.append((honest := scores(seed, 0.0), lied_to := scores(seed, 1.0)))
        print(
            f"  seed {seed}: {fmean(honest):.3f}; with a liar {fmean(lied_to):.3f}, worst {min(lied_to):.3f}",
            flush=True,
        )
    print(f"Pupils of three teachers that see {sample:.0%}, one a liar: F1 {spread(fmean(f1) for _, f1 in pairs)}")
    print(f"  they lose {spread(fmean(honest) - fmean(lied_to) for honest, lied_to in pairs)}")


def relational(seeds: range) -> None:
    results = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            write_generated(path := Path(folder, "world.nt"), 15_000, seed)
            kb, rng = load(path, cache=False), np.random.default_rng(seed)
            meanings = {
                word: manchester(random_concept(kb.index, rng), kb.vocabulary) for word in ("First", "Second")
            }
            spec = Spec(
                world=[str(path)], meanings=meanings, agents=12, sample=0.02, games=5000, measure_every=5000
            )
            results.append(timed(spec, seed=seed, cache=False))
    row(f"Generated worlds of {kb.index.named_count:,} individuals, 12 agents that see 2%", results)


def chain(seeds: range) -> None:
    results = [shipped("restaurant-chain", seed) for seed in seeds]
    row("HighQuality along ten hops", results)
    print(f"  the last agent's F1 for that word {spread(result['agents'][-1]['f1'] for result in results)}")


def drift(seeds: range) -> None:
    games, at = 40_000, 20_000
    change = {"at": at, "word": "Mammal", "meaning": "Mammal and predator or Bird and aquatic"}
    results = [shipped("zoo", seed, changes=[change], measure_every=200) for seed in seeds]
    row("Zoo, where Mammal changes its meaning halfway", results)
    curve = {
        point["game"]: fmean(result["curves"][number]["f1"] for result in results)
        for number, point in enumerate(results[0]["curves"])
    }
    after = {game: f1 for game, f1 in curve.items() if game > at}
    low = max((game for game, f1 in after.items() if f1 < curve[at] - 0.02), default=at)
    back = (
        "never" if low == games else f"after {low + 200 - at:,.0f} games, {(low + 200 - at) / games:.1%} of the run"
    )
    print(f"  mean F1 {curve[at]:.3f} before, {min(after.values()):.3f} at its lowest; back within 0.02 {back}")


def _large(agents: int, games: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = shipped("zoo", seed, Path(folder), agents=agents, games=games)
        written = sum(file.stat().st_size for file in Path(folder).rglob("*"))
    row(f"Zoo, {agents:,} agents and {games:,} games, written to a folder", [result])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(f"  the process peaked at {peak:,.0f} MB, and wrote {written / 2**20:,.0f} MB")


PARTS: dict[str, Callable[[range], None]] = {
    "zoo": zoo,
    "members": members,
    "liars": liars,
    "subtle-liars": lambda seeds: liars(seeds, 0.25),
    "pupils": pupils,
    "relational": relational,
    "chain": chain,
    "drift": drift,
    "speed": lambda seeds: _large(40, 100_000, seeds[0]),
    "scale": lambda seeds: _large(1000, 1_000_000, seeds[0]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](range(arguments.first, arguments.first + arguments.seeds))
