"""Reads every cell as a number where it is one, in blocks, so that plain columns never need a look of their own."""

import numpy as np

from desktopml.engine.arrays import Bools, Floats
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.tables.reading.cells import THOUSANDS, CellTable, number_form
from desktopml.engine.tables.reading.columns.column import Column
from desktopml.engine.tables.reading.spellings.lexicon import Lexicon, Sort

# From this many columns of numbers on, they are taken as one kind of measurement, such as genes or pixels.
WIDE_TABLE = 100
# The codes that are paired with 1, and the rows that each of the two needs, lest a few small counts pass for classes.
PARTNERS_OF_ONE = {0: 1, 2: 3, -1: 3}


class Census:
    def __init__(self, table: CellTable, lexicon: Lexicon, tick: Tick) -> None:
        self.table, self.lexicon = table, lexicon
        width = len(table.names)
        # Typing works in place, since a second copy of the largest table would take 800 MB.
        self.values = table.cells.values
        # For each column, its cells of each `Sort`.
        self.counts = np.zeros((width, len(Sort)), np.int64)
        self.has_special = np.zeros(width, bool)
        # Columns of 0 and 1, of 1 and 2, or of -1 and 1.
        self.two_codes = np.zeros(width, bool)
        for block in table.cells.column_steps(tick):
            self._count(block)
        self.numbers = self.counts[:, : Sort.EMPTY].sum(axis=1)
        self.plain: Bools = ~self.has_special & ~self.counts[:, Sort.INFINITE :].any(axis=1) & (self.numbers > 0)

    def _count(self, block: slice) -> None:
        forms, values = self.table.cells.forms[:, block], self.values[:, block]
        sorts = self.lexicon.sorts.take(forms.T)
        for sort in range(int(sorts.min()), int(sorts.max()) + 1):
            self.counts[block, sort] = (sorts == sort).sum(axis=1, dtype=np.int32)
        if forms.max() >= 0:
            np.copyto(values, self.lexicon.values.take(forms.T).T, where=forms >= 0)
            self.has_special[block] = self.lexicon.is_special.take(forms.T).any(axis=1)
        numbers, ones = self.counts[block, : Sort.EMPTY].sum(axis=1), (values == 1).sum(axis=0)
        for code, fewest in PARTNERS_OF_ONE.items() if ones.any() else ():
            others = (values == code).sum(axis=0)
            self.two_codes[block] |= (ones + others == numbers) & (np.minimum(ones, others) >= fewest)

    def mark_thousands(self, doubtful: Sort, columns: Bools, tick: Tick) -> None:
        """Doubtful marks were read as decimal marks. In these columns they mark thousands."""
        affected = columns & (self.counts[:, doubtful] > 0)
        self.two_codes &= ~affected
        for block in self.table.cells.column_steps(tick):
            if affected[block].any():
                values, forms = self.values[:, block], self.table.cells.forms[:, block]
                grouped = (self.lexicon.sorts[forms] == doubtful) & affected[block]
                values[grouped] = np.round(values[grouped] * 1000)
                forms[grouped & (forms < 0)] = number_form(doubtful, THOUSANDS)

    def packed_values(self) -> Floats:
        """The values, column after column without gaps. It uses up the cells."""
        view, whole = self.values, self.values.base
        if not (isinstance(whole, np.ndarray) and whole.flags.fnc and view.strides == whole.strides):
            return np.asfortranarray(view)
        # Each column moves towards the start of the sheet's own memory, over the titles and names left behind.
        packed: Floats = whole.ravel(order="F")[: view.size].reshape(view.shape, order="F")
        for block in self.table.cells.column_steps(no_tick):
            packed[:, block] = view[:, block]
        return packed

    def column(self, position: int) -> Column:
        return Column(self.table, self.lexicon, position, self.values[:, position], self.counts[position])

    def missing_spellings(self, columns: Bools) -> list[str]:
        forms = self.table.cells.forms[:, columns & self.counts[:, Sort.MISSING : Sort.INFINITE].any(axis=1)]
        present = np.flatnonzero(np.bincount(forms[forms > 0]))
        spelled = np.isin(self.lexicon.sorts[present], (Sort.MISSING, Sort.MISSING_AMONG_NUMBERS))
        return [self.lexicon.texts[form] for form in present[spelled].tolist()]
