"""The loop inside a fit that tunes the settings and learns the recalibration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels, equal_lines, tallies
from desktopml.engine.modelling.pipeline.one_at_a_time import together
from desktopml.engine.modelling.pipeline.recalibration import Recalibration, fit_recalibration
from desktopml.engine.modelling.resampling.splits import InnerFolds, deal_inner_folds
from desktopml.engine.modelling.scores.metrics import Metric
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.modelling.solvers.algebra import parts
from desktopml.engine.modelling.solvers.contract import (
    Fitted,
    Prepared,
    TrainingSet,
    Weights,
    predict_each,
    transform,
)
from desktopml.engine.parameters import Settings

# Above this many rows, three inner folds choose as well as five.
FEW_INNER_FOLDS_ROWS = 1000
# With this many samples, and this many in each class, the first of the three holds enough to choose by.
ONE_SPLIT_SAMPLES = 3000
ONE_SPLIT_CLASS_SAMPLES = 600


def inner_folds_of(training: TrainingSet, targets: Labels, recalibrate: bool, seed: int) -> InnerFolds:
    """Return the folds that the inner loop uses. Recalibration learns from every row, so it keeps them all."""
    most = 3 if training.row_count > FEW_INNER_FOLDS_ROWS else 5
    folds = deal_inner_folds(targets, training.groups, training.class_count, seed, most, training.order)
    if recalibrate or folds.unit_count < ONE_SPLIT_SAMPLES:
        return folds
    return replace(
        folds, counts=np.where(folds.rarest >= ONE_SPLIT_CLASS_SAMPLES, folds.counts.clip(0, 1), folds.counts)
    )


@dataclass(frozen=True, eq=False)
class InnerOutcome:
    """What the inner loop learned for each labeling."""

    # Places among the candidates.
    best: Ints
    recalibration: Recalibration | None


@dataclass(frozen=True, eq=False)
class InnerLoop:
    """A solver that wraps another, and yields one fit: each labeling's best candidate, recalibrated if asked."""

    training: TrainingSet
    inner: Prepared
    metric: Metric
    gives_probabilities: bool
    recalibrate: bool
    # How many fits the inner solver is given at a time.
    at_once: int

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        choice, fits, places = self.choose(targets, weights, candidates, seed), list[Fitted](), list[Ints]()
        for (best,), own in equal_lines(choice.best[:, None]):
            own_weights = None if weights is None else weights[own]
            fits += self.inner.solver.fit(targets[own], own_weights, [candidates[best]], seed)
            places.append(own)
        fitted = together(fits, places)
        yield fitted.corrected(choice.recalibration) if choice.recalibration else fitted

    def choose(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> InnerOutcome:
        folds = inner_folds_of(self.training, targets, self.recalibrate, seed)
        outputs = self._held_out_outputs(folds, targets, weights, candidates, seed)
        counted = np.where(folds.held_out, 1.0 if weights is None else weights, 0.0)
        best = np.zeros(len(targets), dtype=np.int64)
        if len(candidates) > 1:
            best = self._best(folds, targets, counted, outputs)
        if not self.recalibrate:
            return InnerOutcome(best, None)
        chosen = outputs[best, np.arange(len(targets))]
        return InnerOutcome(
            best, fit_recalibration(chosen, counted, targets, self.gives_probabilities, self.training.pulse)
        )

    @cached_property
    def _view(self) -> Any:
        return transform(self.inner.transformers, self.training.values)

    def _held_out_outputs(
        self, folds: InnerFolds, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int
    ) -> Floats:
        """Return candidates × labelings × rows × outputs. An inner fold is a fit whose held-out rows weigh 0."""
        outputs = np.zeros((len(candidates), *targets.shape, max(1, self.training.class_count)))
        every_labeling, every_fold = np.nonzero(np.arange(folds.counts.max()) < folds.counts[:, None])
        for run in parts(len(every_fold), 1, self.at_once):
            self.training.pulse()
            labelings = every_labeling[run]
            train, test = folds.split(labelings, every_fold[run])
            kept = train.astype(np.int64) if weights is None else train * weights[labelings]
            fits, (fit, rows) = self.inner.solver.fit(targets[labelings], kept, candidates, seed), np.nonzero(test)
            # Many fits share one view of all the rows. A lone one is costly, and predicts only those that it held out.
            if self.at_once > 1:
                view, places = self._view, rows
            else:
                view, places = transform(self.inner.transformers, self.training.values[:, rows]), np.arange(len(rows))
            for own, predicted in zip(outputs, predict_each(fits, view), strict=True):
                own[labelings[fit], rows] = predicted[fit, places]
        return outputs

    def _best(self, folds: InnerFolds, targets: Labels, counted: Floats, outputs: Floats) -> Ints:
        merits, classes = np.full(outputs.shape[:2], -np.inf), ("",) * self.training.class_count
        sizes = tallies(folds.of_row, int(folds.of_row.max()) + 1, folds.held_out).astype(np.int64)
        # Scores rank rows within a fold, so labelings are scored together where their folds are of the same sizes.
        for size, own in equal_lines(sizes):
            if size.any():
                cells = own[:, None], np.argsort(folds.of_row[own], axis=1, kind="stable")[:, : size.sum()]
                entries, blocks = np.arange(size.sum()), np.arange(len(size)).repeat(size)
                held = targets[cells], outputs[:, *cells], counted[cells], entries, blocks, entries
                scores = self.metric.compute(Predictions(*held, classes, None, self.gives_probabilities))
                merits[:, own] = np.nan_to_num(self.metric.direction * scores, nan=-np.inf)
        top = merits.max(axis=0)
        # Grids run from the simplest model, which therefore wins a tie.
        best: Ints = np.argmax(merits >= top - 1e-9 * np.abs(top), axis=0)
        return best
