import io

import pypdfium2
import pytest
from pypdf import PdfReader
from pypdf.generic import StreamObject

from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.results import ItemResult
from chartfleet.formats.exports import export, outlines
from chartfleet.formats.forms import parse_form, read_form
from chartfleet.formats.forms.pdf.widgets import widgets_of
from tests.support.data import shared
from tests.support.exportable import answered, every_field_answered, job
from tests.support.pdf_forms import Sheet, referral

SOURCE = referral()


def fill(*items, source=SOURCE, form=None):
    return export(job(list(items)), "pdf", documents={}, form=form or read_form(source, "a"), source=source)


def values(pdf):
    fields = PdfReader(io.BytesIO(pdf)).get_fields()
    return {name: each["/V"] for name, each in fields.items() if each.get("/V") not in (None, "/Off")}


def flattened(pdf):
    """The first page, with what its widgets show drawn onto it."""
    document = pypdfium2.PdfDocument(pdf)
    document.init_forms()
    document[0].flatten()
    return pypdfium2.PdfDocument(saved(document))


def saved(document):
    out = io.BytesIO()
    document.save(out)
    document.close()
    return out.getvalue()


def shown(pdf):
    with flattened(pdf) as document:
        return " ".join(document[0].get_textpage().get_text_range().split())


def ink(pdf):
    with flattened(pdf) as document:
        return int((document[0].render(grayscale=True).to_numpy() < 128).sum())


def reworded(field_id, **changes):
    tree = read_form(SOURCE, "a").model_dump()
    return parse_form({"fields": [each | changes for each in tree["fields"] if each["id"] == field_id]})


def test_each_kind_of_field_is_filled_and_shown():
    pdf = fill(
        answered("Text1", "José (Pepe) O’Neil \\"),
        answered("Text2", "1941-03-09"),
        answered("Check Box3", "Walker"),
        answered("Group4", "No"),
        answered("Check Box5", True),
        answered("Dropdown6", "Utah"),
        answered("List7", ["PT", "OT"]),
    )
    assert values(pdf) == {
        "Text1": "José (Pepe) O’Neil \\",
        "Text2": "09.03.1941",
        "Check Box3": "/2",
        "Group4": "/Choice2",
        "Check Box5": "/Yes",
        "Dropdown6": "UT",
        "List7": ["PT", "OT"],
    }
    assert all(text in shown(pdf) for text in ("José (Pepe) O’Neil \\", "09.03.1941", "Utah", "PT; OT"))
    states = [each.get("/AS") for each in widgets_of(PdfReader(io.BytesIO(pdf))) if each.name == "Check Box3"]
    assert states == ["/Off", "/2", "/Off"]
    assert ink(fill(answered("Check Box5", True))) > ink(fill(answered("Check Box5", False)))


def test_only_shipped_values_are_written():
    pdf = fill(
        ItemResult(id="Text1", status="no_answer", proposed="Guess"),
        ItemResult(id="Text8", status="skipped", value="Kept draft"),
        answered("Text11", "Dr Forged"),
        form=parse_form({"fields": [{"id": name, "question": "Q"} for name in ("Text1", "Text8", "Text11")]}),
    )
    assert values(pdf) == {}


def test_nothing_of_an_earlier_patient_stays_in_the_file():
    def everything(pdf):
        reader = PdfReader(io.BytesIO(pdf))
        objects = [reader.get_object(number) for number in reader.xref[0] if number]
        return " ".join(str(each.get_data() if isinstance(each, StreamObject) else each) for each in objects)

    used = fill(answered("Text1", "Earlier"))
    traces = ["Earlier", b"Earlier".hex()]
    assert all(trace in everything(used) for trace in traces)
    assert not any(trace in everything(fill(source=used)) for trace in traces)


def test_a_long_answer_is_shrunk_and_never_cut(caplog):
    text = "Short of breath on stairs. " * 20 + "END"
    assert text in shown(fill(answered("Text8", text)))
    assert "43210-1234" in shown(fill(answered("Text9", "43210-1234")))
    assert not caplog.records
    fill(answered("Text9", text))
    assert "'Text9': the answer is too long" in caplog.text


def test_other_scripts_are_drawn(caplog):
    if outlines._font_with("Ж") is None:
        pytest.skip("no font with Cyrillic is installed")
    pdf = fill(answered("Text1", "Жанна Nguyễn"))
    assert values(pdf) == {"Text1": "Жанна Nguyễn"}
    assert ink(pdf) > ink(fill()) + 50
    assert not caplog.records


def test_a_character_without_a_font_is_reported(caplog):
    assert values(fill(answered("Text1", "A\U0003134a\U000e0fff"))) == {"Text1": "A\U0003134a\U000e0fff"}
    assert "'Text1': no installed font" in caplog.text


def test_xfa_cannot_hide_the_answers():
    pdf = fill(answered("Text1", "Ann"), source=referral(XFA=["datasets"]))
    assert "/XFA" not in PdfReader(io.BytesIO(pdf)).root_object["/AcroForm"]


@pytest.mark.parametrize(
    ("entries", "written"),
    [
        ({"TU": "Date of birth"}, "1941-03-09"),
        ({"TU": "Date (MM/DD/YYYY)", "MaxLen": 8}, "03091941"),
        ({"TU": "Born", "AA": {"F": {"JS": 'AFDate_FormatEx("d-mmm-yyyy");'}}}, "9-Mar-1941"),
    ],
)
def test_a_date_is_written_as_its_box_asks(entries, written):
    source = Sheet().box("f", 50, 700, **entries).save()
    assert values(fill(answered("f", "1941-03-09"), source=source)) == {"f": written}


@pytest.mark.parametrize(
    ("options", "value"),
    [
        (["Cane", "Rollator", "No aid"], "Rollator"),
        (["walker", "none", "cane"], "walker"),
        (["Walker"], "Walker"),
    ],
)
def test_corrected_options_still_tick_the_right_box(options, value):
    form = reworded("Check Box3", options=options)
    assert values(fill(answered("Check Box3", value), form=form)) == {"Check Box3": "/2"}


def test_options_both_reworded_and_moved_are_refused():
    form = reworded("Check Box3", options=["Rollator", "Cane", "None"])
    with pytest.raises(BadInput, match="'Check Box3': its options do not match"):
        fill(answered("Check Box3", "Rollator"), form=form)


def test_the_wrong_template_is_refused():
    form = parse_form({"fields": [{"id": "weight", "question": "Q"}]})
    with pytest.raises(BadInput, match="right template"):
        fill(form=form)
    with pytest.raises(BadInput, match="--template"):
        fill(form=form, source=b"fields: []")


@pytest.mark.parametrize(("name", "filled"), [("10-10CG", 63), ("21-4142.filled", 115), ("21P-530", 85)])
def test_public_forms_are_filled_but_for_their_signatures(name, filled, caplog):
    source = shared("forms", "acroforms-va", f"{name}.pdf").read_bytes()
    form = read_form(source, name)
    written = values(fill(*every_field_answered(form).items, source=source, form=form))
    assert len(written) == filled
    assert not any("signature" in each.lower() for each in written)
    assert ("more than one is ticked" in caplog.text) == (name == "21P-530")


def test_a_template_that_was_filled_before_comes_out_empty():
    source = shared("forms", "acroforms-va", "21-4142.filled.pdf").read_bytes()
    assert values(source)
    assert values(fill(source=source)) == {}
