"""Letters set in a symbol font, as what they show. In Symbol, "50 mg" can show as "50 µg"."""

_PRIVATE = 0xF000  # Programs store such a letter as it is, or moved up by this much.
_SHOWN = {
    "symbol": dict(zip("abDgm\xa3\xad\xae\xaf\xb0\xb1\xb3\xb4\xb7", "αβΔγµ≤↑→↓°±≥×•", strict=True)),
    "wingdings": dict(zip("opqrx\xa7\xa8\xe0\xe1\xe2\xfb\xfc\xfd\xfe", "☐☐☐☐☒•☐→↑↓✗✓☒☒", strict=True)),
    "wingdings 2": dict(zip("OPQRST\xa3", "✗✓☒☒☒☒☐", strict=True)),
}
FONTS = tuple(_SHOWN)
_TABLES = {
    font: {base + ord(letter): shown for letter, shown in letters.items() for base in (0, _PRIVATE)}
    for font, letters in _SHOWN.items()
}
# Where the font is unknown: the codes that only one of them is commonly used for.
_ANY_FONT = {
    code: shown
    for table in _TABLES.values()
    for code, shown in table.items()
    if code > _PRIVATE and sum(code in other for other in _TABLES.values()) == 1
}


def as_shown(text: str, font: str = "") -> str:
    table = _TABLES.get(font.lower())
    return text if text.isascii() and not table else text.translate(table or _ANY_FONT)
