"""A .tool.yaml file: an HTTP lookup with typed parameters."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from chartfleet.contracts.base import Frozen
from runners.extensions.plugin_tool import Limits

Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_-]{0,63}$")]
_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "date": dt.date}


class Parameter(Frozen):
    type: Literal["string", "integer", "number", "boolean", "date"] = "string"
    description: str | None = None
    required: bool = True
    enum: tuple[str, ...] | None = Field(None, min_length=1)
    pattern: str | None = None
    max_length: int = Field(200, gt=0, le=10_000)
    minimum: float | None = None
    maximum: float | None = None

    @property
    def annotation(self) -> Any:
        if self.enum:
            return Literal[self.enum]
        if self.type == "string":
            whole = self.pattern and f"^(?:{self.pattern})$"
            return Annotated[str, Field(max_length=self.max_length, pattern=whole)]
        if self.type in ("integer", "number"):
            return Annotated[_TYPES[self.type], Field(ge=self.minimum, le=self.maximum)]
        return _TYPES[self.type]


class Declaration(Limits):
    name: Name
    description: str = Field(min_length=1, max_length=900)
    url: str
    method: Literal["GET", "POST"] = "GET"
    headers: dict[str, str] = Field({}, repr=False)
    parameters: dict[Name, Parameter] = Field({}, max_length=30)
    evidence: bool = False
    """The result is stored as a document, so it can be cited and re-gated."""
    searches: bool = False
    """It searches or lists the chart, so audit and chat agents never get it."""

    def arguments(self) -> type[BaseModel]:
        # Aliases keep a parameter called `json` or `_count` from clashing with pydantic's own names.
        fields: dict[str, Any] = {
            f"p{place}": (
                each.annotation if each.required else each.annotation | None,
                Field(... if each.required else None, alias=name, description=each.description),
            )
            for place, (name, each) in enumerate(self.parameters.items())
        }
        config = ConfigDict(
            extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True, allow_inf_nan=False
        )
        return create_model(self.name, __config__=config, **fields)
