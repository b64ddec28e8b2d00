"""A number or date ships only if a quote states it."""

import datetime as dt

import pytest

from chartfleet.contracts.documents import Document
from tests.support.grading import one, quoting, said, verdict


@pytest.mark.parametrize(
    ("value", "quote", "supported"),
    [
        ("1500", "Fluids 1,500 mL", True),
        ("0.5", "Takes .50 mg", True),
        ("0.5", "Takes half a tablet", True),
        ("1.5", "Takes 1 1/2 tablets", True),
        ("2.5", "two and a half weeks", True),
        ("2", "Fell twice", True),
        ("2", "Stage II ulcer", True),
        ("3", "NYHA class IIIb", True),
        ("12", "a dozen tablets", True),
        ("1", "a single fall", True),
        ("0.25", "a quarter tablet", True),
        ("21", "the twenty-first day", True),
        ("250000", "platelets 250K", True),
        ("80", "vitals,120,80,72", True),
        ("12", "Lantus 10/12/14 units", True),
        ("4", "IV fluids given", False),
        ("1", "the twenty-first day", False),
        ("1", "no one at home", False),
        ("2", "T2DM noted", False),
        ("177", "one hundred and seventy-seven pounds", True),
        ("98.6", "ninety eight point six", True),
        ("80", "BP 120/80", True),
        ("6", "for 4-6 weeks", True),
        ("55", "a 55-year-old man", True),
        ("-2.5", "T-score −2.5", True),
        ("2018", "MI on 03/14/2018", True),
        ("2.5", "T-score -2.5", False),
        ("5", "Takes 2.5 mg", False),
        ("5", "Takes .5 mg", False),
        ("500", "Fluids 1,500 mL", False),
        ("20", "twenty-one days", False),
        ("14", "Fell on 03/14/2018", False),
        ("2", "SpO2 94%", False),
        ("1", "HbA1c 7.2", False),
    ],
)
def test_a_number_must_be_in_a_quote_in_some_usual_spelling(value, quote, supported):
    assert (one(said(value, quote), Document(text=quote), type="number").status == "answered") is supported


def test_a_number_quoted_in_another_unit_does_not_support_the_answer():
    draft = said("177", "Weight today 177 lb")
    assert verdict(one(draft, type="number", question="Weight in kg?"))[3] == ["value_not_supported"]
    assert one(draft, type="number", question="Weight in pounds?").value == 177
    assert one(draft, type="number", question="Weight, kg").value is None


@pytest.mark.parametrize(
    ("quote", "value"),
    [
        ("No falls this year", 0),
        ("Denies any recent fall", 0),
        ("Falls: none", 0),
        ("No fever, two falls", None),
    ],
)
def test_zero_is_supported_by_a_denial_of_the_thing_asked(quote, value):
    result = one(said("0", quote), Document(text=quote), type="number", question="How many falls?")
    assert result.value == value


@pytest.mark.parametrize(
    ("nearby", "shipped"),
    [("", ["2026-03-04", "2026-04-03"]), ("02/28/2026", ["2026-03-04"]), ("28/02/2026", ["2026-04-03"])],
)
def test_an_ambiguous_date_is_read_as_its_document_writes_dates(nearby, shipped):
    note = Document(text=f"{nearby}\nSeen 03/04/2026.")
    results = [one(said(day, "Seen 03/04/2026"), note, type="date") for day in ("2026-03-04", "2026-04-03")]
    assert [result.value for result in results if result.value] == shipped


def test_every_value_of_a_repeating_field_needs_support():
    assert one(said(("177", "172"), "Weight today 177 lb"), type="number", repeats=True).value is None


@pytest.mark.parametrize(
    ("note", "question", "value", "ships"),
    [
        ("Platelets 230 000/μl", "Platelets?", "230000", True),
        ("Given 1.2 million units", "Dose?", "1200000", True),
        ("T-score of negative 2.5", "T-score?", "-2.5", True),
        ("Has CKD III", "Stage?", "3", True),
        ("She has not fallen.", "How many falls?", "0", True),
        ("Has had no ER visits.", "How many ER visits?", "0", True),
        ("No injury from her falls.", "How many falls?", "0", False),
    ],
)
def test_a_number_counts_in_any_usual_spelling(note, question, value, ships):
    assert (quoting(note, value, type="number", question=question).status == "answered") is ships


@pytest.mark.parametrize(
    ("note", "value", "ships"),
    [
        ("She fell on 3/4 at home.", "2026-03-04", True),
        ("She fell March 4th.", "2026-03-04", True),
        ("She fell on 28 December.", "2025-12-28", True),
        ("She fell on 28 December.", "2026-12-28", False),
        ("She fell March 4th.", "2025-03-04", False),
        ("She «fell on March 4», 2019.", "2026-03-04", False),
        ("Two years ago she «fell on March 4».", "2026-03-04", False),
        ("Takes 3/4 tablet.", "2026-03-04", False),
    ],
)
def test_a_date_without_a_year_takes_it_from_a_dated_note(note, value, ships):
    assert (quoting(note, value, dt.date(2026, 3, 9), type="date").status == "answered") is ships
    assert quoting(note, value, type="date").status == "no_answer"
