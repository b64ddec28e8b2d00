"""What each model accepts, as data. A name is looked up whole: its prefix says nothing about it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Capabilities:
    """The defaults describe a model that is not listed: it is sent what was configured, and no extras."""

    vendor: Literal["openai", "anthropic"] | None = None
    reasons: bool | None = None
    """Whether it takes a reasoning effort and returns reasoning to replay. None is unknown."""
    refuses_temperature: bool = False
    cache_breakpoints: bool = False
    """Its cache serves a shared prefix only where the request marks the prefix's end."""
    max_output_tokens: int | None = None
    """Stated only where the run config could ask for more."""


_MODELS = {
    Capabilities("openai", reasons=True, cache_breakpoints=True): """
        gpt-6.3-astra gpt-6.2-astra gpt-6-astra gpt-6.2-sol gpt-6.1-sol gpt-6-sol gpt-6.1-terra gpt-6-luna
        gpt-5.6-sol gpt-5.6-terra gpt-5.6-luna
    """,
    Capabilities("openai", reasons=True): """
        gpt-5.5 gpt-5.5-2026-04-23 gpt-5.4 gpt-5.4-mini gpt-5.4-mini-2026-03-17 gpt-5.4-nano
        gpt-5.4-nano-2026-03-17 gpt-5.2 gpt-5.2-2025-12-11 gpt-5.1 gpt-5.1-2025-11-13
    """,
    Capabilities("openai", reasons=True, refuses_temperature=True): """
        gpt-5.2-pro gpt-5.2-pro-2025-12-11 gpt-5 gpt-5-2025-08-07 gpt-5-mini gpt-5-mini-2025-08-07 gpt-5-nano
        gpt-5-nano-2025-08-07 o4-mini o4-mini-2025-04-16 o3 o3-2025-04-16 o3-mini o3-mini-2025-01-31 o1
    """,
    Capabilities("openai", reasons=False, max_output_tokens=32_768): """
        gpt-4.1 gpt-4.1-2025-04-14 gpt-4.1-mini gpt-4.1-mini-2025-04-14 gpt-4.1-nano gpt-4.1-nano-2025-04-14
    """,
    Capabilities("openai", reasons=False, max_output_tokens=16_384): """
        gpt-4o gpt-4o-2024-11-20 gpt-4o-2024-08-06 gpt-4o-mini gpt-4o-mini-2024-07-18
    """,
    Capabilities("anthropic", reasons=True, refuses_temperature=True): """
        claude-opus-5-6 claude-sonnet-5-6 claude-opus-5-5 claude-sonnet-5-5 claude-haiku-5-5 claude-opus-5
        claude-sonnet-5 claude-fable-5-2 claude-fable-5-1 claude-fable-5 claude-mythos-5-2 claude-mythos-5-1
        claude-mythos-5 claude-opus-4-8 claude-opus-4-7
    """,
    Capabilities("anthropic", reasons=True): """
        claude-opus-4-6 claude-sonnet-4-6 claude-opus-4-5 claude-opus-4-5-20251101
    """,
    Capabilities("anthropic", reasons=False, max_output_tokens=64_000): """
        claude-haiku-4-5 claude-haiku-4-5-20251001
    """,
}
CAPABILITIES = {name: known for known, names in _MODELS.items() for name in names.split()}


def capabilities(model: str) -> Capabilities:
    return CAPABILITIES.get(model) or Capabilities()
