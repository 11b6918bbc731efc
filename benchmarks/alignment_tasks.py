"""The alignment tasks of each family, with their references, and the baseline of equal strings."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from ostend.alignments import Alignment, Comparison, Score, read_alignment
from ostend.alignments.entities import iri_of
from ostend.alignments.matching import weights
from ostend.alignments.outline import OutlineEntry
from ostend.ontologies.vocabulary import local_name

DATA = Path(os.environ["OSTEND_DATA"])
TRACKS = {
    "anatomy": "Anatomy",
    "largebio": "FMA to NCI",
    "conference": "Conference",
    "dh": "Digital Humanities",
    "ce": "Circular Economy",
    "mse": "Materials",
    "multifarm": "MultiFarm",
    "hydrography": "Hydrography",
}
WITH_INDIVIDUALS = {"populated": "Populated Conference", "series": "OAEI series", "yago": "YAGO to Wikidata"}
FAMILIES = TRACKS | WITH_INDIVIDUALS
_PREFIXES = {
    "fma": "http://bioontology.org/projects/ontologies/fma/fmaOwlDlComponent_2_0#",
    "nci": "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#",
}
_SERIES = ("201", "202", "205", "206", "209", "249", "250", "257", "261", "301", "302", "303", "304")

Pair = tuple[str, str]


@dataclass(frozen=True)
class Task:
    family: str
    name: str
    source: Path
    target: Path
    reference: Path
    link: str = "iri"

    @property
    def needs_embeddings(self) -> bool:
        return self.family == "multifarm"

    def answers(self) -> tuple[set[Pair], set[Pair]]:
        """The reference's equivalences between two different names, and the pairs that count neither way."""
        if self.reference.suffix != ".tsv":
            return set(equivalences(read_alignment(self.reference))), set()
        ignored = _table(self.reference.with_name("ignored.tsv"))
        return _table(self.reference) - ignored, ignored

    def score(self, found: Iterable[Pair]) -> Score:
        right, ignored = self.answers()
        counted = {pair for pair in found if pair[0] != pair[1]} - ignored
        return Score(len(counted & right), len(counted), len(right))


def tasks(family: str) -> Iterator[Task]:
    if family == "populated":
        for a, b in combinations(("cmt", "conference", "confOf", "edas", "ekaw"), 2):
            first, second = (DATA / f"populated-conference/{name}_eswc.ttl" for name in (a, b))
            reference = DATA / f"matcher-votes/conference-{a.lower()}-{b.lower()}/reference.rdf"
            yield Task(family, f"{a}-{b}", first, second, reference, "local-name")
    elif family == "series":
        for folder in (DATA / "oaei-benchmark" / name for name in _SERIES):
            files = folder.with_name("101") / "onto.rdf", folder / "onto.rdf", folder / "refalign.rdf"
            yield Task(family, folder.name, *files, "local-name")
    else:
        folders = (
            [DATA / "yago-wikidata"] if family == "yago" else sorted((DATA / "oaei-tracks" / family).iterdir())
        )
        for folder in folders:
            files = folder / "source.rdf", folder / "target.rdf", next(folder.glob("reference.*"))
            yield Task(family, folder.name, *files, "key:label" if family == "yago" else "iri")


def leave_out(family: str, file: Path | None) -> None:
    """From now on, align with the weights that alignment_fit.py fitted without this family, if there is a file."""
    fitted = json.loads(file.read_text())[family] if file else {}
    for table in (weights.PRIOR, weights.NAMES, weights.OUTLINE, weights.DEFINITIONS, weights.EMBEDDINGS):
        table.update({name: fitted[name] for name in table if name in fitted})
    weights.FURTHER_COUNTERPART = fitted.get("further counterpart", weights.FURTHER_COUNTERPART)


def equivalences(alignment: Alignment) -> dict[Pair, float]:
    """The confidence of each equivalence between two different names."""
    cells = (cell for cell in alignment.correspondences if cell.comparison is Comparison.EQUIVALENT)
    ends = ((iri_of(cell.source), iri_of(cell.target), cell.confidence) for cell in cells)
    return {
        (source, target): confidence
        for source, target, confidence in ends
        if source and target and source != target
    }


def equal_strings(teacher: Sequence[OutlineEntry], learner: Sequence[OutlineEntry]) -> set[Pair]:
    """Every pair of one kind with a label in common, or else a local name, whatever the case and separators."""

    def keys(outline: Sequence[OutlineEntry]) -> Iterator[tuple[tuple[str, str], str]]:
        for entry in outline:
            for text in entry.labels or (local_name(entry.iri),):
                yield (entry.kind, re.sub(r"[\W_]", "", text.casefold())), entry.iri

    theirs = defaultdict(list)
    for key, iri in keys(learner):
        theirs[key].append(iri)
    return {(iri, other) for key, iri in keys(teacher) for other in theirs.get(key, ())}


def _table(path: Path) -> set[Pair]:
    def expanded(name: str) -> str:
        prefix, _, rest = name.partition(":")
        return _PREFIXES[prefix] + rest

    rows = (line.split("\t") for line in path.read_text().splitlines()[1:])
    return {(expanded(row[0]), expanded(row[1])) for row in rows}
