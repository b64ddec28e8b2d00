"""A tool: typed arguments in, text for the model out."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.model import ToolSpec


class Arguments(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)


A = TypeVar("A", bound=BaseModel)


class ToolError(Exception):
    """A mistake that the model can mend. It is told the message, and the loop goes on."""


@cache
def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    return arguments.model_json_schema()


class Tool(ABC, Generic[A]):
    name: str
    description: str
    arguments: type[A]
    fetches = False
    """Whether it brings in documents. Only an agent with such a tool is given plugins' tools."""

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, schema_of(self.arguments))

    @abstractmethod
    def call(self, arguments: A, ctx: RunContext, shown: Shown) -> str:
        """Do the work, adding to `shown` every span of a document that the result holds."""
