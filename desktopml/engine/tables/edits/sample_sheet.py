"""Gives pasted classes to the rows of a table: by the samples' ids where the paste has them, or else in order."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from desktopml.engine.tables.data.dataset import Dataset, Kind, shortest
from desktopml.engine.tables.reading.columns.column_names import Naming, naming
from desktopml.text import Message, Text, UserError, first_few, msg, plural, sentences

Lines: TypeAlias = list[list[str]]
# For each id, the rows that have it.
Key: TypeAlias = dict[str, list[int]]

# An id that was read as a number stands among the first columns.
FIRST_COLUMNS = 5
MOST_KEYS = 50


@dataclass(frozen=True)
class Pasted:
    # For each column that may hold the classes: its title, and the class of each row that it reaches.
    columns: tuple[tuple[Text, Mapping[int, str]], ...]
    account: Message


def pasted_classes(dataset: Dataset, text: str, selected: Sequence[int]) -> Pasted:
    """Classes without ids go to the `selected` rows, or from the only one down. What is ambiguous is refused."""
    if not text.strip():
        raise UserError(msg("The clipboard holds no text. Copy the classes, with the samples' ids if you have them."))
    keys = dict(_keys(dataset))
    lines = _lines(text, keys)
    if len(lines[0]) > 1:
        return _by_id([line for line in lines if any(line)], keys, dataset)
    labels = [line[0] for line in lines]
    if len(set(labels)) == len(labels) > 2 and any(key.keys() >= set(labels[1:]) for key in keys.values()):
        raise UserError(msg("These are the samples' ids alone. Copy the column of classes with them."))
    return _in_order(labels, selected, dataset.row_count)


def _keys(dataset: Dataset) -> Iterator[tuple[str, Key]]:
    """The columns by which a sheet may name the rows. A subject's id may have several rows."""
    worded = sorted(dataset.levels, key=lambda name: dataset.kind(name) is not Kind.IDENTIFIER)[:MOST_KEYS]
    numbers = [name for name in dataset.names[:FIRST_COLUMNS] if dataset.kind(name) is Kind.NUMERIC]
    # A measurement could match a sheet's numbers by chance.
    serials = [name for name in numbers if len(np.unique(dataset.column(name))) == dataset.row_count]
    for name in worded + serials:
        key: Key = {}
        for row in range(dataset.row_count):
            if (cell := dataset.cell(row, dataset.positions[name])) is not None:
                key.setdefault(cell.strip() if isinstance(cell, str) else shortest(cell), []).append(row)
        yield name, key


def _lines(text: str, keys: Mapping[str, Key]) -> Lines:
    """Spreadsheets copy with tabs. A comma, semicolon or space may be part of a class, so it needs more evidence."""
    if "\t" not in text:
        for separator in ",; ":
            lines = _split(text, separator)
            full = [line for line in lines[1:] or lines if any(line)]
            if len(lines[0]) == 1 or not all(line[0] and any(line[1:]) for line in full):
                continue
            # Classes repeat, and the lines of a sheet do not.
            distinct = len(set(map(tuple, full))) == len(full) > 2
            named = any(line[0] in key for line in full for key in keys.values() if len(key) > len(full) / 2)
            if (distinct and named) if separator == " " else (distinct or named):
                return lines
    return _split(text, "\t")


def _split(text: str, separator: str) -> Lines:
    """Lines of one length, without the columns that are empty."""
    try:
        lines = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise UserError(msg("The pasted text is no table ({reason}).", reason=str(error))) from error
    width = max(map(len, lines))
    # R writes no title above its row names.
    if len(lines) > 2 and len(lines[0]) == width - 1 and all(len(line) in (0, width) for line in lines[1:]):
        lines[0].insert(0, "")
    lines = [[cell.strip() for cell in line] + [""] * (width - len(line)) for line in lines]
    used = [place for place in range(width) if any(line[place] for line in lines)] or [0]
    return [[line[place] for place in used] for line in lines]


