"""Hooks: the operator's rules and callbacks around lookups and streamed tokens."""

import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal, Self

import structlog
from pydantic import Field, model_validator

from chartfleet.contracts.base import digest
from chartfleet.contracts.errors import BadInput
from runners.core.budget import time_limit
from runners.core.context import RunContext
from runners.core.extension import Extension
from runners.core.model import ToolCall
from runners.extensions.scope import Scope

MAX_MESSAGE_CHARS = 4_000
log = structlog.get_logger()


@dataclass(frozen=True, repr=False)
class Event:
    """What a callback is given."""

    agent: str
    entity_id: str | None
    patient_id: str | None
    metadata: Mapping[str, object]
    tool: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""
    """The tool's result, or the piece of a reply."""


class Rule(Scope):
    event: Literal["tool_start", "tool_end", "token"]
    agents: tuple[str, ...] = Field(("*",), min_length=1)
    tools: tuple[str, ...] = Field(("*",), min_length=1)
    matching: re.Pattern[str] | None = None
    """Fire only if this is found in an argument (tool_start), or in the text (the other events)."""
    block: str | None = Field(None, min_length=1)
    append: str | None = Field(None, min_length=1)
    call: str | None = Field(None, pattern=r"^.+:[\w.]+$")
    timeout_s: float = Field(5, gt=0, le=60)

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        allowed = {"tool_start": ["block", "call"], "tool_end": ["append", "call"], "token": ["call"]}
        actions = [action for action in ("block", "append", "call") if getattr(self, action)]
        if len(actions) != 1 or actions[0] not in allowed[self.event]:
            raise ValueError(f"a {self.event} hook takes exactly one of: {', '.join(allowed[self.event])}")
        return self


class Hook(Extension):
    def __init__(self, rule: Rule, folder: Path) -> None:
        self._rule = rule
        self._callback = _callback(rule.call, folder) if rule.call else None

    def before_tool(self, agent: str, call: ToolCall, ctx: RunContext) -> str | None:
        return self._fire(agent, call, "", ctx) if self._rule.event == "tool_start" else None

    def after_tool(self, agent: str, call: ToolCall, result: str, ctx: RunContext) -> str | None:
        return self._fire(agent, call, result, ctx) if self._rule.event == "tool_end" else None

    def wants_tokens(self, agent: str, ctx: RunContext) -> bool:
        return self._rule.event == "token" and self._rule.covers(agent, ctx)

    def on_token(self, agent: str, text: str, ctx: RunContext) -> None:
        if self._rule.event == "token":
            self._fire(agent, None, text, ctx)

    def _fire(self, agent: str, call: ToolCall | None, text: str, ctx: RunContext) -> str | None:
        rule, arguments = self._rule, call.arguments if call else {}
        if not rule.covers(agent, ctx) or (call and not any(fnmatchcase(call.name, t) for t in rule.tools)):
            return None
        searched = _texts(arguments) if rule.event == "tool_start" else [text]
        if rule.matching and not any(map(rule.matching.search, searched)):
            return None
        if self._callback is None:
            return rule.block or rule.append
        tool = call.name if call else None
        event = Event(
            agent, ctx.entity_id, ctx.patient_id, dict(ctx.metadata), tool, deepcopy(arguments), text
        )
        try:
            with time_limit(min(rule.timeout_s, ctx.budget.left), TimeoutError):
                said = self._callback(event)
            if not isinstance(said, str | None) and call:
                raise TypeError("a hook returns a string or None")
        except Exception as error:
            # The error's own words may hold patient text.
            log.warning("hook failed", hook=rule.call, error=type(error).__name__)
            return "a policy check failed" if rule.event == "tool_start" else None
        return said[:MAX_MESSAGE_CHARS] if isinstance(said, str) else None


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)
    else:
        yield str(value)


def _callback(name: str, folder: Path) -> Callable[[Event], object]:
    """`package.module:function`, or `file.py:function` beside the extensions file."""
    where, _, function = name.rpartition(":")
    try:
        module = _import_file(folder / where) if where.endswith(".py") else where
        found: object = pkgutil.resolve_name(f"{module}:{function}")
    except Exception as error:
        raise BadInput(f"cannot load the hook {name}: {type(error).__name__}: {error}") from None
    if not callable(found) or inspect.iscoroutinefunction(found):
        raise BadInput(f"the hook {name} must be a plain function, not async")
    return found


def _import_file(path: Path) -> str:
    """Once for each file, so that its hooks share their state."""
    name = f"chartfleet_hooks_{digest(path.resolve())[:12]}"
    if name not in sys.modules and (spec := spec_from_file_location(name, path)) and spec.loader:
        sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return name
