"""A resolved prompt, as a job pins it."""

from functools import cached_property
from typing import Literal

from chartfleet.contracts.base import Frozen, digest


class Template(Frozen):
    role: Literal["system", "user"]
    text: str
    """Variables are written {name}; a literal brace is doubled."""


class PromptRevision(Frozen):
    name: str
    messages: tuple[Template, ...]
    model: str
    temperature: float | None = None
    source: Literal["snapshot", "hub", "local"] = "snapshot"

    @cached_property
    def version(self) -> str:
        texts = [(message.role, message.text) for message in self.messages]
        return digest(texts, self.model, self.temperature)[:12]
