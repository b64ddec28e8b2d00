"""Small fillable PDFs, laid out as other authoring tools lay them out."""

import io

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    PdfObject,
    TextStringObject,
)

RADIO, MULTILINE, COMBO, MULTI_SELECT, COMB = 1 << 15, 1 << 12, 1 << 17, 1 << 21, 1 << 24


def pdf_object(value):
    match value:
        case PdfObject():
            return value
        case dict():
            return DictionaryObject({NameObject(f"/{key}"): pdf_object(each) for key, each in value.items()})
        case list() | tuple():
            return ArrayObject(map(pdf_object, value))
        case int():
            return NumberObject(value)
        case float():
            return FloatObject(value)
    return NameObject(value) if value.startswith("/") else TextStringObject(value)


class Sheet:
    def __init__(self):
        self.writer = PdfWriter()
        self.page = self.writer.add_blank_page(612, 792)
        self.printed, self.annotations, self.fields = [], [], []

    def print(self, x, y, text, size=10):
        self.printed.append(f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET")
        return self

    def box(self, name, x, y, width=200, height=16, **entries):
        self.fields.append(self._widget(x, y, width, height, **{"FT": "/Tx", "T": name, **entries}))
        return self

    def buttons(self, name, places, **entries):
        """`places` holds each button's x, y and on-state."""
        parent = self._add({"FT": "/Btn", "T": name, **entries})
        kids = [
            self._widget(
                x, y, 10, 10, Parent=parent, AP={"N": {state: self._stream(""), "Off": self._stream("")}}
            )
            for x, y, state in places
        ]
        parent.get_object()[NameObject("/Kids")] = ArrayObject(kids)
        self.fields.append(parent)
        return self

    def save(self, password=None, turned=False, **acroform):
        font = {
            "Type": "/Font",
            "Subtype": "/Type1",
            "BaseFont": "/Helvetica",
            "Encoding": "/WinAnsiEncoding",
        }
        printed = "\n".join(self.printed)
        page = {"Resources": {"Font": {"F": font}}, "Annots": self.annotations}
        if turned:  # Stored on its side, and rotated upright for display.
            printed = f"0 1 -1 0 792 0 cm {printed}"
            page |= {"Rotate": 90, "MediaBox": [0, 0, 792, 612]}
            for widget in (each.get_object() for each in self.annotations):
                x0, y0, x1, y1 = widget["/Rect"]
                widget.update(pdf_object({"Rect": [792 - y1, x0, 792 - y0, x1], "MK": {"R": 90}}))
        self.page.update(pdf_object(page | {"Contents": self._stream(printed)}))
        self.writer.root_object.update(pdf_object({"AcroForm": {"Fields": self.fields, **acroform}}))
        if password is not None:
            self.writer.encrypt(password, "owner")
        out = io.BytesIO()
        self.writer.write(out)
        return out.getvalue()

    def _widget(self, x, y, width, height, **entries):
        look = {"Type": "/Annot", "Subtype": "/Widget", "F": 4, "MK": {"BC": [0]}}
        self.annotations.append(self._add(look | {"Rect": [x, y, x + width, y + height], **entries}))
        return self.annotations[-1]

    def _stream(self, operators):
        stream = DecodedStreamObject()
        stream.set_data(operators.encode())
        stream.update(pdf_object({"Subtype": "/Form", "BBox": [0, 0, 10, 10]}))
        return self.writer._add_object(stream)

    def _add(self, entries):
        return self.writer._add_object(pdf_object(entries))


def referral(**saving):
    """Labels to the left, no tooltips, meaningless names, and one of each kind of field."""
    sheet = Sheet().print(50, 750, "Home care referral", 16)
    sheet.print(50, 720, "Patient", 13).print(50, 700, "Full name:").box("Text1", 150, 696, V="Old Patient")
    sheet.print(50, 675, "Date of birth (DD.MM.YYYY)").box("Text2", 200, 671, 90)
    sheet.print(50, 650, "Walking aid?").print(164, 650, "Cane").print(224, 650, "Walker").print(
        294, 650, "None"
    )
    sheet.buttons("Check Box3", [(150, 648, "1"), (210, 648, "2"), (280, 648, "3")], V="/3")
    sheet.print(50, 625, "Lives alone?").print(150, 625, "Yes").print(200, 625, "No")
    sheet.buttons("Group4", [(170, 623, "Choice1"), (216, 623, "Choice2")], Ff=RADIO)
    sheet.print(64, 600, "Uses oxygen at home").buttons("Check Box5", [(50, 598, "Yes")])
    sheet.print(50, 575, "State:").box(
        "Dropdown6", 150, 571, FT="/Ch", Ff=COMBO, Opt=[" ", ["OH", "Ohio"], ["UT", "Utah"]]
    )
    sheet.print(50, 550, "Services:").box(
        "List7", 150, 546, FT="/Ch", Ff=MULTI_SELECT, Opt=["PT", "OT", "Nursing"]
    )
    sheet.print(50, 520, "Reason for referral").box("Text8", 50, 455, 300, 60, Ff=MULTILINE)
    sheet.print(50, 430, "ZIP:").box("Text9", 150, 426, 80, Ff=COMB, MaxLen=5)
    sheet.print(50, 390, "Caregiver", 13).print(50, 370, "Full name:").box("Text10", 150, 366)
    sheet.box("Text11", 50, 300).print(50, 290, "Physician signature", 8)
    sheet.box("Signature1", 300, 300, FT="/Sig").box("Reset", 300, 100, FT="/Btn", Ff=1 << 16)
    return sheet.save(**saving)
