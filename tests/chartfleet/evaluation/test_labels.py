import datetime as dt
import io
import json

import openpyxl
import pytest

from chartfleet.contracts.errors import BadInput
from chartfleet.evaluation.cases import read_cases
from chartfleet.evaluation.judging import judge
from chartfleet.evaluation.labels import read_labels
from chartfleet.evaluation.matching import Label, agrees
from tests.support.results import held, result, shipped

RUN = result(
    shipped("weight", 177.5),
    shipped("seen", "2026-03-14"),
    shipped("oxygen", False),
    shipped("aids", ["cane", "walker"]),
    shipped("town", "Saint-Jérôme"),
    held("allergy", None),
    patient="007",
)
ANSWERS = {"weight": 177.5, "seen": "2026-03-14", "oxygen": False, "aids": ["walker", "cane"]}
ANSWERS |= {"town": "Saint-Jérôme", "allergy": None}
RECORDS = [{"Patient ID": "007", "field": item, "label": value} for item, value in ANSWERS.items()]
CLEAN = (
    "patient,item,expected\n007,weight,177.5\n007,seen,2026-03-14\n007,oxygen,false\n"
    "007,aids,cane;walker\n007,town,Saint-Jérôme\n007,allergy,no_answer\n"
)
EUROPEAN = (
    "QA sample, March\r\n\r\nMRN;Field ID;Correct Answer;Notes\r\n007;Weight;177,50 lb;re-weighed\r\n;;;\r\n"
    '007;SEEN;14.03.2026;\r\n007;oxygen;N;\r\n007;aids;"Walker, Cane";\r\n007;town;saint jérôme;\r\n'
    "007;allergy;Not in chart;\r\n"
)
WIDE = (
    "Patient\tweight\tseen\toxygen\taids\ttown\tallergy\n"
    "007\t177.5\t3/14/26\tNo\tcane|walker\tSaint-Jérôme\tNULL\n"
)
YAML = """
007:
  weight: 177.5
  seen: March 14th, 2026
  oxygen: no
  aids: [cane, walker]
  town: {contains: jérôme}
  allergy:
"""


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Labels"])
    book.active.append(["patient", *ANSWERS])
    book.active.append(
        ["007", 177.5, dt.date(2026, 3, 14), False, "cane\nwalker", "Saint-Jérôme", "no answer"]
    )
    book.save(saved)
    return saved.getvalue()


FILES = {
    "clean.csv": CLEAN.encode(),
    "excel.csv": CLEAN.encode("utf-8-sig"),
    "european.CSV": EUROPEAN.encode("cp1252"),
    "wide.txt": WIDE.encode("utf-16"),
    "by-patient.yml": YAML.encode(),
    "flat.json": json.dumps(ANSWERS).encode("utf-16"),
    "records.json": json.dumps({"labels": RECORDS}).encode(),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "book.xlsx": workbook(),
}


def expected(text, **options):
    return [label.expected for label in read_labels(text.encode(), "l.csv", **options).labels]


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_labels_gives_the_same_verdicts(name):
    judged = judge([RUN], read_labels(FILES[name], name).labels)
    assert {each.item: each.agreed for each in judged.items} == dict.fromkeys(ANSWERS, True)


def test_a_blank_cell_is_counted_and_is_no_label():
    labelled = read_labels(b"item,expected\na,\nb,none\nc,0\n", "l.csv")
    assert ([label.expected for label in labelled.labels], labelled.blank) == (["none", "0"], 1)


def test_an_ambiguous_date_is_settled_by_the_file_or_the_user_or_refused():
    assert expected("item,expected\na,03/04/2026\nb,25/04/2026\n")[0] == "2026-04-03"
    assert expected("item,expected\na,03/04/2026\nb,04/25/2026\n")[0] == "2026-03-04"
    assert expected("item,expected\na,03/04/2026\n", date_order="dmy") == ["2026-04-03"]
    with pytest.raises(BadInput, match=r"l\.csv: row 2: .*--date-order"):
        expected("item,expected\na,03/04/2026\n")


