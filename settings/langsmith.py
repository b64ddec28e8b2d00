"""Where LangSmith is, read from the variables that its SDK defines without importing the SDK."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langsmith import Client


def _variable(*names: str) -> str | None:
    values = (
        os.environ.get(f"{prefix}_{name}", "") for name in names for prefix in ("LANGSMITH", "LANGCHAIN")
    )
    return next(filter(None, map(str.strip, values)), None)


def tracing_on() -> bool:
    return (_variable("TRACING_V2", "TRACING") or "").lower() == "true"


def hub_on() -> bool:
    return os.environ.get("LANGSMITH_PROMPTS", "").strip().lower() == "true"


@dataclass(frozen=True)
class LangSmith:
    endpoint: str | None
    api_key: str | None = field(repr=False)
    project: str

    @classmethod
    def from_environment(cls) -> LangSmith:
        return cls(_variable("ENDPOINT"), _variable("API_KEY"), _variable("PROJECT", "SESSION") or "default")

    def client(self, timeout_s: float, on_lost_spans: Callable[[Exception], None] | None = None) -> Client:
        """A client with no thread, cache or transport retries of its own. Making one uses no network."""
        from langsmith import Client
        from langsmith.schemas import LangSmithInfo
        from urllib3 import Retry

        return Client(
            api_url=self.endpoint,
            api_key=self.api_key,
            timeout_ms=int(timeout_s * 1000),
            retry_config=Retry(total=0, read=False),
            info=LangSmithInfo(),
            auto_batch_tracing=False,
            disable_prompt_cache=True,
            # The SDK would otherwise run git, and put environment variables on every span.
            omit_traced_runtime_info=True,
            tracing_error_callback=on_lost_spans,
        )
