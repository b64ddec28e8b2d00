"""The keyless provider: a small model on this machine's CPU. It is for trying the product, not clinical use."""

from runners.providers.local.provider import LocalProvider, prepare

__all__ = ["LocalProvider", "prepare"]
