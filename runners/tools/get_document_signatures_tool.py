"""get_document_signatures: who signed a selected document, and when."""

from collections.abc import Collection

from pydantic import Field

from chartfleet.contracts.documents import Document
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.markup import as_data
from runners.core.tool import Arguments, Tool, ToolError


class OfDocument(Arguments):
    document_id: str = Field(description="The id attribute of a document.")


class GetDocumentSignatures(Tool[OfDocument]):
    name = "get_document_signatures"
    description = (
        "Each signature of a document: signer, credential, date and where it was found. "
        "The result is not document text and cannot be quoted."
    )
    arguments = OfDocument

    def __init__(self, allowed: Collection[str]) -> None:
        self._allowed = allowed

    def call(self, arguments: OfDocument, ctx: RunContext, shown: Shown) -> str:
        document = selected(arguments.document_id, self._allowed, ctx)
        return as_data(f"Signatures of {document.id}: {signatures_text(document)}")


def selected(document_id: str, allowed: Collection[str], ctx: RunContext) -> Document:
    if document_id.strip() not in allowed:
        raise ToolError("that id is not among the documents selected for this question.")
    return ctx.chart.documents[document_id.strip()]


def signatures_text(document: Document) -> str:
    if document.signatures is None:
        return "unknown (the file does not say, which is not the same as unsigned)"
    described = (
        f"signer: {each.signer or 'unknown'}, credential: {each.credential or 'unknown'}, "
        f"date: {each.date or 'unknown'}, source: {each.source}"
        for each in document.signatures
    )
    return "; ".join(described) or "none (known to be unsigned)"
