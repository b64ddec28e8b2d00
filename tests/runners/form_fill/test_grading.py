"""From a field's draft to its answer."""

import pytest

from chartfleet.contracts.documents import Document
from chartfleet.contracts.drafts import FieldDraft, Submission
from chartfleet.contracts.flags import Flag, Reason
from tests.support.grading import one, quoting, said, verdict


def test_a_sound_answer_ships_typed_with_its_citation():
    result = one(said("177 lb", "weight today 177 lb"), type="number")
    assert verdict(result) == ("answered", 177, None, [])
    assert (result.confidence, result.citations[0].quote) == (0.9, "Weight today 177 lb")


@pytest.mark.parametrize("value", [None, "", " ", ()])
def test_no_value_is_a_plain_no_answer(value):
    assert verdict(one(said(value, None), type="boolean")) == ("no_answer", None, None, [])


@pytest.mark.parametrize(
    ("type_", "draft", "flags"),
    [
        ("number", said("171", "Weight today 171 lb"), ["quote_not_found", "no_citation"]),
        ("number", said("17", "Weight today 177 lb"), ["value_not_supported"]),
        ("number", said("heavy", "Weight today 177 lb"), ["invalid_value"]),
        ("number", said("99", "Height is 99 in"), ["instruction_in_chart"]),
        ("date", said("2026-03-05", "Seen March 4, 2026"), ["value_not_supported"]),
        ("boolean", said("no", None), ["no_citation"]),
        ("boolean", said("yes", "chest pain"), ["negation_clipped", "no_citation"]),
        ("text", said("chest pain", "chest pain"), ["negation_clipped", "no_citation"]),
        *[("text", said("walker", confidence=low), ["low_confidence"]) for low in (0.49, None, 85, -1)],
        ("text", said("walker", confidence=float("nan")), ["low_confidence"]),
    ],
)
def test_a_downgraded_answer_has_no_value_and_keeps_the_models_words(type_, draft, flags):
    result = one(draft, type=type_)
    assert verdict(result) == ("no_answer", None, draft.value, flags)
    assert result.confidence is None or 0 <= result.confidence <= 1


@pytest.mark.parametrize(
    ("draft", "field", "gates"),
    [
        (said("no", "chest pain"), {"type": "boolean"}, {}),
        (said("Denies pain", "chest pain"), {}, {}),
        (said("walker", confidence=0.5), {}, {}),
        (said("walker", confidence=None), {}, {"enforce_confidence": False}),
        (said("walker", confidence=0.2), {}, {"min_confidence": 0.2}),
        (said("80.3", "Weight today 177 lb"), {"type": "number", "derived": True}, {}),
        (said("80.3", "Weight today 177 lb"), {"type": "number"}, {"value_support": False}),
        (said("80.3", None), {"type": "number"}, {"require_citation": False}),
    ],
)
def test_an_answer_ships_where_a_gate_does_not_apply(draft, field, gates):
    assert one(draft, gates=gates, **field).status == "answered"


def test_an_option_that_sounds_like_a_denial_cannot_rest_on_a_clipped_quote():
    note = Document(text="She is not independent with bathing.")
    result = one(
        said("Independent", "independent with bathing"), note, type="choice", options=["Independent"]
    )
    assert verdict(result)[3] == ["negation_clipped", "no_citation"]


def test_a_withheld_draft_and_an_unsupported_field_say_why():
    withheld = FieldDraft(answer=said("walker"), withheld=Flag(reason=Reason.CHART_NOT_READ))
    assert verdict(one(withheld)) == ("no_answer", None, "walker", ["chart_not_read"])
    assert verdict(one(FieldDraft(), unsupported="expression")) == (
        "skipped",
        None,
        None,
        ["unsupported_field"],
    )


def test_a_citation_on_a_scanned_page_ships_with_a_note():
    scan = Document(text="Owns a cane. Uses a walker.", page_starts=(0, 13), ocr_pages=(2,))
    assert verdict(one(said("walker"), scan)) == ("answered", "walker", None, ["ocr_source"])
    assert one(said("cane", "Owns a cane"), scan).flags == []


@pytest.mark.parametrize(
    ("shorter", "value", "flags"),
    [
        (said("walker"), "walker", []),
        (None, "a rolling walker", ["too_long"]),
        (said("rolling walker"), "a rolling walker", ["too_long"]),
        (said("walker", "Invented words"), "a rolling walker", ["too_long"]),
        (said("walker", confidence=0.1), "a rolling walker", ["too_long"]),
        (said(None), "a rolling walker", ["too_long"]),
    ],
)
def test_the_shorter_draft_is_taken_only_if_it_fits_and_passes(shorter, value, flags):
    draft = FieldDraft(answer=said("a rolling walker"), shorter=shorter)
    assert verdict(one(draft, max_chars=6)) == ("answered", value, None, flags)


GROUP = {"type": "checkbox_group", "options": ["cane", "walker"], "exclusive": True}


def test_an_exclusive_group_asked_as_one_choice_gives_a_list_of_one():
    assert one(said("Walker"), **GROUP).value == ["walker"]
    assert verdict(one(said(("cane", "walker")), **GROUP))[::3] == ("no_answer", ["not_exactly_one"])


