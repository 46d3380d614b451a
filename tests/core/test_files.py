import pytest

from dreamlabel.core.files import staged


def test_a_failed_write_keeps_the_old_file_and_leaves_no_folder(tmp_path):
    (tmp_path / "old.txt").write_text("old")
    for target in tmp_path / "old.txt", tmp_path / "new" / "deeper" / "file.txt":
        with pytest.raises(KeyboardInterrupt), staged(target) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.txt", "old")]
