"""Cells that can mean two things are settled by evidence or asked about, and never guessed. All invented."""

import random

import pytest

from desktopml.engine.tables.reading.options import DateOrder, Limits, ReadOptions, Unsettled
from desktopml.engine.tables.reading.read import read_pasted
from desktopml.text import UserError
from tests.engine.tables.reading.helpers import columns, doubt_of, last_column, read, read_column, told

RATIOS = "0.435 1.212 2.871 0.903 1.557 2.004 0.318 1.776 2.349 0.661"


def table(cells, separator, beside="a"):
    return "\n".join([f"other{separator}value", *(f"{beside}{separator}{cell}" for cell in cells.split("|"))])


def last_cell(text, options):
    return last_column(read_pasted(text, options))[1][-1]


@pytest.mark.parametrize(
    ("cells", "separator", "beside", "value"),
    [
        ("2.350|1.108", ",", "a", 1.108),
        ("906.5|769.25|1.108", ",", "a", 1.108),
        ("0|999|1.108", ",", "0.5", 1.108),
        ("3|8|21|45|906|45.3|2.751|12.002|7.423|5.125|1.108", ",", "a", 1.108),
        ("2,350|1,108", ";", "a", 1.108),
        ("R$ 5,799|R$ 1,108", ";", "a", 1.108),
        ("2.350|1.108", ";", "0,5", 1108),
        ("906|769|1.108", ";", "a", 1108),
        ("1250|906|1.108", "\t", "a", 1108),
        ('906|769|"1,108"', ",", "a", 1108),
        ("R$ 2.350|R$ 1.108", "\t", "a", 1108),
        ("0.435|2.5|1.108", ";", "0,5", 1.108),
        (f"{RATIOS} 1,108".replace(" ", "|"), "\t", "a", 1.108),
    ],
)
def test_evidence_settles_a_mark(cells, separator, beside, value):
    assert last_cell(table(cells, separator, beside), ReadOptions()) == value


@pytest.mark.parametrize(
    ("cells", "separator", "beside"),
    [
        ("2.350|1.108", ";", "a"),
        ("2.350|1.108", "\t", "a"),
        ("2,350|1,108", "\t", "a"),
        ('"2,350"|"1,108"', ",", "a"),
        ("906|769|1.108", ",", "a"),
        ("906|769|1.108", ",", "0.5"),
        ("3|8|21|45|906|45.300|2.750|12.000|7.420|1.108", ",", "a"),
        ("1250|906|1,108", ";", "0,5"),
        ("906.0|769.0|1.108", ";", "0,5"),
        ("0,5|2,25|1.108", ";", "0,5"),
        ("2,350|1.108", "\t", "a"),
    ],
)
def test_without_evidence_the_user_is_asked_and_each_answer_gives_its_value(cells, separator, beside):
    text = table(cells, separator, beside)
    (question,) = doubt_of(text).draft.questions
    assert [last_cell(text, answer.added_to(ReadOptions())) for answer in question.answers[:2]] == [1.108, 1108]


def test_an_answer_about_one_column_leaves_the_others():
    text = "fee;ratio / 2.500;0,5 / 900;2,25 / 800;1.108"
    as_decimals = doubt_of(text).draft.questions[0].answers[0].added_to(ReadOptions())
    found = columns(read(text, column_decimals=as_decimals.column_decimals))
    assert found == {"fee": [2500, 900, 800], "ratio": [0.5, 2.25, 1.108]}


def test_whole_columns_of_each_mark_settle_nothing_for_a_third():
    assert doubt_of("a;b;c / 0,5;0.5;1.250 / 1,5;1.5;2.500").draft.questions[0].column == "c"


def test_a_column_with_its_own_mark_or_a_slip_is_never_wrong_by_a_thousand():
    generator, read_at_once = random.Random(0), 0
    for _ in range(400):
        usual, other = generator.sample([",.", ".,"], 2)
        whole = generator.random() < 0.5
        values = [generator.randint(200, 2500) if whole else generator.randint(200, 2500) / 1000 for _ in range(15)]
        odd = generator.choice([[], [0], range(0, 15, 2), range(15)])
        marks = [str.maketrans(",.", other if row in odd else usual) for row in range(15)]
        cells = [
            format(value, "," if whole else ".3f").translate(mark) for value, mark in zip(values, marks, strict=True)
        ]
        try:
            reading = read_pasted(table("|".join(cells), generator.choice(";\t"), f"7{usual[1]}5"))
        except Unsettled:
            continue
        assert last_column(reading)[1] == values, cells
        read_at_once += 1
    assert read_at_once > 200


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        ("03/03/2024|01/02/2024", ["2024-02-01", "2024-01-02"]),
        ("25/12/2024|12/25/2024|01/02/2024", ["2024-02-01", "2024-01-02"]),
        ("23/01/30|23/02/02|23/03/17|23/04/25|23/05/09", ["2009-05-23", "2023-05-09"]),
    ],
)
def test_dates_that_fit_two_orders_are_asked_about(cells, dates):
    text = table(cells, ",")
    (question,) = doubt_of(text).draft.questions
    assert [last_cell(text, answer.added_to(ReadOptions())) for answer in question.answers] == dates


def test_another_column_or_training_settles_the_order_of_dates():
    settled = read("a,b / 12/25/2024,01/02/2024 / 11/30/2024,03/04/2024")
    assert (last_column(settled)[1][0], settled.in_doubt) == ("2024-01-02", False)
    assert last_column(read_column(["01/02/2024"], likely_date_order=DateOrder.MONTH_FIRST))[1] == ["2024-01-02"]
    assert last_column(read_column(["03/03/2024"]))[1] == ["2024-03-03"]


def test_an_answer_about_dates_spares_the_columns_that_show_their_order():
    text = "a,b,c / 12/25/2024,25/12/2024,01/02/2024"
    assert doubt_of(text).draft.questions[0].column == "c"
    assert columns(read(text, date_order=DateOrder.DAY_FIRST)) == {
        "a": ["2024-12-25"],
        "b": ["2024-12-25"],
        "c": ["2024-02-01"],
    }


@pytest.mark.parametrize(
    ("limits", "values"), [(Limits.LIMIT, [0.5, 200]), (Limits.HALF, [0.25, 200]), (Limits.MISSING, [None, None])]
)
def test_a_limit_is_no_value_until_the_user_says_what_to_take(limits, values):
    text = table(f"<0.5 >200 {RATIOS}".replace(" ", "|"), ",")
    assert "“<0.5” on line 2" in str(doubt_of(text).message)
    reading = read(text, limits=limits)
    assert last_column(reading)[1][:3] == [*values, 0.435]
    assert "2 cells" in told(reading, "reading-limits")


@pytest.mark.parametrize("sign", ["<=", "≤", "＜"])
def test_every_sign_for_less_than_is_halved(sign):
    assert last_column(read_column([f"{sign}0.5", *RATIOS.split()], limits=Limits.HALF))[1][0] == 0.25


def test_a_bare_number_among_percentages_is_read_by_its_size_or_refused():
    assert last_column(read_column(["12%", "35%", "0.2"]))[1] == [0.12, 0.35, 0.2]
    assert last_column(read_column(["2.5%", "0.7%", "0.9"]))[1] == [2.5, 0.7, 0.9]
    with pytest.raises(UserError, match="on line 4 has no sign"):
        read_column(["45%", "0.7%", "0.4"])
