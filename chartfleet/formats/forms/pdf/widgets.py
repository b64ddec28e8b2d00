"""A PDF's form fields, found from the widgets on its pages, since its own list of them is often wrong."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntFlag
from io import BytesIO
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.errors import DependencyError
from pypdf.generic import ArrayObject, DictionaryObject, NullObject, StreamObject

from chartfleet.contracts.errors import BadInput, ChartfleetError
from chartfleet.contracts.forms import FieldType
from chartfleet.formats.forms.limits import MAX_NESTING, MAX_PAGE_WIDGETS, MAX_PDF_PAGES
from chartfleet.formats.forms.pdf.page_text import Box

_HIDDEN = 2 | 32


class Flags(IntFlag):
    READ_ONLY = 1
    MULTILINE = 1 << 12
    RADIO = 1 << 15
    PUSH_BUTTON = 1 << 16
    EDITABLE = 1 << 18
    MULTI_SELECT = 1 << 21
    COMB = 1 << 24


@dataclass(frozen=True, eq=False)
class Widget:
    page: int
    box: Box
    """As the page is displayed."""
    lineage: tuple[DictionaryObject, ...]
    """The annotation, then its parents."""

    def get(self, key: str, default: Any = None) -> Any:
        for node in self.lineage:
            if key in node and not isinstance(node[key], NullObject):
                return node[key]
        return default

    @property
    def name(self) -> str:
        return ".".join(text_of(node["/T"]) for node in reversed(self.lineage) if "/T" in node).strip()

    @property
    def field(self) -> DictionaryObject:
        """The dictionary that holds the value."""
        return next((node for node in self.lineage if "/T" in node), self.lineage[0])

    @property
    def kind(self) -> str:
        return str(self.get("/FT", ""))

    @property
    def flags(self) -> Flags:
        return Flags(int(self.get("/Ff", 0)) & 0xFFFFFFFF)

    @property
    def hidden(self) -> bool:
        return bool(int(self.get("/F", 0)) & _HIDDEN) or min(self.box.width, self.box.height) < 1

    @property
    def max_length(self) -> int:
        return max(0, int(self.get("/MaxLen", 0)))

    @property
    def tooltip(self) -> str:
        # Unlike the other keys, a tooltip is not inherited from above the field.
        node = self.lineage[0] if "/TU" in self.lineage[0] else self.field
        return " ".join(text_of(node["/TU"]).split()) if "/TU" in node else ""

    @property
    def on_state(self) -> str:
        looks = child(child(self.lineage[0], "/AP"), "/N")
        states = [] if isinstance(looks, StreamObject) else [str(key) for key in looks if key != "/Off"]
        return states[0] if states else "/Yes"

    @property
    def listed(self) -> list[tuple[str, str]]:
        """The stored value and the displayed text of each entry in /Opt."""
        entries = [entry.get_object() for entry in self.get("/Opt", ())]
        pairs = [entry if isinstance(entry, ArrayObject) else [entry] for entry in entries]
        return [(text_of(pair[0].get_object()), text_of(pair[-1].get_object())) for pair in pairs if pair]


@dataclass
class PdfField:
    id: str
    widgets: list[Widget]
    type: FieldType = FieldType.TEXT
    question: str = ""
    section: str = ""
    options: dict[str, list[Widget]] = field(default_factory=dict)
    """Each label, and for buttons the widgets that it ticks."""
    date_pattern: str | None = None
    one_of: str | None = None
    """Shared by separate check boxes of which the form wants only one ticked."""
    signature: bool = False
    unsupported: str | None = None


def child(node: DictionaryObject, key: str) -> DictionaryObject:
    found = node[key] if key in node else None  # noqa: SIM401 (get() does not follow references)
    return found if isinstance(found, DictionaryObject) else DictionaryObject()


def text_of(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


@contextmanager
def opened(content: bytes) -> Iterator[PdfReader]:
    """pypdf reads lazily, so damage can surface anywhere in the block, as almost any exception."""
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        reader = PdfReader(BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise BadInput("the PDF is encrypted: save a copy without its password")
        if len(reader.pages) > MAX_PDF_PAGES:
            raise BadInput(f"the PDF has more than the limit of {MAX_PDF_PAGES} pages")
        yield reader
    except ChartfleetError:
        raise
    except DependencyError:
        raise BadInput("the PDF is encrypted: save a copy without its protection") from None
    except Exception as error:
        raise BadInput(f"the PDF is corrupt ({type(error).__name__}): save it again") from error


def widgets_of(pdf: PdfReader | PdfWriter) -> list[Widget]:
    found = []
    for number, page in enumerate(pdf.pages):
        listed = page.annotations if isinstance(page.annotations, list) else []
        annotations = [each.get_object() for each in listed]
        on_page = [
            Widget(number, Box.turned([float(each) for each in node["/Rect"]], page.rotation), _lineage(node))  # type: ignore[attr-defined]
            for node in annotations
            if isinstance(node, DictionaryObject) and node.get("/Subtype") == "/Widget" and "/Rect" in node
        ]
        if len(on_page) > MAX_PAGE_WIDGETS:
            raise BadInput(f"page {number + 1} has more than the limit of {MAX_PAGE_WIDGETS:,} boxes")
        found += on_page
    return found


def _lineage(annotation: DictionaryObject) -> tuple[DictionaryObject, ...]:
    lineage = [annotation]
    while parent := child(lineage[-1], "/Parent"):
        if len(lineage) > MAX_NESTING:
            raise BadInput(f"the PDF's fields are nested deeper than the limit of {MAX_NESTING} levels")
        lineage.append(parent)
    return tuple(lineage)
