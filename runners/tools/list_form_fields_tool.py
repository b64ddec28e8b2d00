"""list_form_fields: what else the form asks."""

from pydantic import Field

from chartfleet.contracts.forms import Form
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.markup import as_data
from runners.core.tool import Arguments, Tool
from runners.tools.fetch_document_tool import checked_page, page_count

FIELDS_PER_PAGE = 150
QUESTION_CHARS = 300


class Listing(Arguments):
    page: int | None = Field(None, description="Of a long form. By default, the page with your field.")


class ListFormFields(Tool[Listing]):
    name = "list_form_fields"
    description = "List the form's fields in order, when your own makes sense only beside its neighbours."
    arguments = Listing

    def __init__(self, form: Form, position: int) -> None:
        self._fields = form.fields
        self._position = position

    def call(self, arguments: Listing, ctx: RunContext, shown: Shown) -> str:
        pages = page_count(len(self._fields), FIELDS_PER_PAGE)
        page = checked_page(arguments.page or self._position // FIELDS_PER_PAGE + 1, pages)
        first = (page - 1) * FIELDS_PER_PAGE
        lines = [f"The form's fields, page {page} of {pages}. They are not part of the chart."]
        for position, field in enumerate(self._fields[first : first + FIELDS_PER_PAGE], first):
            yours = ", yours" if position == self._position else ""
            question = " ".join(field.question.split())[:QUESTION_CHARS]
            lines.append(f"- {field.id} ({field.type.value}{yours}): {question}")
        return as_data("\n".join(lines))
