"""New rows that were exported from SPSS or Stata, read by the codebook of the training table."""

import numpy as np

from desktopml.engine.tables.data.dataset import Codebook, Kind
from desktopml.engine.tables.reading.cells import STORED, CellTable
from desktopml.engine.tables.reading.columns.labels import known_count, trained_spellings
from desktopml.engine.tables.reading.journal import Journal, quoted
from desktopml.engine.tables.reading.spellings.lexicon import Lexicon, cleaned
from desktopml.engine.tables.reading.spellings.numbers import read_number
from desktopml.text import msg


def decode_numbers(table: CellTable, lexicon: Lexicon, journal: Journal) -> None:
    """Empties the cells that hold a code for missing. Among measurements, turns a label back into its number."""
    codebooks, kinds, emptied = dict(journal.options.codebooks), dict(journal.options.kinds), []
    for position, name in enumerate(table.names):
        if name not in codebooks or position in table.codebooks:
            continue
        forms, values = table.cells.forms[:, position], table.cells.values[:, position]
        numbers, missing = lexicon.numbers(table.cells, (slice(None), position)), np.zeros(len(forms), bool)
        for low, high in codebooks[name].missing:
            missing |= (low <= numbers) & (numbers <= high)
        if missing.any():
            forms[missing] = 0
            emptied.append(name)
        if kinds.get(name) is Kind.NUMERIC:
            codes = {cleaned(label): code for code, label in codebooks[name].labels}
            for form in np.unique(forms[forms > 0]).tolist():
                if (code := codes.get(lexicon.texts[form])) and (number := read_number(code, False)) is not None:
                    values[forms == form], forms[forms == form] = number, STORED
    if emptied:
        message = msg(
            "Codes that the training file declares as missing were read as missing in {names}.", names=quoted(emptied)
        )
        journal.warn("missing-spellings", message)


def trained_labels(spellings: list[str], known: tuple[str, ...], codebook: Codebook) -> list[str]:
    """Each spelling as training had it. Where labels are numbers too, the reading that fits more of them wins."""
    as_labels = trained_spellings(spellings, known)
    if not (labels := {code: cleaned(label) for code, label in codebook.labels}):
        return as_labels
    codes = trained_spellings(spellings, tuple(labels))
    as_codes = [labels.get(code, label) for code, label in zip(codes, as_labels, strict=True)]
    meant = (*known, *labels.values())
    return as_codes if known_count(as_codes, meant) > known_count(as_labels, meant) else as_labels
