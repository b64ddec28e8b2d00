"""A text split into plain and highlighted pieces, for any page that shows quotes in their document."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

K = TypeVar("K")


@dataclass(frozen=True)
class Piece(Generic[K]):
    text: str
    marks: tuple[K, ...] = ()
    """The keys of the spans that cover it. None for plain text, several where quotes overlap."""
    opens: tuple[K, ...] = ()
    """Those of them that begin here, which is where a link to each belongs."""


def split(text: str, spans: Iterable[tuple[int, int, K]]) -> list[Piece[K]]:
    """Pieces that join up to `text`, given each span's start, end and key. Spans are clipped to the text."""
    opening: dict[int, dict[int, K]] = defaultdict(dict)
    closing: dict[int, list[int]] = defaultdict(list)
    for number, (start, end, key) in enumerate(spans):
        start, end = max(start, 0), min(end, len(text))
        if start < end:
            opening[start][number] = key
            closing[end].append(number)
    pieces = []
    covering: dict[int, K] = {}
    for start, end in pairwise(sorted({0, len(text), *opening, *closing})):
        for number in closing[start]:
            del covering[number]
        covering |= opening[start]
        pieces.append(Piece(text[start:end], tuple(covering.values()), tuple(opening[start].values())))
    return pieces
