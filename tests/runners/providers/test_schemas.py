from typing import Any, Literal

import jsonschema
import pytest
from pydantic import BaseModel, Field

from runners.core.model import Message as Said
from runners.core.model import ModelRequest, ToolSpec
from runners.providers.schemas import function_of, without_padding
from tests.support import provider as model


class Cited(BaseModel):
    quote: str = Field(max_length=400)
    criterion: int = 1


class Verdict(BaseModel):
    citations: list[Cited] = []
    best: Cited = Field(Cited(quote=""), description="The strongest.")
    title: Literal["a", "b"] = "a"
    default: int | str = 3
    value: str | None
    note: str | None = "none"


class Branch(BaseModel):
    children: list["Branch"]


class Tree(BaseModel):
    trunk: Branch


class Open(BaseModel):
    options: dict[str, str]


class Untyped(BaseModel):
    anything: Any


class Pair(BaseModel):
    pair: tuple[int, str]


class Empty(BaseModel):
    pass


def spec(arguments):
    return ToolSpec(arguments.__name__, "", arguments.model_json_schema())


def test_a_tool_is_strict_only_where_the_api_accepts_it():
    tools = tuple(map(spec, (Verdict, Empty, Tree, Open, Untyped, Pair)))
    with model.ModelServer(lambda _: model.text("a")) as server:
        server.provider().complete(ModelRequest("m", (Said("user", "?"),), tools))
    sent = server.requests[0].body["tools"]
    assert [tool["strict"] for tool in sent] == [True, True, False, False, False, False]
    assert [tool["parameters"] for tool in sent[2:]] == [tool.parameters for tool in tools[2:]]


def test_nulls_that_strictness_forces_are_dropped_and_meant_ones_kept():
    schema = spec(Verdict).parameters
    padded = dict.fromkeys(Verdict.model_fields) | {"citations": [{"quote": "q", "criterion": None}]}
    strict = function_of(spec(Verdict))["parameters"]
    jsonschema.validate(padded, strict)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(padded | {"title": "c"}, strict)

    assert without_padding(padded, schema, schema) == {
        "citations": [{"quote": "q"}],
        "value": None,
        "note": None,
    }
    assert strict["properties"]["best"]["description"] == "The strongest."
    assert schema == Verdict.model_json_schema()
