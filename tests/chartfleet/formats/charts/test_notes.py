import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartfleet.formats.charts.dates import find_date
from tests.support.charts import chart, document, public

MARCH_4 = dt.date(2026, 3, 4)


@pytest.mark.parametrize(
    "header",
    [
        "Date: 2026-03-04",
        "**Date:** March 4th, 2026",
        "- DATE OF SERVICE : 04-MAR-26",
        "Date: Wednesday, 4 March 2026 10:15",
        "Date: 2026-03-04T23:30:00-08:00",
        "DOB: 01/02/1950\nVisit date: 3/4/26",
        "Patient: Jane Doe DOB: 1/2/1950 Date: 03/04/2026",
        "Patient: Jane Doe Birth Date: 1/2/1950\nDOS 03.04.2026",
        "Onset date: 1/1/2026\nNext visit date: 5/5/2026\nDate: 3/4/2026",
        "Date: 3/9/2026\nDate of service: 3/4/2026",
        "| Date | 2026/03/04 |",
        "# Nursing visit 2026-03-04",
        "---\ntitle: Visit\ndate: 2026-03-04\n---",
        "2026-03-04",
        "Date:\n03/04/2026",
        "Service Date(s): 03/04/2026",
        "Start of care date: 1/1/2026\nVisit Date/Time: 03/04/2026 10:00",
        "Date of surgery: 01/10/2019\nDate: 03/04/2026",
        "Date of evaluation: 01/10/2026\nVisit date: 03/04/2026",
        "Date of procedure: 03/04/2026",
        "Patient | DOB | Date\nJane Doe | 1/2/1950 | 3/4/2026",
    ],
)
def test_a_header_line_dates_the_note(header):
    assert document(f"{header}\n\nFell on 02/01/2026.").date == MARCH_4


@pytest.mark.parametrize(
    "header",
    [
        "DOB: 03/04/1950",
        "Date of Birth: 03/04/1950",
        "Jane Doe, born 3/4/1950",
        "Due date: 3/4/2026",
        "She fell on 3/4/2026 at home",
        "Date: March 2026",
        "Date | Weight\n3/4/2026 | 170",
        "Date: ________ DOB: 3/4/1950",
    ],
)
def test_other_dates_do_not(header):
    assert document(f"{header}\nWalks well.").date is None


def test_the_setting_settles_an_ambiguous_date():
    assert document("Date: 04/03/2026", date_order="dmy").date == MARCH_4
    assert document("Date: 25/03/2026", date_order=None).date == dt.date(2026, 3, 25)
    unsettled = chart("Date: 04/03/2026", date_order=None)
    assert unsettled.documents[0].date is None
    assert "date order" in unsettled.skipped[0].reason


@given(
    st.dates(dt.date(1969, 1, 1), dt.date(2068, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%d.%m.%y", "%b %d, %Y", "%d %B %Y", "%d%b%Y"]),
    st.sampled_from(["", " 10:15", " at 9 am"]),
)
def test_every_spelling_of_a_date_is_read_back(date, spelling, time):
    assert find_date(date.strftime(spelling) + time, "dmy") == date


@pytest.mark.parametrize(
    "line",
    [
        "Electronically signed by Jane Doe, RN on 03/04/2026 at 14:05",
        "**Signed:** Jane Doe RN, 2026-03-04",
        "Stable. Electronically signed by: Jane Doe, RN (March 4, 2026)",
        "This note was electronically signed on 3/4/2026 by Jane Doe, RN.",
        "Signed\xa0by\xa0Jane\xa0Doe,\xa0RN\xa0on\xa02026-03-04",
        "/s/ Jane Doe, RN\nDate: 3/4/2026",
        "Signature: Jane Doe, RN   Date: 3/4/2026",
    ],
)
def test_a_signature_is_read(line):
    (signature,) = document(f"Visit note\n{line}").signatures
    assert (signature.signer, signature.credential, signature.date) == ("Jane Doe", "RN", MARCH_4)


@pytest.mark.parametrize(
    ("line", "signatures"),
    [
        ("The consent was signed by Mary Doe.", None),
        ("To be electronically signed by Jane Doe, RN", None),
        ("Signature: ____________", None),
        ("Signature:\nPlan: walk daily", None),
        ("Unsigned orders were sent to the physician.", None),
        ("DRAFT - NOT SIGNED", ()),
        ("Status: Unsigned", ()),
    ],
)
def test_a_note_is_unsigned_only_when_it_says_so(line, signatures):
    assert document(f"Visit note\n{line}").signatures == signatures


def test_header_lines_describe_the_patient():
    read = chart("# Intake\nPatient: Doe, Jane A.  MRN: A-123  DOB: 3/4/50\nSex: F\nPhone: 555-0100")
    assert read.documents[0].title == "Intake"
    assert read.patient.model_dump() == {
        "names": ("Jane A Doe",),
        "birth_date": dt.date(1950, 3, 4),
        "sex": "female",
        "identifiers": ("A-123",),
        "contacts": ("555-0100",),
    }


def test_a_banner_below_a_cover_sheet_is_still_reported():
    (read,) = public("text-pdf/pacio-BSJ-MedReconciliation.pdf")
    assert read.patient.names == ("Betsy Johnson",)


def test_a_note_saved_twice_with_other_line_ends_counts_once():
    assert len(chart("Seen today.\nNo pain.\n", "Seen today. No pain.").documents) == 1
