"""Scenario files: which ontologies meet, what is taught, and what should come of it."""

# Pydantic copies default values, so they may be lists.
# ruff: noqa: RUF012

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ..agents.teacher.syllabus import is_query_file
from ..alignments.links import Link, parse_link
from ..base.errors import InputError
from ..base.wording import excerpt, near_names, suggestion
from ..societies.spec import Spec, read_spec
from ..societies.toml_files import OneOrMore, Section, TomlFile, folded, read_toml
from .downloads import Download, fetch
from .records import Records, build

SHIPPED = Path(__file__).parent / "data"

_REQUIRED = {
    "teach": {"teacher", "learner", "class_"},
    "align": {"teacher", "learner"},
    "consensus": {"matchers"},
    "society": {"society"},
}
_OPTIONAL = {
    "teach": {"link", "true_links", "threshold", "expect"},
    "align": {"link", "true_links", "threshold", "expect_each", "reference"},
    "consensus": {"reference", "votes"},
    "society": set(),
}


class ScenarioStep(Section):
    """One run of a command. docs/scenarios.md describes the keys."""

    name: Annotated[str, Field(pattern=r"^\w[\w-]{0,79}$")]
    title: str = ""
    command: Annotated[Literal["teach", "align", "consensus", "society"], BeforeValidator(folded)] = "teach"
    teacher: Annotated[OneOrMore[str], Field(min_length=1)] = []
    learner: Annotated[OneOrMore[str], Field(min_length=1)] = []
    class_: str = Field("", alias="class")
    link: str = "iri"
    true_links: str | None = None
    threshold: Annotated[float, Field(ge=0, lt=1)] | None = None
    expect: str | None = None
    expect_each: dict[str, str] = {}
    reference: str | None = None
    matchers: Annotated[list[str], Field(min_length=1)] = []
    votes: Annotated[int, Field(ge=1)] | None = None
    society: str = ""

    @model_validator(mode="after")
    def _fits_its_command(self) -> Self:
        given = self.model_fields_set - {"name", "title", "command"}
        if absent := sorted(_REQUIRED[self.command] - given):
            raise ValueError(f"{self.command} needs the key {absent[0].rstrip('_')}")
        if stray := sorted(given - _REQUIRED[self.command] - _OPTIONAL[self.command]):
            raise ValueError(f"{self.command} does not take the key {stray[0].rstrip('_')}")
        return self


class ScenarioFile(TomlFile):
    credit: str = ""
    downloads: list[Download] = []
    records: list[Records] = []
    steps: Annotated[list[ScenarioStep], Field(min_length=1)]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for kind, parts in (("steps", self.steps), ("files", [*self.downloads, *self.records])):
            names = [part.name.casefold() for part in parts]
            if len(set(names)) < len(names):
                raise ValueError(f"two {kind} are named {excerpt(max(set(names), key=names.count))}")
        return self


@dataclass(frozen=True)
class Scenario:
    path: Path
    content: ScenarioFile
    announce: Callable[[str], None] = lambda _: None
    """Told before each download."""
    _files: dict[str, Path] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.stem

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.content.title,
            "steps": [step.name for step in self.content.steps],
            "downloads": [download.name for download in self.content.downloads],
        }

    def place_of(self, step: ScenarioStep) -> str:
        return f"{self.name}, step {step.name}"

    def steps(self, only: str | None = None) -> list[ScenarioStep]:
        steps = [step for step in self.content.steps if only is None or step.name.lower() == folded(only)]
        if not steps:
            names = [step.name for step in self.content.steps]
            hint = suggestion(near_names(only or "", names, 1)) or f"; its steps are {', '.join(names)}"
            raise InputError(f"the scenario {self.name} has no step named {excerpt(only or '')}{hint}")
        return steps

    def file(self, name: str) -> Path:
        """An ontology built from records, a download, or else a path from the scenario's folder."""
        if name not in self._files:
            records = next((records for records in self.content.records if records.name == name), None)
            self._files[name] = build(records, self._source(records.csv)) if records else self._source(name)
        return self._files[name]

    def link(self, step: ScenarioStep) -> str:
        link = parse_link(step.link)
        return str(Link("file", path=self.file(step.link)) if link.path else link)

    def subject(self, step: ScenarioStep) -> str | Path:
        """What a `teach` step teaches."""
        return self.file(step.class_) if is_query_file(step.class_) else step.class_

    def society(self, step: ScenarioStep | None = None) -> tuple[Spec, Callable[[str], Path]]:
        """The society of a step, by default the first that has one, and a function that finds its files."""
        step = step or next((step for step in self.content.steps if step.command == "society"), None)
        if step is None:
            raise InputError(f"the scenario {self.name} runs no society")
        path = self.file(step.society)
        listed = {each.name for each in (*self.content.downloads, *self.content.records)}
        return read_spec(path), lambda name: self.file(name) if name in listed else path.parent / name

    def _source(self, name: str) -> Path:
        download = next((download for download in self.content.downloads if download.name == name), None)
        return fetch(download, self.announce) if download else self.path.parent / name


def locate(name: str, shipped: Path, kind: str, base: Path = Path()) -> Path:
    """The file that ships under that name, or else the user's own, relative to `base`."""
    names = sorted(path.stem for path in shipped.glob("*.toml"))
    if folded(name) in names:
        return shipped / f"{folded(name)}.toml"
    if name.lower().endswith(".toml") or Path(name).name != name:
        return base / name
    hint = suggestion(near_names(name, names, 1)) or f"; give a .toml file or one of {', '.join(names)}"
    raise InputError(f"there is no {kind} named {excerpt(name)}{hint}")


def open_scenario(
    name: str | Path, announce: Callable[[str], None] = lambda _: None, base: Path = Path()
) -> Scenario:
    """A scenario that ships with ostend, or a TOML file. Nothing is downloaded until a file is needed."""
    path = base / name if isinstance(name, Path) else locate(name, SHIPPED, "scenario", base)
    return Scenario(path, read_toml(path, ScenarioFile), announce)


def shipped_scenarios() -> list[Scenario]:
    return [open_scenario(path) for path in sorted(SHIPPED.glob("*.toml"), key=lambda path: path.stem)]
