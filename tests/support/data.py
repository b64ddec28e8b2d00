"""The public charts and forms that lie beside the project, where they do."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def shared(*parts):
    if not DATA.is_dir():
        pytest.skip("the public test data (../shared/data) is absent")
    return DATA.joinpath(*parts)
