"""Drafts of audit verdicts and chat answers, and the findings shown beside a verdict."""

import datetime as dt
from typing import Literal

from pydantic import Field

from chartfleet.contracts.base import Frozen


class DateWindow(Frozen):
    """A window resolved by code, both ends inclusive."""

    start: dt.date | None = None
    end: dt.date | None = None
    anchor: str | None = None


class Findings(Frozen):
    """What an audit result shows beyond its status and quotes."""

    window: DateWindow | None = None
    rationale: str = Field("", repr=False)
    missing: tuple[str, ...] = Field((), repr=False)
    """Documents that were required and not found, for staff to chase."""


class AuditDraft(Frozen):
    kind: Literal["audit"] = "audit"
    proposed: str | None = None


class ChatDraft(Frozen):
    kind: Literal["chat"] = "chat"
    proposed: str | None = Field(None, repr=False)
