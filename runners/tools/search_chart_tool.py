"""search_chart: the passages that best match a query."""

from pydantic import Field

from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.markup import document_tag
from runners.core.tool import Arguments, Tool, ToolError
from runners.tools.fetch_document_tool import PAGE_CHARS, page_of

MAX_QUERY_CHARS = 1_000


class Search(Arguments):
    query: str = Field(description="A few words that the chart itself would use.")


class SearchChart(Tool[Search]):
    name = "search_chart"
    description = (
        "Search every note and structured record of the chart. It returns the best matching passages, "
        "which may be quoted. They are ranked by match, not by date."
    )
    arguments = Search

    def call(self, arguments: Search, ctx: RunContext, shown: Shown) -> str:
        query = arguments.query.strip()
        if not 0 < len(query) <= MAX_QUERY_CHARS:
            raise ToolError(f"the query must hold 1 to {MAX_QUERY_CHARS} characters.")
        passages = []
        for span in ctx.chart.search(query):
            document = ctx.chart.documents[span.document_id]
            where: dict[str, object] = {}
            if span.end - span.start < len(document.text):
                where["excerpt"] = "true"
            if len(document.text) > PAGE_CHARS:
                where["page"] = page_of(document.text, span.start)
            passages.append(document_tag(document, document.text[span.start : span.end], **where))
            shown.add(span)
        return "\n".join(passages) or "No passage matched. Try other words, or fetch the likeliest documents."
