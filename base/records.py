"""The base of every stored JSON format. One model serves a file's writer and its readers."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import InputError

Count = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    """A field that is added later needs a default, so that older files open. Unknown fields are kept."""

    model_config = ConfigDict(
        frozen=True, extra="allow", allow_inf_nan=False, populate_by_name=True, defer_build=True
    )

    @classmethod
    def read(cls, document: Any, place: object = "result.json") -> Self:
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            fault = error.errors(include_input=False)[0]
            field = ".".join(map(str, fault["loc"]))[:200]
            raise InputError(f"{place} is damaged: {field and field + ': '}{fault['msg']}") from None

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)
