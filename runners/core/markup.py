"""How chart text is set before a model: as data that cannot close its tag."""

import re
from html import escape

from chartfleet.contracts.documents import Document

_OWN_TAG = re.compile(r"<(?=\s*+/?\s*+(?:document|chart|manifest|question|field|evidence|history)\b)", re.I)


def as_data(text: str) -> str:
    """Disarm the prompts' own tags. The rest stays as written, since `BP <120` must be quotable."""
    return _OWN_TAG.sub("‹", text)


def document_tag(document: Document, text: str | None = None, **attributes: object) -> str:
    """A document's tag around `text`, or with no text its entry in a manifest."""
    described = {
        "id": document.id,
        "title": " ".join(document.title.split())[:120],
        "kind": " ".join(document.kind.split())[:60],
        "date": document.date or "unknown",
        **({"ocr": "true"} if document.ocr_pages else {}),
        **attributes,
    }
    head = " ".join(f'{key}="{escape(str(value))}"' for key, value in described.items())
    return f"<document {head}/>" if text is None else f"<document {head}>\n{as_data(text)}\n</document>"
