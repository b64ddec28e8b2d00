"""The worklist's filters. They travel in the address, so that "next" keeps to them and a list can be shared."""

from typing import Annotated, Literal

from fastapi import Depends, Request
from pydantic import Field

from chartfleet.contracts.base import Frozen, parse
from chartfleet.contracts.flags import Reason
from chartfleet.contracts.jobs import Id
from chartfleet.contracts.results import Status
from chartfleet.contracts.review import WorkItem
from chartfleet.web.caller import Caller


class Filters(Frozen):
    status: Status | None = None
    flag: Reason | None = None
    form: Id | None = None
    patient: Id | None = Field(None, repr=False)
    show: Literal["reviewed"] | None = None

    @property
    def query(self) -> dict[str, str]:
        return self.model_dump(mode="json", exclude_none=True)

    def worklist(self, visitor: Caller, after: int | str | None, limit: int) -> list[WorkItem]:
        return visitor.client.worklist(
            entity_id=visitor.entity_id,
            status=self.status,
            reason=self.flag,
            set_id=self.form,
            patient_id=self.patient,
            reviewed=bool(self.show),
            after=after,
            limit=limit,
        )


async def _filters(request: Request) -> Filters:
    given = {name: request.query_params.get(name) or None for name in Filters.model_fields}
    # The one filter that is typed or pasted.
    given["patient"] = (given["patient"] or "").strip() or None
    return parse(Filters, given, "filter")


Filtered = Annotated[Filters, Depends(_filters)]
