"""The base of every contract, and the one way that outside data becomes one."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from chartfleet.contracts.errors import BadInput


class Frozen(BaseModel):
    # Validation errors would otherwise echo their input, which may be patient text.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        # pydantic copies cached properties too, which would leave a changed document with its old id.
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy


M = TypeVar("M", bound=BaseModel)


def parse(model: type[M], data: object, what: str) -> M:
    """Validate `data`, or raise BadInput naming each faulty key under `what`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [
            (
                ".".join([what, *map(str, fault["loc"])]),
                "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"],
            )
            for fault in error.errors()[:5]
        ]
        message = "; ".join(f"{path}: {text.removeprefix('Value error, ')}" for path, text in faults)
        raise BadInput(message, field=faults[0][0]) from None


def digest(*parts: object) -> str:
    """A stable SHA-256 of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
