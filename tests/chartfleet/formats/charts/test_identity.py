import datetime as dt

from tests.support.charts import chart, document, fhir_note, file, resource


def test_a_file_counts_once_whatever_its_name():
    assert chart(file("Seen.", "a.txt"), file("Seen.", "b.md")).documents == (document("Seen."),)


def test_an_amended_note_is_a_new_version():
    before, after = document(fhir_note("n", "10 mg")), document(fhir_note("n", "20 mg"))
    assert before.identity == after.identity
    assert before.id != after.id


def test_a_reused_id_loses_nothing_in_either_order():
    a, b = fhir_note("n", "One"), fhir_note("n", "Other")
    assert len({each.identity for each in chart(a, b).documents}) == 2
    assert chart(a, b).documents == chart(b, a).documents


def test_only_the_latest_of_stated_versions_stays():
    old, new = (fhir_note("n", f"v{n}", meta={"versionId": str(n)}) for n in (9, 10))
    assert [each.text for each in chart(new, old).documents] == ["v10"]
    unrelated = [resource("Condition", "c", code={"text": n}, meta={"versionId": n}) for n in "12"]
    assert len(chart(*unrelated).documents) == 2


def test_the_caller_corrects_what_is_read():
    given = {"external_id": "x", "title": "T", "kind": "order", "date": dt.date(2026, 1, 2), "signatures": ()}
    read = document(file("Date: 2026-03-04\nSigned by Jane Doe, RN", **given))
    assert {key: getattr(read, key) for key in given} == given


def test_the_last_file_under_an_external_id_stands():
    read = chart(file("First", external_id="x"), file("Amended", external_id="x"))
    assert [each.text for each in read.documents] == ["Amended"]


def test_an_external_id_prefixes_the_ids_in_a_file_of_many():
    read = chart(file("id,text\n1,One\n2,Two", external_id="export"))
    assert [each.external_id for each in read.documents] == ["export/1", "export/2"]
