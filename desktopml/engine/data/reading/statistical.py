"""SPSS and Stata files, with their value labels and their codes for missing."""

import io
import re
from typing import Any

from desktopml.engine.data.dataset import Kind
from desktopml.engine.data.reading.cells import CELLS_PER_STEP, CellCollector, Table, shortest
from desktopml.engine.data.reading.isolation import DAMAGED
from desktopml.engine.data.reading.journal import NO_ROWS, Journal, quoted
from desktopml.engine.data.reading.limits import MAX_CELLS, check_shape
from desktopml.engine.data.reading.workbooks import stored
from desktopml.text import UserError, first_few, msg

SPSS_STARTS = (b"$FL2", b"$FL3")
# Stata 13 and later, and then the release, byte order and file type with which earlier files begin.
_STATA_START = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def is_statistical(content: bytes) -> bool:
    return content.startswith(SPSS_STARTS) or bool(_STATA_START.match(content))


def read_statistical(content: bytes, journal: Journal) -> Table:
    # Only the process that reads such a file pays for this import.
    import pyreadstat

    read = pyreadstat.read_sav if content.startswith(SPSS_STARTS) else pyreadstat.read_dta
    settings: dict[str, Any] = {"output_format": "dict", "user_missing": True, "encoding": journal.options.encoding}
    _, about = read(io.BytesIO(content), metadataonly=True, **settings)
    width = max(1, about.number_columns)
    check_shape(about.number_rows or 0, width)
    columns, found = read(io.BytesIO(content), row_limit=0 if about.number_rows else MAX_CELLS // width + 1, **settings)
    if about.number_rows not in (None, found.number_rows):
        raise UserError(DAMAGED)
    if not found.number_rows:
        raise UserError(NO_ROWS)
    variables = [_Variable(name, list(cells), found) for name, cells in columns.items()]
    _tell(variables, journal)
    collector, step = CellCollector(found.number_rows), max(1, CELLS_PER_STEP // width)
    for start in range(0, found.number_rows, step):
        rows = list(zip(*(variable.cells[start : start + step] for variable in variables), strict=True))
        collector.add_stored(rows, range(start + 1, start + len(rows) + 1))
    declared = {place: Kind.CATEGORICAL for place, variable in enumerate(variables) if variable.labelled}
    sheet = collector.sheet()
    return Table(list(columns), sheet.cells, sheet.lines, declared=declared)


class _Variable:
    def __init__(self, name: str, cells: list[Any], about: Any) -> None:
        self.name = name
        self._ranges = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, ())]
        # Stata's .a to .z come as single letters.
        self._letters = set(about.missing_user_values.get(name, ()))
        labels = about.variable_value_labels.get(name, {})
        numeric = about.readstat_variable_types[name] != "string"
        labels = {
            code: label
            for code, label in labels.items()
            if not self._is_missing(code) and isinstance(code, str) != numeric
        }
        self.labelled = bool(labels)
        present = {cell for cell in cells if cell is not None and cell == cell}
        self.missing_codes = sorted(_code_text(cell) for cell in present if self._is_missing(cell))
        self.unlabelled = sorted(
            _code_text(cell)
            for cell in present
            if labels and cell not in labels and cell != "" and not self._is_missing(cell)
        )
        texts = list(labels.values())
        # Two codes under one label are still two answers.
        labels = {
            code: f"{label} ({_code_text(code)})" if texts.count(label) > 1 else label for code, label in labels.items()
        }
        meanings = {cell: "" if self._is_missing(cell) else labels.get(cell) or stored(cell) for cell in present}
        self.cells = [meanings.get(cell, "") for cell in cells]

    def _is_missing(self, cell: Any) -> bool:
        comparable = (
            (low, high) for low, high in self._ranges if isinstance(cell, str if isinstance(low, str) else int | float)
        )
        return cell in self._letters or any(low <= cell <= high for low, high in comparable)


def _code_text(code: Any) -> str:
    return shortest(code) if isinstance(code, float) else str(code)


def _tell(variables: list[_Variable], journal: Journal) -> None:
    if coded := [f"{each.name} ({', '.join(each.missing_codes[:5])})" for each in variables if each.missing_codes]:
        message = msg(
            "Codes that the file declares as missing were read as missing: {codes}.", codes=first_few(tuple(coded), 10)
        )
        journal.note("missing-spellings", message)
    if labelled := [each.name for each in variables if each.labelled]:
        journal.note(
            "value-labels", msg("Value labels stand in place of the codes in {names}.", names=quoted(labelled))
        )
    for variable in variables:
        if variable.unlabelled:
            message = msg(
                "In “{name}”, some codes have no label and were kept as labels of their own: {codes}.",
                name=variable.name,
                codes=quoted(variable.unlabelled),
            )
            journal.warn("codes-without-labels", message, variable.name)
