"""`ostend learn --paper` on 500 SIGMOD Record articles and 50 other DBLP records.

    OSTEND_DATA=... python benchmarks/paper.py

The 2006 paper took 80 s for a problem of that size.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.scenarios.catalogue import open_scenario

SAMPLES = {"pos": ("SIGMOD_Record", 500), "neg": ("Publication and not SIGMOD_Record", 50)}


def main() -> None:
    ontology = open_scenario("dblp-acm").file("dblp")
    kb = load(ontology)
    print("| Seed | Cache | Learning, s | Loading, s | Whole command, s | Definition |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(3):
            rng = np.random.default_rng(seed)
            command = [sys.executable, "-m", "ostend.cli", "learn", str(ontology), "--paper", "--json"]
            for kind, (expression, count) in SAMPLES.items():
                chosen = rng.choice(members(kb.index, parse(expression, kb.vocabulary)), count, replace=False)
                Path(folder, kind).write_text("".join(kb.index.individuals[record] + "\n" for record in chosen))
                command += [f"--{kind}", str(Path(folder, kind))]
            for cache, flag in (("yes", "--cache"), ("no", "--no-cache")):
                began = time.perf_counter()
                result = json.loads(subprocess.check_output([*command, flag, "--seed", str(seed)]))
                seconds = (result["seconds"]["learn"], result["seconds"]["load"], time.perf_counter() - began)
                print(
                    f"| {seed} | {cache} |", *(f"{each:.2f} |" for each in seconds), f"`{result['definition']}` |"
                )


if __name__ == "__main__":
    main()