def _by_id(lines: Lines, keys: Mapping[str, Key], dataset: Dataset) -> Pasted:
    place, name, key = _id_column(lines, keys, dataset)
    others = [other for other in range(len(lines[0])) if other != place]
    first = lines[0]
    # A first line with an unknown id and a known class is a sample, and is refused below.
    like_data = any(first[other] and first[other] == line[other] for line in lines[1:] for other in others)
    has_header = first[place] not in key and (not like_data or naming(first[place] or "id") is not Naming.OTHER)
    body = lines[has_header:]
    ids = Counter(line[place] for line in body)
    if "" in ids:
        raise UserError(msg("A pasted line has no id. Give it one, or leave it out."))
    if unknown := tuple(each for each in ids if each not in key):
        raise UserError(
            msg(
                "These pasted ids are not in the table: {ids}. Correct them, or leave their lines out.",
                ids=first_few(unknown),
            )
        )
    if repeated := tuple(each for each, count in ids.items() if count > 1):
        raise UserError(
            msg("These ids are pasted more than once: {ids}. Keep one line for each.", ids=first_few(repeated))
        )
    columns = tuple(
        (
            (has_header and first[other]) or msg("the one that starts with “{cell}”", cell=body[0][other]),
            {row: line[other] for line in body for row in key[line[place]]},
        )
        for other in others
    )
    matched = msg(
        "Matched {matched} of {count} rows by “{name}”.", matched=len(columns[0][1]), count=dataset.row_count, name=name
    )
    return Pasted(columns, sentences(matched, _skipped(first[place] or first[others[0]]) if has_header else None))


def _id_column(lines: Lines, keys: Mapping[str, Key], dataset: Dataset) -> tuple[int, Text, Key]:
    """The pasted column and the table's column that share the most ids."""
    pasted = [set(cells) for cells in zip(*lines, strict=True)]
    candidates: list[tuple[Text, Key]] = list(keys.items())
    if dataset.identifier is None and not any(cells & key.keys() for cells in pasted for key in keys.values()):
        # The numbers that the dialog shows in place of names.
        candidates.append((msg("row number"), {dataset.row_name(row): [row] for row in range(dataset.row_count)}))
    pairs = [(place, name, key) for name, key in candidates for place in range(len(pasted))]
    shared = [len(pasted[place] & key.keys()) for place, _, key in pairs]
    if not (most := max(shared)):
        raise UserError(
            msg(
                "None of the {count} pasted columns holds this table's ids, such as “{example}”. "
                "Copy the ids with the classes, or the classes alone.",
                count=len(pasted),
                example=dataset.row_name(0),
            )
        )
    best = [pair for pair, count in zip(pairs, shared, strict=True) if count == most]
    readings = [[key.get(line[place]) for line in lines] for place, _, key in best]
    if any(reading != readings[0] for reading in readings):
        raise UserError(
            msg(
                "The pasted lines match the table's rows in more than one way (by {names}). "
                "Copy one column of ids and the classes, or the classes alone.",
                names=first_few(tuple(dict.fromkeys(name for _, name, _ in best))),
            )
        )
    return best[0]


def _in_order(labels: list[str], selected: Sequence[int], row_count: int) -> Pasted:
    rows = sorted(selected) or [0]
    if len(labels) == 1:
        labels = labels * len(rows)
    elif len(rows) == 1:
        rows = list(range(rows[0], row_count))
    while len(labels) > len(rows) and not labels[-1]:
        labels = labels[:-1]
    sizes = Counter(labels)
    alone = sizes[labels[0]] == 1 and len(labels) > 1
    # With a title and one class too few, the count is right and every class is one row off.
    all_others_repeat = len(labels) >= row_count > 4 and list(sizes.values()).count(1) == 1
    titled = naming(labels[0]) in (Naming.CLASS, Naming.FACTOR, Naming.TARGET) and len(labels) >= row_count
    has_header = alone and (len(labels) == len(rows) + 1 or all_others_repeat or titled)
    skipped = _skipped(labels[0]) if has_header else None
    if len(body := labels[has_header:]) != len(rows):
        wrong = msg(
            "The number of pasted classes ({pasted}) is not the number of rows to fill ({count}). "
            "Copy the samples' ids with them, or select exactly the rows that they belong to.",
            pasted=len(body),
            count=len(rows),
        )
        raise UserError(sentences(skipped, wrong))
    filled = plural(
        "Filled one row.", "Filled {count} rows in the order pasted, since there were no ids. Check them.", len(rows)
    )
    return Pasted((("", dict(zip(rows, body, strict=True))),), sentences(filled, skipped))


def _skipped(title: str) -> Message:
    return msg("The first line (“{title}”) was skipped as a header.", title=title)
