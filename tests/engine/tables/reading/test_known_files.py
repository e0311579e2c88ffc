import json

import pytest

from desktopml.engine.tables.reading.options import ReadOptions
from desktopml.engine.tables.reading.read import read_table
from desktopml.text import UserError
from desktopml.views.reading import column_facts
from tests.engine.tables.reading.helpers import FIXTURES, columns, told

FILES = FIXTURES / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
MUST_TELL = {
    "03": {"reading-title": "Lines 1–2", "reading-notes": "Line 36"},
    "05": {"reading-sheet": "“Dados” was read. The workbook also has: “Leia-me”, “Dicionário”"},
    "07": {"missing-spellings": "idade (999)"},
    "11": {"labels-merged": "POSITIVO → Positivo"},
    "14": {"missing-spellings": "“s/ inf”"},
    "16": {"columns-renamed": "peso → peso (2)"},
    "17": {"units-removed": "“R$” was removed"},
    "18": {"damaged-numbers": "“latitude” looks damaged"},
}


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if case["outcome"] == "read"])
def test_a_known_file_reads_as_expected_and_without_doubt(name):
    case = EXPECTED[name]
    reading = read_table(FILES / name, ReadOptions(transpose=case.get("transposed", False)))
    dataset = reading.dataset
    assert dataset.values.shape == (case["rows"], case["columns"])
    assert not reading.in_doubt
    levels = {case["target"]: case["class_counts"], **case.get("levels", {})}
    for position, (column, cells) in enumerate(zip(case["column_names"], columns(reading).values(), strict=True)):
        facts = column_facts(dataset, position)
        assert facts["name"] == column or column in case["free_names"]
        if facts["kind"] in case.get("also_right_kinds", {}).get(column, ()):
            continue
        assert (facts["kind"], facts["missing"]) == (case["kinds"][column], case["missing"][column])
        if column in case["sums"]:
            assert facts["sum"] == pytest.approx(case["sums"][column], rel=1e-9, abs=1e-9)
        if levels.get(column):
            assert facts["levels"] == levels[column]
        for key in ("dates", "identifiers"):
            if known := case.get(key, {}).get(column):
                assert {fact: (facts | {"first": cells[0]})[fact] for fact in known} == known
        typed = case.get("cells", {}).get(column, [])
        assert cells[: len(typed)] == typed
    for code, words in MUST_TELL.get(name[:2], {}).items():
        assert words in told(reading, code)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("25_ragged_row.csv", "Line 13 has 4 fields where the header has 3"), ("26_header_only.csv", "no data rows")],
)
def test_a_known_bad_file_is_refused_with_its_cause(name, cause):
    with pytest.raises(UserError, match=cause):
        read_table(FILES / name)


@pytest.mark.parametrize("name", ["01_brazil_excel.csv", "03_title_rows.csv", "09_r_write_table.txt"])
def test_the_resolved_options_read_the_same_table(name):
    first = read_table(FILES / name)
    again = read_table(FILES / name, first.options)
    assert again.dataset.fingerprint == first.dataset.fingerprint
    assert first.dataset.values.flags.f_contiguous


def test_genes_in_rows_are_offered_for_transposing():
    reading = read_table(FILES / "10_genes_in_rows.tsv")
    assert reading.in_doubt
    assert "transpose" in told(reading, "genes-in-rows")
