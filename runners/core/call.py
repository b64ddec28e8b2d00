"""One model call: throttled, timed, metered, and tried again after a passing fault."""

import random
import time
from collections import Counter

from chartfleet.contracts.results import Chunk
from chartfleet.contracts.usage import Usage
from runners.core import tracing
from runners.core.budget import time_limit
from runners.core.context import RunContext
from runners.core.errors import RunFailed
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
    if ctx.checkpoint and (reply := ctx.checkpoint.recall(request)):
        if on_token and reply.message.text:
            on_token(reply.message.text)
        return reply
    reply = _persisting(request, ctx, on_token)
    if ctx.checkpoint:
        ctx.checkpoint.keep(request, reply)
    return reply


def _persisting(request: ModelRequest, ctx: RunContext, on_token: OnToken | None) -> ModelReply:
    """An item whose time goes on a failing provider raises that fault, which is how an outage is told."""
    failures: Counter[Fault] = Counter()
    failing: ProviderError | None = None
    left_at_first = ctx.budget.remaining()
    while True:
        left = ctx.budget.left
        try:
            return call_once(request, ctx, on_token)
        except RunFailed:
            # Whichever took more of the time is to blame: the failures, or this last slow call.
            if failing and left < left_at_first / 2:
                raise failing from None
            raise
        except ProviderError as error:
            failures[error.fault] += 1
            if failures[error.fault] >= TRIES.get(error.fault, 1):
                raise
            failing = None if error.fault is Fault.TOO_SLOW else error
        ceiling_s = min(MAX_BACKOFF_S, FIRST_BACKOFF_S * 2 ** (failures.total() - 1))
        backoff_s = random.uniform(ceiling_s / 2, ceiling_s)
        if backoff_s >= ctx.budget.left:
            raise failing or ctx.budget.spent()
        if on_token and ctx.emit:
            ctx.emit(Chunk(type="restart"))
        time.sleep(backoff_s)


def call_once(request: ModelRequest, ctx: RunContext, on_token: OnToken | None = None) -> ModelReply:
    """However an admitted call ends, it is metered and settled exactly once."""
    ctx.check()
    with ctx.budget.stopped():
        reserved = ctx.throttle.admit(request)
    outcome: ModelReply | ProviderError = ProviderError(Fault.TOO_SLOW, usage=Usage())
    try:
        ctx.check()
        with tracing.span(request.model, "llm", ctx, inputs=request) as span:
            try:
                outcome = reply = _complete(request, ctx, on_token)
            except ProviderError as error:
                outcome = error
                raise
            except BaseException:
                outcome = _abandoned(request)
                raise
            finally:
                span.usage = outcome.usage
            span.outputs = reply.message
            return reply
    finally:
        ctx.meter.add(outcome.usage)
        ctx.throttle.settle(request, reserved, outcome)


def _complete(request: ModelRequest, ctx: RunContext, on_token: OnToken | None) -> ModelReply:
    # An SDK's timeout is per read, so it never ends a dripping reply.
    left, call_s = ctx.budget.left, ctx.config.timeouts.call_s
    try:
        with time_limit(min(left, call_s), _Late):
            return ctx.provider.complete(request, on_token)
    except _Late:
        raise (ctx.budget.spent() if left <= call_s else _abandoned(request)) from None


class _Late(Exception):
    """The call outlasted call_s or the item's budget."""


def _abandoned(request: ModelRequest) -> ProviderError:
    """The provider may bill a call that was dropped, so its input is counted."""
    return ProviderError(Fault.TOO_SLOW, usage=Usage(calls=1, input_tokens=request.estimated_input_tokens))
