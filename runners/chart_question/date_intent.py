"""The timing that a question's own words state plainly. It plans for a small model and checks a large one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

from runners.chart_question.windows import Offsets, Unit, days_in, slug

_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMBERS = {word: n for n, word in enumerate(_WORDS)} | {"a": 1, "twelve": 12, "fourteen": 14, "thirty": 30}
_N = rf"\b(\d{{1,5}}|{'|'.join(_NUMBERS)})"
_UNIT = r"(?:calendar )?(hour|day|week|month|year)s?"
_AT_MOST = (
    r"\b(?:within(?: the first| the)?|in the(?: first)?|up to|from|between|no (?:more|later|earlier) than)"
)
_ANCHOR = r"((?:(?!\b(?:and|or|by|for|with|that|to|as)\b)[\w'’ -]){1,60})"
_EVERY = re.compile(rf"\b(?:at least )?(?:once )?every (?:{_N} )?{_UNIT}\b")
_RECENT = re.compile(rf"\b(?:in|within|during|over) the (?:last|past) (?:{_N} )?{_UNIT}\b(?! of| before)")
_AROUND = re.compile(
    rf"{_AT_MOST} {_N} {_UNIT} (?:before|prior to)(?: {_ANCHOR})?,? (?:or|and|to) "
    rf"(?:{_AT_MOST} )?{_N}(?: {_UNIT})? (?:after|following)(?: {_ANCHOR})?"
)
_ONE_SIDED = re.compile(
    rf"{_AT_MOST} {_N} {_UNIT} (before or after|before|prior to|of|after|from|following) {_ANCHOR}"
)
_OPEN_ENDED = re.compile(
    rf"\b(?:(?:on|at) or )?(?:(before|prior to|no later than|by)|after|since) (?={_ANCHOR})"
)
_STARTING = re.compile(rf"\b(?:from|since|after) (?={_ANCHOR})")
_TEMPORAL = re.compile(
    r"\b(?:within|before|prior to|after|following|since|until|every \d+|timely|on time|late|overdue|deadline"
    r"|daily|weekly|monthly|last|past|hours?|days?|weeks?|months?|years?|(?:19|20)\d\d)\b",
    re.I,
)


@dataclass(frozen=True)
class DateIntent:
    subject: str
    """The question without the words that were read as timing."""
    offsets: Offsets | None = None
    max_gap_days: int | None = None

    @property
    def is_whole(self) -> bool:
        """Whether what was read is all that the question says of time."""
        return not speaks_of_time(self.subject)


def speaks_of_time(text: str) -> bool:
    return bool(_TEMPORAL.search(text))


def read_intent(question: str, anchors: Collection[str]) -> DateIntent:
    subject = " ".join(question.split())
    # lower() can change a string's length, and offsets are shared with `subject`.
    text = "".join(char.lower()[0] for char in subject)
    if every := _EVERY.search(text):
        gap = max(1, days_in(_number(every[1]), _unit(every[2])))
        named = [_anchor(phrase, anchors)[0] for phrase in _STARTING.findall(text)]
        owed_from = next((name for name in [*named, "start_of_care"] if name in anchors), None)
        start = Offsets(owed_from, after=None) if owed_from else None
        return DateIntent(_without(subject, *every.span()), start, gap)
    if recent := _RECENT.search(text):
        offsets = Offsets("as_of", before=_number(recent[1]), unit=_unit(recent[2]))
        return DateIntent(_without(subject, *recent.span()), offsets)
    if (around := _AROUND.search(text)) and around[5] in (None, around[2]) and (around[3] or around[6]):
        anchor, _ = _anchor(around[3] or around[6], anchors)
        offsets = Offsets(anchor, _number(around[1]), _number(around[4]), _unit(around[2]))
        return DateIntent(_without(subject, *around.span()), offsets)
    if len(found := list(_ONE_SIDED.finditer(text))) == 1 and not around:
        amount, side = _number(found[0][1]), found[0][3]
        before = amount if side.startswith(("before", "prior")) else 0
        anchor, length = _anchor(found[0][4], anchors)
        offsets = Offsets(anchor, before, 0 if side in ("before", "prior to") else amount, _unit(found[0][2]))
        return DateIntent(_without(subject, found[0].start(), found[0].start(4) + length), offsets)
    for side in _OPEN_ENDED.finditer(text):
        anchor, length = _anchor(side[2], anchors)
        rest = _without(subject, side.start(), side.end() + length)
        # "By a nurse" names no date, and "2 days before the start of care" says more than this reads.
        if anchor in anchors and not speaks_of_time(rest):
            return DateIntent(rest, Offsets(anchor, before=None) if side[1] else Offsets(anchor, after=None))
    return DateIntent(subject)


def _anchor(phrase: str, anchors: Collection[str]) -> tuple[str, int]:
    """The known anchor that the phrase opens with, else the phrase, and how much of the phrase that took."""
    ends = [word.end() for word in re.finditer(r"\S+", phrase)]
    for end in reversed(ends):
        name = slug(re.sub(r"^(?:the )?(?:patient['’]s|her|his|their) ", "", phrase[:end]))
        if name in anchors:
            return name, end
    return slug(phrase), len(phrase)


def _number(word: str | None) -> int:
    return 1 if word is None else int(_NUMBERS.get(word, word))


def _unit(word: str) -> Unit:
    return cast(Unit, f"{word}s")


def _without(text: str, start: int, end: int) -> str:
    return re.sub(r"[ ,]+(?=[?.]|$)", "", " ".join(f"{text[:start]} {text[end:]}".split()))
