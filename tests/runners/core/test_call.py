import threading
import time
from dataclasses import replace

import gevent
import pytest

from chartfleet.contracts.flags import Reason
from chartfleet.contracts.usage import Usage
from runners.core import call
from runners.core.budget import TimeBudget
from runners.core.context import Throttle
from runners.core.errors import Interrupted
from runners.core.model import Fault, ModelRequest, ProviderError
from tests.support.agents import USAGE, Model, context, fetch, fill, submit


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(call, "FIRST_BACKOFF_S", 0.001)


def hang(request):
    gevent.sleep(60)


class Ledger(Throttle):
    def __init__(self, on_admit=lambda: None):
        self.on_admit = on_admit
        self.admitted = 0
        self.settled = []

    def admit(self, request):
        self.on_admit()
        self.admitted += 1
        return 7

    def settle(self, request, reserved, outcome):
        assert reserved == 7
        self.settled.append(outcome.usage)


def test_a_passing_fault_repeats_that_call_alone_and_every_try_is_counted_once():
    model, ledger = Model(fetch(), ProviderError(Fault.SERVER_ERROR), submit()), Ledger()
    outcome = fill(model, throttle=ledger)
    assert outcome.result.draft.proposed == "177"
    assert model.requests[1] == model.requests[2]
    assert outcome.usage == USAGE + Usage(calls=1) + USAGE == sum(ledger.settled, Usage())


@pytest.mark.parametrize("fault", Fault)
def test_each_fault_is_tried_a_bounded_number_of_times(fault):
    outcome = fill(Model(ProviderError(fault)))
    assert outcome.error.fault is fault
    assert outcome.usage.calls == call.TRIES.get(fault, 1)


def test_a_budget_that_ends_inside_a_call_is_a_timeout_and_the_call_is_billed():
    ledger = Ledger()
    outcome = fill(Model(hang), {"timeouts": {"item_s": 0.6}}, throttle=ledger)
    assert outcome.error.reason is Reason.TIMEOUT
    assert ledger.settled == [outcome.usage]
    assert outcome.usage.calls == 1
    assert outcome.usage.input_tokens > 0


def test_a_call_slower_than_call_s_is_tried_again():
    outcome = fill(Model(hang, fetch(), submit()), {"timeouts": {"call_s": 0.02}})
    assert (outcome.result.draft.proposed, outcome.usage.calls) == ("177", 3)


@pytest.mark.parametrize("fault", [Fault.SERVER_ERROR, Fault.RATE_LIMITED, Fault.UNREACHABLE])
def test_time_used_up_between_failures_reports_the_providers_fault(fault, monkeypatch):
    monkeypatch.setattr(call, "FIRST_BACKOFF_S", 8)
    assert fill(Model(ProviderError(fault)), {"timeouts": {"item_s": 2}}).error.fault is fault


def test_time_used_up_by_slow_failures_reports_the_providers_fault():
    def fail_slowly(request):
        gevent.sleep(0.3)
        return ProviderError(Fault.SERVER_ERROR)

    assert fill(Model(fail_slowly), {"timeouts": {"item_s": 0.5}}).error.fault is Fault.SERVER_ERROR


def test_one_quick_failure_before_a_hang_is_still_a_timeout():
    outcome = fill(Model(ProviderError(Fault.SERVER_ERROR), hang), {"timeouts": {"item_s": 0.5}})
    assert outcome.error.reason is Reason.TIMEOUT


def test_waiting_for_the_limiter_is_not_charged_to_item_s():
    outcome = fill(
        Model(submit()),
        {"timeouts": {"item_s": 0.3}, "loop": {"require_chart_read": False}},
        throttle=Ledger(lambda: time.sleep(0.4)),
    )
    assert outcome.error is None


def test_a_call_cancelled_while_it_waited_is_settled_unsent():
    cancelled, model = threading.Event(), Model(submit())
    ledger = Ledger(cancelled.set)
    outcome = fill(model, throttle=ledger, cancelled=cancelled)
    assert isinstance(outcome.error, Interrupted)
    assert (model.requests, ledger.settled) == ([], [Usage()])


def test_a_budget_that_ends_just_after_admission_still_settles():
    budget = TimeBudget(60)
    ledger = Ledger(lambda: setattr(budget, "_deadline", 0))
    ctx = replace(context(Model(submit()), throttle=ledger), budget=budget)
    with pytest.raises(Exception, match="timeout"):
        call.call_model(ModelRequest("m", ()), ctx)
    assert ledger.settled == [Usage()]


def test_a_soft_time_limit_passes_through_and_the_call_is_settled():
    ledger = Ledger()
    with pytest.raises(gevent.Timeout):
        fill(Model(gevent.Timeout()), throttle=ledger)
    assert ledger.admitted == len(ledger.settled) == 1


def test_a_bug_in_a_provider_is_returned_and_the_call_is_settled():
    ledger = Ledger()
    assert isinstance(fill(Model(KeyError("x")), throttle=ledger).error, KeyError)
    assert ledger.admitted == len(ledger.settled) == 1


def test_retry_after_is_honoured():
    outcome = fill(Model(ProviderError(Fault.RATE_LIMITED, retry_after_s=0.2), fetch(), submit()))
    assert outcome.error is None
    assert outcome.duration_s >= 0.2


def test_a_very_long_retry_after_gives_the_item_back():
    assert isinstance(fill(Model(ProviderError(Fault.RATE_LIMITED, retry_after_s=3600))).error, Interrupted)
