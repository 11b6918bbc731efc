"""Finding the scenario and experiment files that ship with ostend."""

from pathlib import Path

from ..base.errors import InputError
from ..ontologies.spelling import excerpt, near_names, suggestion
from ..societies.toml_files import folded

SHIPPED = Path(__file__).parent / "data"


def locate(name: str, shipped: Path, kind: str, base: Path = Path()) -> Path:
    """The file that ships under that name, or else the user's own, relative to `base`."""
    names = sorted(path.stem for path in shipped.glob("*.toml"))
    if folded(name) in names:
        return shipped / f"{folded(name)}.toml"
    if name.lower().endswith(".toml") or Path(name).name != name:
        return base / name
    hint = suggestion(near_names(name, names, 1)) or f"; give a .toml file or one of {', '.join(names)}"
    raise InputError(f"there is no {kind} named {excerpt(name)}{hint}")
