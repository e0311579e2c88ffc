"""How large a table may be."""

from desktopml.text import UserError, msg

MAX_BYTES = 1_000_000_000
MAX_CELLS = 100_000_000
MAX_COLUMNS = 1_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(
            msg(
                "The file holds more than {limit} MB once unpacked, which is the limit. Open a part of it.",
                limit=MAX_BYTES // 1_000_000,
            )
        )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise UserError(
            msg(
                "The table spans more than {limit} cells, which is the limit. Save only the rows and columns you need.",
                limit=MAX_CELLS,
            )
        )


def check_shape(rows: int, columns: int) -> None:
    check_cells(rows * columns)
    if columns > MAX_COLUMNS:
        raise UserError(
            msg(
                "The table has more than {limit} columns, which is the limit. Save only those you need.",
                limit=MAX_COLUMNS,
            )
        )
