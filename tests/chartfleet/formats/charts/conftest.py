import sys

import pytest

from chartfleet.formats.charts import ocr


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.setattr(ocr, "engine", ocr.engine.__wrapped__)
