"""Made-up matching tasks, written as real files."""

import numpy as np

from ostend.alignments.correspondences import Alignment, Correspondence
from ostend.alignments.formats.alignment_format import alignment_xml

LEFT, RIGHT = "http://left.example/onto#", "http://right.example/onto#"
SKILLS = {"Alpha": (0.9, 0.05), "Beta": (0.7, 0.1), "Gamma": (0.6, 0.2), "Delta": (0.5, 0.6)}


def write_pairs(path, pairs, left=LEFT, right=RIGHT):
    """Each pair is two local names, then any further fields of a Correspondence."""
    cells = tuple(Correspondence(f"{left}{source}", f"{right}{target}", *rest) for source, target, *rest in pairs)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(alignment_xml(Alignment(cells)), encoding="utf-8")
    return path


def write_task(folder, size=120, seed=0, skills=SKILLS, left=LEFT):
    """`a7` truly matches `b7`. A skill is a matcher's recall and its wrong mappings for each true one."""
    rng = np.random.default_rng(seed)
    write_pairs(folder / "reference.rdf", [(f"a{n}", f"b{n}") for n in range(size)], left)
    for name, (recall, noise) in skills.items():
        right = [(f"a{n}", f"b{n}") for n in range(size) if rng.random() < recall]
        wrong = [(f"a{n}", f"b{n + rng.integers(1, 3)}") for n in range(2 * size) if rng.random() < noise / 2]
        write_pairs(folder / "systems" / f"{name}.rdf", right + wrong, left)
    return folder


def short(cells):
    """The pairs of local names."""
    return {(cell.source.partition("#")[2], cell.target.partition("#")[2]) for cell in cells}
