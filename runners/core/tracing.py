"""Spans for runners, agents, prompts, tools and model calls."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from chartfleet.contracts.usage import Usage
from runners.core.context import RunContext

Kind = Literal["runner", "agent", "prompt", "tool", "llm"]


@dataclass
class Span:
    usage: Usage | None = None
    outputs: object = None
    url: str | None = None


@contextmanager
def span(
    name: str,
    kind: Kind,
    ctx: RunContext,
    *,
    inputs: object = None,
    metadata: Mapping[str, object] | None = None,
) -> Iterator[Span]:
    yield Span()
