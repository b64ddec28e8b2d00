"""Small chart files, built in memory."""

import base64
import io
import json
import zipfile

from chartfleet.contracts.documents import ChartFile, ReadOptions
from chartfleet.formats.charts import read_charts
from chartfleet.formats.files import collect
from tests.support.data import shared


def file(content, name="file", **given):
    if isinstance(content, ChartFile):
        return content
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return ChartFile(name=name, content=content.encode() if isinstance(content, str) else content, **given)


def charts(*contents, **options):
    return read_charts([file(each, f"file{at}") for at, each in enumerate(contents)], ReadOptions(**options))


def chart(*contents, **options):
    (only,) = charts(*contents, **options)
    return only


def document(content, **options):
    read = chart(content, **options)
    assert not read.skipped
    (only,) = read.documents
    return only


def refusal(content):
    read = chart(content)
    assert not read.documents
    (only,) = read.skipped
    return only.reason


def public(*paths):
    files = collect(shared("charts", path) for path in paths)
    return read_charts([each for each in files if not each.name.endswith(("LICENSE", "NOTICE"))])


def b64(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def bundle(*resources):
    return {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}


def patient(id="p", name="Jane Doe", born="1950-03-04", **more):
    *given, family = name.split()
    names = [{"given": given, "family": family}]
    return {"resourceType": "Patient", "id": id, "name": names, "birthDate": born, **more}


def resource(type, id, about="p", **more):
    return {"resourceType": type, "id": id, "subject": {"reference": f"Patient/{about}"}, **more}


def fhir_note(id, content, **more):
    return resource("DocumentReference", id, content=[{"attachment": {"data": b64(content)}}], **more)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
