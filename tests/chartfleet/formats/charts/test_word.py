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


def docx(body, styles=""):
    members = {"document": body, "styles": styles}
    return zipped(
        {
            f"word/{name}.xml": f"<{name} {NAMESPACE} {NAMESPACE.replace('xmlns', 'xmlns:w')}>{xml}</{name}>"
            for name, xml in members.items()
        }
    )


@pytest.mark.parametrize(
    ("run", "text"),
    [
        ('<rPr><rFonts w:ascii="Symbol"/></rPr><t>m</t>', "µ"),
        ('<sym w:font="Wingdings 2" w:char="F0A3"/>', "☐"),
        ('<sym w:font="Symbol" w:char="F0A3"/>', "≤"),
        ('<ddList><result w:val="1"/><listEntry w:val="Low"/><listEntry w:val="High"/></ddList>', "High"),
        ('<rPr><rStyle w:val="Gone"/></rPr><t>cane</t>', "[deleted: cane]"),
        ('<rPr><rStyle w:val="Gone"/><strike w:val="0"/></rPr><t>cane</t>', "cane"),
        ("<t>No</t><txbxContent><p><r><t>Falls</t></r></p></txbxContent>", "No\nFalls"),
    ],
)
def test_docx_reads_as_it_shows(run, text):
    styles = '<style w:styleId="Gone"><rPr><strike/></rPr></style>'
    assert document(docx(f"<p><r>{run}</r></p>", styles)).text == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"50 {\f1 m}g, {\f2\'fe} Cane {\f2\u-3928\'a8} Walker", "50 µg, ☒ Cane ☐ Walker"),
        (
            r"Seen.{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt No latex}}{\shprslt No latex}}",
            "Seen.\nNo latex",
        ),
        (r"Aspirin{\*\footnote Held.}", "Aspirin\nHeld."),
        (r"\trowd\intbl Lasix\par 40 mg\cell daily\cell\row\pard End\par", "Lasix; 40 mg | daily\nEnd"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}} Cane", "☒ Cane"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres0\ffdefres1}}}} Cane", "☐ Cane"),
        (r"{\field{\*\fldinst{\*\formfield{\fftype2\ffres1{\*\ffl Low}{\*\ffl High}}}}{\fldrslt}}", "High"),
        (
            r'{\field{\*\fldinst{HYPERLINK "a"}}{\fldrslt one}} not {\field{\*\fldinst{HYPERLINK "b"}}'
            r"{\fldrslt two}}",
            "one not two",
        ),
    ],
)
def test_rtf_reads_as_it_shows(body, text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}{\f2\fnil\fcharset2 Wingdings;}}"
    assert document(r"{\rtf1\ansi" + fonts + body + "}").text == text


def test_a_merged_cell_leaves_the_others_in_their_columns():
    html = """<table><tr><th>Drug<th>Given<th>Held<tr><td rowspan=2>Lasix<td><td>X<tr><td>X<td>
        <tr><td colspan=2>Aspirin<td>X</table>"""
    assert document(html).text == "Drug | Given | Held\nLasix | | X\nLasix | X\nAspirin | | X"
    wide = '<tc><tcPr><gridSpan w:val="2"/></tcPr><p><r><t>Aspirin</t></r></p></tc>'
    assert (
        document(docx(f"<tbl><tr>{wide}<tc><p><r><t>X</t></r></p></tc></tr></tbl>")).text == "Aspirin |  | X"
    )


def test_html_is_struck_out_by_a_class_or_by_the_row():
    html = """<html><style>.a,.b{text-decoration:line-through}.c{color:red}</style><p class="c">Cane
        <p class="x a">Walker<table><tr class=b><td>Lasix<td>40 mg</table>50 <font face=Symbol>m</font>g"""
    assert document(html).text == "Cane\n[deleted: Walker]\n[deleted: Lasix | 40 mg]\n50 µg"
