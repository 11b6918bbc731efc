"""The first container: it gives the results' folders to the host's user. Docker makes them as root's.

    folders.py OWNED_FILE RESULTS

That user is taken to be the owner of OWNED_FILE, a file of the checkout. Each variable whose name starts
with FOLDERS lists folders, relative to RESULTS.
"""

import os
import sys
from pathlib import Path


def main(owned: Path, results: Path, *folders: Path) -> None:
    owner = owned.stat()
    paths = {results / parent for folder in folders for parent in (folder, *folder.parents)}
    for folder in folders:
        (results / folder).mkdir(parents=True, exist_ok=True)
    if not paths.issuperset(results.iterdir()):  # The user chose a folder that serves other ends too.
        paths.remove(results)
    for path in [*paths, *(path for folder in folders for path in (results / folder).rglob("*"))]:
        if path.lstat().st_uid == 0:
            os.lchown(path, owner.st_uid, owner.st_gid)


if __name__ == "__main__":
    listed = " ".join(value for name, value in os.environ.items() if name.startswith("FOLDERS"))
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), *map(Path, listed.split()))
