"""fetch_document: one page of one document."""

from collections.abc import Collection

from pydantic import Field

from chartfleet.contracts.evidence import Span
from runners.core.chart import Chart, Shown
from runners.core.context import RunContext
from runners.core.markup import document_tag
from runners.core.tool import Arguments, Tool, ToolError

PAGE_CHARS = 24_000
_SLACK = 2_000


class Fetch(Arguments):
    document_id: str = Field(description="The id attribute of a document.")
    page: int | None = Field(None, description="Which page of a long document, from 1.")


class FetchDocument(Tool[Fetch]):
    name = "fetch_document"
    description = "Read a document of the chart. A long one comes a page at a time."
    arguments = Fetch
    fetches = True

    def __init__(self, allowed: Collection[str] | None = None) -> None:
        self._allowed = allowed

    def offered(self, chart: Chart) -> str:
        """The entries of the documents that it was limited to."""
        return "\n".join(document_tag(chart.documents[each]) for each in sorted(self._allowed or ()))

    def call(self, arguments: Fetch, ctx: RunContext, shown: Shown) -> str:
        wanted = arguments.document_id.strip()
        document = shown.fetched.get(wanted)
        if document is None and (self._allowed is None or wanted in self._allowed):
            document = ctx.chart.documents.get(wanted)
        if document is None:
            raise ToolError("no document that you were offered has that id. Copy the id exactly.")
        text = document.text
        pages = page_count(len(text), PAGE_CHARS)
        page = checked_page(arguments.page, pages)
        start, end = _page_end(text, page - 1), _page_end(text, page)
        if text[start:end].strip():
            shown.add(Span(document_id=document.id, start=start, end=end))
        if pages == 1:
            return document_tag(document, text)
        more = f"\nThe document goes on: fetch it with page={page + 1}." if page < pages else ""
        return document_tag(document, text[start:end], page=page, pages=pages) + more


def page_count(total: int, per_page: int) -> int:
    return max(1, -(-total // per_page))


def checked_page(asked: int | None, pages: int) -> int:
    page = asked or 1
    if not 1 <= page <= pages:
        raise ToolError(f"page must be from 1 to {pages}.")
    return page


def page_of(text: str, offset: int) -> int:
    """The page on which fetch_document shows this offset."""
    page = offset // PAGE_CHARS + 1
    return page if offset < _page_end(text, page) else page + 1


def _page_end(text: str, page: int) -> int:
    """A page ends with a line, a sentence or a word, so that "denies" stays with what is denied."""
    limit = page * PAGE_CHARS
    if not 0 < limit < len(text):
        return min(limit, len(text))
    for mark in ("\n\n", ".\n", "\n", ". ", " "):
        if (found := text.rfind(mark, limit - _SLACK, limit)) >= 0:
            return found + len(mark)
    return limit
