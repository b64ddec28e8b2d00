import csv
import datetime as dt
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartfleet.contracts.errors import BadInput
from chartfleet.formats.tables import read_table
from tests.support.charts import workbook

COLUMNS = {"id": (), "text": ("note text",)}


def cells(content):
    return [row.cells for row in read_table(content, COLUMNS, required=["text"])]


@pytest.mark.parametrize(
    "content",
    [
        b'id,text\n1,"a, b"\n',
        b"sep=;\r\nNotes, March\r\n\r\n ID ;NOTE_TEXT;;\r\n;;;\r\n1;a, b;;\r\n",
        "Note Text\tId\na, b\t1".encode("utf-16"),
        b'id, text\n"1" , "a, b" \nid, text\n',
        workbook(Cover=[["Notes"]], Notes=[["March"], [], ["ID", "Note text"], [1.0, "a, b"]]),
    ],
    ids=["clean", "semicolons", "tabs", "padded", "xlsx"],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert cells(content) == [{"id": "1", "text": "a, b"}]


def test_a_typed_date_is_spelled_unambiguously():
    assert cells(workbook(S=[["text"], [dt.datetime(2026, 3, 4)]])) == [{"text": "2026-03-04"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2", "no header row"),
        (b"id,text\n1,a, b", "row 2 has more cells"),
        (b'id,text\n1,"open\n2,b\n', "quote is not closed"),
        (b"PK\x03\x04broken", "corrupt"),
    ],
)
def test_a_faulty_table_names_its_fault(content, cause):
    with pytest.raises(BadInput, match=cause):
        cells(content)


@given(st.lists(st.text('ab ,;\t|"\né', min_size=1).map(lambda s: f"x{s}x")), st.sampled_from(",;\t|"))
def test_whatever_csv_writes_is_read_back(texts, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [row["text"] for row in cells(buffer.getvalue().encode())] == texts
