"""Opening a PDF in PDFium, which chart and form readers share."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from chartfleet.contracts.errors import BadInput

_LOCK = threading.Lock()  # PDFium crashes if two threads enter it.


@contextmanager
def open_pdf(content: bytes) -> Iterator[Any]:
    with _LOCK:
        try:
            pdf = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
                raise BadInput("encrypted PDF; save it without a password") from None
            raise BadInput("corrupt PDF") from None
        with closing(pdf):
            yield pdf
