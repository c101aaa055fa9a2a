import pytest

from noisescope.engine.tables import TableOptions, read_table
from noisescope.engine.tables.writing import Sheet, write_sheets


@pytest.mark.parametrize("long", ["abcdefg" * 6000, "😀" * 20_000], ids=["letters", "emoji"])
def test_a_text_too_long_for_a_cell_says_so_and_is_kept_whole(tmp_path, long):
    path, fits = tmp_path / "out.xlsx", "x" * 32_767
    write_sheets(path, {"Votes": Sheet(["n", "text"], [(1, long), (2, fits), (3, long)])})
    first, second, third = read_table(path, TableOptions("Votes", 1)).text("text")
    assert first.startswith(
        f"[Too long for a cell: see text 1 on the sheet “Long texts”] {long[:9]}"
    )
    assert (second, third) == (fits, first)
    assert "".join(read_table(path, TableOptions("Long texts", 1)).text("Content")) == long


def test_a_workbook_without_long_texts_has_no_sheet_for_them(tmp_path):
    write_sheets(tmp_path / "out.xlsx", {"Votes": Sheet(["n", "text"], [(1, "a")])})
    assert read_table(tmp_path / "out.xlsx").sheets == ("Votes",)


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_a_files_name_that_is_not_unicode_does_not_stop_an_export(tmp_path, name):
    write_sheets(tmp_path / name, {"Images": Sheet(["n", "file"], [(1, "caf\udce9.png")])})
    assert read_table(tmp_path / name).text("file").to_list() == ["caf?.png"]
