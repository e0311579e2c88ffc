import numpy as np
import pytest

from desktopml.engine.tables.data.dataset import Kind
from tests.engine.tables.reading.helpers import last_column, read_column

OUTLINE = [f"{site}.{subject}" for site in (1, 2) for subject in range(1, 13)]
FEW = ["1.1", "1.10", "3.7", "12.20", "1.1"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("plot", OUTLINE * 2),
        ("plot", [code.replace(".", ",") for code in OUTLINE]),
        ("patient", FEW),
        ("sample id", [*FEW, "0.05"]),
        ("id", ["01", "1", "001", "-9"]),
        ("plot", ["01", "1", "2", "02"]),
        ("plot", ["12345678901234567891", "12345678901234567892"]),
    ],
)
def test_codes_stay_as_written(name, cells):
    assert last_column(read_column(cells, name))[1] == cells


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1.05, 1.25), (1.1, 1.99), (1.4, 2.1), (1, 6), (30, 45)])
def test_measurements_typed_with_and_without_a_last_zero_stay_numbers(low, high):
    random = np.random.default_rng(0)
    for count in (8, 30, 100, 1000) * 5:
        cells = [f"{value:.{random.integers(1, 3)}f}" for value in random.uniform(low, high, count)] + ["1.1", "1.10"]
        reading = read_column(cells, "creatinine")
        assert last_column(reading) == (Kind.NUMERIC, list(map(float, cells)))
        assert not reading.findings


def test_numbers_that_could_be_codes_remember_their_spelling():
    dataset = read_column([*FEW, ""], "plot").dataset
    assert dataset.kind("plot") is Kind.NUMERIC
    np.testing.assert_array_equal(dataset.as_codes("plot"), [0, 1, 2, 3, 0, np.nan])
    np.testing.assert_array_equal(dataset.take_rows(np.array([1, 4])).as_codes("plot"), [1, 0])


def test_a_category_keeps_codes_apart_and_doses_together():
    kinds = (("value", Kind.CATEGORICAL),)
    assert last_column(read_column(FEW, kinds=kinds))[1] == FEW
    assert last_column(read_column(["0.5", "0.50", "1.0", "1"], kinds=kinds))[1] == ["0.5", "0.5", "1", "1"]


def test_a_new_row_finds_its_own_code_among_those_of_training():
    options = {"kinds": (("value", Kind.CATEGORICAL),), "levels": (("value", ("1.1", "1.10", "1.2")),)}
    assert last_column(read_column(["1.10", "1.2"], **options))[1] == ["1.10", "1.2"]
