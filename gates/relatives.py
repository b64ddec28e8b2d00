"""The gate on a relative's health, given as the patient's own. English only.

It is narrow on purpose. "Her son sets out the pills" is good evidence about the patient, so only wording
that can be nothing but a relative's own health counts, and only where the answer rests on it alone.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Citation
from chartfleet.contracts.flags import Flag, Reason
from gates.outcome import Outcome
from gates.tokens import fold

KIN = (
    r"(?:(?:grand|step)?(?:mother|father|parent|son|daughter)|brother|sister|sibling|aunt|uncle|cousin|niece"
    r"|nephew|spouse|husband)s?|grandchild|mom|dad|wife"
)
_REACH = 400
_MAY_MEAN_OTHERS = re.compile(
    rf"\b(?:{KIN}|fam\w*|fhx?|relati\w+|[mp]aternal|kin|child(?:ren)?|partner|care ?(?:giver|r)s?|guardian"
    r"|household|anyone|someone|who|contacts?|expos\w+|risks?|heredit\w+|inherit\w+|genetic\w*|social|support"
    r"|pregnan\w+|prenatal|donor)\b"
)
_CONDITION = (
    r"\w+(?:itis|emia|[oa]sis|pathy|oma|ism)|allerg\w+|asthma|cancer|dementia|depression|diabetes|disease"
    r"|disorder|epilepsy|failure|fibrillation|gout|history|hx|hypertension|syndrome|strokes?|seizures?"
    r"|migraines?|attack|blood pressure|cholesterol|alzheimer|parkinson|cad|chf|copd|cva|dm|htn|mi"
)
_SUBJECT = (
    r"(?:\A|(?<=[.;:,\n])|(?<!with )(?<!by )(?<!per )\b(?:and|but|that|his|her|patient's|whose)\b)[ *•-]{0,8}"
    rf"(?:(?:an?|his|her|one|both|two|late|older|younger|twin|[mp]aternal) ){{0,4}}(?:{KIN})\b"
)
_OF_ITS_HEALTH = (
    r"(?:,? who)?(?: also)?"
    r"(?: (?:is|was|are|were|has been|had been)(?: also)? (?:allergic|diabetic|diagnosed|treated for)"
    r"| (?:died|passed away) | suffer(?:s|ed) from | takes [a-z]+ \d"
    r"|(?: ?[:-]| has| had| have| with)(?: had)?"
    rf"(?: (?!(?:his|her|him|their|the|to|of|about|been|\w+(?:ed|ing))\b)[\w'-]+){{0,3}}? (?:{_CONDITION})\b)"
)
# What is said of a relative runs to the end of the sentence, or until the patient may be meant again.
_REST = r"(?:(?!\b(?:but|however|while|whereas|so|patient|pt|s?he|him|personal)\b|\b\w+:)(?:[^.;\n]|\.\d))*"
# Amid the patient's own history, "family history of" covers one phrase.
_PHRASE = r"(?: (?!(?:who|with|is|was|has|had|present\w*|\w+ed)\b)[\w'-]+){1,6}"
_FAMILY = r"\b(?<!and )(?<!or )(?<!/)(?:family (?:medical )?(?:history|hx)|fhx|fh(?=:))"
_OF_A_RELATIVE = (
    rf"{_SUBJECT}(?={_OF_ITS_HEALTH}){_REST}",
    rf"{_FAMILY} of{_PHRASE}",
    rf"{_FAMILY}(?: is (?:positive|significant|notable|remarkable) for| includes|\W{{0,8}}?:(?! *\r?\n)){_REST}",
    # A heading covers the line under it, or a list.
    rf"(?m:^)\W{{0,8}}?{_FAMILY}\W{{0,8}}?\n\s{{0,8}}(?![^\n]*:){_REST}(?:\.?\r?\n[-•*] {_REST})*",
    rf"\b(?:{_CONDITION})(?: in (?:his|her|their|the)| \() ?(?:[mp]aternal )?(?:{KIN})\b(?!')",
)
_SAYS_NOTHING = re.compile(
    r"\b(?:the|and|any|are|was|ha[sd]|have|been|does|did|for|with|wh\w+|this|that|patient|history|current\w*"
    r"|ever|known|date|last)\b"
)


def check_relatives(
    claims: Sequence[str], asked: str, citations: Sequence[Citation], documents: Mapping[str, Document]
) -> Outcome:
    """Fails if the quotes hold a claim's words only in what they say of a relative, whom nobody asked about."""
    read = [_divided(cited, documents[cited.document_id].text) for cited in citations]
    theirs = {stem for of_relative, _ in read for stem in _stems(of_relative)}
    if not theirs or _MAY_MEAN_OTHERS.search(fold(" ".join([asked, *claims])).replace("_", " ")):
        return Outcome()
    own = {stem for _, rest in read for stem in _stems(rest)}
    misplaced = [claim for claim in claims if _stems(claim) & theirs and not _stems(claim) & own]
    return Outcome(
        Flag(reason=Reason.ABOUT_A_RELATIVE, detail=", ".join(misplaced)[:300]) if misplaced else None
    )


def _divided(cited: Citation, text: str) -> tuple[str, str]:
    """The words of a quote that are said of a relative, and its other words."""
    before, quote = fold(text[max(0, cited.start - _REACH) : cited.start]), fold(cited.quote)
    passage = before + quote + fold(text[cited.end : cited.end + 60])
    of_relative, rest = [], quote
    for start, end in _stretches(passage):
        first, last = max(0, start - len(before)), min(len(quote), end - len(before))
        if first < last:
            of_relative.append(quote[first:last])
            rest = rest[:first] + " " * (last - first) + rest[last:]
    return " ".join(of_relative), rest


def _stretches(passage: str) -> Iterator[tuple[int, int]]:
    if re.search(rf"\b(?:{KIN}|family|fhx?)\b", passage):
        yield from (found.span() for wording in _OF_A_RELATIVE for found in re.finditer(wording, passage))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W\d]{3,}|\d+", _SAYS_NOTHING.sub(" ", fold(text)))}
