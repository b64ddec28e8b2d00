"""The numbers and dates in a statement that could answer a question."""

import datetime as dt
import re
from typing import NamedTuple

from chartfleet.contracts.documents import Document
from gates.dates import find_dates
from gates.numbers import find_numbers
from runners.form_fill import reader_cues as cues
from runners.form_fill.reader_statements import Statement
from runners.form_fill.reader_topic import Topic

MAX_CANDIDATES = 3

_UNITS = {
    "lb": r"lbs?|pounds?",
    "kg": r"kgs?|kilo(?:gram)?s?",
    "mg/dl": r"mg\s?/\s?dl",
    "g/dl": r"gm?\s?/\s?dl",
    "g/l": r"g\s?/\s?l",
    "mmol/l": r"(?:mmol|meq)\s?/\s?l",
    "umol/l": r"[uµμ]mol\s?/\s?l",
    "mmhg": r"mm\s?hg",
    "mg": r"mg|milligrams?",
    "mcg": r"mcg|[uµμ]g|micrograms?",
    "ml": r"ml",
    "cm": r"cm|centimet(?:er|re)s?",
    "m": r"m|met(?:er|re)s?",
    "in": r"inch(?:es)?",
    "ft": r"ft|feet",
    "%": r"%|percent",
    "c": r"[°º]\s?c|(?:degrees\s+)?celsius|c",
    "f": r"[°º]\s?f|(?:degrees\s+)?fahrenheit|f",
    "years": r"years?|yrs?",
    "months": r"months?",
    "weeks": r"weeks?",
    "days": r"days?",
    "hours": r"hours?",
}
_UNIT = "(?<![a-z/])(?:" + "|".join(f"({spelling})" for spelling in _UNITS.values()) + ")(?![a-z])"
_BOUND = re.compile(
    r"(?:[<>≤≥]=?|\b(?:over|under|above|below|than|least|up|down|by|gained|lost|(?:gain|loss)\s+of|out\s+of"
    r"|compared\s+(?:with|to)|instead\s+of))\s*\Z|\((?:was|from)\s+\Z"
)
_REFERENCE = re.compile(r"[(\[][^)\]]*\b(?:normal|reference|range|ref|nr)\b[^)\]]*\Z")
_PRESSURE = re.compile(r"(?<![\d/])(\d{2,3})\s?(?:/|over)\s?(\d{2,3})(?![\d/])")


class Quantity(NamedTuple):
    written: str
    """As the statement has it."""
    value: str


def numbers(statement: Statement, topic: Topic) -> list[Quantity]:
    """Those that stand nearest to the topic's words, in the unit asked for, and are not bounds or old values."""
    text = statement.folded
    dates = [range(start, end) for start, end, _ in find_dates(text)]
    wanted = _unit(re.search(_UNIT, topic.question.rpartition(" in ")[2]))
    anchors = [(start, end) for _, start, end in topic.mentions(statement, topic.terms)]
    halves = [half for half, word in enumerate(("systolic", "diastolic"), 1) if word in topic.question]
    pressures = {found.start(halves[0]) for found in _PRESSURE.finditer(text)} if halves else set()
    ranked = []
    for start, end, readings in find_numbers(text):
        before, written = text[:start], text[start:end]
        unit = _unit(re.match(_UNIT, text[end:].lstrip(" -")))
        if (
            any(start in date for date in dates)
            or (wanted and unit and unit != wanted)
            or (written.isalpha() and not unit)
            or (start not in pressures and (pressures or _BOUND.search(before) or before.endswith("/")))
            or _REFERENCE.search(before)
            or _replaced(text, start, end)
            or not topic.holds_of_patient(statement, start, end)
        ):
            continue
        # A value follows its name more often than it leads it.
        gaps = (max(0, start - last) if start >= first else 4 * (first - end) + 12 for first, last in anchors)
        value = readings[1] if "/" in written and len(readings) == 3 else readings[0]
        ranked.append((min(gaps, default=0), Quantity(written, f"{float(value):.10g}")))
    return list(dict.fromkeys(quantity for _, quantity in sorted(ranked)))[:MAX_CANDIDATES]


def dates(statement: Statement, topic: Topic) -> list[Quantity]:
    text = statement.folded
    found = (
        Quantity(text[start:end], _meant(text[start:end], readings, statement.document).isoformat())
        for start, end, readings in sorted(find_dates(text))
        if topic.holds_of_patient(statement, start, end)
    )
    return list(dict.fromkeys(found))[:MAX_CANDIDATES]


def _unit(found: re.Match[str] | None) -> str | None:
    return list(_UNITS)[found.lastindex - 1] if found and found.lastindex else None


def _replaced(text: str, start: int, end: int) -> bool:
    """Whether this is the old value of "from 20 to 40" or "to 40 from 20", or one that was stopped or is past."""
    if text[:start].endswith("from ") and re.search(r"\b(?:to|up|down)\b", text):
        return True
    stopped = re.search(r"\b(?:stop(?:ped)?|discontinued?)\s+(?:[a-z]+\s+){1,2}\Z", text[:start])
    return bool(stopped or cues.denied(text, start, end) or re.match(r"[^,;.\d]{0,24}\bago\b", text[end:]))


def _meant(written: str, readings: set[dt.date], document: Document) -> dt.date:
    """03/04/26 is read month first unless the document's other dates put the day first."""
    if len(readings) == 1:
        return min(readings)
    day_first = re.search(r"(?<![\d/.-])(?:1[3-9]|2\d|3[01])([/.-])(?:0?\d|1[0-2])\1\d\d", document.text)
    leading = re.match(r"\d+", written)
    horizon = (document.date or dt.date.today()).year + 5

    def fits(date: dt.date) -> tuple[bool, bool, int]:
        in_order = leading is not None and int(leading[0]) == (date.day if day_first else date.month)
        return date.year <= horizon, in_order, date.year

    return max(readings, key=fits)
