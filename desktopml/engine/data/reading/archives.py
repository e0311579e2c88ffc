"""Looks into a zipped workbook before it is read, since a small one can unpack, or span, beyond all memory."""

import io
import re
import zipfile

from desktopml.engine.data.reading.limits import check_bytes, check_cells
from desktopml.text import UserError, msg

_CELL_COLUMN = re.compile(rb'c r="([A-Z]{1,3})\d+"[^>/]*>')
_CELL_ROW = re.compile(rb'c r="[A-Z]{1,3}(\d{1,10})"[^>/]*>')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_ODS_ROW = re.compile(rb"<table:table-row\b([^>]*)(?<!/)>(.*?)</table:table-row>", re.DOTALL)
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")


def inspect_archive(content: bytes) -> int:
    """Refuses what is too large or no workbook. Gives the number of formulas that were saved without a result."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if not any(name.lower() in _WORKBOOK_PARTS for name in names):
            raise UserError(
                msg("The file is an archive or a document, not a workbook. Unpack it, or save its table as CSV.")
            )
        if "content.xml" in names:
            _check_repeats(archive.read("content.xml"))
        sheets = (archive.read(name) for name in names if name.startswith("xl/worksheets/") and name.endswith(".xml"))
        return sum(map(_inspect_sheet, sheets))


def _inspect_sheet(xml: bytes) -> int:
    """One stray value in the far corner makes the library fill in all the cells up to it."""
    letters = max(set(_CELL_COLUMN.findall(xml)), key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    check_cells(width * max(map(int, set(_CELL_ROW.findall(xml))), default=0))
    return len(_UNCALCULATED.findall(xml)) if b"</f>" in xml else 0


def _check_repeats(xml: bytes) -> None:
    """OpenDocument writes a million equal rows as one."""
    cells = 0
    for row_attributes, row in _ODS_ROW.findall(xml):
        if b"-repeated" in row_attributes or b"-repeated" in row:
            filled = sum(_repeats(cell) for cell in _ODS_CELL.findall(row) if b"value-type" in cell)
            cells += filled * _repeats(row_attributes)
    check_cells(cells)


def _repeats(attributes: bytes) -> int:
    found = _ODS_REPEATS.search(attributes)
    return int(found[1]) if found else 1
