"""Rows with more or fewer fields than the header. Their cells could land under the wrong names."""

import numpy as np

from desktopml.engine.arrays import Bools, Ints
from desktopml.engine.tables.reading.cells import CellGrid
from desktopml.engine.tables.reading.journal import Journal, line_ranges
from desktopml.engine.tables.reading.layout.header import FAMILIES, NUMBER, WORD, Survey
from desktopml.engine.tables.reading.options import RefusedAsRead
from desktopml.engine.tables.reading.spellings.lexicon import Lexicon
from desktopml.text import Message, msg, plural

# One or two short rows are damage; more are the habit of a program that drops empty cells at the end of a line.
FEWEST_HABITUAL = 3


def lacks_first_name(sheet: CellGrid, header: int, body: Ints, used: Bools, journal: Journal) -> bool:
    """R writes no name above its row names."""
    count = int(sheet.field_counts[header])
    if count >= len(used) or not used[count] or (sheet.field_counts[body] == count + 1).mean() < 0.9:
        return False
    forms = sheet.cells.forms[body, 0]
    labels = np.where(forms < 0, sheet.cells.values[body, 0], forms + 0.25)
    if not forms.all() or len(np.unique(labels)) < len(body):
        return False
    # Between commas, a decimal comma on every line gives one field too many as well.
    commas = journal.options.separator == ","
    quoted_names = journal.content.count(b'\n"') >= len(body)
    if commas and not quoted_names and (forms < 0).all() and not (np.diff(labels) == 1).all():
        return False
    tell = journal.warn if commas and not quoted_names else journal.note
    tell(
        "reading-row-names", msg("The header is one name short, so the first column was read as the names of the rows.")
    )
    return True


def check_field_counts(
    sheet: CellGrid, lexicon: Lexicon, survey: Survey, header: int | None, body: Ints, journal: Journal
) -> None:
    counts = sheet.field_counts[body]
    expected = survey.usual_count if header is None else int(sheet.field_counts[header])
    if (counts == expected).all():
        return
    forms = sheet.cells.forms
    named = expected if header is None else int(np.flatnonzero(forms[header])[-1]) + 1
    usual = int(np.bincount(counts).argmax())
    overfull = forms[body, expected:].any(axis=1) | ((counts > usual) & forms[body, named:].any(axis=1))
    short = counts < named
    odd = np.flatnonzero(counts != usual)
    shifted = np.zeros(len(body), bool)
    shifted[odd] = _out_of_place(sheet, lexicon, survey, body[odd])
    habitual = short.sum() >= FEWEST_HABITUAL and (counts[short] > 1).all()
    if (damaged := overfull | shifted | (short & (not habitual))).any():
        first = int(damaged.argmax())
        shown = expected if counts[first] != expected else usual
        raise RefusedAsRead(_refusal(int(sheet.lines[body[first]]), int(counts[first]), shown))
    if short.any():
        message = msg(
            "Lines {lines} have fewer fields than the header. The cells they lack at the end were read as missing.",
            lines=line_ranges(sheet.lines[body[short]].tolist()),
        )
        journal.warn("reading-short-rows", message)


def _out_of_place(sheet: CellGrid, lexicon: Lexicon, survey: Survey, rows: Ints) -> Bools:
    """Rows with a word in a column of numbers, or a number in a column of words."""
    families = FAMILIES[lexicon.sorts[sheet.cells.forms[rows][:, survey.columns]]]
    worded = (survey.families == WORD).sum(axis=0) > 4 * (survey.families == NUMBER).sum(axis=0)
    return np.asarray((survey.agreement(families)[1] > 0) | ((families == NUMBER) & worded).any(axis=1))


def _refusal(line: int, count: int, expected: int) -> Message:
    if count > expected:
        return msg(
            "Line {line:d} has {count} fields where the header has {expected}. A cell may hold the separator, such as "
            "a decimal comma, without quotation marks. Mend that line, or choose another separator.",
            line=line,
            count=count,
            expected=expected,
        )
    return plural(
        "Line {line:d} has {count} field where the header has {expected}. A cell is lacking or the file is cut short. "
        "Mend that line, or choose another separator.",
        "Line {line:d} has {count} fields where the header has {expected}. A cell is lacking or the file is cut short. "
        "Mend that line, or choose another separator.",
        count,
        line=line,
        expected=expected,
    )
