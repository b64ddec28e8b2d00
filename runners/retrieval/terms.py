"""The words that search matches on: folded, stemmed, and with common clinical shorthand spelt out."""

import re
import unicodedata
from functools import lru_cache

_PHRASES = {
    r"(?:ha?emoglobin|hb|hgb)\s?a1c": "a1c",
    r"(?:years?|yrs?)[\s-]*(?:old|of\s+age)|y/?o": "age old",
    r"blood\s+(?:sugars?|glucose)": "glucose",
    r"blood\s+(?:type|group)": "abo",
    r"active\s+smoker|smokes": "current smoke",
    r"carbon\s+dioxide": "bicarbonate",
    r"do[\s-]not[\s-]resuscitate": "dnr",
}
# Scripts written without spaces are matched a character at a time.
_WORD = re.compile(
    rf"(?:{'|'.join(_PHRASES)})\b|[\u3040-\u30ff\u4e00-\u9fff]|\d+(?:\.\d+)?"
    r"|[^\W\d_\u3040-\u30ff\u4e00-\u9fff]+(?:\d[a-z]?\b(?!\.\d))?"
)
_ACCENT = re.compile(r"[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ives?|ies|ied|ing|ic|is|ed|es|(?<!s)s|y|e)$")
_DOUBLED = re.compile(r"(?<=\w\w)([bdgmnpt])\1$")

_FILLER = (
    "a an and any are as at be been by did do does for from had has have he her his how if in is it its of "
    "on or s she that the their there these they this to was were what when where which who whom why with"
)
# Each spelling, and the words that are searched in its place.
_SAME = {
    "abx": "antibiotic",
    "admitted admit": "admission",
    "afib": "atrial fibrillation",
    "alt": "alanine aminotransferase",
    "ast": "aspartate aminotransferase",
    "bmi": "body mass index",
    "born": "birth",
    "bp": "blood pressure",
    "bun": "blood urea nitrogen",
    "ca": "calcium",
    "cad": "coronary artery disease",
    "cc": "chief complaint",
    "chf": "congestive heart failure",
    "ckd": "chronic kidney disease",
    "cl": "chloride",
    "copd": "chronic obstructive pulmonary disease",
    "cr scr": "creatinine",
    "cva": "stroke",
    "diabetic dm": "diabetes",
    "dob": "date birth",
    "dvt": "deep vein thrombosis",
    "dx": "diagnosis",
    "ef lvef": "ejection fraction",
    "fell fallen": "fall",
    "female woman lady girl mrs": "sex female",
    "flu": "influenza",
    "gender": "sex",
    "hb hgb haemoglobin": "hemoglobin",
    "hco3": "bicarbonate",
    "hct": "hematocrit",
    "hdl": "high density lipoprotein cholesterol",
    "hr pulse": "heart rate",
    "ht tall": "height",
    "htn": "hypertension",
    "hx": "history",
    "k": "potassium",
    "kg": "kilogram",
    "lb lbs": "pound",
    "ldl": "low density lipoprotein cholesterol",
    "male man gentleman boy": "sex male",
    "meds medicine medicines": "medication",
    "mi": "myocardial infarction",
    "mrn": "medical record number",
    "na": "sodium",
    "nka nkda": "allergy",
    "o2": "oxygen",
    "pcp": "primary care physician",
    "plt": "platelet",
    "rr respirations": "respiratory rate",
    "smoker smokers": "smoke",
    "sob": "shortness breath",
    "soc": "start care",
    "spo2": "oxygen saturation",
    "tbil": "total bilirubin",
    "temp": "temperature",
    "tg": "triglyceride",
    "uti": "urinary tract infection",
    "vaccination vaccinated immunization shot": "vaccine",
    "wbc leukocyte leukocytes": "white blood cell",
    "weigh weighs weighed weighing wt": "weight",
}
_SHORTHAND = {spelling: words for spellings, words in _SAME.items() for spelling in spellings.split()}


def terms(text: str) -> list[str]:
    folded = (
        text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )
    return [term for word in _WORD.findall(folded) for term in _terms_of(word)]


def placed_terms(folded: str) -> list[tuple[str, int, int]]:
    """Each term of text that is already in lower case, with the start and end of its word."""
    return [(term, *word.span()) for word in _WORD.finditer(folded) for term in terms(word[0])]


def spelt_out(word: str) -> str:
    """What a lower-case abbreviation, synonym or set phrase is searched as. Any other word is itself."""
    phrases = (words for phrase, words in _PHRASES.items() if re.fullmatch(phrase, word))
    return _SHORTHAND.get(word) or next(phrases, word)


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if word in _FILLER.split():
        return ()
    return tuple(_DOUBLED.sub(r"\1", _ENDING.sub("", each)) for each in spelt_out(word).split())
