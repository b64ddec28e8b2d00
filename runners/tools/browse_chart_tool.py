"""The field agent's fetch_document, which also pages through a manifest too long for the prompt."""

from runners.core.chart import Chart, Shown
from runners.core.context import RunContext
from runners.core.markup import document_tag
from runners.core.tool import ToolError
from runners.tools.fetch_document_tool import Fetch, FetchDocument, checked_page, page_count
from runners.tools.manifest import ENTRIES_PER_PAGE, MANIFEST_ID, manifest_of


class BrowseChart(FetchDocument):
    def offered(self, chart: Chart) -> str:
        return manifest_of(chart).listing

    def call(self, arguments: Fetch, ctx: RunContext, shown: Shown) -> str:
        name, _, kind = arguments.document_id.strip().partition(":")
        if name != MANIFEST_ID:
            return super().call(arguments, ctx, shown)
        documents = manifest_of(ctx.chart).of_kind(kind)
        if not documents:
            raise ToolError("the chart has no document of that kind.")
        pages = page_count(len(documents), ENTRIES_PER_PAGE)
        page = checked_page(arguments.page, pages)
        entries = map(document_tag, documents[(page - 1) * ENTRIES_PER_PAGE : page * ENTRIES_PER_PAGE])
        return "\n".join([f'<manifest page="{page}" pages="{pages}">', *entries, "</manifest>"])
