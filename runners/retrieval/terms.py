"""The words that search matches on: folded, stemmed, and with common clinical shorthand spelt out."""

import re
import unicodedata
from functools import lru_cache

# Scripts written without spaces are matched a character at a time.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|\d+(?:\.\d+)?|[^\W\d_]+(?:\d[^\W\d_]?\b(?!\.\d))?")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ives?|ies|ied|ing|ic|is|ed|es|(?<!s)s|y|e)$")
_DOUBLED = re.compile(r"(?<=\w\w)([bdgmnpt])\1$")

_FILLER = (
    "a an and any are as at be been by did do does for from had has have he her his how if in is it its of "
    "on or s she that the their there these they this to was were what when where which who whom why with"
)
_SHORTHAND = {
    "abx": "antibiotic",
    "afib": "atrial fibrillation",
    "alt": "alanine aminotransferase",
    "ast": "aspartate aminotransferase",
    "bmi": "body mass index",
    "bp": "blood pressure",
    "bun": "blood urea nitrogen",
    "cad": "coronary artery disease",
    "chf": "congestive heart failure",
    "ckd": "chronic kidney disease",
    "copd": "chronic obstructive pulmonary disease",
    "cr": "creatinine",
    "cva": "stroke",
    "dm": "diabetes",
    "dob": "date birth",
    "born": "birth",
    "dnr": "resuscitate",
    "dvt": "deep vein thrombosis",
    "dx": "diagnosis",
    "ef": "ejection fraction",
    "lvef": "ejection fraction",
    "fell": "fall",
    "fallen": "fall",
    "flu": "influenza",
    "gender": "sex",
    "hb": "hemoglobin",
    "hgb": "hemoglobin",
    "haemoglobin": "hemoglobin",
    "hba1c": "hemoglobin a1c",
    "hco3": "bicarbonate",
    "hct": "hematocrit",
    "hr": "heart rate",
    "pulse": "heart rate",
    "ht": "height",
    "tall": "height",
    "htn": "hypertension",
    "hx": "history",
    "lb": "pound",
    "lbs": "pound",
    "kg": "kilogram",
    "meds": "medication",
    "medicine": "medication",
    "medicines": "medication",
    "mi": "myocardial infarction",
    "na": "sodium",
    "nka": "allergy",
    "nkda": "drug allergy",
    "o2": "oxygen",
    "plt": "platelet",
    "rr": "respiratory rate",
    "respirations": "respiratory rate",
    "sob": "shortness breath",
    "soc": "start care",
    "spo2": "oxygen saturation",
    "temp": "temperature",
    "uti": "urinary tract infection",
    "vaccination": "vaccine",
    "vaccinated": "vaccine",
    "immunization": "vaccine",
    "wbc": "white blood cell",
    "leukocyte": "white blood cell",
    "leukocytes": "white blood cell",
    "weigh": "weight",
    "weighs": "weight",
    "weighed": "weight",
    "weighing": "weight",
    "wt": "weight",
}


def terms(text: str) -> list[str]:
    folded = (
        text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )
    return [term for word in _WORD.findall(folded) for term in _terms_of(word)]


def placed_terms(folded: str) -> list[tuple[str, int, int]]:
    """Each term of text that is already in lower case, with the start and end of its word."""
    return [(term, *word.span()) for word in _WORD.finditer(folded) for term in terms(word[0])]


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if word in _FILLER.split():
        return ()
    return tuple(_DOUBLED.sub(r"\1", _ENDING.sub("", each)) for each in _SHORTHAND.get(word, word).split())
