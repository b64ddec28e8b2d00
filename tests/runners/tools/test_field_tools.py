import datetime as dt
import gc
import re
import weakref

import pytest

from chartfleet.contracts.documents import Document
from chartfleet.contracts.forms import Field, Form
from runners.core.chart import Shown
from runners.core.tool import ToolError
from runners.tools.browse_chart_tool import BrowseChart
from runners.tools.fetch_document_tool import PAGE_CHARS, FetchDocument
from runners.tools.list_form_fields_tool import ListFormFields
from runners.tools.manifest import manifest_of
from runners.tools.search_chart_tool import SearchChart
from tests.support.agents import ADMISSION, VISIT, context


def run(tool, ctx, shown=None, **arguments):
    return tool.call(tool.arguments(**arguments), ctx, Shown() if shown is None else shown)


def ids(text):
    return re.findall(r'<document id="(\w+)"', text)


@pytest.fixture(scope="module")
def large():
    def day(number):
        return dt.date(2020, 1, 1) + dt.timedelta(number)

    notes = [Document(text=f"Note {n}", date=day(n)) for n in range(700)]
    coded = [Document(text=f"Lab {n}", kind="Observation", structured=True, date=day(n)) for n in range(3000)]
    allergy = Document(text="Penicillin", kind="AllergyIntolerance", structured=True)
    return notes, coded, allergy, context(None, documents=[*coded, allergy, *notes])


@pytest.mark.parametrize("piece", ["She denies chest pain.\n", "word ", "漢"])
@pytest.mark.parametrize("pages", [1, 3])
def test_pages_cover_a_document_exactly_once(piece, pages):
    document = Document(text=piece * (pages * PAGE_CHARS // len(piece)))
    ctx, shown = context(None, documents=[document]), Shown()
    replies = [run(FetchDocument(), ctx, shown, document_id=document.id, page=n + 1) for n in range(pages)]
    texts = [document.text[span.start : span.end] for span in shown.spans]
    assert "".join(texts) == document.text
    assert all(text.endswith(piece) and text in reply for text, reply in zip(texts, replies, strict=True))
    assert ["goes on" in reply for reply in replies] == [True] * (pages - 1) + [False]
    for page in (-1, pages + 1):
        with pytest.raises(ToolError, match=f"1 to {pages}"):
            run(FetchDocument(), ctx, document_id=document.id, page=page)


@pytest.mark.parametrize(
    ("allowed", "wanted"), [([VISIT.id], ADMISSION.id), ([], VISIT.id), (None, "manifest")]
)
def test_a_limited_fetch_neither_reads_nor_lists_the_rest(allowed, wanted):
    with pytest.raises(ToolError):
        run(FetchDocument(allowed), context(None), document_id=wanted)


def test_a_search_hit_names_the_page_that_holds_it():
    document = Document(text="Slept well.\n" * 5000 + "Warfarin was stopped.\n" + "Ate well.\n" * 500)
    ctx = context(None, documents=[document])
    page = re.search(r'page="(\d)"', run(SearchChart(), ctx, query="warfarin"))[1]
    assert "Warfarin" in run(FetchDocument(), ctx, document_id=document.id, page=page)


def test_a_large_manifest_is_bounded_with_the_newest_notes_first(large):
    notes, coded, _, ctx = large
    listing = manifest_of(ctx.chart).listing
    assert ids(listing) == [each.id for each in notes[:-121:-1] + coded[:-41:-1]]
    assert "observation (2960), note (580), allergyintolerance (1)" in listing


def test_every_document_can_be_reached_without_search(large):
    *_, allergy, ctx = large
    listed = [i for n in range(24) for i in ids(run(BrowseChart(), ctx, document_id="manifest", page=n + 1))]
    assert sorted(listed) == sorted(ctx.chart.documents)
    assert ids(run(BrowseChart(), ctx, document_id="manifest:AllergyIntolerance")) == [allergy.id]


def test_a_manifest_is_built_once_and_goes_with_its_chart():
    ctx = context(None)
    assert manifest_of(ctx.chart).listing is manifest_of(ctx.chart).listing
    held = weakref.ref(manifest_of(ctx.chart))
    del ctx
    gc.collect()
    assert held() is None


def test_a_long_form_is_listed_around_the_asking_field():
    form = Form(fields=[Field(id=f"f{n}", question=f"Item {n}?") for n in range(400)])
    listed = run(ListFormFields(form, 200), context(None))
    assert "- f200 (text, yours): Item 200?" in listed
    assert "page 2 of 3" in listed
    assert "Item 0?" in run(ListFormFields(form, 200), context(None), page=1)
