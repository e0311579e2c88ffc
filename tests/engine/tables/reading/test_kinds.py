import pytest

from desktopml.engine.tables.data.dataset import Kind
from desktopml.text import UserError
from tests.engine.tables.reading.helpers import columns, last_column, read, read_column, told

MEASURES = ["12.5", "7.25", "30.1", "18.0", "9.75", "22.4", "15.5", "11.2"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.250|0,435|120", [1250, 0.435, 120]),
        ("1,250|0.435|120", [1250, 0.435, 120]),
        ("1.250|0.435|12", [1.25, 0.435, 12]),
        ("1.234.567,5|1.005|7", [1234567.5, 1005, 7]),
        ("1 234,5|1\u00a0000|1'200", [1234.5, 1000, 1200]),
        ("12,34,567|1,000|5", [1234567, 1000, 5]),
        ("−1.5|(2.5)|3.5-|+4|.5|6.", [-1.5, -2.5, -3.5, 4, 0.5, 6]),
        ("$1,200|-$3.50|($4.25)|$ -5", [1200, -3.5, -4.25, -5]),
        ("12,5 €|1.000 €|90 €", [12.5, 1000, 90]),
        ("9,5%|10 %|0%", [9.5, 10, 0]),
        ("70 kg|82.5kg|64 kg", [70, 82.5, 64]),
        ("1 year|2 years|10 years", [1, 2, 10]),
        ("1e-05|2,5E+03|1e5", [1e-5, 2500, 1e5]),
        ("１２|３.５|4", [12, 3.5, 4]),
        ("5|None|unknown|#N/A|-|7", [5, None, None, None, None, 7]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert last_column(read_column(cells.split("|"))) == (Kind.NUMERIC, values)


def test_one_column_settles_the_mark_for_another():
    assert columns(read("a;b / 1.250;0,5 / 2.500;1,25"))["a"] == [1250, 2500]
    assert columns(read("a;b / 1.250;0.5 / 2.500;1.25"))["a"] == [1.25, 2.5]


@pytest.mark.parametrize(
    ("cell", "value", "code"),
    [
        ("12..5", None, "reading-stray-cells"),
        ("see notes", None, "reading-stray-cells"),
        ("1500 g", None, "reading-stray-cells"),
        ("2023-05-01", None, "reading-stray-cells"),
        ("-Inf", None, "infinite-values"),
        ("1e+999", None, "infinite-values"),
        ("3,5", 3.5, "reading-decimal-mixed"),
    ],
)
def test_one_odd_cell_leaves_a_column_numeric_and_is_told(cell, value, code):
    reading = read_column([*MEASURES[:4], cell, *MEASURES[4:]])
    kind, cells = last_column(reading)
    assert (kind, cells[3:6]) == (Kind.NUMERIC, [18, value, 9.75])
    assert f"“{cell}” on line 6" in told(reading, code)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("stage", "1 2 3 4a 1 2 3 4b 1 2", Kind.CATEGORICAL),
        ("children", "0 1 2 >2 0 1 2 >2 0 1", Kind.CATEGORICAL),
        ("ill", "0 1 1.0 0 NA 1", Kind.CATEGORICAL),
        ("count", "0 1 2 0 1 2", Kind.NUMERIC),
        ("platelets", "378718 280664 161284 281153 199000 240100", Kind.NUMERIC),
        ("lipid", "378 280 161 281 199 240", Kind.NUMERIC),
        ("idade", "31 45 52 28 60 33", Kind.NUMERIC),
        ("n", "31 45 52 28 60 33", Kind.NUMERIC),
        ("index", "0.5 0.25 0.75 0.1 0.2 0.3", Kind.NUMERIC),
        ("PatientID", "378 280 161 281 199 240", Kind.IDENTIFIER),
        ("Nº do paciente", "378 280 161 281 199 240", Kind.IDENTIFIER),
        ("subject_id", "1 1 2 2 3 3 4 4 5 5 6 6", Kind.IDENTIFIER),
        ("site_id", "1 2 3 1 2 3 1 2 3", Kind.CATEGORICAL),
        ("COD", "378 280 161 281 199 240", Kind.NUMERIC),
        ("patient", "P1 P2 P3 P4 P5 P6 P1 P2 P3 P4 P5 P6", Kind.IDENTIFIER),
        ("patient", "0 1 0 1 1 0", Kind.CATEGORICAL),
        ("income", "45031 45100 44000", Kind.NUMERIC),
        ("class", "1 2 3 1 2 3", Kind.CATEGORICAL),
        ("y", "-1 1 -1 1 1 -1", Kind.CATEGORICAL),
        ("y", "1 2 3 1 2 3", Kind.NUMERIC),
        ("drugs", "None 1 2 None 3 1", Kind.CATEGORICAL),
        ("time", "0h 24h 0h 24h 0h 24h", Kind.CATEGORICAL),
        ("card", "700012345678901 700012345678955 810012345678907", Kind.IDENTIFIER),
        ("gdp", "700012000000 310012000000 810013000000", Kind.NUMERIC),
        ("zip", "10001 94110 10001 60601 94110 60601", Kind.CATEGORICAL),
        ("well", "1E1 1E2 2E1 2E2 3E1 3E2", Kind.IDENTIFIER),
        ("ref", "007 012 130 045 099 100", Kind.IDENTIFIER),
        ("ref", "123.456.789-01 223.456.789-02 323.456.789-03 423.456.789-04 523.456.789-05", Kind.IDENTIFIER),
        ("version", "1.2.10 1.2.11 1.2.10 1.2.11", Kind.CATEGORICAL),
        ("latitude", "-23.543.138 -235.502.391 0.0", Kind.TEXT),
        ("latitude", "-23.543138 -999 -23.6", Kind.NUMERIC),
        ("gram", "+ - + - + -", Kind.CATEGORICAL),
        ("drug", "None None None None", Kind.CATEGORICAL),
    ],
)
def test_kind_follows_name_and_content(name, cells, kind):
    assert last_column(read_column(cells.split(), name))[0] is kind


