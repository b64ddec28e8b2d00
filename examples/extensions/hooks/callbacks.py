"""Arguments and results hold patient text, so these callbacks print only names and sizes."""

import sys

from runners.extensions.hooks import Event


def announce(event: Event) -> None:
    print(f"hook: {event.agent} asks for {event.tool}", file=sys.stderr)


def record(event: Event) -> None:
    print(f"hook: {event.tool} returned {len(event.text)} characters", file=sys.stderr)
