"""Scanned pages and fax images as text, through the `ocr` extra."""

import io
import warnings
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from chartfleet.contracts.errors import BadInput, MissingExtra
from chartfleet.formats import limits
from chartfleet.formats.charts.notes import paged_note
from chartfleet.formats.charts.source import Entry, Source

if TYPE_CHECKING:
    from PIL.Image import Image


@cache
def engine() -> Any:
    try:
        from rapidocr import RapidOCR

        # The angle classifier turns upright lines over, and garbles them.
        return RapidOCR(params={"Global.use_cls": False, "Global.log_level": "critical"})
    except ImportError:
        raise MissingExtra("ocr", "Reading a scanned page or an image") from None


def could_read_now(reason: str) -> bool:
    """Whether a file was listed as unread for want of the extra, and this process has it."""
    with suppress(MissingExtra):
        return "needs the 'ocr' extra" in reason and engine() is not None
    return False


def recognise(image: "Image") -> str:
    """The lines of a page. One that has ink but no legible text is an error, never a blank."""
    grey = image.convert("L")
    if sum(grey.histogram()[:200]) < 20:
        return ""
    # A fax is often fed upside down, and a scan sideways.
    for angle in (0, 180, 90, 270):
        result = engine()(grey.rotate(angle, expand=True).convert("RGB"))
        if not result.txts and angle:
            break
        if result.txts and _is_legible(result):
            return _lines(result)
    raise BadInput("OCR found no legible text in the image")


def _is_legible(result: Any) -> bool:
    sizes = [box.max(axis=0) - box.min(axis=0) for box in result.boxes]
    upright = sum(width for width, _ in sizes) >= sum(height for _, height in sizes)
    sure = sum(score * len(text) for score, text in zip(result.scores, result.txts, strict=True))
    return bool(upright and sure >= 0.85 * sum(map(len, result.txts)))


def _lines(result: Any) -> str:
    """Boxes that stand side by side share a line, so that a table's rows stay together."""
    rows: list[list[tuple[float, str]]] = []
    bottom = -1.0
    for box, text in sorted(
        zip(result.boxes, result.txts, strict=True), key=lambda pair: pair[0][:, 1].mean()
    ):
        if box[:, 1].mean() > bottom:
            rows.append([])
            bottom = box[2:, 1].mean()
        rows[-1].append((box[0, 0], text))
    return "\n".join("  ".join(text for _, text in sorted(row)) for row in rows)


def read_image(content: bytes, source: Source) -> list[Entry]:
    engine()
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=("TIFF", "PNG", "JPEG"))
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    except Image.DecompressionBombError:
        raise BadInput(f"over the limit of {limits.PIXELS:,} pixels in a page") from None
    except OSError:
        raise BadInput("corrupt image") from None
    limits.check(count, limits.OCR_PAGES, "scanned pages in a file")
    pages = [""] * count
    reported = len(source.batch.skipped)
    for index in range(count):
        with source.part(f"page {index + 1}").guard():
            image.seek(index)
            limits.check(image.width * image.height, limits.PIXELS, "pixels in a page")
            pages[index] = recognise(_as_printed(image))
    if not any(pages) and len(source.batch.skipped) > reported:
        return []
    return paged_note(pages, [number for number, page in enumerate(pages, 1) if page], source)


def _as_printed(image: "Image") -> "Image":
    from PIL import Image, ImageOps

    across, down = map(float, image.info.get("dpi", (1, 1)))
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 256)
    page = ImageOps.exif_transpose(image)
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    if down and 1.5 < across / down < 2.5:  # A standard fax has half as many lines as dots to the inch.
        page = page.convert("L").resize((page.width, page.height * 2))
    return page
