"""What a PDF field's name and label say about it."""

import re

from pypdf.generic import StreamObject

from chartfleet.formats.forms.pdf.widgets import Widget, child, text_of

_GENERIC = re.compile(
    r"(?i)(?:text|field|box|check|radio|button|list|group|combo|drop|down|untitled|undefined|fill|cell|row"
    r"|txt|chk|cb|rb|[a-z]\b|[\W\d_])*+"
)
_SIGNATURE = re.compile(r"(?i)\b(?:e?signatures?|sign here|signed by|sig|firma)\b")
_BESIDE_SIGNATURE = re.compile(r"(?i)\b(?:date|time|print(?:ed)?|name|title|relationship|reason|on file)\b")
_DATE_SIGNED = re.compile(r"(?i)\bdate (?:of )?sign(?:ed|ature)\b|\b(?:signature|signed|sig) date\b")
_DATE = re.compile(r"(?i)\b(?:date|dob|birthdate)\b")
_MORE_THAN_A_DATE = re.compile(
    r"(?i)\bdate\(s\)|\b(?:up[ -]to|to)[ -]date\b|\bdate ?(?:and|&|/|,|or)\s*[a-z]"
    r"|(?:\band|&|/|,|\bor) ?date\b|\b(?:list|describe|explain|include|including)\b"
)
_PART = r"(?:mm|dd|yyyy|yy)"
_PATTERN = re.compile(rf"(?i)(?<![a-z]){_PART}([-/.]?){_PART}\1{_PART}(?![a-z])")
_SCRIPT = re.compile(r'AFDate_\w+Ex\(\s*"([mdy\-/., ]+)"')
ISO = "yyyy-mm-dd"


def name_words(name: str) -> str:
    """`form1[0].Page2[0].VeteranLastName[0]` as "Veteran Last Name". Nothing for a name like `Text12`."""
    last = re.sub(r"\[\d+\]", "", name).rpartition(".")[2]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?<!DO)|(?<=DOB)|[_\d]+", " ", last)
    return "" if _GENERIC.fullmatch(words) else " ".join(words.split())


def says_something(tooltip: str, name: str) -> bool:
    """Editors fill a tooltip with the field's kind or name when its author gives none."""
    return not _GENERIC.fullmatch(tooltip) and not (
        tooltip in name and re.search(r"[_\d]|[a-z][A-Z]", tooltip)
    )


def is_signature(name: str, question: str) -> bool:
    """Whether a text box is meant for a signature itself."""
    words = name_words(name)
    # "Sig" by itself is a prescription's directions.
    if _SIGNATURE.search(words) and words.lower() != "sig":
        return not _BESIDE_SIGNATURE.search(words)
    # Brackets and later sentences give instructions, such as "(sign in ink)".
    label = re.sub(r"\([^)]*\)?", "", question.rpartition(" > ")[2])
    sentence = next((part for part in label.split(". ") if len(part) > 6), label)
    found = _SIGNATURE.search(sentence)
    if not found or found[0].lower() == "sig" or "?" in sentence:
        return False
    return not (
        _BESIDE_SIGNATURE.search(sentence[: found.start()])
        or re.search(r"(?i)signature (?:date|on file)", sentence)
    )


def about_signing(name: str, question: str) -> bool:
    return bool(_DATE_SIGNED.search(f"{name_words(name)} | {question}"))


def date_pattern(widget: Widget, printed: str, question: str) -> str | None:
    """How the box wants a date written, such as `mm/dd/yyyy`. None unless it takes exactly one date."""
    action = child(widget.get("/AA", widget.field), "/F")
    script = action["/JS"] if "/JS" in action else ""  # noqa: SIM401 (get() does not follow references)
    if found := _SCRIPT.search(text_of(script.get_data() if isinstance(script, StreamObject) else script)):
        return found[1] if all(part in found[1] for part in "mdy") else None
    own = question.rpartition(" > ")[2]
    dated = _DATE.search(f"{own} {name_words(widget.name)}") or _PATTERN.search(own)
    if not dated or _MORE_THAN_A_DATE.search(own) or 0 < widget.max_length < 6 or widget.box.width < 35:
        return None
    if found := _PATTERN.search(re.sub(r"(?<=[MDY/]) (?=[MDY/])", "", printed)):
        return found[0].lower()
    if re.search(r"(?i)digit month.{1,12}digit day.{1,12}4 digit year", printed):
        return "mm/dd/yyyy"
    return ISO if len(own.split()) <= 8 and " and " not in own.lower() else None
