"""Names that a note states: in its header, after Mr or Mrs, or as a relative's.

A word taken for a name is hidden throughout the chart, so these rules lean towards leaving it.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from runners.privacy.terms import fold, key_of
from runners.privacy.words import CREDENTIALS, NEVER_GUESSED, ORDINARY, PARTICLES, TITLES

HEADER_CHARS = 1500
MAX_WORDS = 6

_PERSON = r"(?:patient|client|resident|member|beneficiary|subscriber|insured)"
_LABEL = re.compile(
    rf"""\b(?:
      (?P<sure>(?:{_PERSON}|pt\.?)(?:['’]s)?(?:\ full|\ legal)?[\ _]name|name\ of\ {_PERSON}
        |(?:first|last|middle|given|family|maiden|preferred|full|legal)[\ _]?name|surname|nickname|aka|alias)
      |(?P<header>name|re|(?-i:Pt))
      |{_PERSON}|emergency\ contact|next\ of\ kin|guarantor|health\ ?care\ proxy|caregiver|spouse
    )[*_"]{{0,2}}(?:[ \t]{{0,20}}(?:[:|=]|[-–—]\ |\.{{3,}}+)|(?(sure)(?:\t|\ \ )|(?!)))
    [*_]{{0,2}}[ \t|*_"]{{0,40}}(?:\n[ \t]{{0,20}})?""",
    re.I | re.X,
)
_WORD = r"[^\W\d_](?:[^\W_]|[\u0300-\u036f]|['’-](?=[^\W\d_]{2})){0,40}"
_NEXT_WORD = re.compile(
    rf"""["“(]?({_WORD})["”)]?(?:(?<=\b\w)\.|(?<=\b[MDJS][rs])\.|(?<=Mrs)\.)?(?:,? |[,^])?"""
)
_NEXT_LABEL = re.compile(r"(?:dob|d\.o\.b|mrn|date of birth|born|age|sex)\b|\w+[*_]{0,2} ?[:#]", re.I)
_STARTS_CELL = re.compile(r"(?:^|[\n\t|;.\d]|  )[ *_#>-]*$")
_RUN_ON = re.compile(
    r"(?!(?:is|was|has|had|who|aged?|born|seen|admitted|presents|presented|reports|visited)\b)[a-z]"
    r"|(?i:hospital|clinic|health|agency)\b"
)
_WIDE_GAP = re.compile(r"[ \t]{0,8}")
_INTRODUCED = re.compile(
    r"\b(?:(?:Mr|Mrs|Ms|Mx)(?:\.? |\.)|Miss |(?:[Dd]aughter|[Ss]on|[Ww]ife|[Hh]usband|spouse|niece|nephew"
    r"|grandson|granddaughter|neighbou?r|caregiver),? \(?"
    r"|(?:[Hh]er|[Hh]is|[Pp]atient['’]s) (?:sister|brother|mother|father|partner|friend),? "
    r"|[Pp]atient,? (?=[A-Z][a-z]+ [A-Z][a-z]+,? (?:is|was)\b)|(?:goes by|prefers to be called) [\"“]?)"
    r"(?=(?:de |van |von )?[^\W\d_a-z][^\WA-Z]|[OD]['’][A-Z])"
)
_OPENS_LINE = re.compile(
    rf"(?m)^[ #*]{{0,6}}({_WORD},?(?: {_WORD}\.?){{1,3}}?)[ *,|(—–-]{{1,20}}"
    r"(?:DOB|D\.O\.B|MRN|Date of [Bb]irth)\b"
)
_AGED = re.compile(r" (?:is )?an? (?:[a-z-]{1,12},? ){0,3}\d{1,3}[ -]?(?:(?:year|month)[ -]old|y[/.]?o)\b")
_CAPITALISED = re.compile(rf"(?<![\w'’-])(?:(?![a-z]){_WORD}(?:(?<=\b\w)\.)?,? ){{1,3}}$")


def names_in(text: str) -> Iterator[str]:
    for label in _LABEL.finditer(text):
        # "Drug name:" and a "Name:" far down the page are not about the patient.
        if label["header"] and not (
            label.start() < HEADER_CHARS
            and _STARTS_CELL.search(text[max(0, label.start() - 8) : label.start()])
        ):
            continue
        words, end = _words_at(text, label.end(), any_case=True)
        labelled_next = _NEXT_LABEL.match(text[end : end + 40].lstrip(" \t,|(*"))
        if not (label["sure"] or labelled_next):
            words, end = _words_at(text, label.end(), any_case=False)
        if label["sure"] or (len(words) >= (1 if labelled_next else 2) and not _runs_on(text, end)):
            yield " ".join(words)
    for introduction in _INTRODUCED.finditer(text):
        words, _ = _words_at(text, introduction.end(), any_case=False)
        yield " ".join(word for word in words[:2] if not word.isupper())
    for line in _OPENS_LINE.finditer(text, 0, HEADER_CHARS):
        words, end = _words_at(text, line.start(1), any_case=False)
        if len(words) >= 2 and end >= line.end(1):
            yield " ".join(words)
    for aged in _AGED.finditer(text):
        if before := _CAPITALISED.search(text, max(0, aged.start() - 80), aged.start() + 1):
            named = takewhile(lambda word: key_of(word) not in NEVER_GUESSED, reversed(before[0].split()))
            words = list(named)[::-1]
            # Alone, "Karen" is a name, and neither "Child" nor the initials "MM" will do.
            alone = any(word.istitle() and key_of(word) not in ORDINARY for word in words)
            if len(words) > 1 or (alone and aged[0].startswith(" is")):
                yield " ".join(words)


def _words_at(text: str, at: int, *, any_case: bool) -> tuple[list[str], int]:
    """The words from here that could be a name, and where they end."""
    words: list[str] = []
    while len(words) < MAX_WORDS and (word := _NEXT_WORD.match(text, at)):
        key = fold(word[1])
        initial = len(key) == 1 and word[1].isupper() and bool(words)
        if (
            (key in NEVER_GUESSED and not initial)
            or (key in CREDENTIALS and word[1].isupper() and len(words) > 1)
            or (word[1][0].islower() and key not in PARTICLES and not _lower_case_name(words, key, any_case))
            or _NEXT_LABEL.match(text, word.start(1))
        ):
            break
        words += [] if key in TITLES else [word[1]]
        at = word.end()
        if len(words) == 1 and (gap := _WIDE_GAP.match(text, at)):
            # Columns part a first name from a last, but anything after those is another column.
            at = gap.end()
    return words, at


def _lower_case_name(words: list[str], key: str, any_case: bool) -> bool:
    """A name is in lower case throughout or not at all."""
    return any_case and len(words) < 3 and all(map(str.islower, words)) and (not words or key not in ORDINARY)


def _runs_on(text: str, end: int) -> bool:
    """Whether the words began a sentence or an institution's name, as in "Patient: Takes Lasix daily"."""
    return text[end - 1] == " " and text[end - 2] != "," and bool(_RUN_ON.match(text, end))
