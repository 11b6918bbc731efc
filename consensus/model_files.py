"""Models as JSON. A file holds numbers and names from fixed lists, so loading one can run nothing."""

import codecs
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..base.errors import InputError
from ..base.files import read_bytes, write_atomically
from .models import Model
from .recipes import GRIDS, Classifier, FeatureSet, Recipe, Resampling
from .tables import MAX_MATCHERS
from .votes import Votes

FORMAT = 1
FILE_NAME = "model.json"
MAX_MODEL_BYTES = 64 * 2**20

_Groups = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(fail_fast=True)]


class _ModelFile(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    format: int
    kind: Literal["ostend consensus model"]
    classifier: Classifier
    resampling: Resampling
    grid: bool
    features: FeatureSet | None
    parameters: dict[str, Any]
    seed: Annotated[int, Field(ge=0)]
    labels: Annotated[list[Literal[1, 0, -2]], Field(min_length=1, fail_fast=True)]
    sources: _Groups
    targets: _Groups
    equivalent: Annotated[list[bool], Field(fail_fast=True)]
    confidences: Annotated[
        dict[str, Annotated[list[float | None], Field(fail_fast=True)]],
        Field(min_length=2, max_length=MAX_MATCHERS),
    ]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        columns = (self.sources, self.targets, self.equivalent, *self.confidences.values())
        if any(len(column) != len(self.labels) for column in columns):
            raise ValueError("its columns differ in length")
        if len({name.casefold() for name in self.confidences}) < len(self.confidences):
            raise ValueError("it names a matcher twice")
        if any(value not in GRIDS[self.classifier].get(name, ()) for name, value in self.parameters.items()):
            raise ValueError("its parameters are not from the classifier's grid")
        return self


class _FormatNumber(BaseModel):
    format: int


def model_json(model: Model) -> str:
    votes = model.votes
    columns = np.where(votes.cast, votes.confidences, np.array(None)).T.tolist()
    return _ModelFile(
        format=FORMAT,
        kind="ostend consensus model",
        **asdict(model.recipe),
        parameters=dict(model.parameters),
        seed=model.seed,
        labels=model.truth.tolist(),
        sources=votes.sources.tolist(),
        targets=votes.targets.tolist(),
        equivalent=votes.equivalent.tolist(),
        confidences=dict(zip(votes.matchers, columns, strict=True)),
    ).model_dump_json()


def save_model(model: Model, path: Path) -> None:
    write_atomically(Path(path), model_json(model))


def model_path(path: Path) -> Path:
    """The file itself, or the one in a folder that `train` wrote."""
    return path / FILE_NAME if path.is_dir() else path


def load_model(path: Path) -> Model:
    path = model_path(Path(path))
    text = read_bytes(path, MAX_MODEL_BYTES).removeprefix(codecs.BOM_UTF8)
    try:
        if (found := _FormatNumber.model_validate_json(text).format) != FORMAT:
            raise InputError(f"{path} has format {found}, and this version of ostend reads {FORMAT}")
        file = _ModelFile.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"]))[:60], first["msg"])))
        raise InputError(f"{path} is not a model written by `ostend consensus train` ({cause})") from error
    confidences = np.array(list(file.confidences.values()), dtype=float).T
    votes = Votes(
        tuple(file.confidences),
        confidences,
        np.array(file.sources),
        np.array(file.targets),
        np.array(file.equivalent),
    )
    recipe = Recipe(file.classifier, file.resampling, file.grid, file.features)
    return Model(votes, np.array(file.labels, dtype=np.int8), recipe, file.parameters, file.seed)
