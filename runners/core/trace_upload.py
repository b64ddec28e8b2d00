"""Sends spans to LangSmith in the background. Whatever LangSmith does, no caller waits for it."""

import json
import logging
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any, Literal

from pydantic_core import to_json

from settings.langsmith import LangSmith

MAX_QUEUED = 10_000
MAX_BATCH = 100
MAX_CONTENT_BYTES = 200_000
TICK_S = 0.1
REQUEST_S = 10.0
SLOW_S = 1.0
FLUSH_S = 3.0
WARN_EVERY_S = 60.0

Operation = Literal["create", "update"]
Run = dict[str, Any]

log = logging.getLogger(__name__)


class Uploader:
    """One for each process: a forked child inherits neither the thread nor a usable connection."""

    def __init__(self, langsmith: LangSmith) -> None:
        self.project_url: str | None = None
        self._project = langsmith.project
        self._client = langsmith.client(REQUEST_S, self._lost)
        # A deque and a poll are safe between greenlets and real threads alike, which gevent's locks are not.
        self._queue: deque[tuple[Operation, Run]] = deque()
        self._busy_since: float | None = None
        self._failing = False
        self._warn_at = 0.0
        self._find_project_at = 0.0
        self._closed = False
        # The SDK logs the body of a refusal, which may echo a span's content.
        logging.getLogger("langsmith.client").setLevel(logging.CRITICAL)

    def start(self) -> None:
        threading.Thread(target=self._work, name="trace-upload", daemon=True).start()

    def put(self, operation: Operation, run: Run) -> None:
        if len(self._queue) < MAX_QUEUED:
            self._queue.append((operation, {**run, "session_name": self._project}))
        else:
            self._warn("too many are waiting")

    def flush(self) -> None:
        """Wait for queued spans, but only while LangSmith is taking them promptly."""
        deadline = time.monotonic() + FLUSH_S
        while (self._queue or self._busy_since) and not self._failing:
            now = time.monotonic()
            if now > deadline or now - (self._busy_since or now) > SLOW_S:
                return
            time.sleep(TICK_S / 10)

    def close(self) -> None:
        self._closed = True

    def _work(self) -> None:
        while not self._closed:
            if self.project_url is None and time.monotonic() >= self._find_project_at:
                self._busy_since = time.monotonic()
                self._find_project()
            while self._queue and not self._closed:
                self._busy_since = time.monotonic()
                self._send([self._queue.popleft() for _ in range(min(MAX_BATCH, len(self._queue)))])
            self._busy_since = None
            time.sleep(TICK_S)
        self._client.close()

    def _find_project(self) -> None:
        """A trace's URL holds the ids of the project and its workspace, which only LangSmith knows."""
        from langsmith.utils import LangSmithNotFoundError

        # A key that may only write spans still traces, without URLs.
        with suppress(Exception):
            try:
                self.project_url = self._client.read_project(project_name=self._project).url
            except LangSmithNotFoundError:
                self.project_url = self._client.create_project(self._project, upsert=True).url
        self._find_project_at = time.monotonic() + WARN_EVERY_S

    def _send(self, batch: list[tuple[Operation, Run]]) -> None:
        runs: dict[Operation, list[Run]] = {"create": [], "update": []}
        self._failing = False
        try:
            for operation, run in batch:
                runs[operation].append(run | {key: _content(run.get(key)) for key in ("inputs", "outputs")})
                # Under gevent, let items run between one span's content and the next.
                time.sleep(0)
            self._client.batch_ingest_runs(runs["create"], runs["update"])
        except Exception as error:
            self._lost(error)

    def _lost(self, error: Exception) -> None:
        self._failing = True
        self._warn(type(error).__name__)

    def _warn(self, cause: str) -> None:
        if time.monotonic() >= self._warn_at:
            self._warn_at = time.monotonic() + WARN_EVERY_S
            log.warning("Spans are not reaching LangSmith and are being dropped: %s", cause)


def _content(value: object) -> dict[str, Any]:
    if value is None:
        return {}
    try:
        encoded = to_json(value, inf_nan_mode="null", fallback=lambda other: type(other).__name__)
    except ValueError:
        return {"unserializable": type(value).__name__}
    if len(encoded) > MAX_CONTENT_BYTES:
        return {"truncated": encoded[:MAX_CONTENT_BYTES].decode(errors="ignore")}
    decoded = json.loads(encoded)
    return decoded if isinstance(decoded, dict) else {"value": decoded}
