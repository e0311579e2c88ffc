"""What goes into reading a table and what comes out. The window imports this before pandas is loaded."""

from dataclasses import dataclass
from enum import StrEnum

from desktopml.engine.data.dataset import Dataset, Kind
from desktopml.engine.findings import Finding


TABLE_SUFFIXES = (
    "csv",
    "tsv",
    "tab",
    "txt",
    "dat",
    "gz",
    "xlsx",
    "xlsm",
    "xlsb",
    "xls",
    "ods",
    "sav",
    "zsav",
    "dta",
    "arff",
)
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
NO_HEADER = 0


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader."""

    sheet: str | None = None
    transpose: bool = False
    separator: str | None = None
    decimal: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    # The line or sheet row of the column names, from 1, or `NO_HEADER`.
    header_row: int | None = None
    # Names that the table lacks are ignored, so that the kinds of a training table can be laid over new rows.
    kinds: tuple[tuple[str, Kind], ...] = ()
    # Columns in which labels that differ only by case or accents stay apart.
    keep_apart: tuple[str, ...] = ()
    # Levels known from training. A cell that means one of them (1.0 for 1, SIM for Sim) takes its spelling.
    levels: tuple[tuple[str, tuple[str, ...]], ...] = ()


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    findings: tuple[Finding, ...]
    # The options with the reader's own choices filled in. What does not apply to the file stays None.
    options: ReadOptions
    sheets: tuple[str, ...] = ()