def test_in_a_wide_table_genes_stay_numeric_whatever_their_name_or_counts():
    names = ["class", *(f"g{gene}" for gene in range(60)), "ID", *(f"h{gene}" for gene in range(60))]
    rows = [[row % 2, *[row % 2] * 20, *[row + 2] * 101] for row in range(6)]
    dataset = read("\n".join(",".join(map(str, row)) for row in [names, *rows])).dataset
    assert dataset.kinds == (Kind.CATEGORICAL, *[Kind.NUMERIC] * 121)


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        ("04/07/2022|23/12/2023", ["2022-07-04", "2023-12-23"]),
        ("9999-12-31 23:59:59.999|2020-01-01", ["9999-12-31 23:59:59", "2020-01-01"]),
        ("4/7/22|12/23/99", ["2022-04-07", "1999-12-23"]),
        ("04.07.2022 14:30|23.12.2023 00:00", ["2022-07-04 14:30:00", "2023-12-23"]),
        ("7/4/2022 12:05 AM|7/24/2022 1:05:09 PM", ["2022-07-04 00:05:00", "2022-07-24 13:05:09"]),
        ("2022-07-04T23:30:00-03:00|2022/7/5", ["2022-07-05 02:30:00", "2022-07-05"]),
        ("4-Jul-22|5 de março de 2023|Feb 3, 2021|01dez2020", ["2022-07-04", "2023-03-05", "2021-02-03", "2020-12-01"]),
    ],
)
def test_dates_in_either_order(cells, dates):
    reading = read_column(cells.split("|"))
    assert last_column(reading) == (Kind.DATE, dates)
    assert not reading.in_doubt


@pytest.mark.parametrize("cells", [["20230415", "19991231"], ["45031", "36525"]])
def test_numbers_in_a_column_named_as_a_date(cells):
    assert last_column(read_column(cells, "visit date")) == (Kind.DATE, ["2023-04-15", "1999-12-31"])


def test_a_stray_word_among_zeros_and_ones_is_no_third_class():
    reading = read_column(["0", "1", "oops", "1", "0", "1"])
    assert last_column(reading) == (Kind.CATEGORICAL, ["0", "1", None, "1", "0", "1"])
    assert reading.in_doubt


def test_codes_that_a_spreadsheet_rounded_are_told():
    assert "line 2" in told(read_column(["7.89123E+12", "7.89124E+12"], "barcode"), "damaged-numbers")


