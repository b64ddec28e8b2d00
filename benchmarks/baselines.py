"""What a team would write instead: an asyncio script, and stock Celery. Both make a field's same two calls.

Neither stores, gates or recovers anything.
"""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import openai
from celery import Celery

from prompts.resolve import resolve

app = Celery("stock", broker=os.environ.get("STOCK_REDIS"), backend=os.environ.get("STOCK_REDIS"))


def conversation(position: int) -> list[list[Any]]:
    system = {"role": "system", "content": resolve("form-field-agent").messages[0].text}
    question = {"role": "user", "content": f'<document id="d1"/> Weight in pounds? (#{position}#)'}
    note = {"role": "user", "content": "Weight today 177 lb. " + "Vital signs were stable. " * 80}
    return [[system, question], [system, question, note]]


def script(url: str, fields: int, width: int, for_s: float | None = None) -> tuple[float, int]:
    """The seconds that it took, and the fields that it lost to errors."""

    async def run() -> tuple[float, int]:
        slots, lost = asyncio.Semaphore(width), 0

        async def field(client: openai.AsyncOpenAI, position: int) -> None:
            nonlocal lost
            async with slots:
                try:
                    for messages in conversation(position):
                        await client.responses.create(model="simulated", input=messages, store=False)
                except openai.APIError:
                    lost += 1

        async with openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="simulated") as client:
            await client.responses.create(model="simulated", input="Load the SDK's types first.")
            started = time.monotonic()
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*(field(client, n) for n in range(fields))), for_s)
            return time.monotonic() - started, lost

    return asyncio.run(run())


@cache
def _client() -> openai.OpenAI:
    return openai.OpenAI()


@app.task(name="field", rate_limit=os.environ.get("STOCK_RATE_LIMIT"), soft_time_limit=240)
def field(position: int) -> int:
    for messages in conversation(position):
        _client().responses.create(model="simulated", input=messages, store=False)
    return position


@app.task(name="gather")
def gather(positions: list[int]) -> int:
    return len(positions)


@contextmanager
def stock_celery(
    env: dict[str, str], workers: int, processes: int, rate_limit: str | None = None
) -> Iterator[Celery]:
    """Prefork workers with Celery's defaults and the SDK's own retries, on a Redis database of their own."""
    url = env["CHARTFLEET_BROKER_URL"].rpartition("/")[0] + "/1"
    env = os.environ | env | {"STOCK_REDIS": url} | ({"STOCK_RATE_LIMIT": rate_limit} if rate_limit else {})
    command = [sys.executable, "-m", "celery", "-A", "benchmarks.baselines", "worker", "-c", str(processes)]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "process_group": 0}
    started = [subprocess.Popen([*command, "-n", f"stock{n}"], env=env, **quiet) for n in range(workers)]
    try:
        with Celery(broker=url, backend=url, set_as_current=False) as sender:
            deadline = time.monotonic() + 120
            while len(sender.control.ping(timeout=1)) < workers:
                assert time.monotonic() < deadline, "stock Celery did not start"
            yield sender
    finally:
        for process in started:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
