"""What preloading costs and saves: 60 fields, in process, against a simulated model with a prefix cache.

The model searches once unless the chart is preloaded. Tokens are characters / 4. All fields start together,
so a call finds only what an earlier round of calls wrote to the cache.
"""

import datetime as dt
import random
import time

from chartfleet.contracts.config import RunConfig
from chartfleet.contracts.documents import Document
from chartfleet.contracts.forms import Field, Form
from chartfleet.contracts.questions import CaseFacts
from chartfleet.contracts.usage import Usage
from prompts.resolve import resolve
from runners.core.case import Assignment
from runners.core.context import RunContext
from runners.core.model import MIN_CACHED_TOKENS, Message, ModelReply, ModelRequest, OnToken, ToolCall
from runners.form_fill.cache_warm_runner import CacheWarmRunner, worth_warming
from runners.form_fill.form_fill_runner import FormFillRunner
from runners.retrieval.chart import IndexedChart

TOPICS = ("weight", "pulse", "pain", "wound", "gait", "appetite", "sleep", "oxygen", "mood", "oedema")
FORM = Form(
    fields=tuple(Field(id=f"f{n}", question=f"Describe {TOPICS[n % 10]}, part {n}.") for n in range(60))
)
FACTS = CaseFacts(as_of=dt.date(2026, 6, 1))
NOTE_TOKENS = 500


class CachingModel:
    name = "simulated"
    calls_tools = True

    def __init__(self, preloaded: bool) -> None:
        self._preloaded = preloaded
        self._warmed: set[tuple[Message, ...]] = set()

    def complete(self, request: ModelRequest, on_token: OnToken | None = None) -> ModelReply:
        opening, prefix = request.messages[:3], request.messages[:2]
        known = opening if request.messages != opening else prefix if prefix in self._warmed else ()
        cached = ModelRequest("", known, request.tools).estimated_input_tokens if known else 0
        if request.max_output_tokens < 100:
            self._warmed.add(prefix)
        call = ToolCall("answer", "submit_answer", {"value": None})
        if not self._preloaded and request.messages == opening:
            call = ToolCall("search", "search_chart", {"query": opening[-1].text})
        usage = Usage(
            calls=1,
            input_tokens=request.estimated_input_tokens,
            cached_tokens=cached if cached >= MIN_CACHED_TOKENS else 0,
        )
        return ModelReply(Message("assistant", calls=(call,)), usage)


def chart_of(tokens: int) -> IndexedChart:
    chance = random.Random(0)

    def note(day: int) -> Document:
        lines = (
            f"On review the {chance.choice(TOPICS)} score was {chance.randrange(99)} today."
            for _ in range(60)
        )
        return Document(text="\n".join(lines)[: NOTE_TOKENS * 4], date=FACTS.as_of - dt.timedelta(day))

    return IndexedChart(map(note, range(tokens // NOTE_TOKENS)))


def measure(tokens: int, preload: bool, warm: bool) -> tuple[Usage, float]:
    config = RunConfig().override({"loop": {"preload_tokens": 12_000 if preload else 0}})
    pinned = {name: resolve(name) for name in CacheWarmRunner.prompts}
    ctx = RunContext(CachingModel(preload), chart_of(tokens), config, "benchmark", prompts=pinned)
    ctx.chart.search("build the index")
    started = time.process_time()
    if warm and worth_warming(first := Assignment(FORM, 0, FACTS), ctx):
        CacheWarmRunner().run(first, ctx)
    for position in range(len(FORM.fields)):
        if error := FormFillRunner().run(Assignment(FORM, position, FACTS), ctx).error:
            raise error
    return ctx.meter.total, (time.process_time() - started) * 1000 / len(FORM.fields)


def main() -> None:
    measure(2_000, True, True)
    print("chart tokens  preload     calls  input tokens  uncached  cached  CPU ms a field")
    cases = [
        (tokens, *way) for tokens in (2_000, 10_000) for way in ((True, True), (True, False), (False, False))
    ]
    for tokens, preload, warm in [*cases, (350_000, False, False)]:
        usage, cpu_ms = measure(tokens, preload, warm)
        way = "on, warmed" if warm else "on, cold" if preload else "off"
        target = "  (target: 85% cached)" if warm and tokens == 10_000 else ""
        print(
            f"{tokens:>12,}  {way:<10}  {usage.calls:>5}  {usage.input_tokens:>12,}  "
            f"{usage.input_tokens - usage.cached_tokens:>8,}  "
            f"{usage.cached_tokens / usage.input_tokens:>6.0%}  {cpu_ms:>14.1f}{target}"
        )


if __name__ == "__main__":
    main()
