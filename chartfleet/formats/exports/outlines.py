"""Text that PDF's built-in fonts cannot show, shaped with an installed font and drawn as outlines."""

import os
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import uharfbuzz as hb  # type: ignore[import-untyped]

Point = tuple[float, float]

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
)
_UNUSUAL = ("bold", "italic", "oblique", "light", "thin", "black", "serif", "math", "emoji", "lastresort")
_MISSING = "0.05 0 0.5 0.7 re 0.1 0.05 0.4 0.6 re f*"


def outline(text: str) -> tuple[str, float, bool]:
    """PDF operators that draw one line at size 1, its length, and whether each character had a glyph."""
    parts, x, complete = [], 0.0, True
    for font, backwards, run in _runs(text):
        if font is None:
            complete = False
            parts += [f"q 1 0 0 1 {x + 0.6 * at:.3f} 0 cm {_MISSING} Q" for at in range(len(run))]
            x += 0.6 * len(run)
            continue
        buffer = hb.Buffer()
        buffer.add_str(run)
        buffer.direction = "rtl" if backwards else "ltr"
        buffer.guess_segment_properties()
        hb.shape(font, buffer)
        unit = 1 / font.face.upem
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            pen = _Pen()
            font.draw_glyph_with_pen(glyph.codepoint, pen)
            if pen.steps:
                at = f"{x + place.x_offset * unit:.3f} {place.y_offset * unit:.3f}"
                parts.append(f"q {unit:.7f} 0 0 {unit:.7f} {at} cm {' '.join(pen.steps)} f Q")
            x += place.x_advance * unit
    return " ".join(parts), x, complete


def _runs(text: str) -> list[tuple[Any, bool, str]]:
    """Stretches of one font and one direction, from left to right."""
    kinds = [unicodedata.bidirectional(letter) for letter in text]
    strong = [kind in ("R", "AL") if kind in ("R", "AL", "L", "EN", "AN") else None for kind in kinds]
    base = next((kind != "L" for kind in kinds if kind in ("R", "AL", "L")), False)
    directions: list[bool] = []
    for at, known in enumerate(strong):
        before = directions[-1] if directions else base
        after = next((each for each in strong[at:] if each is not None), base)
        directions.append(
            known if known is not None else before if before == after or kinds[at] == "NSM" else base
        )
    runs = [
        (font, backwards, "".join(letter for _, _, letter in group))
        for (font, backwards), group in groupby(
            zip(_fonts_for(text), directions, text, strict=True), key=lambda each: each[:2]
        )
    ]
    return (
        runs[::-1]
        if base
        else [
            run
            for backwards, group in groupby(runs, key=lambda run: run[1])
            for run in list(group)[:: -1 if backwards else 1]
        ]
    )


def _fonts_for(text: str) -> Iterator[Any]:
    font = None
    for letter in text:
        if not (font and font.get_nominal_glyph(ord(letter))):
            font = _font_with(letter)
        yield font


@lru_cache(maxsize=4096)
def _font_with(letter: str) -> Any:
    return next((font for font in map(_font, _font_files()) if font.get_nominal_glyph(ord(letter))), None)


@cache
def _font(path: Path) -> Any:
    return hb.Font(hb.Face(hb.Blob.from_file_path(str(path))))


@cache
def _font_files() -> list[Path]:
    """Plain upright faces first."""
    found = [
        path
        for folder in _FOLDERS
        for path in Path(os.path.expandvars(os.path.expanduser(folder))).rglob("*")  # noqa: PTH111 (never raises)
        if path.suffix.lower() in (".ttf", ".otf", ".ttc") and os.access(path, os.R_OK)
    ]
    return sorted(found, key=lambda path: (sum(word in path.name.lower() for word in _UNUSUAL), path.name))


class _Pen:
    """Receives a glyph's contours under the method names that HarfBuzz calls."""

    def __init__(self) -> None:
        self.steps: list[str] = []
        self.at: Point = (0, 0)

    def moveTo(self, point: Point) -> None:
        self._step("m", point)

    def lineTo(self, point: Point) -> None:
        self._step("l", point)

    def curveTo(self, *points: Point) -> None:
        self._step("c", *points)

    def qCurveTo(self, control: Point, end: Point) -> None:
        first, second = (((x + 2 * control[0]) / 3, (y + 2 * control[1]) / 3) for x, y in (self.at, end))
        self._step("c", first, second, end)

    def closePath(self) -> None:
        self.steps.append("h")

    def _step(self, operator: str, *points: Point) -> None:
        self.steps += [*(f"{x:.0f} {y:.0f}" for x, y in points), operator]
        self.at = points[-1]
