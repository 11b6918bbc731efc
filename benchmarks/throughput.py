"""Restaurant dialogues in memory, half in each direction, with default settings, on two cores.

    python benchmarks/throughput.py [DIALOGUES]

The default is 1,000. The time is that of the whole `ostend experiment` command.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main(dialogues: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "throughput.toml")
        spec.write_text(f'scenarios = "restaurant"\nseeds = {dialogues // 2}\n')
        command = [sys.executable, "-m", "ostend.cli", "experiment", spec, "--workers", "2", "--json"]
        began = time.perf_counter()
        result = json.loads(subprocess.check_output(command, cwd=folder))
        wall = time.perf_counter() - began
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print("| Dialogues | Failed | Wall, s | CPU, s |\n" + "|---" * 4 + "|")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"| {result['runs']:,} | {result['failed']} | {wall:.0f} | {cpu:.0f} |\n")
    print(
        "| Direction | Dialogues | Agreed | Wrongly agreed | Exact members | Median labels |\n" + "|---" * 6 + "|"
    )
    for row in result["summary"]:
        keys = ("scenario", "runs", "agreed", "wrongly_agreed", "exact", "median_labels")
        print("|", " | ".join(str(row[key]) for key in keys), "|")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
