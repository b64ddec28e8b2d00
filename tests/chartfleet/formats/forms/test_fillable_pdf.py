import contextlib
from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartfleet.contracts.errors import BadInput
from chartfleet.formats.forms import parse_form, read_form
from tests.support.data import shared
from tests.support.pdf_forms import RADIO, Sheet, referral


@cache
def public(name):
    return read_form(shared("forms", "acroforms-va", f"{name}.pdf").read_bytes(), f"{name}.pdf")


def named(form, ending):
    return next(field for field in form.fields if field.id.endswith(ending))


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("10-10CG", {"text": 49, "date": 8, "choice": 6}),
        ("21-4142", {"text": 95, "date": 21}),
        ("21P-530", {"text": 53, "date": 9, "boolean": 26}),
    ],
)
def test_public_forms_are_read_from_their_widgets(name, types):
    form = public(name)
    assert Counter(field.type for field in form.fields) == types
    assert parse_form(form.model_dump(mode="json")) == form


def test_a_filled_copy_is_the_same_form():
    assert public("21-4142.filled").fields == public("21-4142").fields


def test_radio_groups_take_the_printed_labels():
    form = public("10-10CG")
    sex = named(form, "RadioButtonList[0]")
    assert (sex.question, sex.options) == ("SECTION I - VETERAN > Sex", ("Male", "Female"))
    assert named(form, "RadioButtonList[2]").options == ("Yes", "No")


def test_a_question_says_whose_details_it_wants():
    form = public("10-10CG")
    assert "VETERAN > * First Name" in named(form, "TextField3[1]").question
    assert "PRIMARY FAMILY CAREGIVER APPLICANT > * First Name" in named(form, "TextField3[14]").question


@pytest.mark.parametrize(
    ("name", "ending", "words", "budget"),
    [
        ("21-4142", "EMAIL[1]", "8. TELEPHONE", 40),
        ("21-4142", "DOBmonth[0]", "4. DATE OF BIRTH (MM/DD/YYYY) [DOB month]", 2),
        ("21-4142", "CurrentMailingAddress_City[0]", "Country) > City", 18),
        ("21-4142", "numberAndStreet[0]", "rural route) > No. & Street", 30),
        ("21-4142", "dateRangeStart0[0]", "9B. DATE(S) OF TREATMENT", None),
        ("21P-530", "placeOfSeparation[1]", "11C. SEPARATED FROM SERVICE > PLACE (entry 2 of 3)", 16),
        ("21P-530", "NO4[0]", 'FEDERAL GOVERNMENT? Is the answer "NO"?', None),
        ("21P-530", "CheckBox1[1]", 'Is the answer "V. A. MEDICAL CENTER"?', None),
    ],
)
def test_questions_come_from_labels_where_tooltips_fail(name, ending, words, budget):
    field = named(public(name), ending)
    assert words in field.question
    assert field.max_chars == budget


@pytest.mark.parametrize("name", ["10-10CG", "21-4142", "21P-530"])
def test_no_signature_is_asked_for(name):
    asked = [field.id.lower() for field in public(name).fields if not field.unsupported]
    assert [each for each in asked if "signature" in each or "signed" in each] == []


@pytest.mark.parametrize("saving", [{}, {"turned": True}, {"password": ""}])
def test_a_form_without_tooltips(saving):
    fields = read_form(referral(**saving), "referral.bin").fields
    assert [(each.question, each.type, each.options or each.max_chars) for each in fields] == [
        ("Patient > Full name:", "text", 40),
        ("Date of birth (DD.MM.YYYY)", "date", None),
        ("Walking aid?", "choice", ("Cane", "Walker", "None")),
        ("Lives alone?", "choice", ("Yes", "No")),
        ("Uses oxygen at home", "boolean", None),
        ("State:", "choice", ("Ohio", "Utah")),
        ("Services:", "multi_choice", ("PT", "OT", "Nursing")),
        ("Reason for referral", "text", 366),
        ("ZIP:", "text", 5),
        ("Caregiver > Full name:", "text", 40),
        ("Physician signature", "text", 40),
    ]
    assert [each.id for each in fields if each.unsupported] == ["Text11"]


