"""Predicts every fold of a plan for one model, here or on other workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product

import numpy as np
from threadpoolctl import ThreadpoolController

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.compute.limits import LARGE_CELLS, LARGE_ROWS
from desktopml.engine.modelling.compute.workers import Workers
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.pipeline.folds import FoldOutcome, Folds, FoldTask, fold_seed
from desktopml.engine.modelling.pipeline.pipeline import Pipeline
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.registry import SCHEMES
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.progress import Pulse, Tick, no_pulse, no_tick

# Starting the workers takes a few seconds.
WORTH_WORKERS_SECONDS = 6.0
CALL_SECONDS = 0.5
FITS_PER_WORKER = 4


def predictions_of(design: Design, plan: Plan, labelings: Labels, outputs: Floats, probabilities: bool) -> Predictions:
    """For one labeling or a block of them."""
    weights = plan.weights(np.atleast_2d(labelings))
    return Predictions(
        truth=labelings[..., plan.rows],
        outputs=outputs,
        weights=weights if labelings.ndim == 2 else weights[0],
        rows=plan.rows,
        blocks=np.zeros_like(plan.folds) if SCHEMES[plan.scheme].pooled else plan.folds,
        units=design.units.of_row[plan.rows],
        classes=design.classes,
        positive=design.positive,
        has_probabilities=probabilities,
        crowding=len(design.features) / int(design.units.class_counts.min(initial=design.units.count)),
        batches=None if design.batches is None else design.batches[plan.rows],
    )


class Validator:
    """Runs the folds of one model, for the real labels or for shuffled ones."""

    def __init__(self, design: Design, pipeline: Pipeline, seed: int, workers: Workers, room: int = 0) -> None:
        """`room` is how many numbers of prepared folds may be kept for later labelings."""
        self.design, self.pipeline, self._seed, self._workers = design, pipeline, seed, workers
        self._folds, self._batched, self._room = Folds(design, pipeline, room), pipeline.batched, room
        self._fits_done = 0
        self._fit_seconds = 0.0
        large = design.row_count > LARGE_ROWS or design.values.size > LARGE_CELLS
        self.on_workers = workers.remote or large or (pipeline.learner.slow and workers.count > 1)

    def on(self, design: Design, pipeline: Pipeline) -> "Validator":
        """Return the validator of the same model on some of the rows."""
        return Validator(design, pipeline, self._seed, self._workers, self._room)

    def observer(self, plan: Plan, folds: range) -> Callable[[Pulse], list[FoldOutcome]]:
        """Return what predicts these folds for the real labels. If `pooled`, it can travel to another process."""
        labels, tuned = self.design.labels[None], bool(self.pipeline.grid)
        tasks = [FoldTask(fold, labels, fold_seed(self._seed, plan, fold), tuned) for fold in folds]
        if self._quick:
            return lambda pulse: [self._folds.run(plan, task, pulse) for task in tasks]
        return partial(_run_anywhere, self.design, self.pipeline, plan, tasks)

    def predict(self, plan: Plan, labelings: Labels, reruns: int, tick: Tick) -> Floats:
        """Return reruns × labelings × entries × outputs, with zeros in the folds that a labeling does not use."""
        if self._batched and self._workers.remote and len(labelings) > 1:
            return self._remote_batches(plan, labelings, reruns, tick)
        serves, places = plan.serves(labelings), list[tuple[int, int, Ints]]()
        for rerun, fold in product(range(reruns), np.flatnonzero(serves.any(axis=0)).tolist()):
            served = np.flatnonzero(serves[:, fold])
            places += [(rerun, fold, some) for some in ([served] if self._batched else served[:, None])]
        # Made one at a time, since each holds a copy of its labelings.
        tasks = (
            FoldTask(fold, labelings[some], fold_seed(self._seed, plan, fold, rerun)) for rerun, fold, some in places
        )
        outputs, done = np.zeros((reruns, len(labelings), len(plan.rows), max(1, len(self.design.classes)))), 0

        def pulse() -> None:
            tick(done, len(places))

        outcomes = (
            enumerate(self._folds.run(plan, task, pulse) for task in tasks)
            if self._batched
            else self._run_as_finished(plan, list(tasks), pulse)
        )
        for index, outcome in outcomes:
            rerun, fold, some = places[index]
            outputs[rerun, some, plan.entries(fold)] = outcome.outputs
            done += 1
        return outputs

    def record(self, outcomes: Iterable[FoldOutcome]) -> None:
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
        return self.on_workers and not self._quick

    @property
    def _quick(self) -> bool:
        """Whether its fits of the real labels are quicker here than a trip to another process."""
        return self._batched and not self.pipeline.nested

    @property
    def fits_at_once(self) -> int:
        """How many fits it takes to keep every worker busy."""
        return FITS_PER_WORKER * self._workers.count if self.on_workers and self._workers.count > 1 else 1

    @property
    def _seconds_per_fit(self) -> float:
        return self._fit_seconds / max(1, self._fits_done)

    def _remote_batches(self, plan: Plan, labelings: Labels, reruns: int, tick: Tick) -> Floats:
        parts = np.array_split(labelings, min(len(labelings), self._workers.count))
        calls = [partial(_predict_batch, self.design, self.pipeline, self._seed, plan, part, reruns) for part in parts]
        finished = dict(self._workers.run(calls, lambda: tick(0, 1)))
        return np.concatenate([finished[index] for index in range(len(calls))], axis=1)

    def _run_as_finished(self, plan: Plan, tasks: list[FoldTask], pulse: Pulse) -> Iterator[tuple[int, FoldOutcome]]:
        done, run = 0, partial(_run_anywhere, self.design, self.pipeline, plan)
        while done < len(tasks) and not self.on_workers:
            self.record(outcomes := run([tasks[done]], pulse))
            yield done, outcomes[0]
            done += 1
            self.expect(len(tasks) - done)
        step = self.folds_per_call(len(tasks) - done, self._seconds_per_fit)
        starts = range(done, len(tasks), step)
        for call, outcomes in self._workers.run([partial(run, tasks[start : start + step]) for start in starts], pulse):
            self.record(outcomes)
            yield from enumerate(outcomes, starts[call])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _run_anywhere(
    design: Design, pipeline: Pipeline, plan: Plan, tasks: Sequence[FoldTask], pulse: Pulse = no_pulse
) -> list[FoldOutcome]:
    # Threads sum in another order, and an answer must not depend on where it was computed.
    with _thread_pools().limit(limits=1):
        return [Folds(design, pipeline).run(plan, task, pulse) for task in tasks]


def _predict_batch(design: Design, pipeline: Pipeline, seed: int, plan: Plan, labelings: Labels, reruns: int) -> Floats:
    return Validator(design, pipeline, seed, Workers(1)).predict(plan, labelings, reruns, no_tick)
