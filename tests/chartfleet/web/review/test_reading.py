from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from chartfleet import Document
from chartfleet.contracts.evidence import Citation
from chartfleet.web.review import reading


@given(st.text("ab \n🩺", min_size=1, max_size=60), st.data())
def test_parts_join_up_to_the_text_and_a_quote_opens_whole(text, data):
    offsets = st.integers(0, len(text))
    spans = data.draw(st.lists(st.sets(offsets, min_size=2, max_size=2).map(sorted), min_size=1, max_size=4))
    document = Document(text=text, page_starts=sorted({0, *data.draw(st.lists(offsets, max_size=4))}))
    cited = [Citation(document_id="d", page=1, start=a, end=b, quote=text[a:b], context="") for a, b in spans]

    def pieces(quote, part):
        with patch.object(reading, "PART_CHARS", 7):
            laid = reading.lay_out("d", document, cited, quote, part)
        return laid, [piece for _, some in laid.pages for piece in some]

    parts = range(1, pieces(None, None)[0].parts + 1)
    assert "".join(piece.text for part in parts for piece in pieces(None, part)[1]) == text
    for number, citation in enumerate(cited, 1):
        laid, found = pieces(number, None)
        marked = [piece for piece in found if number in piece.marks]
        assert "".join(piece.text for piece in marked) == citation.quote
        assert laid.anchor is marked[0]
