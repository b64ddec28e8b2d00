import os

import pytest

from chartfleet.contracts.errors import BadInput
from chartfleet.formats import limits
from chartfleet.formats.files import collect


def test_a_folder_is_walked_in_order_without_litter_loops_or_pipes(tmp_path):
    for name in ("b.txt", "a/z.txt", ".hidden-note", ".DS_Store", ".git/config", "~$draft.docx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    files = collect([tmp_path, tmp_path / "b.txt"])
    assert [each.content for each in files] == [b".hidden-note", b"a/z.txt", b"b.txt"]
    assert files[-1].name == str(tmp_path / "b.txt")


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.txt: No such file"):
        collect([tmp_path / "gone.txt"])


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(BadInput, match="huge: over the limit of 200,000,000 bytes"):
        collect([tmp_path])
