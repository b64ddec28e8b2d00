"""How a document is cut into sentences and passages. The cuts depend on its text alone."""

import re
from collections.abc import Iterator

Bounds = tuple[int, int]

CUTS_VERSION = 2
"""Part of every embedder's name. Raise it when the cuts move, so that stored vectors are made again."""
PASSAGE_CHARS = 500
SENTENCE_CHARS = 400

_WRAPPED_LINE_CHARS = 50
_BREAK = re.compile(
    r"[\n\r\f]\s*"
    # An initial ends no sentence, but the unit in "4 mmol/L." or "98.6 F." does.
    r"|(?<=[.!?])(?<!(?<![/°])(?<!\d )\b[A-Z]\.)"
    r"(?<!\b(?:Dr|Mr|Ms|St|vs|No)\.)(?<!\bMrs\.)(?<!\b[a-z]\.[a-z]\.)"
    r"[ \t]+(?=[A-Z(\"“])"
    r"|(?<=。)"
)
_TRIMMED = re.compile(r"\S(?:.*\S)?", re.S)


def sentences(text: str, start: int = 0, end: int | None = None) -> Iterator[Bounds]:
    """The sentences, list items and headings of text[start:end], without the space around them."""
    end = len(text) if end is None else end
    for gap in _BREAK.finditer(text, start, end):
        if not _only_wraps(text, gap):
            yield from _bounded(text, start, gap.start())
            start = gap.end()
    yield from _bounded(text, start, end)


def passages(text: str) -> list[Bounds]:
    """Runs of whole sentences. One that is half full ends with its paragraph, and a heading opens one."""
    found: list[Bounds] = []
    for start, end in sentences(text):
        if found:
            first, last = found[-1]
            new_topic = text.count("\n", last, start) > 1 and last - first > PASSAGE_CHARS / 2
            new_section = text[start] == "#" and last - first > PASSAGE_CHARS / 5
            if end - first <= PASSAGE_CHARS and not new_topic and not new_section:
                found[-1] = (first, end)
                continue
        found.append((start, end))
    return found


def _only_wraps(text: str, gap: re.Match[str]) -> bool:
    """Whether a line break lies inside a sentence, as in text from a PDF."""
    if gap[0].strip(" \t") not in ("\n", "\r\n"):
        return False
    line = text[max(0, gap.start() - _WRAPPED_LINE_CHARS) : gap.start()]
    full = len(line) == _WRAPPED_LINE_CHARS and "\n" not in line
    return full and not line.rstrip().endswith((".", ":")) and text[gap.end() : gap.end() + 1].islower()


def _bounded(text: str, start: int, end: int) -> Iterator[Bounds]:
    while start < end:
        cut = end
        if end - start > SENTENCE_CHARS:
            limit = start + SENTENCE_CHARS
            pauses = (
                text.rfind(mark, start + SENTENCE_CHARS // 4, limit) for mark in (". ", "; ", ", ", " ")
            )
            cut = next((at + 1 for at in pauses if at >= 0), limit)
        if piece := _TRIMMED.search(text, start, cut):
            yield piece.span()
        start = cut
