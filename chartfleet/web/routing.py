"""What all routes under /v1 share: the role check, the body's checks, and the types of ids and pages."""

from collections.abc import Callable, Coroutine, Sequence
from typing import Annotated, Any, Generic, Self, TypeVar
from urllib.parse import unquote

from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BeforeValidator, ConfigDict
from starlette.exceptions import HTTPException

from chartfleet.contracts.base import Frozen
from chartfleet.contracts.jobs import Id
from chartfleet.web import limits
from chartfleet.web.bodies import MULTIPART, CheckedRequest, media_type
from chartfleet.web.caller import Needs
from chartfleet.web.guard import PREFIX

T = TypeVar("T")

PathId = Annotated[Id, BeforeValidator(unquote)]
"""The guard leaves a path's escapes in place."""
Cursor = Annotated[int | None, Query(ge=0, lt=2**53)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]


class Shape(Frozen):
    """The base of the API's own bodies. The docstrings of their fields go into the schema."""

    model_config = ConfigDict(defer_build=False, use_attribute_docstrings=True)


class Page(Shape, Generic[T]):
    items: list[T]
    next: str | None
    """Pass it as `after` for the next page. Null on the last."""

    @classmethod
    def of(cls, found: Sequence[T], limit: int, cursor: Callable[[T], object]) -> Self:
        """`found` was asked for with `limit + 1`, so that the last page is known to be the last."""
        return cls(items=list(found[:limit]), next=str(cursor(found[limit - 1])) if found[limit:] else None)


class Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        # A route that names no role cannot be built.
        role = next(each.call.role for each in self.dependant.dependencies if isinstance(each.call, Needs))
        self.openapi_extra = {**(self.openapi_extra or {}), "x-role": role.value}
        takes_files = "requestBody" in self.openapi_extra

        async def checked(given: Request) -> Response:
            request = CheckedRequest(given.scope, given.receive)
            if not request.state.key.may(role):
                raise HTTPException(403, f"this needs the {role} role; the key's is {request.state.key.role}")
            request.state.body_limit = limits.UPLOAD_BYTES if takes_files else limits.BODY_BYTES
            if self.body_field and not (takes_files and media_type(request) == MULTIPART):
                await request.load()
            return await handle(request)

        return checked


def api_router(tag: str) -> APIRouter:
    return APIRouter(prefix=PREFIX, tags=[tag], route_class=Route)
