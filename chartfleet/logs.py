"""Structured logs that hold no patient text: ids, counts and the names of errors."""

import logging
import sys
import traceback
import warnings
from collections.abc import MutableMapping
from typing import Any

import structlog

# These see only what crosses the broker, or are ours. Any other library's message may quote a chart.
_TRUSTED = ("celery", "kombu", "billiard", "chartfleet", "tasks", "runners", "prompts")

Event = MutableMapping[str, Any]


def configure(level: str) -> None:
    stamped: list[Any] = [
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso"),
        _without_error_text,
    ]
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *stamped,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*stamped, _without_foreign_text], processor=structlog.processors.JSONRenderer()
        )
    )
    logging.basicConfig(handlers=[handler], level=max(logging.WARNING, _number(level)), force=True)
    warnings.showwarning = _log_warning
    for name in ("chartfleet", "tasks", "runners", "prompts"):
        logging.getLogger(name).setLevel(_number(level))


def _log_warning(
    message: object,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: object = None,
    line: object = None,
) -> None:
    """By kind and place, as errors are."""
    structlog.get_logger(__name__).warning(category.__name__, at=[f"{filename}:{lineno}"])


def _number(level: str) -> int:
    return logging.getLevelNamesMapping()[level.upper()]


def _without_error_text(_logger: object, _method: str, event: Event) -> Event:
    raised = event.pop("exc_info", None)
    error = sys.exception() if raised is True else raised[1] if isinstance(raised, tuple) else raised
    if isinstance(error, BaseException):
        event["error"] = type(error).__name__
        event["at"] = [
            f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)[-8:]
        ]
    return event


def _without_foreign_text(_logger: object, _method: str, event: Event) -> Event:
    record = event["_record"]
    if record.name.partition(".")[0] not in _TRUSTED:
        event["event"] = f"message withheld ({record.filename}:{record.lineno})"
    return event
