"""PDFs: the text layer, what was typed into form fields, and OCR for what is only a picture."""

import re
from contextlib import closing
from itertools import islice
from typing import Any

import pypdfium2.raw as raw

from chartfleet.formats import limits
from chartfleet.formats.charts import ocr
from chartfleet.formats.charts.notes import paged_note
from chartfleet.formats.charts.pdf_fields import typed_lines
from chartfleet.formats.charts.pdf_strikes import standing_text
from chartfleet.formats.charts.source import Entry, Source
from chartfleet.formats.charts.symbols import as_shown
from chartfleet.formats.pdfium import open_pdf

Box = tuple[float, float, float, float]

_DRAWN_OBJECTS = 500  # So many shapes with so little text are letters drawn as outlines.
_PICTURE_SHARE = 0.1  # Above a logo, below a pasted table of results.
_STAMP_CHARS = 200  # A fax header or a page number over a scan is not its text.
_USABLE_CHARS = 500  # With less, the text may be only a letterhead around a picture of the real content.


def read_pdf(content: bytes, source: Source) -> list[Entry]:
    reported = len(source.batch.skipped)
    with open_pdf(content) as pdf:
        limits.check(len(pdf), limits.PAGES, "pages")
        pdf.init_forms()
        pages = [""] * len(pdf)
        scanned: list[int] = []
        ocr_pages: list[int] = []
        for index in range(len(pdf)):
            with source.part(f"page {index + 1}").guard(), closing(pdf[index]) as page:
                layer = page.get_textpage()
                text = _clean(standing_text(page, layer))
                pages[index] = "\n".join([text, *typed_lines(pdf.formenv, page)]).strip()
                area = _scanned_area(page, layer, text)
                if area and len(text) >= _USABLE_CHARS and not _is_garbled(text):
                    source.part(f"page {index + 1}").skip(
                        "a picture beside the page's text is not read; add it by itself, as an image file"
                    )
                elif area:
                    scanned.append(index)
                    limits.check(len(scanned), limits.OCR_PAGES, "scanned pages in a file")
                    if _is_garbled(text):
                        pages[index] = text = ""
                    if lines := _unseen(_recognise(page, area), text):
                        pages[index] = "\n".join([pages[index], *lines])
                        ocr_pages.append(index + 1)
        for index in range(pdf.count_attachments()):
            source.part(f"attachment {index + 1}").skip(
                "a file attached to a PDF is not read; add it by itself"
            )
    if not any(pages) and len(source.batch.skipped) > reported:
        return []
    return paged_note(pages, ocr_pages, source)


def _clean(text: str) -> str:
    # PDFium marks a hyphen at the end of a line with one of these two.
    return re.sub(r" ?(?:\r\n?|\n)", "\n", re.sub("[\x02\ufffe]", "-", as_shown(text))).strip()


def _is_garbled(text: str) -> bool:
    """Whether the fonts map to no real characters."""
    return len(re.findall("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]", text)) > 0.3 * len(text)


def _scanned_area(page: Any, layer: Any, text: str) -> Box | None:
    """The part of a page whose words, if it has any, are not in its text layer."""
    whole: Box = page.get_bbox()
    if len(text) < _STAMP_CHARS:
        objects = sum(1 for _ in islice(page.get_objects(), _DRAWN_OBJECTS))
        if objects == _DRAWN_OBJECTS or (objects and not text):
            return whole
    if _is_garbled(text):
        return whole
    images = map(_bounds, page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    bare = [box for box in images if len(layer.get_text_bounded(*box)) < _STAMP_CHARS]
    if sum(map(_size, bare)) < _PICTURE_SHARE * _size(whole):
        return None
    lefts, bottoms, rights, tops = zip(*bare, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _size(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _bounds(image: Any) -> Any:
    bounds, form = image.get_bounds(), image.container
    while form is not None:
        bounds, form = form.get_matrix().on_rect(*bounds), form.container
    return bounds


def _recognise(page: Any, area: Box) -> str:
    ocr.engine()
    left, bottom, right, top = page.get_bbox()
    margins = (area[0] - left, area[1] - bottom, right - area[2], top - area[3])
    crop = [0 if page.get_rotation() else max(0, margin - 10) for margin in margins]
    scale = min(200 / 72, 2400 / max(page.get_size()))
    return ocr.recognise(page.render(scale=scale, crop=crop, may_draw_forms=False).to_pil())


def _unseen(recognised: str, text: str) -> list[str]:
    """The lines that OCR adds to a page's text layer."""
    known = re.sub(r"\W", "", text).casefold()
    lines = recognised.splitlines()
    return [line for line in lines if len(key := re.sub(r"\W", "", line).casefold()) < 6 or key not in known]
