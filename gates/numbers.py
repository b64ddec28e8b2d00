"""The numbers that a text states, in digits or in English words."""

import re
from collections.abc import Iterator
from fractions import Fraction

from gates.dates import find_dates
from gates.tokens import fold

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_VALUES = {
    **{word: value for value, word in enumerate(_UNITS.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_ALONE = {
    **{word: Fraction(value) for value, word in enumerate(_ORDINALS.split(), 1)},
    **{"once": Fraction(1), "twice": Fraction(2), "thrice": Fraction(3), "half": Fraction(1, 2)},
}
_ONES = "|".join(_UNITS.split()[1:10])
_SMALL = rf"(?:(?:{'|'.join(_TENS.split())})(?:[\s-](?:{_ONES}))?|{'|'.join(_UNITS.split())})\b"
_HUNDREDS = rf"(?:(?:{_SMALL}|a)[\s-]hundred\b(?:(?:\sand)?[\s-]{_SMALL})?|{_SMALL})"
_WHOLE = rf"(?:(?:{_HUNDREDS}|a)[\s-]thousand\b(?:(?:\sand)?[\s-]{_HUNDREDS})?|{_HUNDREDS})"
_NUMBER = (
    r"(?:(?<![^\s(\[:=<>~,;])(?P<minus>--?|minus\s)|(?<![\d^]))(?:"
    r"(?:(?P<whole>\d{1,3})[ -]{1,2})?(?P<top>[1-7])/(?P<bottom>[2348])(?![\d/]|\.\d)"
    r"|(?P<digits>[1-9]\d{0,2}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,20})?"
    r"|\d{1,20}(?:\.\d{1,20}|,\d\d?(?!\d|[,./]\d))?|(?<![\w.])\.\d{1,20})(?!\d)"
    rf"|\b(?P<half>(?:one|a)[\s-]half\b)|\b(?P<words>{_WHOLE})(?P<point>\spoint(?:\s(?:zero|{_ONES})\b)+)?"
    rf"|\b(?P<alone>{'|'.join(_ALONE)})\b"
    r")(?P<and_half>[\s-]and[\s-](?:a|one)[\s-]half\b)?"
)
# The digits of these names are not quantities.
_NAMES = r"\b(?:a1c|hba1c|hgba1c|(?:sp|sa|pa|fi|p|c|pc|hc)?o[23]|b12|covid-?19|phq-?[29]|gad-?7|c?m\^?[23])\b"


def numbers_in(text: str) -> list[tuple[Fraction, str]]:
    """Each number stated, with the folded text just after it. Of a date only the year counts."""
    folded = fold(text)
    numbers: list[tuple[Fraction, str]] = []
    for start, end, dates in list(find_dates(folded)):
        if not folded[start:end].isdigit():
            numbers += [(Fraction(date.year), "") for date in dates]
            folded = folded[:start] + "_" * (end - start) + folded[end:]
    for _, end, readings in find_numbers(folded):
        numbers += [(reading, folded[end : end + 24]) for reading in readings]
    return numbers


def find_numbers(folded: str) -> Iterator[tuple[int, int, list[Fraction]]]:
    """The start, end and readings of each number in folded text, the likeliest reading first.

    3/4 is three quarters, and also a score of 3 out of 4.
    """
    for match in re.finditer(_NUMBER, re.sub(_NAMES, lambda name: "x" * len(name[0]), folded)):
        value, *others = _readings(match)
        value += Fraction(1, 2) if match["and_half"] else 0
        yield match.start(), match.end(), [-value if match["minus"] else value, *others]


def _readings(match: re.Match[str]) -> list[Fraction]:
    if match["top"]:
        top, bottom, whole = Fraction(match["top"]), Fraction(match["bottom"]), Fraction(match["whole"] or 0)
        if top >= bottom:
            return [top, bottom, *([whole] if match["whole"] else [])]
        return [whole + top / bottom] if match["whole"] else [top / bottom, top, bottom]
    if digits := match["digits"]:
        return [Fraction(digits.replace(",", "." if re.fullmatch(r"\d+,\d\d?", digits) else ""))]
    if not match["words"]:
        return [_ALONE[match["alone"] or "half"]]
    thousands = rest = 0
    for word in re.split(r"[\s-]", match["words"]):
        if word == "thousand":
            thousands, rest = (rest or 1) * 1000, 0
        else:
            rest = (rest or 1) * 100 if word == "hundred" else rest + _VALUES.get(word, 0)
    decimals = "".join(str(_VALUES[word]) for word in (match["point"] or "").split()[1:21])
    return [Fraction(f"{thousands + rest}.{decimals or 0}")]