def test_a_date_that_does_not_exist_is_told():
    assert "31/02/2024" in told(read_column(["13/01/2024", "31/02/2024", "14/03/2024"]), "reading-stray-cells")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("Sim|sim|Sim|SIM|Não|Na\u0303o|Não ", ("Não", "Sim")),
        ("low  risk|low risk|low risk|high|high", ("high", "low risk")),
        ("M|m|F|f|M|F|m|f|M|F", ("F", "M")),
        ("A|A|A|A|a|B|B|B", ("A", "B")),
        ("A|a|A|a|A|a", ("A", "a")),
        ("AaBb|AABB|aabb|AaBb|AABB|aabb", ("AABB", "AaBb", "aabb")),
        ("XAXa|XAXA|XAXa|XAXA|XAY|XAY", ("XAXA", "XAXa", "XAY")),
        ("Sim|sIM|sIM|Sim|Ｓｉｍ|Não|Não", ("Não", "Sim")),
        ("avô|avó|avô|avó", ("avó", "avô")),
        ("10|9|x|y|10|9|x|y", ("9", "10", "x", "y")),
    ],
)
def test_spellings_merge_unless_they_may_carry_meaning(cells, levels):
    assert read_column(cells.split("|")).dataset.levels["value"] == levels


def test_a_merge_can_be_undone():
    reading = read_column(["Yes", "yes", "Yes", "No", "No", "No"], keep_apart=("value",))
    assert (reading.dataset.levels["value"], reading.merged_columns) == (("No", "Yes", "yes"), ("value",))


def test_na_among_labels_is_missing_only_where_numbers_use_it_too():
    assert columns(read("x,place / 1.5,NA / 2,EU / 3,EU / 4,EU"))["place"][0] == "NA"
    assert columns(read("x,place / 1.5,NA / NA,EU / 3,EU / 4,EU"))["place"][0] is None
    assert columns(read("x,drug / 1.5,None / None,a / 3,a / 4,a"))["drug"][0] == "None"


def test_forced_kinds_and_known_levels_hold_on_a_single_row():
    levels = {"ill": ("0", "1"), "dose": ("0.5", "1.0"), "town": ("Belém", "NA"), "ok": ("Sim",), "zip": ("01001",)}
    kinds = (*((name, Kind.CATEGORICAL) for name in levels), ("id", Kind.NUMERIC), ("absent", Kind.DATE))
    reading = read("ill;dose;town;ok;zip;id / 1,0;1;NA;SIM;1001;007", kinds=kinds, levels=tuple(levels.items()))
    assert columns(reading) == {
        "ill": ["1"],
        "dose": ["1.0"],
        "town": ["NA"],
        "ok": ["Sim"],
        "zip": ["01001"],
        "id": [7],
    }


def test_a_single_new_row_with_a_gap_or_only_labels_keeps_its_place():
    assert columns(read("age,town / ,Natal", kinds=(("age", Kind.NUMERIC),))) == {"age": [None], "town": ["Natal"]}


@pytest.mark.parametrize("kind", [Kind.NUMERIC, Kind.DATE])
def test_a_kind_that_no_cell_fits_is_refused(kind):
    with pytest.raises(UserError, match="line 2 has “yes”"):
        read_column(["yes", "no"], kinds=(("value", kind),))


def test_numbers_made_labels_stay_as_typed():
    reading = read_column(["1.10", "1.1", "250.00"], kinds=(("value", Kind.IDENTIFIER),))
    assert last_column(reading)[1] == ["1.10", "1.1", "250.00"]


def test_messages_and_labels_quote_numbers_as_typed():
    assert last_column(read("x;ref / 0,5;1.250 / 1,5;a / 2,5;b", kinds=(("ref", Kind.TEXT),)))[1] == ["1.250", "a", "b"]
    assert "“45031”" in told(read_column(["2023-01-01", "45031", "2023-01-03"]), "reading-stray-cells")


def test_a_fault_in_many_columns_is_told_briefly():
    rows = [[f"c{column}" for column in range(40)], *([value] * 40 for value in [*MEASURES, "Inf"])]
    reading = read("\n".join(map(",".join, rows)))
    assert len(reading.findings) == 6
    assert "35 more columns" in told(reading, "infinite-values")
