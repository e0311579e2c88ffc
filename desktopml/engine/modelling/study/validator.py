"""Predicts every fold of a plan for one model: by its batched path if it has one, here or on other workers."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.compute.limits import LARGE_CELLS, LARGE_ROWS
from desktopml.engine.modelling.compute.workers import Workers
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.pipeline.fit import fit_model, fold_seed, predict_candidates
from desktopml.engine.modelling.pipeline.folds import BatchedFolds
from desktopml.engine.modelling.pipeline.pipeline import Recipe
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse, Tick, no_pulse, no_tick
from desktopml.engine.spec import Scheme

# Starting the workers takes a few seconds.
WORTH_WORKERS_SECONDS = 6.0
CALL_SECONDS = 0.5
FITS_PER_WORKER = 4


@dataclass(frozen=True, eq=False)
class Fit:
    labels: Labels
    fold: int
    seed: int
    # Also predict with every candidate of the grid, for the validation curve.
    with_candidates: bool = False


@dataclass(frozen=True, eq=False)
class FitOutcome:
    outputs: Floats
    settings: Settings
    converged: bool
    seconds: float
    candidate_outputs: Floats | None = None


@dataclass(frozen=True, eq=False)
class Observed:
    """Some folds, predicted for the real labels."""

    # Their entries × outputs.
    outputs: Floats
    # Empty on the batched path.
    fits: list[FitOutcome]
    seconds: float


def predictions_of(design: Design, plan: Plan, labelings: Labels, outputs: Floats, probabilities: bool) -> Predictions:
    """For one labeling or a block of them."""
    weights = plan.weights(np.atleast_2d(labelings))
    return Predictions(
        truth=labelings[..., plan.rows],
        outputs=outputs,
        weights=weights if labelings.ndim == 2 else weights[0],
        rows=plan.rows,
        blocks=np.zeros_like(plan.folds) if plan.scheme is Scheme.LOO else plan.folds,
        units=design.units.of_row[plan.rows],
        classes=design.classes,
        positive=design.positive,
        has_probabilities=probabilities,
        crowding=len(design.features) / int(design.units.class_counts.min(initial=design.units.count)),
    )


class Validator:
    def __init__(self, design: Design, recipe: Recipe, seed: int, workers: Workers, room: int = 0) -> None:
        """`room` is how many numbers of prepared folds a batched path may keep."""
        self.design, self.recipe, self._seed, self._workers = design, recipe, seed, workers
        self._batched = BatchedFolds(design, recipe, recipe.batched, room) if recipe.batched else None
        self._fits_done = 0
        self._fit_seconds = 0.0
        large = design.row_count > LARGE_ROWS or design.values.size > LARGE_CELLS
        self.on_workers = workers.remote or large or (recipe.learner.slow and workers.count > 1)

    def observer(self, plan: Plan, folds: range) -> Callable[[Pulse], Observed]:
        """What predicts these folds for the real labels. If `pooled`, it can travel to another process."""
        labels = self.design.labels
        if self._batched:
            return partial(_observe_in_batch, self._batched, labels, plan, folds)
        fits = [Fit(labels, fold, fold_seed(self._seed, plan, fold), bool(self.recipe.grid)) for fold in folds]
        return partial(_observe_plainly, self.design, self.recipe, plan, fits)

    def predict(self, plan: Plan, labelings: Labels, reruns: int, tick: Tick) -> Floats:
        """Reruns × labelings × entries × outputs."""
        if self._batched:
            remote = self._workers.remote and len(labelings) > 1
            return (self._remote_batches if remote else self._batched.predict)(plan, labelings, tick)[None]
        places = [(rerun, *place) for rerun in range(reruns) for place in np.argwhere(plan.serves(labelings))]
        fits = [Fit(labelings[index], fold, fold_seed(self._seed, plan, fold, rerun)) for rerun, index, fold in places]
        outputs = np.zeros((reruns, len(labelings), len(plan.rows), max(1, len(self.design.classes))))
        for (rerun, index, fold), outcome in zip(places, self._fit_all(plan, fits, tick), strict=True):
            outputs[rerun, index, plan.entries(fold)] = outcome.outputs
        return outputs

    def record(self, outcomes: Iterable[FitOutcome]) -> None:
        for outcome in outcomes:
            self._fits_done += 1
            self._fit_seconds += outcome.seconds

    def folds_per_call(self, left: int, seconds_each: float) -> int:
        """Enough to be worth a call, and few enough for every worker to get some."""
        fair_share = left // (2 * self._workers.count) if self.pooled else left
        return max(1, min(fair_share, int(CALL_SECONDS / (seconds_each or CALL_SECONDS))))

    def expect(self, fit_count: int) -> None:
        """Move to the workers if this many more fits would take long here."""
        if self._workers.count > 1 and fit_count * self._seconds_per_fit > WORTH_WORKERS_SECONDS:
            self.on_workers = True

    @property
    def pooled(self) -> bool:
        """Whether its folds are fitted on the workers."""
        return self.on_workers and not self._batched

    @property
    def fits_at_once(self) -> int:
        """How many fits it takes to keep every worker busy."""
        return FITS_PER_WORKER * self._workers.count if self.on_workers and self._workers.count > 1 else 1

    @property
    def _seconds_per_fit(self) -> float:
        return self._fit_seconds / max(1, self._fits_done)

    def _remote_batches(self, plan: Plan, labelings: Labels, tick: Tick) -> Floats:
        parts = np.array_split(labelings, min(len(labelings), self._workers.count))
        calls = [partial(_predict_batch, self.design, self.recipe, plan, part) for part in parts]
        finished = dict(self._workers.run(calls, lambda: tick(0, 1)))
        return np.concatenate([finished[index] for index in range(len(calls))])

    def _fit_all(self, plan: Plan, fits: Sequence[Fit], tick: Tick) -> list[FitOutcome]:
        outcomes: dict[int, FitOutcome] = {}
        for index, outcome in self._fit_as_finished(plan, fits, lambda: tick(len(outcomes), len(fits))):
            outcomes[index] = outcome
            self.record([outcome])
        return [outcomes[index] for index in range(len(fits))]

    def _fit_as_finished(self, plan: Plan, fits: Sequence[Fit], pulse: Pulse) -> Iterator[tuple[int, FitOutcome]]:
        done = 0
        while done < len(fits) and not self.on_workers:
            yield done, _fit_some(self.design, self.recipe, plan, [fits[done]], pulse)[0]
            done += 1
            self.expect(len(fits) - done)
        step = self.folds_per_call(len(fits) - done, self._seconds_per_fit)
        starts = range(done, len(fits), step)
        calls = [partial(_fit_some, self.design, self.recipe, plan, fits[start : start + step]) for start in starts]
        for call, outcomes in self._workers.run(calls, pulse):
            yield from enumerate(outcomes, starts[call])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _fit_some(
    design: Design, recipe: Recipe, plan: Plan, fits: Sequence[Fit], pulse: Pulse = no_pulse
) -> list[FitOutcome]:
    outcomes = []
    # Threads sum in another order, and an answer must not depend on where it was computed.
    with _thread_pools().limit(limits=1):
        for fit in fits:
            started = time.perf_counter()
            training = replace(design, labels=fit.labels).take(plan.train_rows(fit.fold))
            values, gaps = design.values[plan.test_rows(fit.fold)], design.columns_with_gaps
            fitted = fit_model(training, recipe, fit.seed, pulse, gaps)
            outputs = fitted.predict(values)
            seconds = time.perf_counter() - started
            others = None
            if fit.with_candidates:
                others = predict_candidates(training, values, recipe, fit.seed, pulse, gaps, chosen=fitted)
            outcomes.append(FitOutcome(outputs, fitted.settings, fitted.converged, seconds, others))
    return outcomes


def _observe_plainly(design: Design, recipe: Recipe, plan: Plan, fits: Sequence[Fit], pulse: Pulse) -> Observed:
    started = time.perf_counter()
    outcomes = _fit_some(design, recipe, plan, fits, pulse)
    return Observed(np.concatenate([each.outputs for each in outcomes]), outcomes, time.perf_counter() - started)


def _observe_in_batch(batched: BatchedFolds, labels: Labels, plan: Plan, folds: range, pulse: Pulse) -> Observed:
    started, entries = time.perf_counter(), slice(plan.starts[folds.start], plan.starts[folds.stop])
    part = replace(plan, rows=plan.rows[entries], folds=plan.folds[entries] - folds.start)
    outputs = batched.predict(part, labels[None], lambda done, total: pulse())[0]
    return Observed(outputs, [], time.perf_counter() - started)


def _predict_batch(design: Design, recipe: Recipe, plan: Plan, labelings: Labels) -> Floats:
    outputs: Floats = Validator(design, recipe, 0, Workers(1)).predict(plan, labelings, 1, no_tick)[0]
    return outputs
