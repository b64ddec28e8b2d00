"""What an operator sees and sets: Flower, metrics, logs, doctor, the policy file, and no patient text in any."""

import json
import shutil
import socket
import threading
from contextlib import suppress
from urllib.request import urlopen

import pytest
from playwright.sync_api import sync_playwright

from chartfleet import Budget, ChartFile
from tests.support import audit
from tests.support.fleet import NOTE, WHO, need, weighs
from tests.support.langsmith import FakeLangSmith
from tests.support.provider import call, error, hang, text
from tests.support.servers import free_port, until

NAME = "Zebulon Quartermaine"


def get(url):
    with suppress(OSError), urlopen(url, timeout=5) as reply:
        return reply.read().decode()
    return ""


def page_text(url, until_text):
    need(shutil.which("chromium"), "chromium")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page()
        page.goto(url)
        page.get_by_text(until_text).first.wait_for()
        rows = page.locator("tbody tr").all_inner_texts()
        browser.close()
    return rows


def test_a_planted_name_reaches_neither_redis_nor_flower_nor_logs_nor_traces(own_fleet):
    flower, metrics, traffic = free_port(), free_port(), []
    with FakeLangSmith() as langsmith:
        env = {
            "CHARTFLEET_METRICS_PORT": str(metrics),
            "CHARTFLEET_LOG_LEVEL": "DEBUG",
            "OPENAI_LOG": "debug",
        }
        fleet = own_fleet(**env, **langsmith.env, FLOWER_UNAUTHENTICATED_API="true")
        watcher = fleet.spawn("flower", "--port", str(flower))
        fleet.start()
        until(lambda: get(f"http://127.0.0.1:{flower}/workers?json=1").count("hostname") >= 2)
        with socket.create_connection(("127.0.0.1", fleet.redis.port)) as monitor:
            monitor.sendall(b"MONITOR\r\n")
            listener = threading.Thread(target=lambda: traffic.extend(iter(lambda: monitor.recv(65536), b"")))
            listener.start()
            replies = {
                "(#1#)": error(400, "invalid_request", f"Could not process the chart of {NAME}"),
                "(#2#)": call("submit_answer", value={"who": NAME}, citations=NAME, confidence=NAME),
            }
            fleet.server.respond = audit.sensible(
                {"weigh": "Weight today 177 lb"},
                otherwise=lambda request: next(
                    (r for k, r in replies.items() if k in request.question), weighs(request)
                ),
            )
            files = [
                ChartFile(name=f"{NAME}.txt", content=f"Patient: {NAME}\n{NOTE}".encode()),
                ChartFile(name=f"{NAME}.pdf", content=f"%PDF-1.4 {NAME}".encode()),
            ]
            fleet.client.add_documents(**WHO, documents=files)
            fields = [{"id": f"{NAME} {n}", "question": f"What does {NAME} weigh? (#{n}#)"} for n in range(3)]
            questions = [{"id": NAME, "question": f"Was {NAME} weighed?"}]
            form = fleet.client.fill_form(**WHO, form={"id": NAME, "fields": fields}, idempotency_key=NAME)
            graded = fleet.client.audit(**WHO, questions={"questions": questions})
            chat = fleet.client.ask(**WHO, question=f"What does {NAME} weigh?")
            assert [item.status for item in form.wait(60).items] == ["answered", "error", "error"]
            assert [job.wait(60).status for job in (graded, chat)] == ["done", "done"]
            until(
                lambda: (
                    get(f"http://127.0.0.1:{flower}/api/tasks?state=SUCCESS").count("chartfleet.finalize")
                    == 3
                )
            )
            monitor.shutdown(socket.SHUT_RDWR)
            listener.join()
        langsmith.wait_for_trace()
        until(
            lambda: 'chartfleet_items_total{outcome="error"} 2' in get(f"http://127.0.0.1:{metrics}/metrics")
        )
        seen = {
            "redis": b"".join(traffic).decode(errors="replace"),
            "flower": get(f"http://127.0.0.1:{flower}/api/tasks"),
            "logs": fleet.items.log + fleet.control.log + watcher.log,
            "traces": repr(vars(langsmith)),
        }
    for place, found in seen.items():
        assert form.id in found, f"{place} was not captured"
        assert "Quartermaine" not in found and "177 lb" not in found, place
    assert all("event" in json.loads(line) for line in fleet.items.log.splitlines())
    scraped = get(f"http://127.0.0.1:{metrics}/metrics")
    for metric in (
        "queue_depth",
        "queue_age_seconds",
        "tokens_total",
        "limiter_wait_seconds_total",
        "answers_total",
    ):
        assert f"chartfleet_{metric}{{" in scraped
    rows = page_text(f"http://127.0.0.1:{flower}/tasks", "provider_error")
    (failed,) = [row for row in rows if "provider_error" in row]
    assert "FAILURE" in failed and form.id in failed and "'item': 1" in failed


