"""The two routes that need no key. They say nothing about any entity."""

from typing import Literal

import sqlalchemy as sa
from fastapi import APIRouter, Request

from chartfleet.contracts.base import Frozen
from chartfleet.web.caller import database

router = APIRouter(tags=["health"])


class Health(Frozen):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def health() -> Health:
    """The process is up."""
    return Health()


@router.get("/readyz")
def readiness(request: Request) -> Health:
    """The database answers and its schema is current. Jobs are accepted while the broker is down."""
    with database(request).connect() as connection:
        connection.execute(sa.select(1))
    return Health()
