import datetime as dt

import pytest

from tests.support.charts import chart, document, file, workbook


@pytest.mark.parametrize(
    "content",
    [
        'note_id,date,title,text\n7,2026-03-04,Visit,"Seen, well."',
        "Export\n\nNote ID;Date of Service;TITLE;Note Text\n7;3/4/26 10:15;Visit;Seen, well.\n;;;",
        "id\tdate\ttitle\tnote\n7\t46085\tVisit\tSeen, well.",
        '{"id": 7, "date": "20260304", "title": "Visit", "text": "Seen, well."}\n',
        '// Exported\n{"id": "7.0", "date": "2026-03-04", "title": "Visit", "text": "Seen, well."}',
        {"notes": [{"noteId": "7", "serviceDate": "4 Mar 2026", "title": "Visit", "body": "Seen, well."}]},
        workbook(Notes=[["id", "date", "title", "text"], [7, dt.date(2026, 3, 4), "Visit", "Seen, well."]]),
    ],
    ids=["csv", "titled", "serial", "jsonl", "commented", "wrapped", "xlsx"],
)
def test_an_export_reads_the_same_however_it_was_saved(content):
    read = document(content)
    assert (read.source_id, read.date, read.title, read.text) == (
        "7",
        dt.date(2026, 3, 4),
        "Visit",
        "Seen, well.",
    )


def test_a_column_that_proves_its_order_is_read_that_way():
    read = chart("date,text\n04/03/2026,One\n25/03/2026,Two")
    assert [each.date.month for each in read.documents] == [3, 3]


def test_rows_without_ids_differ_by_date():
    assert len(chart("date,text\n2026-03-04,Same\n2026-03-05,Same\n2026-03-05,Same").documents) == 2


def test_faulty_rows_are_listed_and_the_others_read():
    read = chart("date,text\nsoon,One\n2026-03-04,\n2026-03-04,Two, unquoted")
    assert [(each.text, each.date) for each in read.documents] == [("One", None)]
    assert {each.path for each in read.skipped} == {"file0#row 2, date", "file0#row 3", "file0#row 4"}


def test_numbered_lines_join_and_other_columns_are_kept():
    read = document("note_id,line,author,note_text\n1,2,Lee,well.\n1,1,Lee,Seen")
    assert read.text == "Seen\nwell.\nauthor: Lee"


def test_a_table_within_prose_is_prose():
    text = "Visit\nSeen at home.\nWalks well.\nDate\tComments\n3/4\tGood"
    assert document(file(text, "visit.txt")).text == text
