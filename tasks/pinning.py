"""A job's set-up, done once: read the uploads, build the index, and pin what the job runs on."""

import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from chartfleet.contracts.config import RunConfig, refuse_unsafe
from chartfleet.contracts.jobs import RunPins
from chartfleet.contracts.results import Versions
from chartfleet.store import charts, definitions, uploads, waves
from chartfleet.store.jobs import JobRow
from prompts.resolve import resolve
from runners.core import tracing
from runners.providers.local import LocalProvider
from settings.environment import Settings
from tasks import indexing
from tasks.base import SoftLimit
from tasks.process import Process
from tasks.surfaces import SURFACES

LOCAL_NOTICE = "The local provider is a small model for trying Chartfleet. It is not for clinical use."
MOCK_NOTICE = "The mock provider plays a script. No model read this chart."
EMBEDDING_SHARE = 0.7
"""The part of setup_s by which embedding must be done."""


def set_up(here: Process, job: JobRow) -> JobRow | None:
    """The job with its pins, or None if it moved on meanwhile. Raises SoftLimit after setup_s."""
    embed_by = time.monotonic() + job.setup_s * EMBEDDING_SHARE
    settings = here.settings_of(job.entity_id)
    config = run_config(here, job, settings)
    runner = SURFACES[job.kind].runner
    with _time_limit(job.setup_s):
        prompts = [resolve(name) for name in runner.prompts]
        if settings.provider == "local":
            config = config.override({"model": {"name": LocalProvider(settings).model_name}})
        elif settings.provider == "mock":
            # Usage and prices must not pass for those of the hosted model that the prompts name.
            config = config.override({"model": {"name": config.model.name or "script"}})
        model = config.model.name or prompts[0].model
        here.policy.of(job.entity_id).require(settings.provider, model)
        definitions.save_prompts(here.db, job.entity_id, prompts)
        if job.chart_pins is None:
            uploads.read_new(here.db, job)
        chart = job.chart_pins or charts.pins(here.db, job)
        run = RunPins(
            config=config,
            versions=Versions(
                provider=settings.provider,
                model=model,
                prompts={prompt.name: prompt.version for prompt in prompts},
            ),
            salt=secrets.token_hex(16),
        )
        shortfall = indexing.embed(
            here, job.model_copy(update={"chart_pins": chart, "run_pins": run}), embed_by
        )
    ids = {"entity_id": job.entity_id, "patient_id": job.patient_id, "job_id": job.id}
    trace = tracing.open_job(f"{job.kind}_job", ids)
    notices = ({"local": LOCAL_NOTICE, "mock": MOCK_NOTICE}.get(settings.provider), shortfall)
    rest = {"notices": tuple(filter(None, notices)), "trace": trace, "trace_url": tracing.job_url(trace)}
    pinned = waves.pin(here.db, job, chart, run.model_copy(update=rest))
    if pinned and shortfall:
        indexing.embed_later(pinned)
    return pinned


def run_config(here: Process, job: JobRow, settings: Settings) -> RunConfig:
    """The job's overrides, laid over the operator's defaults."""
    must_anonymize = here.policy.of(job.entity_id).anonymize
    config = RunConfig().override({"privacy": {"anonymize": must_anonymize}}).override(job.config)
    if not settings.allow_unsafe_config:
        refuse_unsafe(config, must_anonymize=must_anonymize)
    return config.override({"model": {"name": config.model.name or settings.model}})


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    # Celery's own soft limit is an Exception, which a reader would take for a corrupt file.
    def expire(*_: object) -> None:
        raise SoftLimit

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
