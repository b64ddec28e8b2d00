"""Exports as responses."""

from collections.abc import Iterable
from typing import Any

from fastapi import Response

from chartfleet.formats.exports import MEDIA_TYPES


def download(content: bytes, stem: str, format: str) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{stem}.{"fhir.json" if format == "fhir" else format}"',
        # The review page shares this origin, so an HTML report must not run in it.
        "Content-Security-Policy": "sandbox",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])


def offers(formats: Iterable[str]) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {MEDIA_TYPES[format].partition(";")[0]: {} for format in formats}}}
