import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartfleet.contracts.errors import BadInput
from chartfleet.formats.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["98.6°F", "José’s “pain” – 50 µg", "MSH|^~\\&|||||é||"])
def test_text_is_the_same_in_each_encoding(text, encoding):
    assert decode(f"{text}\r\nend".encode(encoding)) == f"{text}\nend"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


def test_a_named_encoding_is_used_or_refused():
    assert decode("Боль".encode("cp1251"), "cp1251") == "Боль"
    with pytest.raises(BadInput, match="encoding 'ascii'"):
        decode(b"\xff", "ascii")


@pytest.mark.parametrize(
    "text", ["José", "Año", "Wait…", "Tylenol®", "É", "JOSÉ O’NEIL", "5 – 6", "Šimon", "Þór Ðan"]
)
def test_windows_1252_wins_however_little_there_is_to_go_by(text):
    assert decode(text.encode("cp1252")) == text


def test_damaged_utf8_is_refused_rather_than_misread():
    with pytest.raises(BadInput, match="name its encoding"):
        decode("98.6°F José".encode() + b"\xe9")
