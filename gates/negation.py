"""Whether a quote was cut loose from the words that deny it. English only."""

import re

from gates.tokens import fold

_REACH = 240
# These deny a whole list, and the others one clause.
_DENIES_LIST = r"no|neither|nor|den(?:y|ies|ied|ying)|neg(?:ative)?\s+for|(?:free|absence|lack)\s+of"
_DENIES_CLAUSE = (
    r"not|never|without|w/o|cannot|\w+n't|non|unable\s+to|rule[sd]?\s+out|r/o|refus(?:es|ed)"
    r"|declin(?:es|ed)(?!\s+(?:to|from|by)\s+\d)"
)
_DENIES_NEXT = re.compile(
    rf"\b(?:(?P<list>{_DENIES_LIST})|{_DENIES_CLAUSE})\b|[☐□]|\[[ _]*\]|\(-\)|(?<=[^\s] )-(?=[a-z])"
)
# These look like denials and deny nothing that follows.
_NOT_A_DENIAL = re.compile(
    r"no\s+(?:(?:significant\s+|interval\s+)?(?:change|improvement|relief|increase|decrease)|doubt)"
    r"|not\s+(?:only|just)\b|no\s*[,.]|no\s*[#:]?\s*\d{3}|(?<=[:?] )(?:no|never|denies|denied)[ \t\r]*\n"
    r"|without\s+(?:difficulty|relief|contrast)|non-"
)
# A denial reaches to the end of its sentence, or until the sentence turns.
_TURN = re.compile(
    r"[.!?](?!\d)|[;|☒☑✓✔■]|\[x\]|\(\+\)|\w\s+-\s|\b(?:but|however|although|though|yet|except|besides|apart"
    r"|aside|other\s+than|because|due\s+to|secondary\s+to|since|so|therefore|which|who|while|until|instead)\b"
    r"|(?:,|\n|\band\b)\s*(?:(?:also|now|still|currently)\s+)?(?:s?he|they|i|we|(?:the\s+)?patient|pt|is|was"
    r"|has|had|does|will|with|reports?|states?|endorses|admits|complains|notes|uses|takes|lives|walks|weighs"
    r"|ambulates|continues?|remains|requires|needs|positive|\+)(?![a-z])"
)
# After a comma, these make a statement of its own: "No distress, lungs clear, BP 120/80".
_OWN_STATEMENT = re.compile(
    r"(?<![a-z\d-])\d|\b(?:is|are|alert|oriented|clear|normal|intact|steady|stable|regular)\b"
)
_LABEL = re.compile(r"(?!\s*(?:any\s+of\s+)?(?:the\s+following|\w+\s+of)\b)[^:]*[a-z][^:]*(?<!\d):")
_DENIES_LAST = re.compile(
    r"[ \t]*(?:[:?=|-]+[ \t]*|(?:is|was|are|were|has\s+been|have\s+been)\s+)?"
    r"(?P<denial>(?:no|none|never|negative|neg|absent|denied|denies|false)(?=[ \t]*(?:[\r\n.,;|)]|\Z))"
    r"|ruled\s+out|not\s+(?:present|seen|noted|observed|found|detected|reported|done|given|identified)\b)"
)
_STATES_ABSENCE = re.compile(
    rf"\b(?:{_DENIES_LIST}|{_DENIES_CLAUSE}|none|negative|neg|absent|false|nil|nkd?a|free|independent(?:ly)?"
    r"|nonsmoker|afebrile|asymptomatic|unsigned|missing|lacks?|unable)\b|\A0\Z"
)
_NEW_LINE = re.compile(r"\n[ \t\r]*(?:\n|(?=[A-Z0-9•*☐□\[-]))")
_UNFINISHED = re.compile(r"(?:[,:]|\b(?:denies|denied|any|of|for|n?or|and|not?|without))\s*\Z", re.I)
_BULLET = re.compile(r"\n[ \t]*[-•*][ \t]")
_ABBREVIATION = re.compile(r"\b(?:dr|mr|mrs|ms|vs|e\.g|i\.e)\.")


def states_absence(wording: str) -> bool:
    """Whether an answer's own words deny something, so that a denied quote may well support it."""
    return bool(_STATES_ABSENCE.search(fold(wording).strip()))


def clipped_negation(text: str, start: int, end: int) -> str | None:
    """The denial that governs text[start:end] and was left out of it, if there is one."""
    quote = fold(text[start:end])
    if quote[-1:].isalpha() or quote.endswith((":", "?")):
        after = _DENIES_LAST.match(fold(text[end : end + 60]))
        if after:
            return after["denial"]
    before = _ABBREVIATION.sub("", fold(_same_statement(text, start)))
    # The quote's first words are read too, since they may themselves turn the sentence.
    passage = before + quote[:40]
    for denial in reversed(list(_DENIES_NEXT.finditer(passage))):
        if denial.start() < len(before) and not _NOT_A_DENIAL.match(passage, denial.start()):
            turn = _TURN.search(passage, denial.end())
            turned = turn is not None and turn.start() <= len(before)
            reaches = not turned and _reaches(denial, before[denial.end() :], quote, text[end : end + 80])
            return " ".join(denial[0].split()) if reaches else None
    return None


def _reaches(denial: re.Match[str], between: str, quote: str, rest: str) -> bool:
    """Whether a denial carries over the words `between` it and the quote."""
    if _LABEL.match(between) or (between.strip() and _DENIES_NEXT.match(quote)):
        return False
    if not re.search(r",|\band\b", between):
        return True
    if not denial[0][0].isalpha():
        return False
    if re.search(r"\bn?or\b", between + quote + re.split(r"[.;]", rest)[0]):
        return True
    return bool(denial["list"]) and not _OWN_STATEMENT.search(quote)


def _same_statement(text: str, start: int) -> str:
    """The text before `start`, back to a line break that is more than a wrapped line."""
    before = text[max(0, start - _REACH) : start]
    if start > _REACH:
        before = before.partition(" ")[2]
    # The items of a list all stand under its heading: "Denies:", then one bullet a line.
    heading, *items = _BULLET.split(before)
    if items and heading.rstrip().endswith(":") and not any("\n" in item.strip() for item in items):
        before = f"{heading} {items[-1]}"
    for line in reversed(list(_NEW_LINE.finditer(before + text[start : start + 1]))):
        if line[0].count("\n") > 1 or not _UNFINISHED.search(before[: line.start()][-16:]):
            return before[line.end() :]
    return before
