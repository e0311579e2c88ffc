"""One column's cells, with what the steps that type it all need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktopml.engine.arrays import Bools, Floats, Ints
from desktopml.engine.tables.reading.cells import CellTable, Forms
from desktopml.engine.tables.reading.journal import shortened
from desktopml.engine.tables.reading.spellings.lexicon import Lexicon, Sort
from desktopml.engine.tables.reading.spellings.numbers import WrittenNumber
from desktopml.text import Argument


@dataclass(frozen=True, eq=False)
class Column:
    table: CellTable
    lexicon: Lexicon
    position: int
    # The cells as numbers, NaN where they are none. Each step writes its result here.
    values: Floats
    # The count of cells of each `Sort`.
    census: Ints

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    @cached_property
    def forms(self) -> Forms:
        return np.ascontiguousarray(self.table.cells.forms[:, self.position])

    @cached_property
    def sorts(self) -> NDArray[np.uint8]:
        return self.lexicon.sorts.take(self.forms)

    @property
    def number_count(self) -> int:
        return int(self.census[: Sort.EMPTY].sum())

    @property
    def other_count(self) -> int:
        """Cells that are neither numbers nor missing."""
        return int(self.census[Sort.DATE :].sum())

    @property
    def shows_decimal_mark(self) -> bool:
        """Whether some number can be read with one of the marks only."""
        return bool(self.census[Sort.POINT] or self.census[Sort.COMMA])

    @cached_property
    def special(self) -> dict[int, WrittenNumber]:
        if not self.lexicon.special:
            return {}
        forms = np.unique(self.forms[self.lexicon.is_special.take(self.forms)])
        return {form: self.lexicon.special[form] for form in forms.tolist()}

    def rows_with(self, forms: list[int]) -> Bools:
        return np.isin(self.forms, forms) if forms else np.zeros(len(self.forms), bool)

    def example(self, rows: Bools) -> dict[str, Argument]:
        """The arguments with which a message points at the first of these rows."""
        row = int(rows.argmax())
        text = shortened(self.table.cells.text(row, self.position).strip())
        return {"name": self.name, "text": text, "line": self.table.line(row, self.position)}
