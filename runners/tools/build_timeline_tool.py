"""build_timeline: selected documents in order of date, with the gaps between them."""

from collections.abc import Collection

from pydantic import Field

from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.markup import document_tag
from runners.core.tool import Arguments, Tool
from runners.tools.get_document_signatures_tool import selected


class Events(Arguments):
    document_ids: tuple[str, ...] = Field(description="The documents that record the events.")


class BuildTimeline(Tool[Events]):
    name = "build_timeline"
    description = (
        "Put documents in order of their date of service, with the days between and the longest gap."
    )
    arguments = Events

    def __init__(self, allowed: Collection[str]) -> None:
        self._allowed = allowed

    def call(self, arguments: Events, ctx: RunContext, shown: Shown) -> str:
        documents = {key: selected(key, self._allowed, ctx) for key in map(str.strip, arguments.document_ids)}
        events = sorted((document.date, key) for key, document in documents.items() if document.date)
        lines, gaps = [], []
        for place, (day, key) in enumerate(events):
            if place:
                previous = events[place - 1][0]
                gaps.append(((day - previous).days, previous, day))
            lines.append(
                document_tag(documents[key], None, **{"days_since_previous": gaps[-1][0]} if place else {})
            )
        if gaps:
            lines.append("Longest gap: {} days, from {} to {}.".format(*max(gaps)))
        if undated := [key for key, document in documents.items() if not document.date]:
            lines.append(f"Undated, so not placed: {', '.join(undated)}.")
        return "\n".join(lines) or "No documents were given."
