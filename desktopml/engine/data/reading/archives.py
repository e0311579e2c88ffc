"""Looks into a zipped workbook before it is read, since a small one can unpack, or span, beyond all memory."""

import io
import re
import struct
import zipfile
from typing import TypeAlias
from xml.etree import ElementTree

from desktopml.engine.data.reading.limits import check_bytes, check_cells
from desktopml.text import UserError, msg

_CELL_COLUMN = re.compile(rb'c r="([A-Z]{1,3})\d+"[^>/]*>')
_CELL_ROW = re.compile(rb'c r="[A-Z]{1,3}(\d{1,10})"[^>/]*>')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_ODS_ROW = re.compile(rb"<table:table-row\b([^>]*)(?<!/)>(.*?)</table:table-row>", re.DOTALL)
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
# The record near the start of an xlsb sheet that gives its first and last row, and its first and last column.
_XLSB_SPAN, XLSB_START = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL), 1000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# The first and the last cell, each as a row and a column from 0.
CellRange: TypeAlias = tuple[tuple[int, int], tuple[int, int]]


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
        sheets = [name for name in names if name.startswith("xl/worksheets/")]
        for name in sheets:
            if name.endswith(".bin") and (span := _XLSB_SPAN.search(archive.open(name).read(XLSB_START))):
                top, bottom, left, right = struct.unpack("<4I", span[1])
                check_cells((bottom - top + 1) * (right - left + 1))
        return sum(_inspect_sheet(archive.read(name)) for name in sheets if name.endswith(".xml"))


def ods_merged_ranges(content: bytes, sheet_name: str) -> list[CellRange]:
    """The library gives these for Excel's formats only."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    ranges: list[CellRange] = []
    top = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)) if b"-spanned" in xml else ():
        if element.tag == f"{_TABLE}table-row":
            left = 0
            for cell in element:
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    ranges.append(((top, left), (top + down - 1, left + across - 1)))
                left += _count(cell, "columns-repeated")
            top += _count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet_name:
                return ranges
            ranges, top = [], 0
    return []


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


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
