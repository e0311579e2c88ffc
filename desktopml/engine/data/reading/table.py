"""Reads a table from a file or from pasted text."""

import io
from pathlib import Path

import pandas as pd

from desktopml.engine.data.dataset import Dataset, Kind
from desktopml.engine.data.reading.options import Reading, ReadOptions
from desktopml.engine.progress import Tick, no_tick
from desktopml.text import UserError, msg


def read_table(path: Path, options: ReadOptions = ReadOptions(), tick: Tick = no_tick) -> Reading:
    try:
        separator = "\t" if {".tsv", ".txt"} & set(path.suffixes) else ","
        return _reading(pd.read_csv(path, sep=options.separator or separator, low_memory=False), options)
    except (OSError, ValueError) as error:
        raise UserError(msg("“{name}” could not be read: {reason}", name=path.name, reason=str(error))) from error


def read_pasted(text: str, options: ReadOptions = ReadOptions(), tick: Tick = no_tick) -> Reading:
    return _reading(pd.read_csv(io.StringIO(text), sep=options.separator or "\t"), options)


def _reading(frame: pd.DataFrame, options: ReadOptions) -> Reading:
    columns, kinds = {}, {}
    for name, column in frame.items():
        if column.dtype.kind not in "fi":
            columns[name] = [None if pd.isna(cell) else str(cell) for cell in column]
            kinds[name] = Kind.IDENTIFIER if column.is_unique else Kind.CATEGORICAL
        elif frame.shape[1] < 200 and set(column.dropna()) == {0, 1}:
            columns[name] = [None if pd.isna(cell) else str(int(cell)) for cell in column]
        else:
            columns[name] = column.to_numpy()
    dataset = Dataset.from_columns(columns, kinds | dict(options.kinds))
    _ = dataset.fingerprint
    return Reading(dataset, (), options)
