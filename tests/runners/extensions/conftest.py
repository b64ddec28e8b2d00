import json

import pytest

from runners.extensions.loader import load_extensions
from settings.environment import Settings


@pytest.fixture
def install(tmp_path):
    """Write an extensions file and the files beside it, and load them."""
    loaded = []

    def install(declared, files=None):
        for name, content in {"extensions.yaml": declared, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        loaded.extend(load_extensions(Settings(extensions_file=tmp_path / "extensions.yaml")))
        return tuple(loaded)

    yield install
    for extension in loaded:
        extension.close()
