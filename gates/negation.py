"""Whether a quote was cut loose from the words that deny it. English only."""

import re

from gates.tokens import fold

_REACH = 240
_DENIAL = (
    r"no|not|never|neither|nor|without|w/o|den(?:y|ies|ied|ying)|cannot|\w+n't|non|negative\s+for|neg\s+for"
    r"|(?:free|absence|lack)\s+of|unable\s+to|ruled\s+out(?=\s+for)|rules?\s+out|r/o|refus(?:es|ed)"
    r"|declin(?:es|ed)(?!\s+(?:to|from|by)\s+\d)"
)
_DENIES_NEXT = re.compile(rf"\b(?:{_DENIAL})\b|[☐□]|\[[ _]*\]|\(-\)|(?<=[^\n] )-(?=[a-z]|\Z)")
# These look like denials and deny nothing that follows.
_NOT_A_DENIAL = re.compile(
    r"no\s+(?:(?:significant\s+|interval\s+)?(?:change|improvement|relief|increase|decrease)|doubt)\b"
    r"|not\s+(?:only|just)\b|no\s*[,.;]|no\s*[#:]?\s*\d{3}|without\s+(?:difficulty|relief|contrast)|non\W?\w"
)
# A denial reaches to the end of its sentence, or until the sentence turns.
_TURN = re.compile(
    r"[.!?](?!\d)|[;|☒☑✓✔■]|\[x\]|\s-\s|\b(?:but|however|although|though|yet|except|besides|apart|aside|other\s+than"
    r"|because|due\s+to|secondary\s+to|since|so|therefore|which|who|while|until|instead)\b"
    r"|(?:,|\band\b)\s*(?:(?:also|now|still|currently)\s+)?(?:s?he|they|i|we|the\s+patient|patient|pt|is|was|has"
    r"|had|does|will|with|reports?|states?|endorses|admits|complains|notes|uses|takes|lives|walks|ambulates"
    r"|continues?|remains|requires|needs|positive|\+)(?!\w)"
)
_DENIES_LAST = re.compile(
    r"[ \t]*(?:[:?=|-][ \t]*|(?:is|was|are|were|has\s+been|have\s+been)\s+)?"
    r"(?:(?:no|none|never|negative|neg|absent|denied|denies|false)(?=[ \t]*(?:[\r\n.,;|)]|\Z))"
    r"|ruled\s+out|not\s+(?:present|seen|noted|observed|found|detected|reported|done|given|identified)\b)"
)
_STATES_ABSENCE = re.compile(
    rf"\b(?:{_DENIAL}|none|negative|neg|absent|false|nil|nkd?a|ruled\s+out|free|independent(?:ly)?|nonsmoker"
    r"|afebrile|asymptomatic|unsigned|missing|lacks?|unable)\b|\A0\Z"
)
_LINE_BREAK = re.compile(r"(?<![,:\s])[ \t\r]*\n\s*(?=[A-Z0-9•*☐□\[-])|\n[ \t\r]*\n")
_BULLET = re.compile(r"\n[ \t]*[-•*][ \t]")
_LABEL = re.compile(r"[^:]*[a-z][^:]*:")
_ABBREVIATION = re.compile(r"\b(?:dr|mr|mrs|ms|vs|e\.g|i\.e|hx|h/o)\.")


def states_absence(wording: str) -> bool:
    """Whether an answer's own words deny something, so that a denied quote may well support it."""
    return bool(_STATES_ABSENCE.search(fold(wording).strip()))


def clipped_negation(text: str, start: int, end: int) -> str | None:
    """The denial that governs text[start:end] and was left out of it, if there is one."""
    quote = fold(text[start:end])
    if not quote.rstrip().endswith((".", ";", "!")):
        after = _DENIES_LAST.match(fold(text[end : end + 60]))
        # In "Weight 177 lb. Edema: none" the denial belongs to the last label, not to the quoted value.
        if after and not re.search(r"\d.*[.,;]\s", quote):
            return after[0].strip(" \t:?=|-")
    before = _ABBREVIATION.sub("", fold(_same_statement(text, start)))
    opening = quote[:24]
    for denial in reversed(list(_DENIES_NEXT.finditer(before))):
        between = before[denial.end() :]
        if _NOT_A_DENIAL.match(before + opening, denial.start()):
            continue
        turn = _TURN.search(between + opening)
        if turn and turn.start() <= len(between):
            return None
        if "," in between and (not denial[0][0].isalpha() or _is_measurement(quote, between)):
            return None
        if _LABEL.match(between) and not re.match(
            r"\s*(?:any\s+of\s+)?(?:the\s+following|\w+\s+of)\b", between
        ):
            return None
        return " ".join(denial[0].split())
    return None


def _is_measurement(quote: str, between: str) -> bool:
    """In "No distress, BP 120/80" the reading is a statement of its own, not one more thing denied."""
    return bool(re.search(r"(?<![a-z\d-])\d", quote)) and not re.search(r"\bn?or\b", between + quote)


def _same_statement(text: str, start: int) -> str:
    """The text before `start`, back to a line break that is more than a wrapped line."""
    before = text[max(0, start - _REACH) : start]
    # The items of a list all stand under its heading: "Denies:", then one bullet a line.
    heading, *items = _BULLET.split(before)
    if items and heading.rstrip().endswith(":") and not any("\n" in item.strip() for item in items):
        before = f"{heading} {items[-1]}"
    if start > _REACH:
        before = before.partition(" ")[2]
    cuts = [line.end() for line in _LINE_BREAK.finditer(before + text[start : start + 1])]
    return before[cuts[-1] :] if cuts else before