def test_a_comma_is_the_decimal_point_where_the_file_uses_it_so():
    assert expected("item;expected\na;1,250\nb;98,6\n")[0] == "1.250"
    assert agrees(Label(item="a", expected=expected("item;expected\na;1,250\n")[0]), 1250)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("l.csv", "a,b\n1,2\n", "no header row"),
        ("l.csv", "item,expected\n", "no labels"),
        ("l.csv", "patient,item,outcome of review\n1,a,2\n", "'expected'"),
        ("l.csv", "item,expected\n,3\n", "row 2.item"),
        ("l.csv", "item,expected\na,1,2\n", "row 2 has more cells"),
        ("l.csv", "item,expected,tolerance\na,1,-1\n", "row 2.tolerance"),
        ("l.yaml", "", "no labels"),
        ("l.yaml", "just words", "must be a mapping"),
        ("l.yaml", "- item: a", "label 1 needs"),
        ("l.yaml", "p:\n  a: {about: 3}", "one of `value`"),
        ("l.yaml", "a: [[1]]", "flat list"),
        ("l.yaml", "cases:\n- id: a", "case 1 needs `expected`"),
        ("l.json", '{"a": 1', "not valid JSON"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(BadInput, match=cause):
        read_labels(text.encode(), name)


@pytest.mark.parametrize(
    ("label", "answer", "right"),
    [
        ("35.0", 35, True),
        ("177 lb", "177", True),
        ("10 mg", "10mg", True),
        ("10 mg", "10 mcg", False),
        ("5 or more", 5, False),
        ("1.5", 15, False),
        ("-5", 5, False),
        ("0.5 mg daily", "5 mg daily", False),
        ("<120", ">120", False),
        ("A-", "A+", False),
        ("A-", "A", False),
        ("007", "7", False),
        ("3a", "3", False),
        ("1", True, True),
        ("maybe", False, False),
        ("TRUE", "Yes", True),
        ("yes", "no", False),
        ("2026-03-04", "2026-04-03", False),
        ("2026-03-04", "4 Mar 2026", True),
        ("cane", ["cane", "walker"], False),
        ("cane; walker", ["cane"], False),
        ("Yes, with help", ["yes, with help"], True),
        ("['a', 'b']", ["b", "a"], True),
        ("1,2", [1, 2], True),
        ("penicillin", "no penicillin", False),
        (None, "none", False),
        (None, 0, False),
    ],
)
def test_values_are_matched_by_type(label, answer, right):
    assert agrees(Label(item="a", expected=label), answer) is right


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ("{value: 98.6, tolerance: 0.1}", 98.7, 98.71),
        ("{any_of: [Lasix, furosemide]}", "Furosemide", "torsemide"),
        ("{contains: [heart failure, 40 mg]}", "Heart failure; on 40mg.", "heart failure, 140 mg"),
    ],
)
def test_a_label_can_allow_more_than_one_answer(rule, good, bad):
    [label] = read_labels(f"a: {rule}".encode(), "l.yaml").labels
    assert (agrees(label, good), agrees(label, bad)) == (True, False)


def cases(text):
    return read_cases(read_labels(text.encode(), "l.yaml").tree)


def test_keys_beside_the_cases_are_their_defaults():
    first, second = cases(
        "form: f.yaml\nchart: notes\ncases:\n- expected: {a: 1}\n"
        "- {questions: q.yaml, chart: [x, y], expected: {a: pass}}"
    )
    assert (first.id, first.form, first.chart) == ("case-1", "f.yaml", ("notes",))
    assert (second.form, second.questions, second.chart) == (None, "q.yaml", ("x", "y"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1", "no `cases`"),
        ("cases: [{chart: c, expected: {a: 1}}]", "either `form` or `questions`"),
        ("cases: [{form: f, expected: {a: 1}}]", "give `chart`"),
        ("cases: [{form: f, chart: c, asof: x, expected: {a: 1}}]", "asof: unknown key"),
        ("form: f\nchart: c\ncases: [{id: x, expected: {a: 1}}, {id: x, expected: {b: 1}}]", "two cases"),
    ],
)
def test_a_faulty_case_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        cases(text)
