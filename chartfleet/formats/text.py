"""Bytes as text."""

import codecs
import re

from chartfleet.contracts.errors import BadInput

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What nobody writes in Windows-1252: its unused bytes, ÒquotesÓ, a Ð dash, donÕt and cafŽ.
_MAC_ROMAN = re.compile(
    rb"[\x81\x8d\x8f\x90\x9d]|\xd2[^\xd2\xd3]{0,300}[a-z.!?]\xd3| [\xd0\xd1] |[a-z][\xd5\x8e]"
)
# Nor Ã© and â€™, which are damaged UTF-8, or Ïàöèåíò, which is another alphabet.
_NEITHER = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80|[\xc0-\xd6\xd8-\xf6\xf8-\xff]{5}")


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text of a file, with no byte-order mark and with `\\n` ending its lines."""
    encoding = encoding or _encoding(content)
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError):
        raise BadInput(f"not text in the encoding {encoding!r}") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(content: bytes) -> str:
    """A fixed order of preference. Statistical detection is a coin toss on a note with one accent."""
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    try:
        content.decode()
    except UnicodeError:
        if content.startswith(codecs.BOM_UTF8) or _NEITHER.search(content):
            raise BadInput("not text in one known encoding; save it as UTF-8, or name its encoding") from None
        return "mac-roman" if _MAC_ROMAN.search(content) else "cp1252"
    return "utf-8"
