import datetime as dt
import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from chartfleet.formats import limits
from tests.support.charts import chart, document, public, refusal
from tests.support.data import shared
from tests.support.pdf_forms import Sheet

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rapidocr")


def scan(format, *, angle=0, blank_pages=0):
    page = Image.new("L", (740, 740), "white")
    ImageDraw.Draw(page).text((40, 60), "Weight today 177 lb", font=ImageFont.load_default(36))
    more = [Image.new("L", page.size, "white")] * blank_pages
    page.rotate(angle).save(buffer := io.BytesIO(), format, save_all=bool(more), append_images=more)
    return buffer.getvalue()


def saved(writer):
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def test_text_has_its_pages_and_date():
    (read,) = public("text-pdf/pacio-BSJ-MedReconciliation.pdf")
    (review,) = read.documents
    assert (len(review.page_starts), review.date, review.ocr_pages) == (8, dt.date(2024, 9, 21), ())
    assert review.page_at(review.text.rindex("SUSPEND")) == 8


def test_typed_values_are_part_of_the_text():
    assert (
        "(VeteranLastName): Testerson"
        in document(shared("forms/acroforms-va/21-4142.filled.pdf").read_bytes()).text
    )
    assert "☒" not in document(shared("forms/acroforms-va/10-10CG.pdf").read_bytes()).text


def test_a_ticked_box_is_named_by_the_words_around_it():
    writer = PdfWriter(clone_from=shared("forms/acroforms-va/10-10CG.pdf"))
    for page in writer.pages:
        for widget in (each.get_object() for each in page.get("/Annots", [])):
            if "/2" in widget.get("/AP", {}).get("/N", {}):
                widget[NameObject("/AS")] = NameObject("/2")
    assert "\nSex: ☒ Male" in document(saved(writer)).text


@pytest.mark.parametrize("content", [scan("PDF"), scan("TIFF", angle=180, blank_pages=1)], ids=["pdf", "fax"])
def test_a_scan_is_read_and_marked(content):
    pytest.importorskip("rapidocr")
    read = document(content)
    assert (read.text.strip(), read.ocr_pages) == ("Weight today 177 lb", (1,))


@pytest.mark.usefixtures("without_ocr")
@pytest.mark.parametrize("format", ["PDF", "PNG", "JPEG", "TIFF"])
def test_without_the_extra_a_scan_is_unread(format):
    assert "'ocr' extra" in refusal(scan(format))


@pytest.mark.usefixtures("without_ocr")
def test_results_pasted_as_a_picture_are_not_taken_for_blank():
    (read,) = public("text-pdf")
    assert len(read.documents) == 6
    assert [each.path.rpartition("/")[2] for each in read.skipped] == ["pacio-path-report-jenny-m.pdf#page 1"]


def test_an_encrypted_or_endless_pdf_is_refused():
    writer = PdfWriter()
    for _ in range(limits.PAGES + 1):
        writer.add_blank_page(10, 10)
    assert refusal(saved(writer)) == "over the limit of 2,000 pages"
    writer.encrypt("secret")
    assert refusal(saved(writer)).startswith("encrypted PDF")


def test_a_huge_image_is_refused_before_it_is_decoded():
    pytest.importorskip("rapidocr")
    Image.new("1", (8000, 8000)).save(buffer := io.BytesIO(), "PNG")
    assert "pixels" in chart(buffer.getvalue()).skipped[0].reason


@pytest.mark.usefixtures("without_ocr")
def test_a_page_with_usable_text_is_not_sent_to_ocr_and_its_picture_is_listed():
    writer = PdfWriter()
    page = writer.add_page(PdfReader(shared("charts/text-pdf/note_1_D2N001.pdf")).pages[0])
    page.merge_translated_page(PdfReader(io.BytesIO(scan("PDF"))).pages[0], 0, page.mediabox.height)
    page.mediabox.top = page.cropbox.top = page.mediabox.height * 1.5
    read = chart(saved(writer))
    assert len(read.documents[0].text) > 500
    assert [each.reason.partition(";")[0] for each in read.skipped] == [
        "a picture beside the page's text is not read"
    ]


def test_a_fax_as_a_fax_server_writes_it_is_read():
    squat = Image.open(io.BytesIO(scan("PNG"))).resize((740, 370)).convert("1", dither=Image.Dither.NONE)
    squat.save(buffer := io.BytesIO(), "TIFF", compression="group4", dpi=(204, 98))
    assert document(buffer.getvalue()).text.strip() == "Weight today 177 lb"


@pytest.mark.parametrize("mode", ["I;16", "I;16B"])
def test_a_blank_16_bit_scan_is_not_taken_for_corrupt(mode):
    Image.frombytes(mode, (8, 8), b"\xff" * 128).save(buffer := io.BytesIO(), "TIFF")
    assert refusal(buffer.getvalue()) == "holds no text"


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("126 703.5 m 139 703.5 l S", "Has [deleted: no] pain"),
        ("126 703 13 0.8 re f", "Has [deleted: no] pain"),
        ("126 698.5 m 139 698.5 l S", "Has no pain"),
        ("126 709 m 139 709 l S", "Has no pain"),
        ("50 703.5 m 500 703.5 l S", "Has no pain"),
    ],
    ids=["line", "bar", "underline", "rule above", "rule across the page"],
)
def test_words_with_a_line_through_them_are_marked(drawn, text):
    assert document(saved(printed(drawn))).text == text


def test_words_struck_out_by_a_reviewer_are_marked():
    writer = printed("")
    corners = [126, 710, 139, 710, 126, 697, 139, 697]
    strike = {
        "/Type": "/Annot",
        "/Subtype": "/StrikeOut",
        "/Rect": [126, 697, 139, 710],
        "/QuadPoints": corners,
    }
    writer.add_annotation(0, strike)
    assert document(saved(writer)).text == "Has [deleted: no] pain"


def printed(drawn):
    writer = PdfWriter()
    page = writer.add_blank_page(612, 792)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
    content = DecodedStreamObject()
    content.set_data(f"BT /F 12 Tf 101 700 Td (Has no pain) Tj ET {drawn}".encode())
    page.replace_contents(content)
    return writer


@pytest.mark.parametrize("names", [("aid", "aid"), ("Check Box 1", "Check Box 2")], ids=["radio", "boxes"])
@pytest.mark.parametrize(("yes_at", "no_at"), [(155, 192), (120, 161)], ids=["words after", "words before"])
def test_a_tick_is_never_given_its_neighbours_words(names, yes_at, no_at):
    sheet = Sheet().print(50, 700, "Homebound?").print(yes_at, 700, "Yes").print(no_at, 700, "No")
    states = ("1", "2") if names[0] == names[1] else ("Yes", "Yes")
    for name, x, state, shown in zip(names, (140, 176), states, ("/Off", f"/{states[1]}"), strict=True):
        sheet.buttons(name, [(x, 699, state)])
        sheet.annotations[-1].get_object()[NameObject("/AS")] = NameObject(shown)
    assert document(sheet.save()).text.endswith("☒ No")