def test_the_soft_limit_fires_on_the_gevent_pool(own_fleet, tmp_path):
    """The loop keeps its own budget, so the limit is moved below it here."""
    (tmp_path / "sitecustomize.py").write_text(
        "import settings.celery\nsettings.celery.SOFT_MARGIN_S = -2 * 600 - 60 + 2\n"
    )
    fleet = own_fleet(PYTHONPATH=str(tmp_path)).start()
    fleet.server.respond = lambda request: hang() if "(#0#)" in request.question else weighs(request)
    fleet.add()
    result = fleet.fill(2, config={"timeouts": {"item_s": 600, "call_s": 600}}).wait(60)
    assert [item.status for item in result.items] == ["error", "answered"]
    assert "soft time limit" in result.items[0].flags[0].detail


def test_the_policy_binds_each_entity_and_prices_calls(own_fleet, tmp_path):
    policy = {
        "entities": {
            "acme": {"allow": {"openai": ["gpt-6.2-sol"]}},
            "strict": {"allow": {"anthropic": ["*"]}},
            "private": {"anonymize": True},
        },
        "prices": {"gpt-6.2-sol": {"input": 1000, "cached": 100, "output": 2000}},
    }
    (tmp_path / "policy.yaml").write_text(json.dumps(policy))
    fleet = own_fleet(
        CHARTFLEET_POLICY_FILE=str(tmp_path / "policy.yaml"), CHARTFLEET_TASK_RATE_LIMIT="50/s"
    ).start()
    fleet.server.respond = lambda request: weighs(request).but(usage=(1000, 500, 100))
    for entity in policy["entities"]:
        fleet.add(f"Patient: {NAME}\n{NOTE}", entity_id=entity)
    refused = [
        fleet.fill(entity_id="strict"),
        fleet.fill(config={"model": {"name": "gpt-5.5"}}),
        fleet.fill(entity_id="private", config={"privacy": {"anonymize": False}}),
    ]
    assert [job.wait(60).status for job in refused] == ["failed"] * 3
    assert fleet.server.requests == []
    assert fleet.fill(entity_id="private").wait(60).items[0].value == 177
    assert "Quartermaine" not in fleet.server.requests[0].raw
    paused = fleet.fill(4, config={"concurrency": 1}, budget=Budget(cost=1.4)).wait(60)
    assert (paused.status, paused.usage.calls) == ("paused", 2)
    assert fleet.client.usage(entity_id="acme")[0].cost == pytest.approx(2 * 0.75)


def test_doctor_passes_a_sound_fleet_and_names_what_is_wrong_with_another(fleet):
    fleet.server.respond = lambda _: text("ready")
    states = lambda done: {each["check"]: each["state"] for each in json.loads(done.stdout)["checks"]}  # noqa: E731
    sound = fleet.cli("doctor", "--json")
    assert (sound.returncode, [check for check, state in states(sound).items() if state != "ok"]) == (
        0,
        ["persistence"],
    )
    elsewhere = fleet.redis.url.removesuffix("0") + "5"
    broken = fleet.cli(
        "doctor",
        "--json",
        CHARTFLEET_BROKER_URL=elsewhere,
        OPENAI_API_KEY="wrong",
        CHARTFLEET_MAX_WAIT_S="99999",
    )
    failed = [check for check, state in states(broken).items() if state == "fail"]
    assert (broken.returncode, failed) == (1, ["workers", "provider", "timeouts"])


def test_flower_leaves_loopback_only_with_a_login(fleet):
    refused = fleet.cli("flower", "--address", "0.0.0.0")
    assert (refused.returncode, "FLOWER_BASIC_AUTH" in refused.stderr) == (2, True)
