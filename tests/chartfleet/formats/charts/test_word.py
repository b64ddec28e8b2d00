import pytest

from chartfleet.contracts.documents import ReadOptions
from chartfleet.formats.charts import read_charts
from chartfleet.formats.files import collect
from tests.support.charts import document, public, zipped
from tests.support.data import shared

NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def test_docx_keeps_headers_and_rows_and_drops_tracked_deletions():
    def p(text):
        return f"<p><r><t>{text}</t></r></p>"

    body = f"""<p><r><t>Takes </t></r><del><r><delText>10</delText></r></del>
        <ins><r><t>20 mg</t></r></ins></p>
        <tbl><tr><tc>{p("Weight")}</tc><tc>{p("177 lb")}</tc></tr></tbl>
        <p><r><rPr><strike/></rPr><t>Falls</t></r></p>"""
    members = {
        "word/document.xml": f"<document {NAMESPACE}><body>{body}</body></document>",
        "word/header1.xml": f"<hdr {NAMESPACE}>{p('Date: 2026-03-04')}</hdr>",
    }
    assert (
        document(zipped(members)).text == "Date: 2026-03-04\nTakes 20 mg\nWeight | 177 lb\n[deleted: Falls]"
    )


def test_rtf_keeps_headers_rows_and_accents():
    rtf = r"{\rtf1\ansi{\header Date: 2026-03-04\par}Jos\'e9\par\trowd Weight\cell 177 lb\cell\row}"
    assert document(rtf).text == "Date: 2026-03-04\nJosé\nWeight | 177 lb"


def test_files_named_rtf_are_read_for_what_they_are():
    (read,) = public("ctakes-rtf")
    hernia, dysphagia, _ = (each.text for each in read.documents)
    assert "umbilical hernia" in hernia
    assert "\\" not in hernia
    assert "shoddy at best" in dysphagia
    (named,) = read_charts(collect([shared("charts", "ctakes-rtf")]), ReadOptions(encoding="mac-roman"))
    assert any("“shoddy at best”" in each.text for each in named.documents)


def test_html_is_its_visible_text():
    read = document(
        """<!doctype html><html><head><title>Visit</title><style>p {}</style></head><body><script>x()</script>
        <p>No <b>chest</b>
        pain &amp; WBC 5x10<sup>3</sup></p><table><tr><td>Weight<td><td>177 lb</table>
        <input type=checkbox checked>Cane <input type=checkbox>Walker"""
    )
    assert (read.title, read.text) == (
        "Visit",
        "No chest pain & WBC 5x10^3\nWeight | | 177 lb\n☒ Cane ☐ Walker",
    )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"Has {\deleted\revauthdel1 no }pain", "Has pain"),
        (r"Takes {\strike war{\b farin}} daily", "Takes [deleted: warfarin] daily"),
        (r"Takes \strike 81\strike0  325 mg", "Takes [deleted: 81] 325 mg"),
        (r"\strike Cane\par Walker\plain\par None", "[deleted: Cane]\n[deleted: Walker]\nNone"),
        (r"WBC 5x10\super 3\nosupersub /uL{\v template hint}", "WBC 5x10^3/uL"),
        (r"{\stylesheet{\s1\strike Old;}}\viewkind4 Walks \{well\}", "Walks {well}"),
    ],
)
def test_rtf_keeps_the_formatting_that_changes_meaning(body, text):
    assert document(r"{\rtf1\ansi " + body + "}").text == text


def test_hidden_text_in_docx_is_left_out():
    body = "<p><r><rPr><vanish/></rPr><t>For example: denies pain. </t></r><r><t>In pain.</t></r></p>"
    assert (
        document(zipped({"word/document.xml": f"<document {NAMESPACE}>{body}</document>"})).text == "In pain."
    )


def test_html_struck_out_by_its_style_is_marked():
    html = '<p>Takes <span style="text-decoration: line-through">warfarin</span> aspirin</p>'
    assert document(html).text == "Takes [deleted: warfarin] aspirin"
