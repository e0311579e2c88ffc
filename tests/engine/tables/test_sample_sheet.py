import numpy as np
import pytest

from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.edits.sample_sheet import pasted_classes
from desktopml.text import UserError

IDS = [f"S{number}" for number in range(1, 7)]
CLASSES = ["wild type", "ko", "ko", "wild type", "wild type", "ko"]
TABLE = Dataset.from_columns({"sample": IDS, "gene": [5, 5, 7, 1, 0, 2]}, {"sample": Kind.IDENTIFIER})


def classes_of(text, table=TABLE, selected=(0,)):
    ((_, classes),) = pasted_classes(table, text, selected).columns
    return [classes.get(row) for row in range(table.row_count)]


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("header", [[], [("id", "genotype")], [("", "genotype")]])
@pytest.mark.parametrize("step", [1, -1])
def test_ids_are_matched_in_any_order_and_on_either_side(separator, header, step):
    for seed in range(5):
        lines = header + [(IDS[row], CLASSES[row]) for row in np.random.default_rng(seed).permutation(6)]
        text = "".join(separator.join(line[::step]) + "\r\n" for line in lines)
        assert classes_of(text, selected=(3,)) == CLASSES


def test_a_sheet_may_leave_samples_out_and_says_what_matched():
    text = "id\tarm\nS6\t1\nS2\t2\n"
    assert classes_of(text) == [None, "2", None, None, None, "1"]
    assert str(pasted_classes(TABLE, text, ()).account) == (
        "Matched 2 of 6 rows by “sample”. The first line (“id”) was skipped as a header."
    )


def test_ids_that_were_read_as_numbers_or_that_name_subjects_match_too():
    numbered = Dataset.from_columns({"Group": [3, 2003650, 1]})
    assert classes_of("1\ta\n3\tb\n2003650\tc", numbered) == ["b", "c", "a"]
    shuffled = Dataset.from_columns({"tube": [3, 1, 2]})
    assert classes_of("1\ta\n2\tb\n3\tc", shuffled) == ["c", "a", "b"]
    subjects = Dataset.from_columns({"mouse": ["m1", "m2", "m1", "m2"]})
    assert classes_of("m2\tko\nm1\twt", subjects) == ["wt", "ko", "wt", "ko"]


def test_each_column_of_a_wider_sheet_is_offered():
    columns = pasted_classes(TABLE, "dex\tline\nS2\tyes\tA\nS1\tno\tB\n", ()).columns
    assert columns == (("dex", {1: "yes", 0: "no"}), ("line", {1: "A", 0: "B"}))


def test_classes_alone_go_in_order():
    assert classes_of("\n".join(CLASSES)) == classes_of("\n".join(["genotype", *CLASSES, ""])) == CLASSES
    assert classes_of("a, b\n\na, b\n", selected=(3,)) == [None, None, None, "a, b", "", "a, b"]
    assert classes_of("a\nb", selected=(4, 1)) == [None, "a", None, None, "b", None]
    assert classes_of("wild type\n", selected=(0, 1)) == ["wild type"] * 2 + [None] * 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S1\ta\nS2\tb\nS1\tb", "more than once: S1"),
        ("S1\ta\nS9\tb\nS2\tb", "not in the table: S9"),
        ("S9\ta\nS1\tb\nS2\ta", "not in the table: S9"),
        ("S1\ta\n\tb\nS2\tb", "has no id"),
        ("".join(f"T{row}\ta\n" for row in range(6)), "None of the 2 pasted columns"),
        ("".join(f"T{row},a\n" for row in range(6)), "None of the 2 pasted columns"),
        ("S1\tS2\ta\nS2\tS1\tb", "more than one way"),
        ("\n".join(IDS), "ids alone"),
        ("a\nb\na\nb", r"classes \(4\) is not the number of rows to fill \(6\)"),
        ("a\nb\n" * 3 + "a", r"classes \(7\)"),
        ("dex\na\nb\na\nb\na", r"“dex”.* classes \(5\)"),
        (" \n", "no text"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        pasted_classes(TABLE, text, (0,))
