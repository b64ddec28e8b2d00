import json

import pytest
from typer.testing import CliRunner

from chartfleet.contracts.errors import BadInput, NotFound
from chartfleet_cli.commands.chart import app
from tests.support.charts import bundle, fhir_note, patient

JANE = [patient("a", identifier=[{"system": "mrn", "value": "77"}]), fhir_note("1", "Hers", about="a")]
JOHN = [patient("b", "John Roe", "1961-01-01"), fhir_note("2", "His", about="b")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CHARTFLEET_DATABASE_URL", f"sqlite:///{tmp_path}/db.sqlite")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_text("Date: 03/04/2026\nWeight 173 lb.")
    (tmp_path / "both.json").write_text(json.dumps(bundle(*JANE, *JOHN)))
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.7 cut short")
    return tmp_path


def chart(line):
    return CliRunner().invoke(app, ["chart", *line.split()], catch_exceptions=False)


def stored(patient_id, more=""):
    return json.loads(chart(f"list --json --patient {patient_id} {more}").stdout)


def notes(patient_id):
    return [each["text"] for each in stored(patient_id)["documents"] if not each["structured"]]


def unread(patient_id):
    return [each["path"] for each in stored(patient_id)["skipped"]]


def test_show_needs_no_database(folder):
    shown = chart("show note.txt bad.pdf --text --date-order dmy")
    assert "2026-04-03" in shown.stdout
    assert "Weight 173 lb." in shown.stdout
    assert "Not read: bad.pdf: corrupt PDF" in shown.stderr
    assert not (folder / "db.sqlite").exists()


def test_the_same_file_twice_changes_nothing(folder):
    chart("add note.txt bad.pdf --patient p")
    before = stored("p")
    (folder / "copy.txt").write_bytes((folder / "note.txt").read_bytes())
    chart("add note.txt copy.txt bad.pdf --patient p")
    assert stored("p") == before
    assert (len(before["documents"]), unread("p")) == (1, ["bad.pdf"])
    assert stored("p", "--entity other")["documents"] == []


def test_an_amended_file_is_a_new_version_that_the_old_file_does_not_undo(folder):
    (folder / "amended.txt").write_text("Weight 137 lb.")
    chart("add note.txt --patient p --external-id n1")
    chart("add amended.txt --patient p --external-id n1")
    again = chart("add note.txt --patient p --external-id n1")
    assert notes("p") == ["Weight 137 lb."]
    assert "Left out, as removed, replaced or amended earlier" in again.stderr


def test_a_caller_corrects_what_is_read():
    chart("add note.txt --patient p")
    chart("add note.txt --patient p --title Intake --kind assessment --date 2026-01-02")
    (only,) = stored("p")["documents"]
    assert (only["title"], only["kind"], only["date"]) == ("Intake", "assessment", "2026-01-02")


def test_all_patients_splits_and_tells_each_what_could_be_theirs():
    for _ in range(2):
        added = json.loads(chart("add both.json note.txt bad.pdf --all-patients --json").stdout)
    assert [each["patient_id"] for each in added["patients"]] == ["a", "b"]
    assert (notes("a"), notes("b")) == (["Hers"], ["His"])
    assert (
        unread("a") == unread("b") == [each["path"] for each in added["skipped"]] == ["bad.pdf", "note.txt"]
    )


def test_several_patients_need_a_choice():
    with pytest.raises(BadInput, match=r"2 patients: a \(2 documents\), b \(2 documents\)"):
        chart("add both.json --patient p")
    assert notes("p") == []


@pytest.mark.parametrize("choice", ["p --source-patient a", "p --source-patient 77", "a", "77"])
def test_a_choice_is_by_id_or_record_number_and_loses_nothing_silently(choice):
    chart(f"add both.json note.txt --patient {choice}")
    assert (notes(choice.split()[0]), unread(choice.split()[0])) == (["Hers"], ["note.txt"])


def test_another_persons_name_in_a_chart_is_pointed_out(folder):
    (folder / "john.txt").write_text("Patient: John Roe\nSeen.")
    assert "names both" not in chart("add both.json --patient a").stderr
    assert "names both Jane Doe and John Roe" in chart("add john.txt --patient a").stderr


def test_remove_takes_out_a_document_or_an_unread_file():
    chart("add both.json bad.pdf --patient a")
    for document in stored("a")["documents"]:
        chart(f"remove {document['id']} --patient a")
    chart("remove bad.pdf --patient a")
    assert stored("a") == {"documents": [], "skipped": []}
    with pytest.raises(NotFound):
        chart("remove bad.pdf --patient a")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("add note.txt", "either --patient ID or --all-patients"),
        ("add note.txt --all-patients", "name no patient"),
        ("add both.json --all-patients --source-patient a", "goes with --patient"),
        ("add note.txt both.json --patient p --external-id x", "names one file"),
        ("add note.txt --patient p --date 3/4/26", "YYYY-MM-DD"),
        ("add missing.txt --patient p", "No such file"),
        ("show both.json --source-patient z", "no patient is 'z'; the files hold a "),
    ],
)
def test_a_mistake_is_named(line, cause):
    with pytest.raises(BadInput, match=cause):
        chart(line)


def test_adding_nothing_readable_is_an_error_that_the_chart_remembers():
    with pytest.raises(BadInput, match="nothing could be read"):
        chart("add bad.pdf --patient p")
    assert unread("p") == ["bad.pdf"]
