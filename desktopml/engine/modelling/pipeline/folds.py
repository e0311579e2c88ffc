"""The batched path's driver: each fold's label-free work is done once and serves every labeling."""

from collections.abc import Callable
from functools import partial

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.learners.contract import BatchedPath
from desktopml.engine.modelling.pipeline.pipeline import Recipe
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.solvers.contract import Stack
from desktopml.engine.modelling.steps.best_columns import Selector
from desktopml.engine.modelling.steps.chain import fit_projection, level_counts_of
from desktopml.engine.modelling.steps.encode import fit_encoder
from desktopml.engine.progress import Pulse, Tick, no_pulse

# Prepared folds are kept for the next block of labelings while they hold fewer numbers than this.
KEPT_NUMBERS = 10_000_000
# Working arrays of about this many numbers stay in the processor's cache.
NUMBERS_AT_ONCE = 100_000
# With selection, each labeling has its own distances between rows: to the held-out ones, or in a small fold to all.
DISTANCES_AT_ONCE = 2_000_000
SMALL_FOLD_ROWS = 200

# From labelings × training rows to labelings × held-out rows × outputs.
FoldPredictor = Callable[[Labels], Floats]


class BatchedFolds:
    def __init__(self, design: Design, recipe: Recipe, path: BatchedPath, room: int = KEPT_NUMBERS) -> None:
        self._design, self._recipe, self._path = design, recipe, path
        self._class_count = len(design.classes)
        self._kept: dict[bytes, FoldPredictor] = {}
        self._room = room
        self._pulse: Pulse = no_pulse

    def predict(self, plan: Plan, labelings: Labels, tick: Tick) -> Floats:
        """Labelings × entries × outputs; zero in the folds that a labeling does not use."""
        outputs = np.zeros((len(labelings), len(plan.rows), max(1, self._class_count)))
        serves = plan.serves(labelings)
        needed = np.flatnonzero(serves.any(axis=0)).tolist()
        for done, fold in enumerate(needed):
            self._pulse = partial(tick, done, len(needed))
            self._pulse()
            train, served = plan.train_rows(fold), np.flatnonzero(serves[:, fold])
            predictor = self._predictor(train, plan.test_rows(fold))
            labels = labelings[served][:, train]
            if self._class_count:
                lone = (labels == labels[:, :1]).all(axis=1)
                if lone.any():
                    outputs[served[lone], plan.entries(fold)] = self._certain(labels[lone, 0])
                    served, labels = served[~lone], labels[~lone]
            step = self._labelings_at_once(len(train))
            for start in range(0, len(served), step):
                self._pulse()
                outputs[served[start : start + step], plan.entries(fold)] = predictor(labels[start : start + step])
            # It holds the fold's rows, which must not stay while the next fold is prepared.
            del predictor
        return outputs

    def _certain(self, classes: Ints) -> Floats:
        other = 0.0 if self._recipe.has_probabilities else -np.inf
        return np.where(classes[:, None, None] == np.arange(self._class_count), 1.0, other)

    def _labelings_at_once(self, rows: int) -> int:
        per_labeling = rows * max(1, self._class_count // 2)
        if select := self._recipe.preparation.select:
            distances = rows * max(self._design.row_count - rows, min(rows, SMALL_FOLD_ROWS))
            terms = max(rows * select, len(self._design.features)) // 2
            per_labeling = max(per_labeling, terms, distances * NUMBERS_AT_ONCE // DISTANCES_AT_ONCE)
        return max(1, NUMBERS_AT_ONCE // per_labeling)

    def _predictor(self, train_rows: Ints, test_rows: Ints) -> FoldPredictor:
        key = test_rows.tobytes()
        if key in self._kept:
            return self._kept[key]
        design, steps = self._design, self._recipe.preparation
        encoder, train = fit_encoder(
            design.values[train_rows], level_counts_of(design), steps.scale, design.columns_with_gaps, overwrite=True
        )
        test = encoder.transform(design.values[test_rows])
        if steps.components:
            projection = fit_projection(train, steps.components)
            train, test = projection.transform(train), projection.transform(test)
        if steps.select:
            predictor = self._selecting(train, test, steps.select)
        else:
            predictor = self._sharing(train, test, 0 if steps.components else encoder.indicators)
        rows, columns = train.shape
        width = columns if steps.select or self._path.keeps_columns else max(min(rows, columns), len(test))
        if (size := 2 * design.row_count * width) <= self._room:
            self._room -= size
            self._kept[key] = predictor
        return predictor

    def _stack(self, train: Floats, test: Floats, indicators: int = 0) -> Stack:
        # Looked up at each call, since a kept predictor outlives the tick that it was made under.
        return Stack(train, test, self._class_count, lambda: self._pulse(), self._recipe.preparation.scale, indicators)

    def _sharing(self, train: Floats, test: Floats, indicators: int) -> FoldPredictor:
        predictor = self._path.prepare(self._stack(train[None], test[None], indicators), self._recipe.settings)
        return lambda labels: predictor(labels[None])[0]

    def _selecting(self, train: Floats, test: Floats, count: int) -> FoldPredictor:
        selector = Selector(train, self._class_count)
        # Gathering whole rows of the transpose is several times faster than gathering columns.
        train_terms, test_terms = np.ascontiguousarray(train.T), np.ascontiguousarray(test.T)

        def predict(labels: Labels) -> Floats:
            chosen = selector.best(labels, count)
            stack = self._stack(train_terms[chosen].mT, test_terms[chosen].mT)
            return self._path.prepare(stack, self._recipe.settings)(labels[:, None])[:, 0]

        return predict