def test_a_grid_of_buttons_takes_its_column_heads():
    sheet = Sheet().print(240, 700, "Never").print(320, 700, "Often")
    for y, question in ((680, "Trouble sleeping"), (660, "Poor appetite")):
        sheet.print(50, y, question).buttons(f"g{y}", [(248, y, "0"), (328, y, "1")], Ff=RADIO)
    assert [(each.question, each.options) for each in read_form(sheet.save(), "a").fields] == [
        ("Trouble sleeping", ("Never", "Often")),
        ("Poor appetite", ("Never", "Often")),
    ]


def test_a_column_of_buttons_takes_the_question_above_it():
    sheet = Sheet().print(50, 700, "Who gives care?").print(65, 684, "Spouse").print(65, 668, "Nobody")
    (field,) = read_form(
        sheet.buttons("Group1", [(50, 683, "0"), (50, 667, "1")], Ff=RADIO).save(), "a"
    ).fields
    assert (field.question, field.options) == ("Who gives care?", ("Spouse", "Nobody"))


@pytest.mark.parametrize(("gap", "states"), [(2, ("1", "2")), (14, ("Yes", "No"))])
def test_a_remark_after_the_last_button_does_not_shift_the_labels(gap, states):
    sheet = Sheet().print(50, 700, "Smoker?").print(120, 700, "Yes").print(155 + gap, 700, "No")
    places = [(137 + gap, 699, states[0]), (168 + 2 * gap, 699, states[1])]
    sheet.print(186 + 2 * gap, 700, "If yes, since when").buttons("Group1", places, Ff=RADIO)
    assert read_form(sheet.save(), "a").fields[0].options == ("Yes", "No")


def test_separate_check_boxes_take_the_question_of_their_row():
    sheet = Sheet().print(50, 700, "Smoker?").print(135, 700, "Yes").print(195, 700, "No")
    sheet.buttons("Box1", [(120, 699, "Yes")]).buttons("Box2", [(180, 699, "Yes")])
    assert [each.question for each in read_form(sheet.save(), "a").fields] == [
        "Smoker? > Yes",
        "Smoker? > No",
    ]


def test_what_has_no_label_is_not_guessed_at():
    sheet = Sheet().box("Text1", 50, 700).box("patient_weight", 50, 500)
    sheet.buttons("sex", [(50, 300, "1"), (90, 300, "2")], Ff=RADIO).box("total", 50, 100, Ff=1)
    unnamed, weight, sex, total = read_form(sheet.save(), "a").fields
    assert "no tooltip" in unnamed.unsupported
    assert (weight.question, weight.unsupported) == ("patient weight", None)
    assert "no labels" in sex.unsupported
    assert "read-only" in total.unsupported


@pytest.mark.parametrize(
    ("tooltip", "kind", "skipped"),
    [
        ("Date of last visit", "date", False),
        ("Date and place of surgery", "text", False),
        ("Are immunizations up to date?", "text", False),
        ("Nurse signature", "text", True),
        ("Signature/Date", "text", True),
        ("Date signed", "date", True),
        ("Reason that no signature was obtained", "text", False),
        ("Sig (directions)", "text", False),
        ("Vital signs", "text", False),
    ],
)
def test_dates_and_signatures_are_told_from_text(tooltip, kind, skipped):
    (field,) = read_form(Sheet().box("f1", 50, 700, TU=tooltip).save(), "a").fields
    assert (field.question, field.type, bool(field.unsupported)) == (tooltip, kind, skipped)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: referral(password="secret"), "encrypted"),
        (lambda: referral()[:900], "corrupt"),
        (lambda: Sheet().print(50, 700, "Name: ____").save(), "no fillable fields"),
        (lambda: Sheet().save(XFA=["template"]), "dynamic XFA"),
    ],
)
def test_an_unusable_pdf_names_its_cause(make, words):
    with pytest.raises(BadInput, match=words):
        read_form(make(), "form.pdf")


def test_too_many_pages_are_refused():
    sheet = Sheet().box("name", 50, 700)
    for _ in range(300):
        sheet.writer.add_blank_page()
    with pytest.raises(BadInput, match="limit of 300 pages"):
        read_form(sheet.save(), "a")


@given(st.lists(st.tuples(st.integers(9, 6000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_pdf_is_a_form_or_bad_input(damage):
    content = bytearray(referral())
    for at, byte in damage:
        content[at % len(content)] = byte
    with contextlib.suppress(BadInput):
        assert read_form(bytes(content), "a").fields
