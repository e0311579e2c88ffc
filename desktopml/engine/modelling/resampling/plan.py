"""The folds of a study: which rows each one trains on, and which it holds out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints, Labels
from desktopml.text import Message, UserError, msg

MOST_FOLDS = 50_000


@dataclass(frozen=True, eq=False)
class Plan:
    """The folds of a study. An *entry* is one row held out in one fold."""

    # The key of the scheme that made it.
    scheme: str
    row_count: int
    # The row and the fold of each entry, in order of fold.
    rows: Ints
    folds: Ints
    repeats: int = 1
    # Why this scheme was chosen, when it was not the one asked for.
    reason: Message | None = None
    # The training rows of each fold. None trains each on all the rows that it does not hold out.
    training: tuple[Ints, ...] | None = None
    # Whether each fold holds out two units, and counts only where their labels differ.
    paired: bool = False

    @classmethod
    def of(
        cls,
        scheme: str,
        row_count: int,
        tests: Sequence[Ints],
        repeats: int = 1,
        training: Sequence[Ints] | None = None,
        paired: bool = False,
    ) -> "Plan":
        """Return the plan whose folds hold out these rows."""
        folds = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
        named = None if training is None else tuple(training)
        return cls(scheme, row_count, np.concatenate(tests), folds, repeats, training=named, paired=paired)

    @property
    def fold_count(self) -> int:
        return int(self.folds[-1]) + 1

    @cached_property
    def starts(self) -> Ints:
        return np.searchsorted(self.folds, np.arange(self.fold_count + 1))

    @cached_property
    def train_counts(self) -> Ints:
        if self.training is not None:
            return np.array([len(rows) for rows in self.training])
        return self.row_count - np.diff(self.starts)

    def entries(self, fold: int) -> slice:
        return slice(self.starts[fold], self.starts[fold + 1])

    def test_rows(self, fold: int) -> Ints:
        return self.rows[self.entries(fold)]

    def train_rows(self, fold: int) -> Ints:
        if self.training is not None:
            return self.training[fold]
        return np.delete(np.arange(self.row_count), self.test_rows(fold))

    def train_class_counts(self, labels: Labels, class_count: int) -> Ints:
        """Return folds × classes: the training rows of each class."""
        if self.training is not None:
            return np.array([np.bincount(labels[rows], minlength=class_count) for rows in self.training])
        held_out = np.bincount(self.folds * class_count + labels[self.rows], minlength=self.fold_count * class_count)
        return np.bincount(labels, minlength=class_count) - held_out.reshape(-1, class_count)

    def part(self, start: int, stop: int) -> "Plan":
        """Return the plan of these folds alone, numbered from 0."""
        entries, training = slice(self.starts[start], self.starts[stop]), self.training and self.training[start:stop]
        return replace(self, rows=self.rows[entries], folds=self.folds[entries] - start, training=training)

    def on_rows(self, kept: Bools) -> "Plan":
        """Return the same folds for these rows alone, numbered from 0. Each fold must keep a held-out row."""
        places, entries = np.cumsum(kept) - 1, kept[self.rows]
        training = self.training and tuple(places[rows[kept[rows]]] for rows in self.training)
        rows, folds = places[self.rows[entries]], self.folds[entries]
        return replace(self, row_count=int(kept.sum()), rows=rows, folds=folds, training=training)

    def serves(self, labelings: Labels) -> Bools:
        """Labelings × folds: whether the fold counts. A pair counts only where its two labels differ."""
        if not self.paired:
            return np.ones((len(labelings), self.fold_count), dtype=bool)
        differ: Bools = labelings[:, self.rows[self.starts[:-1]]] != labelings[:, self.rows[self.starts[1:] - 1]]
        return differ

    def weights(self, labelings: Labels) -> Floats:
        """Labelings × entries, such that each held-out row weighs 1 in all."""
        counted = self.serves(labelings)[:, self.folds]
        if not self.paired:
            return counted / self.repeats
        cells = np.arange(len(labelings))[:, None] * self.row_count + self.rows
        weights: Floats = counted / np.bincount(cells.ravel(), counted.ravel())[cells]
        return weights


def check_fold_count(count: int) -> None:
    if count > MOST_FOLDS:
        raise UserError(
            msg(
                "This validation needs {count} folds, and the limit is {most}. Use 5 or 10 folds instead.",
                count=count,
                most=MOST_FOLDS,
            )
        )
