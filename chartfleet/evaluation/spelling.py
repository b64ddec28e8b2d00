"""How people write the values in a label: words, numbers, dates, yes and no."""

import datetime as dt
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

from dateutil.parser import parse, parserinfo

from chartfleet.contracts.documents import DateOrder

# Signs stay, since "<120" is not ">120" and "A-" is not "A+". A hyphen that joins two words goes.
_WORD = re.compile(r"\d*\.\d+|\d+|[^\W\d_]+|[<>=≤≥+%]|(?<!\w)-(?=\.?\d)|(?<=\w)-(?!\w)")
_NUMBER = re.compile(r"([+-]?[\d.,]{0,30}\d)\s*((?:[^\W\d_]|[%°/])[^\s]{0,15})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_TIME = r"(?:[T ]\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M|Z|[+-]\d\d:?\d\d)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}", re.I)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}", re.I)
_NAMED = re.compile(
    r"(?:\d\d?(?:st|nd|rd|th)?[ .-]+[a-z]{3,9}|[a-z]{3,9}[ .-]+\d\d?(?:st|nd|rd|th)?)[ .,-]+(?:\d{4}|\d\d)",
    re.I,
)
_YES = {"yes", "y", "true", "t", "1", "x", "checked"}
_NO = {"no", "n", "false", "f", "0", "unchecked"}


def words(text: str) -> str:
    """Text without its case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return " ".join(_WORD.findall(folded)) or folded.strip()


def truth(text: str) -> bool | None:
    said = text.strip(" .").casefold()
    return True if said in _YES else False if said in _NO else None


def quantity(text: str) -> tuple[Decimal, str] | None:
    """A number and its unit, if any. A comma groups thousands where it can, and is otherwise the point."""
    if not (match := _NUMBER.fullmatch(text.strip().replace("−", "-"))):
        return None
    digits = match[1]
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    elif "," in digits:
        digits = digits.replace(".", "").replace(",", ".")
    with suppress(ArithmeticError):
        return Decimal(digits), words(match[2] or "")
    return None


def dates(text: str) -> dict[DateOrder, dt.date]:
    """The date that `text` is under each order in which it is one."""
    readings: dict[DateOrder, tuple[int, ...]] = {}
    if match := _YEAR_FIRST.fullmatch(text):
        readings["mdy"] = readings["dmy"] = tuple(map(int, match.groups()))
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), parserinfo().convertyear(int(match[4]))
        readings = {"mdy": (year, first, second), "dmy": (year, second, first)}
    elif _NAMED.fullmatch(text) and any(map(parserinfo().month, re.findall("[a-z]+", text, re.I))):
        with suppress(ValueError):
            readings["mdy"] = readings["dmy"] = parse(text).timetuple()[:3]
    found = {}
    for order, parts in readings.items():
        with suppress(ValueError):
            found[order] = dt.date(*parts)
    return found
