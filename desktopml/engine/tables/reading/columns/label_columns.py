"""Turns a column into levels and their codes."""

from collections import Counter

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.progress import Tick
from desktopml.engine.tables.data.chunked import mapped, ordered_levels
from desktopml.engine.tables.data.dataset import shortest
from desktopml.engine.tables.reading.cells import spelled
from desktopml.engine.tables.reading.columns.column import Column
from desktopml.engine.tables.reading.columns.labels import (
    LABELS_CHECKED,
    case_carries_meaning,
    near_twins,
    spelling_groups,
)
from desktopml.engine.tables.reading.journal import Journal, quoted, shortened
from desktopml.engine.tables.reading.options import LABELS_MERGED
from desktopml.engine.tables.reading.spellings import missing
from desktopml.engine.tables.reading.spellings.lexicon import Sort
from desktopml.text import first_few, msg


class Labels:
    """Each row's place in `spellings`, where an empty spelling is a missing cell. Spellings may repeat."""

    def __init__(self, spellings: list[str], places: Ints, tick: Tick) -> None:
        self.places, self._tick = places, tick
        self.set_spellings(spellings)

    def set_spellings(self, spellings: list[str]) -> None:
        self.spellings = spellings
        self.levels, codes = ordered_levels(spellings, self._tick)
        # Each row's place in `levels`.
        self.codes: Floats = codes[self.places]

    def respell(self, changes: dict[str, str]) -> None:
        if changes:
            self.set_spellings([changes.get(spelling, spelling) for spelling in self.spellings])

    def present_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.codes)))

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes[~np.isnan(self.codes)].astype(int))
        return dict(zip(self.levels, counts.tolist(), strict=True))


def labels_of(column: Column, numbers_by_value: bool, tick: Tick) -> Labels:
    """Cells as typed. With `numbers_by_value`, 1, 1.0 and 1,0 are all the level 1."""
    plain = column.forms < 0
    places = np.empty(len(plain), np.int64)
    written = column.forms[~plain]
    used = np.bincount(written) > 0
    forms = np.flatnonzero(used)
    places[~plain] = (np.cumsum(used) - 1)[written]
    spellings = mapped(tick, column.lexicon.texts.__getitem__, forms.tolist())
    if numbers_by_value:
        by_place = np.empty(len(forms))
        by_place[places[~plain]] = column.values[~plain]
        for place in np.flatnonzero(~np.isnan(by_place)).tolist():
            number = column.special.get(int(forms[place]))
            if not (number and (number.unit or number.bound or number.code)):
                spellings[place] = shortest(float(by_place[place]))
        values, inverse = np.unique(column.values[plain], return_inverse=True)
        numbers = mapped(tick, shortest, values.tolist())
    else:
        # As one complex number, a value and its form sort together.
        pairs, inverse = np.unique(column.values[plain] + 1j * column.forms[plain], return_inverse=True)
        numbers = mapped(tick, spelled, pairs.real.tolist(), pairs.imag.astype(int).tolist())
    places[plain] = inverse + len(spellings)
    return Labels(spellings + numbers, places, tick)


def blank_missing(
    labels: Labels, column: Column, among_numbers: list[str], known: tuple[str, ...], journal: Journal
) -> list[str]:
    """Empties the cells that spell "missing", and gives those spellings. `known` are the levels of training."""
    if not column.census[Sort.MISSING : Sort.INFINITE].any():
        return []
    doubtful = (column.sorts == Sort.MISSING) | (column.sorts == Sort.MISSING_AMONG_NUMBERS)
    only_numbers = column.number_count and not column.other_count
    blanked = []
    for text in dict.fromkeys(column.lexicon.texts[form] for form in np.unique(column.forms[doubtful]).tolist()):
        shared = text.casefold() in missing.SHARED and not (text == "-" and "+" in labels.spellings)
        if text in known:
            continue
        if (
            missing.surely_missing(text)
            or (only_numbers and text.casefold() != "none")
            or (shared and (known or text in among_numbers))
            or (text == "NA" and _only_na_is_bare(labels, journal.content))
        ):
            blanked.append(text)
        elif shared:
            message = msg(
                "In “{name}”, “{text}” was kept as a category, since no column of numbers uses it for a missing value. "
                "If it means missing, treat it as missing.",
                name=column.name,
                text=text,
            )
            journal.note("label-may-be-missing", message, column.name, text)
    labels.respell(dict.fromkeys(blanked, ""))
    return blanked


def _only_na_is_bare(labels: Labels, content: bytes) -> bool:
    """R puts quotation marks round every label, even a plain word, and none round a missing value."""
    word = next((label for label in labels.spellings if label != "NA" and label.replace(" ", "").isalnum()), None)
    return word is not None and f'"{word}"'.encode() in content and b'"NA"' not in content


def merge_spellings(labels: Labels, column: Column, journal: Journal) -> None:
    counts = labels.counts()
    groups = spelling_groups(counts)
    if groups and case_carries_meaning(groups, counts):
        message = msg(
            "In “{name}”, letter case seems to carry meaning, so these labels were kept apart: {labels}.",
            name=column.name,
            labels=quoted([label for group in groups for label in group]),
        )
        journal.note("labels-kept-apart", message, column.name)
    elif groups:
        journal.merged_columns.append(column.name)
        if column.name not in journal.options.keep_apart:
            labels.respell({label: group[0] for group in groups for label in group[1:]})
            merges = tuple(f"{', '.join(map(shortened, group[1:6]))} → {shortened(group[0])}" for group in groups)
            message = msg(
                "In “{name}”, labels that differ only by letter case or spaces were merged: {merges}.",
                name=column.name,
                merges=first_few(tuple(f"({merge})" for merge in merges) if len(merges) > 1 else merges),
            )
            journal.note(LABELS_MERGED, message, column.name)
    _tell_trimmed(column, journal)
    if len(counts) <= LABELS_CHECKED and (twins := near_twins(labels.levels)):
        message = msg(
            "In “{name}”, {labels} differ only by accents or a full stop and were kept apart. "
            "Merge them if they mean the same.",
            name=column.name,
            labels=quoted(twins),
        )
        journal.warn("labels-similar", message, column.name)


def _tell_trimmed(column: Column, journal: Journal) -> None:
    forms = np.flatnonzero(np.bincount(column.forms[column.forms > 0])).tolist()
    words = Counter(column.lexicon.texts[form] for form in forms if column.lexicon.sorts[form] == Sort.WORD)
    if merged := [label for label, ways in words.items() if ways > 1]:
        message = msg(
            "In “{name}”, {labels} also came with stray spaces or with accents stored another way. "
            "Those spellings were merged.",
            name=column.name,
            labels=quoted(merged),
        )
        journal.note("labels-trimmed", message, column.name)
