"""The few places in a long text that could hold a quote.

Spacing, punctuation, articles and swapped letters all leave one thing unchanged: the bag of a passage's other
letters and digits. A running sum of one weight for each finds every passage with the quote's bag in one
vectorised pass. It only proposes places; gates.alignment decides.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gates.slips import ARTICLE_LETTERS
from gates.tokens import substance

_WORD32 = 2**32
_SHORT = 8
_EVERY_PLACE = 32
"""Past this many places, only the first of those that read alike is proposed."""


class Place(NamedTuple):
    """A match would begin between `earliest` and `latest`, and end by `end`."""

    earliest: int
    latest: int
    end: int


def places(quote: str, text: str) -> Iterator[Place]:
    size, _ = _bag(quote, ARTICLE_LETTERS)
    # Without the letters of the articles, too little may be left of a short quote to tell places apart.
    for ignored in ("", ARTICLE_LETTERS) if size < _SHORT else (ARTICLE_LETTERS,):
        yield from _places(quote, text, ignored)


def _places(quote: str, text: str, ignored: str) -> Iterator[Place]:
    size, weight = _bag(quote, ignored)
    offsets, sums = _index(text, ignored)
    if not 0 < size <= len(offsets):
        return
    hits = np.flatnonzero(sums[size:] - sums[:-size] == weight)
    for hit in _varied(hits, offsets, size, text):
        first, last = int(offsets[hit]), int(offsets[hit + size - 1])
        earliest = min(first, int(offsets[hit - 1]) + 1) if hit else 0
        end = max(last + 1, int(offsets[hit + size])) if hit + size < len(offsets) else len(text)
        yield Place(max(earliest, first - len(quote)), first, min(end, last + 1 + len(quote)))


def _varied(hits: NDArray[np.intp], offsets: NDArray[np.int32], size: int, text: str) -> Iterator[int]:
    yield from hits[:_EVERY_PLACE].tolist()
    hits = hits[_EVERY_PLACE:]
    if not len(hits):
        return
    # Each place's fingerprint: its length, and its characters at both edges and at even steps between.
    codes, starts = _codes(text), offsets[hits]
    lengths = offsets[hits + (size - 1)] - starts
    prints = lengths.astype(np.uint32)
    for shift in (-2, -1, 0, 1, 2, lengths // 2, lengths - 1, lengths, lengths + 1, lengths + 2):
        prints *= 1_000_003
        prints += codes.take(starts + shift, mode="clip")
    while len(hits):
        yield int(hits[0])
        unlike = prints != prints[0]
        hits, prints = hits[unlike], prints[unlike]


@cache
def _weigh(char: str, ignored: str) -> tuple[int, int]:
    kept = [ord(part) for part in substance(char) if part not in ignored]
    return len(kept), sum(pow(code + 1_000_003, 5, 4_294_967_291) ** 2 >> 16 for code in kept) % _WORD32


def _bag(text: str, ignored: str) -> tuple[int, int]:
    weighed = [_weigh(char, ignored) for char in text]
    return sum(size for size, _ in weighed), sum(weight for _, weight in weighed) % _WORD32


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@lru_cache(maxsize=4)
def _index(text: str, ignored: str) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
    """The offset of each character that counts, and the sum of the weights before it."""
    codes = _codes(text)
    present = np.zeros(int(codes.max(initial=0)) + 1, bool)
    present[codes] = True
    sizes, weights = np.zeros(len(present), np.uint8), np.zeros(len(present), np.uint32)
    for code in np.flatnonzero(present).tolist():
        sizes[code], weights[code] = _weigh(chr(code), ignored)
    counts = sizes[codes]
    offsets = np.flatnonzero(counts != 0).astype(np.int32)
    kept = weights[codes[offsets]]
    if sizes.max() > 1:
        # A ligature takes a slot for each letter, and its whole weight goes in the first.
        wide = np.flatnonzero(counts[offsets] > 1)
        slots = np.repeat(wide, counts[offsets[wide]] - 1)
        offsets, kept = np.insert(offsets, slots + 1, offsets[slots]), np.insert(kept, slots + 1, 0)
    sums = np.zeros(len(kept) + 1, np.uint32)
    np.cumsum(kept, out=sums[1:])
    return offsets, sums
