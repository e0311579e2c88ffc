from dataclasses import replace

import pytest
import xlsxwriter

from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.reading.options import ReadOptions, hidden_columns
from desktopml.engine.tables.reading.read import read_table
from desktopml.project.rereading import new_project, with_reading
from desktopml.text import UserError
from tests.engine.tables.reading.helpers import FIXTURES, columns, told
from tests.engine.tables.reading.test_formats import write_ods

SLIPS = FIXTURES / "slips"


def test_hidden_rows_are_read_and_told_and_a_hidden_column_is_ignored():
    reading = read_table(SLIPS / "hidden.xlsx")
    assert reading.dataset.row_count == 10
    assert "6–11" in told(reading, "hidden-rows")
    assert new_project("", reading, ()).spec.columns.ignore == ("secret",)


def test_hidden_parts_follow_the_sheet_the_layout_and_the_users_choice(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for name, hidden in (("one", "D:D"), ("two", "F:XFD")):
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([["gene", "a", None, "b"], ["g1", 1.5, None, 2], ["g2", 3.5, None, 7]], 2):
                sheet.write_row(row, 2, cells)
            sheet.set_column(hidden, options={"hidden": True})
            sheet.set_row(4, options={"hidden": True})
    one, two = (read_table(tmp_path / "t.xlsx", ReadOptions(sheet)) for sheet in ("one", "two"))
    assert (hidden_columns(one.findings), hidden_columns(two.findings)) == (("a",), ("b",))
    assert hidden_columns(read_table(tmp_path / "t.xlsx", ReadOptions(transpose=True)).findings) == ("g2",)
    project = new_project("", one, ())
    assert with_reading(project, two, (), False, no_tick).spec.columns.ignore == ("b",)
    chosen = replace(project, spec=replace(project.spec, columns=Columns()))
    assert with_reading(chosen, one, (), True, no_tick).spec.columns.ignore == ()


def test_opendocument_hides_and_counts_hours_too(tmp_path):
    def row(cells, more=""):
        return f"<table:table-row {more}>{''.join(f'<table:table-cell {cell}/>' for cell in cells)}</table:table-row>"

    def case(dose, stay):
        return (
            f'office:value-type="float" office:value="{dose}"',
            f'office:value-type="time" office:time-value="{stay}"',
        )

    names = row(f'office:value-type="string" office:string-value="{name}"' for name in ("dose", "stay"))
    body = row(case(1.5, "PT02H30M00S")) + row(case(4, "PT26H00M00S"), 'table:visibility="filter"')
    layout = '<table:table-column table:visibility="collapse"/><table:table-column/>'
    reading = read_table(write_ods(tmp_path / "t.ods", layout + names + body))
    assert columns(reading) == {"dose": [1.5, 4], "stay": [2.5, 26]}
    assert hidden_columns(reading.findings) == ("dose",)
    assert "Lines: 3." in told(reading, "hidden-rows")


def test_durations_are_hours_in_any_format_and_times_of_day_are_not(tmp_path):
    hours = [2, 24, 26.5, 1700]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["elapsed", "plain", "clock"])
        for place, (style, cells) in enumerate([("[h]:mm:ss", hours), ("h:mm", hours), ("h:mm", [8, 9, 9, 8])]):
            sheet.write_column(1, place, [cell / 24 for cell in cells], book.add_format({"num_format": style}))
    found = columns(read_table(tmp_path / "t.xlsx"))
    assert found["elapsed"] == found["plain"] == pytest.approx(hours)
    assert found["clock"][0] == "08:00:00"


def test_formulas_that_were_never_calculated_are_missing_but_true_zeros_stay(tmp_path):
    reading = read_table(SLIPS / "formula0.xlsx")
    assert columns(reading)["twice"] == [None] * 6
    assert "6 formulas were never calculated" in told(reading, "formulas-without-results")
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet, other = book.add_worksheet(), book.add_worksheet("only formulas")
        sheet.write_row(0, 0, ["typed", "known", "array"])
        for row in range(3):
            sheet.write(row + 1, 0, 0)
            sheet.write_formula(row + 1, 1, "=ROW()-2", None, row)
        sheet.write_array_formula("C2:C4", "{=B2:B4+1}")
        other.write_column(0, 0, ["sum", "=1+1", "=2+2"])
    assert columns(read_table(tmp_path / "t.xlsx")) == {"typed": [0] * 3, "known": [0, 1, 2], "array": [None] * 3}
    with pytest.raises(UserError, match="never calculated"):
        read_table(tmp_path / "t.xlsx", ReadOptions("only formulas"))


def test_long_codes_stored_as_numbers_are_reported_as_damaged(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", *(123456789012345000 + 1000 * row for row in range(3))])
        sheet.write_column(0, 1, ["card id", *(123456789012341 + row for row in range(3))])
    findings = read_table(tmp_path / "t.xlsx").findings
    assert [finding.subjects for finding in findings if finding.code == "damaged-numbers"] == [("id",)]
