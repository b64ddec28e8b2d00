"""The worker's end of a bridge process: many calls at once over one pair of pipes."""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from runners.extensions.plugin_tool import Outage

_BRIDGE = Path(__file__).with_name("mcp_bridge.py")
_INHERITED = ("HOME", "LANG", "PATH", "PYTHONPATH", "SSL_CERT_DIR", "SSL_CERT_FILE", "TMPDIR", "USER")
_STOP_S = 8
Reply = dict[str, Any]


class Link:
    """In a gevent worker its threads are greenlets and its pipes yield."""

    def __init__(self, server: Mapping[str, Any]) -> None:
        self.tools: list[Reply] = []
        self._pid = os.getpid()
        self._open = True
        self._ids = itertools.count(1)
        self._started: Future[Reply] = Future()
        self._waiting = {0: self._started}
        self._outbox: queue.Queue[Mapping[str, Any] | None] = queue.Queue()
        self._outbox.put(server)
        process = subprocess.Popen(
            [sys.executable, "-P", str(_BRIDGE)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _INHERITED if name in os.environ},
        )
        # A caller never touches a pipe, so a time limit cannot leave half a line in one.
        self._threads = [
            threading.Thread(target=work, args=(process,), daemon=True) for work in (self._write, self._read)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def usable(self) -> bool:
        return self._open and self._pid == os.getpid()

    def wait_for_start(self, timeout_s: float) -> None:
        self.tools = _awaited(self._started, timeout_s)["tools"]

    def call(self, tool: str, arguments: Mapping[str, Any], timeout_s: float) -> Reply:
        number = next(self._ids)
        reply = self._waiting[number] = Future()
        try:
            if not self._open:
                raise Outage("the server has stopped")
            self._outbox.put({"id": number, "tool": tool, "arguments": arguments, "timeout_s": timeout_s})
            return _awaited(reply, timeout_s)
        finally:
            self._waiting.pop(number, None)

    def close(self) -> None:
        self._open = False
        self._outbox.put(None)
        if self._pid == os.getpid():
            for thread in self._threads:
                thread.join(_STOP_S)

    def _write(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        with suppress(OSError), process.stdin as pipe:
            for message in iter(self._outbox.get, None):
                pipe.write(json.dumps(message).encode() + b"\n")
                pipe.flush()

    def _read(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        with suppress(OSError, ValueError), process.stdout as pipe:
            for reply in map(json.loads, pipe):
                if "broken" in reply:
                    # The next call gets a new connection.
                    self._open = False
                    self._outbox.put(None)
                if waiting := self._waiting.pop(reply["id"], None):
                    waiting.set_result(reply)
        self._open = False
        self._outbox.put(None)
        for waiting in list(self._waiting.values()):
            waiting.set_result({"broken": "the server stopped, or did not start"})
        process.wait()


def _awaited(future: Future[Reply], timeout_s: float) -> Reply:
    try:
        reply = future.result(timeout_s)
    except TimeoutError:
        raise Outage(f"no reply within {timeout_s:g} s") from None
    if cause := reply.get("broken") or reply.get("failed"):
        raise Outage(cause)
    return reply
