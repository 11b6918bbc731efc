"""Reading an alignment, whichever of the formats it is in."""

from dataclasses import replace
from pathlib import Path

from ..base.errors import InputError
from ..base.files import reading
from .alignment_format import parse_alignment
from .correspondences import Alignment, Correspondence
from .sssom_reading import read_sssom

_OF_A_RUN = ("alignment.edoal", "alignment.rdf")  # EDOAL first, as only it has the complex correspondences.


def alignment_file(path: Path) -> Path:
    """The path itself, or the fullest alignment in a run folder."""
    if not path.is_dir():
        return path
    if found := next((path / name for name in _OF_A_RUN if (path / name).is_file()), None):
        return found
    raise InputError(f"{path} is a folder with no {' or '.join(_OF_A_RUN)}; name the alignment's file")


def read_alignment(path: str | Path) -> Alignment:
    """Alignment format, EDOAL or SSSOM/TSV, told apart by content. Of repeats, the most confident is kept."""
    path = Path(path)
    with reading(path):
        content = path.read_bytes()
    if not content.strip():
        raise InputError(f"{path} is empty")
    if path.suffix.lower() == ".ttl" and not is_xml(content):
        twin = path.with_suffix(".edoal")
        remedy = f"give {twin}" if twin.is_file() else "give an alignment in XML (Alignment format, EDOAL) or SSSOM"
        raise InputError(f"{path} is Turtle, which is not read as an alignment; {remedy}")
    alignment = parse_alignment(content.lstrip(), path) if is_xml(content) else read_sssom(path)
    kept: dict[object, Correspondence] = {}
    for cell in alignment.correspondences:
        key = (cell.source, cell.target, cell.comparison, cell.refuted)
        if key not in kept or cell.confidence > kept[key].confidence:
            kept[key] = cell
    repeats = len(alignment.correspondences) - len(kept)
    notes = (f"{repeats} repeat{'s' * (repeats > 1)} of a mapping dropped",) if repeats else ()
    return replace(alignment, correspondences=tuple(kept.values()), notes=alignment.notes + notes)


def is_xml(content: bytes) -> bool:
    """Whether a tag comes first. A table of `<http://…>` names does not count."""
    start = content[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return start.startswith(b"<") and not start.startswith((b"<http:", b"<https:", b"<urn:"))