@pytest.mark.parametrize(
    ("cane", "walker", "expected"),
    [
        (said(None, None), said("yes"), ("answered", ["walker"], None, [])),
        (said("yes", None), said("yes"), ("answered", ["walker"], None, ["no_citation"])),
        (
            said("yes", "Owns a cane"),
            said("yes"),
            ("no_answer", None, ["cane", "walker"], ["not_exactly_one"]),
        ),
        (said("no", "Owns a cane"), said("no"), ("no_answer", None, None, ["not_exactly_one"])),
        (said(None, None), said(None, None), ("no_answer", None, None, [])),
    ],
)
def test_boxes_are_gated_one_by_one_and_then_counted(cane, walker, expected):
    assert verdict(one(FieldDraft(boxes={"cane": cane, "walker": walker}), **GROUP)) == expected


@pytest.mark.parametrize(
    ("question", "status"),
    [("Which vaccine did she decline?", "answered"), ("Which vaccine was given? (no if none)", "no_answer")],
)
def test_a_question_may_supply_the_denial_that_a_quote_leaves_out(question, status):
    assert quoting("Refused «the flu vaccine».", "flu", question=question).status == status


DIABETIC = {"type": "boolean", "question": "Does the patient have diabetes?"}
ALLERGY = {"question": "Drug allergies?"}
CONDITIONS = {"type": "multi_choice", "question": "Conditions?", "options": ["asthma", "diabetes"]}


@pytest.mark.parametrize(
    ("note", "value", "field"),
    [
        ("Her sister is allergic to penicillin.", "penicillin", ALLERGY),
        (
            "She walks with a cane.\nHer sister is allergic to «sulfa drugs.»",
            "sulfa drugs.",
            {"id": "allergy", "question": "What is the patient allergic to?"},
        ),
        ("The patient's mother has a «penicillin allergy».", "Penicillin", ALLERGY),
        ("Mother has «type 2 diabetes».", "yes", DIABETIC),
        ("Father: «diabetes», gout", "yes", DIABETIC),
        ("Family history: gout, «diabetes».", "yes", DIABETIC),
        ("No family history of diabetes.", "no", DIABETIC),
        ("## Family history\n\n- gout\n- «diabetes»", "yes", DIABETIC),
        ("«Diabetes» in her maternal aunt.", "yes", DIABETIC),
        ("She has asthma and her brother has diabetes.", ("asthma", "diabetes"), CONDITIONS),
        ("Her brother takes furosemide 80 mg.", "80", {"type": "number", "question": "Furosemide dose?"}),
    ],
)
def test_a_relatives_health_is_not_the_patients(note, value, field):
    assert [flag.reason for flag in quoting(note, value, **field).flags] == ["about_a_relative"]


@pytest.mark.parametrize(
    ("note", "value", "field"),
    [
        ("Mother has diabetes.", "yes", {**DIABETIC, "question": "Family history of diabetes?"}),
        ("Mother has diabetes.", "yes", {**DIABETIC, "id": "fh_diabetes", "question": "Diabetes"}),
        ("Mother has diabetes.", "yes", {**DIABETIC, "question": "At risk of diabetes?"}),
        ("Wife has dementia.", "dementia", {"question": "What limits the caregiver?"}),
        ("Wife has dementia.", "wife has dementia", {"question": "Barriers to care?"}),
        ("Daughter has power of attorney.", "yes", {**DIABETIC, "question": "Power of attorney?"}),
        ("Her son has been managing her diabetes.", "yes", DIABETIC),
        ("Daughter has concerns about diabetes control.", "yes", DIABETIC),
        ("Daughter reports a history of diabetes.", "yes", DIABETIC),
        ("Brought in by her mother with a history of diabetes.", "yes", DIABETIC),
        ("A 70-year-old grandmother with diabetes.", "yes", DIABETIC),
        ("Mother has asthma, but she herself has «diabetes».", "yes", DIABETIC),
        ("Mother has diabetes. Her own diabetes is controlled.", "yes", DIABETIC),
        ("Smoking, family history of stroke, «diabetes».", "yes", DIABETIC),
        ("Personal and family history of diabetes.", "yes", DIABETIC),
        ("FH: stroke. PMH: «diabetes».", "yes", DIABETIC),
        ("Family history\nStroke\nProblems\n«Diabetes»", "yes", DIABETIC),
        ("Family history:\nProblems: «diabetes»", "yes", DIABETIC),
    ],
)
def test_a_relative_who_is_asked_about_or_only_helps_holds_nothing_back(note, value, field):
    assert quoting(note, value, **field).status == "answered"


@pytest.mark.parametrize(
    "words", ["Not documented", "not found in the chart.", "Not in chart", "N/A", "unknown"]
)
def test_words_for_silence_are_no_value_unless_the_chart_or_the_form_has_them(words):
    assert verdict(one(said(words))) == ("no_answer", None, None, [])
    assert quoting(f"Blood group: {words}", words).value == words
    assert one(said(words), type="choice", options=[words, "walker"]).value == words


def test_an_answer_in_a_repeating_group_says_that_one_repetition_is_filled():
    assert verdict(one(said("walker"), first_only=True)) == ("answered", "walker", None, ["one_repetition"])
    assert verdict(one(Submission(), first_only=True)) == ("no_answer", None, None, [])
