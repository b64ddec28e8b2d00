"""MedCalc-Bench's entities and ACI-Bench's metadata, as forms with labels."""

import ast
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.cases import Case
from chartfleet.contracts.documents import Document
from chartfleet.contracts.forms import Field, FieldType, Form
from chartfleet.contracts.results import Value

AGE = Field(id="age", type=FieldType.NUMBER, question="What is the patient's age in years?")
SEX = Field(
    id="sex", type=FieldType.CHOICE, question="What is the patient's sex?", options=("male", "female")
)

# Left out: yes/no entities, whose False also stands for "not mentioned"; scores that are worked out or
# assumed; and cell counts, whose labels are converted from the note's unit.
MEASURES = {
    "alanine aminotransferase",
    "albumin",
    "aspartate aminotransferase",
    "bicarbonate",
    "bilirubin",
    "blood urea nitrogen (bun)",
    "calcium",
    "chloride",
    "creatinine",
    "diastolic blood pressure",
    "glucose",
    "heart rate or pulse",
    "height",
    "hematocrit",
    "hemoglobin",
    "high-density lipoprotein cholesterol",
    "potassium",
    "respiratory rate",
    "sodium",
    "systolic blood pressure",
    "temperature",
    "total cholesterol",
    "triglycerides",
    "weight",
}
_MISSPELT_UNITS = {"degrees celsisus": "degrees celsius", "degrees fahreinheit": "degrees fahrenheit"}
_ACI_TEXT = {
    "patient_firstname": Field(id="first_name", question="What is the patient's first name?"),
    "patient_familyname": Field(id="family_name", question="What is the patient's last name?"),
    "cc": Field(id="chief_complaint", question="What is the chief complaint?"),
}

Labelled = tuple[Field, Value]


def medcalc(labelled: Path) -> Iterator[Case]:
    """One case for each real note. An entity that two rows label differently is left out."""
    notes: dict[str, str] = {}
    found: defaultdict[str, defaultdict[str, list[Labelled]]] = defaultdict(lambda: defaultdict(list))
    for row in _rows(labelled / "medcalc-bench" / "test_data.csv"):
        patient, note = row["Note ID"], row["Patient Note"]
        if row["Note Type"] == "Extracted" and notes.setdefault(patient, note) == note:
            for name, label in ast.literal_eval(row["Relevant Entities"]).items():
                if pair := _entity(name.lower(), label):
                    found[patient][pair[0].id].append(pair)
    for patient, entities in found.items():
        if agreed := [same[0] for same in entities.values() if len({value for _, value in same}) == 1]:
            yield _case("medcalc", patient, (Document(text=notes[patient], title="Case report"),), agreed)


def aci(labelled: Path) -> Iterator[Case]:
    """One case for each visit, with its note and its transcript. Blank metadata is not asked."""
    for path in sorted((labelled / "aci-bench").glob("*_metadata.csv")):
        visits = {
            row["encounter_id"]: row for row in _rows(path.with_name(path.name.replace("_metadata", "")))
        }
        for row in _rows(path):
            pairs: list[Labelled] = [(field, row[key]) for key, field in _ACI_TEXT.items() if row[key]]
            if row["patient_age"].replace(".", "").isdigit():
                pairs.append((AGE, float(row["patient_age"])))
            if row["patient_gender"].lower() in SEX.options:
                pairs.append((SEX, row["patient_gender"].lower()))
            visit = visits[row["encounter_id"]]
            note = Document(text=visit["note"], title="Visit note")
            transcript = Document(text=visit["dialogue"], title="Visit transcript")
            yield _case("aci", row["encounter_id"], (note, transcript), pairs)


def _entity(name: str, label: object) -> Labelled | None:
    match label:
        case str() if name == "sex":
            return SEX, label.lower()
        case [int() | float() as years, "years"] if name == "age":
            return AGE, years
        case [int() | float() as amount, str() as unit] if name in MEASURES:
            # The data set asks for the values that the patient first came in with.
            question = f"What was the patient's {name} on admission, in {_MISSPELT_UNITS.get(unit, unit)}?"
            return Field(id=name, type=FieldType.NUMBER, question=question), amount
    return None


def _case(source: str, patient: str, documents: tuple[Document, ...], pairs: list[Labelled]) -> Case:
    form = Form(id=source, fields=tuple(field for field, _ in pairs))
    truth = {field.id: value for field, value in pairs}
    return Case(f"{source}-{patient}", documents, form, truth, frozenset({"chief_complaint"}))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [{key: value.strip() for key, value in row.items()} for row in csv.DictReader(file)]
