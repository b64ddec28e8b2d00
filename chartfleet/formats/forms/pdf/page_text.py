"""The phrases printed on a PDF's page, and where they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pypdfium2.raw import FPDFText_GetUnicode

_MAX_PAGE_CHARS = 50_000
_BLANKS = "_☐□❑❏○◯"


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def turned(cls, rect: Sequence[float], rotation: int) -> Self:
        """A rectangle as it lies once the page is rotated for display."""
        x0, y0, x1, y1 = rect[:4]
        for _ in range(rotation // 90 % 4):
            x0, y0, x1, y1 = y0, -x0, y1, -x1
        return cls(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def across(self, other: "Box") -> float:
        """The width that both share."""
        return min(self.right, other.right) - max(self.left, other.left)

    def beside(self, other: "Box") -> bool:
        """Whether both are in one row."""
        if self.top < other.bottom or other.top < self.bottom:
            return False
        return min(self.top, other.top) - max(self.bottom, other.bottom) > 0.5 * min(
            self.height, other.height
        )

    def __or__(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.bottom, other.bottom),
            max(self.right, other.right),
            max(self.top, other.top),
        )


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    box: Box


def phrases_on(page: Any, widgets: Sequence[Box]) -> list[Phrase]:
    """Runs of text on a pdfium page, broken at wide gaps and at the form's boxes, in reading order."""
    small = [box for box in widgets if box.width < 30]
    runs = sorted(_runs(page, small), key=lambda run: run.box.left)
    phrases: list[Phrase] = []
    rows: dict[int, list[int]] = {}
    # A change of font often puts the rest of a label elsewhere in the content stream.
    for run in runs:
        row = round(run.box.middle / 4)
        near = (index for key in (row, row - 1, row + 1) for index in rows.get(key, ())[-2:])
        index = next((each for each in near if _follows(phrases[each].box, run.box, small)), None)
        if index is None or run.text[0].isdigit():
            rows.setdefault(row, []).append(len(phrases))
            phrases.append(run)
        else:
            phrases[index] = Phrase(f"{phrases[index].text} {run.text}", phrases[index].box | run.box)
    return sorted(phrases, key=lambda phrase: (-phrase.box.top, phrase.box.left))


def _runs(page: Any, small: Sequence[Box]) -> Iterator[Phrase]:
    text, rotation = page.get_textpage(), page.get_rotation()
    letters: list[str] = []
    run = None
    for index in range(min(text.count_chars(), _MAX_PAGE_CHARS)):
        letter = chr(min(FPDFText_GetUnicode(text, index), 0x10FFFF))
        if letter in _BLANKS or not letter.isprintable() or letter.isspace():
            letters.append(" ")
            continue
        box = Box.turned(text.get_charbox(index, loose=True), rotation)
        if run and _follows(run, box, small):
            run |= box
        else:
            if run:
                yield Phrase(" ".join("".join(letters).split()), run)
            run, letters = box, []
        letters.append(letter)
    if run:
        yield Phrase(" ".join("".join(letters).split()), run)


def _follows(before: Box, after: Box, small: Sequence[Box]) -> bool:
    gap = after.left - before.right
    if not (before.beside(after) and -4 < gap < 1.1 * min(before.height, after.height)):
        return False
    between = Box(before.right, after.bottom, after.left, after.top)
    return gap < 4 or not any(box.across(between) > 3 and box.beside(between) for box in small)
