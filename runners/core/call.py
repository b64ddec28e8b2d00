"""One model call: throttled, timed, metered, and tried again after a passing fault."""

import random
import time
from collections import Counter

import gevent

from chartfleet.contracts.results import Chunk
from chartfleet.contracts.usage import Usage
from runners.core import tracing
from runners.core.context import RunContext
from runners.core.model import Fault, ModelReply, ModelRequest, OnToken, ProviderError

TRIES = {
    Fault.RATE_LIMITED: 8,
    Fault.SERVER_ERROR: 6,
    Fault.CONNECTION_RESET: 6,
    Fault.UNREACHABLE: 6,
    Fault.TOO_SLOW: 3,
    Fault.MALFORMED: 3,
    Fault.CUT_OFF: 2,
}
FIRST_BACKOFF_S = 0.25
MAX_BACKOFF_S = 8.0


def call_model(request: ModelRequest, ctx: RunContext, on_token: OnToken | None = None) -> ModelReply:
    failures: Counter[Fault] = Counter()
    while True:
        try:
            return _attempt(request, ctx, on_token)
        except ProviderError as error:
            failures[error.fault] += 1
            if failures[error.fault] >= TRIES.get(error.fault, 1):
                raise
            backoff_s = min(MAX_BACKOFF_S, FIRST_BACKOFF_S * 2 ** (failures.total() - 1))
            # An item that ran out of time while the provider was failing reports the provider's fault.
            if backoff_s >= ctx.budget.remaining():
                raise
        if on_token and ctx.emit:
            ctx.emit(Chunk(type="restart"))
        time.sleep(random.uniform(backoff_s / 2, backoff_s))


def _attempt(request: ModelRequest, ctx: RunContext, on_token: OnToken | None) -> ModelReply:
    ctx.check()
    with ctx.budget.stopped():
        reserved = ctx.throttle.admit(request)
    # An SDK's timeout is per read, so it never ends a dripping reply.
    alarm = gevent.Timeout(min(ctx.budget.remaining(), ctx.config.timeouts.call_s))
    outcome: ModelReply | ProviderError
    with tracing.span(request.model, "llm", ctx, inputs=request) as span:
        try:
            with alarm:
                outcome = ctx.provider.complete(request, on_token)
        except ProviderError as error:
            outcome = error
        except gevent.Timeout as fired:
            if fired is not alarm:
                raise
            # The provider may bill a call that was abandoned, so its input is counted.
            sent = Usage(calls=1, input_tokens=request.estimated_input_tokens)
            outcome = ProviderError(Fault.TOO_SLOW, usage=sent)
        ctx.meter.add(outcome.usage)
        span.usage = outcome.usage
        ctx.throttle.settle(request, reserved, outcome)
        if isinstance(outcome, ProviderError):
            raise outcome
        span.outputs = outcome.message
        return outcome
