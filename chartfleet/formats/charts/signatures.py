"""Signatures that a note's own words record."""

import re
from contextlib import suppress

from chartfleet.contracts.documents import DateOrder, Signature
from chartfleet.contracts.errors import BadInput
from chartfleet.formats.charts.dates import find_date

_HOW = r"(?:electronically|digitally) +|e-?"
# A signature opens a line or a sentence: "the consent was signed by" speaks of another document.
_SIGNED = re.compile(
    rf"""(?:^[^\w\n/]{{0,12}}|[.|]\ +(?=electronically|digitally|e-?signed))
    (?:(?:(?:this\ )?(?:note|document|report)\ (?:was\ |has\ been\ )?)?
       (?:(?:reviewed|dictated|authored)\ and\ )?
       (?:{_HOW.replace(" ", "[ ]")})?(?:(?:co-?)?signed|authenticated)(?:\ electronically)?
       (?:\ (?:on\ )?(?P<when>(?:\d|[a-z]{{3,9}}\.?\ \d)[^\n]{{5,35}}?)(?=\ by\b))?(?:\ by\b:?|:)
      |(?:(?:electronic|clinician|physician|provider|nurse|therapist)(?:'s)?\ )?signature:
      |/e?s/)
    [*_]{{0,2}}[\ \t]*\n?[\ \t]*(?:/e?s/\ *)?(?P<rest>[^\n]{{1,160}})
    (?=\n[\ *]*date(?:\ signed)?:(?P<below>[^\n]{{1,40}})|)""",
    re.I | re.M | re.X,
)
_UNSIGNED = re.compile(
    r"^[^\w\n]{0,12}(?:(?:draft|(?:signature )?status|signature|signed(?: by)?)[^\w\n]{1,6}"
    r"|this (?:note|document|report) (?:is|has) )?"
    r"(?:unsigned(?: draft| note)?|not (?:yet |been )?signed|(?:awaiting|pending) signature"
    r"|signature pending)"
    r"[^\w\n]{0,12}(?:draft[^\w\n]{0,12})?$|^signature: *pending\W{0,3}$|^signed: *no\W{0,3}$",
    re.I | re.M,
)
_CREDENTIAL = re.compile(
    r"M\.?D\.?|D\.?O\.?|R\.?N\.?|Ph\.?D\.?|PharmD|PsyD|RPh|L[PV]N|[AFC]?R?NP(?:-B?C)?|APRN|DNP|PA(?:-C)?"
    r"|D?PT|PTA|OTR?(?:/L)?|C?OTA|(?:CCC-)?SLP|L?[CM]?SW|[BM]SN|RDN?|CNA|HHA|DPM|DDS|CRNA|CNM|RR?T|CWOCN|MBBS"
)
_AFTER_NAME = re.compile(r"\s(?:on|at|dated?|(?:date|time)\S*:)\s|\s[-–—|@]\s|(?<!\w)\d|[(;|]|\s{3}", re.I)
_NOT_A_SIGNER = re.compile(
    r"(?:the|patient|pending|not|unsigned|none|n/a|no|yes|awaiting|date|on file)\b", re.I
)


def find_signatures(text: str, order: DateOrder | None) -> tuple[Signature, ...] | None:
    found = []
    for match in _SIGNED.finditer(text):
        who = _AFTER_NAME.split(match["rest"], maxsplit=1)[0].strip(" *")
        if not who[:1].isupper() or _NOT_A_SIGNER.match(who) or ":" in who:
            continue
        when = match["when"] or f"{match['rest'][len(who) :]} {match['below'] or ''}"
        date = None
        with suppress(BadInput):
            date = find_date(match["when"] or match["rest"], order) or find_date(when, order)
        signer, credential = split_credential(who)
        found.append(Signature(signer=signer, credential=credential, date=date, source="text"))
    if found:
        return tuple(dict.fromkeys(found))
    return () if _UNSIGNED.search(text) else None


def split_credential(who: str) -> tuple[str, str | None]:
    """`Jane Doe, RN` as its name and its credential."""
    words = who.split()
    for at, word in enumerate(words):
        if at and _is_credential(word):
            letters = [word.strip(",.") for word in words[at:] if _is_credential(word)]
            return " ".join(words[:at]).rstrip(","), ", ".join(letters)
    return " ".join(words).rstrip(",."), None


def _is_credential(word: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(word.strip(",.")))
