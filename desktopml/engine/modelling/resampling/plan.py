"""The folds of a study: which scheme, and which rows each fold holds out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints, Labels
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.design.units import held_out_part
from desktopml.engine.modelling.resampling.splits import deal_folds
from desktopml.engine.seeds import Stream, generator
from desktopml.engine.spec import Scheme, Validation
from desktopml.text import Message, UserError, msg

AUTO_PAIRS = 100
AUTO_LOO_UNITS = 40
AUTO_FOLDS = 5
AUTO_REPEATS = 10
AUTO_REPEAT_ROWS = 1000
MOST_FOLDS = 50_000


@dataclass(frozen=True, eq=False)
class Plan:
    """An *entry* is one row held out in one fold. Each fold trains on all the rows it does not hold out."""

    scheme: Scheme
    row_count: int
    # The row and the fold of each entry, in order of fold.
    rows: Ints
    folds: Ints
    repeats: int = 1
    # Why this scheme was chosen, when it was not the one asked for.
    reason: Message | None = None

    @property
    def fold_count(self) -> int:
        return int(self.folds[-1]) + 1

    @cached_property
    def starts(self) -> Ints:
        return np.searchsorted(self.folds, np.arange(self.fold_count + 1))

    def entries(self, fold: int) -> slice:
        return slice(self.starts[fold], self.starts[fold + 1])

    def test_rows(self, fold: int) -> Ints:
        return self.rows[self.entries(fold)]

    def train_rows(self, fold: int) -> Ints:
        return np.delete(np.arange(self.row_count), self.test_rows(fold))

    def serves(self, labelings: Labels) -> Bools:
        """Labelings × folds: whether the fold counts. A pair counts only where its two labels differ."""
        if self.scheme is not Scheme.PAIR:
            return np.ones((len(labelings), self.fold_count), dtype=bool)
        differ: Bools = labelings[:, self.rows[self.starts[:-1]]] != labelings[:, self.rows[self.starts[1:] - 1]]
        return differ

    def weights(self, labelings: Labels) -> Floats:
        """Labelings × entries, such that each held-out row weighs 1 in all."""
        counted = self.serves(labelings)[:, self.folds]
        if self.scheme is not Scheme.PAIR:
            return counted / self.repeats
        cells = np.arange(len(labelings))[:, None] * self.row_count + self.rows
        weights: Floats = counted / np.bincount(cells.ravel(), counted.ravel())[cells]
        return weights


def make_plan(design: Design, validation: Validation, seed: int) -> Plan:
    scheme, reason = _chosen_scheme(design, validation)
    units = design.units
    repeats = 1
    if scheme is Scheme.LOO:
        _check_fold_count(units.count)
        tests = _rows_of_units(design)
    elif scheme is Scheme.PAIR:
        tests = _pairs(design)
    elif scheme is Scheme.HOLDOUT:
        part = held_out_part(units, validation.holdout_share, design.order, generator(seed, Stream.FOLDS).permutation)
        tests = [np.flatnonzero(part)]
        _check_parts(design, part)
    else:
        folds, repeats = _folds_and_repeats(design, validation)
        dealt = (deal_folds(units, folds, generator(seed, Stream.FOLDS, repeat)) for repeat in range(repeats))
        tests = [np.flatnonzero(fold_of_row == fold) for fold_of_row in dealt for fold in range(folds)]
    return _plan_of(scheme, design, tests, repeats, reason)


def permutation_plan(design: Design, plan: Plan) -> Plan:
    """The folds that shuffled labels use: the first repeat, or every pair that some labeling could need."""
    if plan.scheme is Scheme.PAIR:
        _check_fold_count(design.units.count * (design.units.count - 1) // 2)
        pairs = combinations(_rows_of_units(design), 2)
        return _plan_of(plan.scheme, design, [np.concatenate(pair) for pair in pairs])
    first = plan.folds < plan.fold_count // plan.repeats
    return Plan(plan.scheme, plan.row_count, plan.rows[first], plan.folds[first])


def _plan_of(
    scheme: Scheme, design: Design, tests: Sequence[Ints], repeats: int = 1, reason: Message | None = None
) -> Plan:
    folds = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    return Plan(scheme, design.row_count, np.concatenate(tests), folds, repeats, reason)


def _chosen_scheme(design: Design, validation: Validation) -> tuple[Scheme, Message | None]:
    if design.order is not None and validation.scheme is not Scheme.HOLDOUT:
        return Scheme.HOLDOUT, msg("The rows are ordered in time, so the latest ones test the model.")
    if validation.scheme is not Scheme.AUTO:
        return validation.scheme, None
    units = design.units
    if validation.folds is not None or validation.repeats is not None:
        return Scheme.KFOLD, None
    if len(design.classes) == 2 and units.labels is not None and units.class_counts.prod() <= AUTO_PAIRS:
        return Scheme.PAIR, msg(
            "With so few samples, leaving out only one would make its class the minority and hide a real effect."
        )
    if (not design.classes or units.labels is None) and units.count <= AUTO_LOO_UNITS:
        return Scheme.LOO, msg("With so few samples, each fit needs all the others.")
    return Scheme.KFOLD, msg("There are enough samples to hold out a part of them at a time.")


def _rows_of_units(design: Design) -> list[Ints]:
    of_row = design.units.of_row
    return np.split(np.argsort(of_row, kind="stable"), np.cumsum(np.bincount(of_row))[:-1])


def _pairs(design: Design) -> list[Ints]:
    units = design.units
    if len(design.classes) != 2:
        raise UserError(msg("Leaving out pairs needs a target with two classes. Choose another validation."))
    if units.labels is None:
        raise UserError(msg("Leaving out pairs needs one class in each group. Leave out one group at a time instead."))
    _check_fold_count(int(units.class_counts.prod()))
    rows = _rows_of_units(design)
    pairs = sorted(map(sorted, product(np.flatnonzero(units.labels == 0), np.flatnonzero(units.labels == 1))))
    return [np.concatenate([rows[first], rows[second]]) for first, second in pairs]


def _folds_and_repeats(design: Design, validation: Validation) -> tuple[int, int]:
    units = design.units
    most = int(min([units.count, *units.class_counts]))
    folds = min(AUTO_FOLDS, most) if validation.folds is None else validation.folds
    repeats = validation.repeats
    if repeats is None:
        repeats = AUTO_REPEATS if validation.folds is None and design.row_count <= AUTO_REPEAT_ROWS else 1
    if folds < 2 or repeats < 1:
        raise UserError(msg("Cross-validation needs at least 2 folds and 1 repeat."))
    if folds > most:
        samples = msg("rows") if design.groups is None else msg("groups")
        cause = (
            msg("the smallest class has only {count} {samples}", count=most, samples=samples)
            if design.classes
            else msg("there are only {count} {samples}", count=most, samples=samples)
        )
        raise UserError(msg("{folds} folds are too many: {cause}. Use fewer folds.", folds=folds, cause=cause))
    _check_fold_count(folds * repeats)
    return folds, repeats


def _check_fold_count(count: int) -> None:
    if count > MOST_FOLDS:
        raise UserError(
            msg(
                "This validation needs {count} folds, and the limit is {most}. Use 5 or 10 folds instead.",
                count=count,
                most=MOST_FOLDS,
            )
        )


def _check_parts(design: Design, held: Bools) -> None:
    if held.sum() < 2 or (~held).sum() < 2:
        raise UserError(msg("There are too few rows to hold a part out. Use automatic validation."))
    if not design.classes and min(np.ptp(design.labels[part]) for part in (held, ~held)) == 0:
        raise UserError(
            msg("The target does not vary on one side of this split. Hold out another share, or use cross-validation.")
        )
    if design.classes and min(len(np.unique(design.labels[part])) for part in (held, ~held)) < 2:
        raise UserError(
            msg("One side of this split has a single class. Hold out another share, or use automatic validation.")
        )
