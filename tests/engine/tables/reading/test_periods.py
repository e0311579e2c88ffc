"""Columns of months and of quarters."""

import pytest

from desktopml.engine.tables.data.dataset import Kind, iso_date
from desktopml.engine.tables.reading.spellings.dates import read_date
from tests.engine.tables.reading.helpers import last_column, read_column, told

MONTHS = [f"{year}-{month:02}" for year in (2010, 2011) for month in range(1, 13)]
APRILS = "2010-04|2010/04|2010M04|2010m4|04/2010|4/2010|04-2010|Apr 2010|April 2010|abr/2010|abr./2010|abril de 2010"
SECOND_QUARTERS = "2010Q2|2010-Q2|2010 q2|Q2 2010|Q2/2010|2Q2010|2T2010|2010T2|2º trimestre de 2010|2º tri/2010"


@pytest.mark.parametrize("spelling", [*APRILS.split("|"), "2010 Apr", *SECOND_QUARTERS.split("|")])
def test_a_period_is_read_as_its_first_day(spelling):
    years = [str(year) for year in range(2010, 2016)]
    reading = read_column([spelling.replace("2010", year) for year in years])
    assert last_column(reading) == (Kind.DATE, [f"{year}-04-01" for year in years])
    assert iso_date(read_date(spelling)) == "2010-04-01"


@pytest.mark.parametrize(
    "cells",
    [
        [f"2010-{number:02}" for number in range(1, 58)],
        [*MONTHS, "2010-13"],
        [f"{year}-01" for year in range(4010, 4030)],
        [f"{year}Q5" for year in range(2000, 2020)],
        [f"{year}-1" for year in range(2000, 2020)],
        [f"Marker {year}" for year in range(2000, 2020)],
    ],
)
def test_codes_stay_identifiers(cells):
    assert last_column(read_column(cells)) == (Kind.IDENTIFIER, cells)


def test_the_name_may_show_that_they_are_labels():
    assert last_column(read_column(MONTHS, "sample_id"))[0] is Kind.IDENTIFIER
    assert last_column(read_column(MONTHS * 3, "class"))[0] is Kind.CATEGORICAL


def test_a_few_repeated_months_stay_a_category_unless_dates_are_asked_for():
    cells = MONTHS[:12] * 3
    assert last_column(read_column(cells)) == (Kind.CATEGORICAL, cells)
    assert last_column(read_column(cells, kinds=(("value", Kind.DATE),))) == (Kind.DATE, [f"{x}-01" for x in cells])


def test_many_repeated_months_are_dates_and_the_user_is_told():
    reading = read_column([*MONTHS * 3, "NA"])
    assert last_column(reading) == (Kind.DATE, [*(f"{month}-01" for month in MONTHS * 3), None])
    assert "change its kind" in told(reading, "reading-dates")


def test_new_rows_keep_the_category_that_a_model_was_trained_on():
    reading = read_column(MONTHS, kinds=(("value", Kind.CATEGORICAL),), levels=(("value", tuple(MONTHS)),))
    assert last_column(reading) == (Kind.CATEGORICAL, MONTHS)
