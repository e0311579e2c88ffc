"""Validates several models on the same folds, at a pace from which the time left can be told."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from desktopml.engine.arrays import Floats
from desktopml.engine.progress import Cancelled, Tick, part_of
from desktopml.engine.spec import ModelSpec
from desktopml.engine.study.design import Design
from desktopml.engine.study.fitting import tuning_metric
from desktopml.engine.study.metrics import metrics_for
from desktopml.engine.study.plan import Plan
from desktopml.engine.study.recipe import Recipe
from desktopml.engine.study.result import ModelResult, Tuning
from desktopml.engine.study.validation import FitOutcome, Validator, predictions_of
from desktopml.text import Message, UserError, msg

FIRST_SHARE = 0.1


def validate_models(
    validators: Mapping[ModelSpec, Validator], plan: Plan, worker_count: int, tick: Tick
) -> dict[ModelSpec, ModelResult]:
    """Models differ a thousandfold in cost, so each does a few folds first, and those times weigh the rest."""
    trials, total = [_Trial(validator, plan) for validator in validators.values()], plan.fold_count
    first = min(total, worker_count * math.ceil(FIRST_SHARE * total / worker_count)) if len(trials) > 1 else total
    started = time.perf_counter()
    for folds in filter(None, (range(first), range(first, total))):
        efforts = [trial.effort(len(folds), worker_count) for trial in trials]
        # Once efforts are seconds, progress is the time spent against the time to come.
        spent = time.perf_counter() - started if folds.start else 0.0
        whole = spent + sum(efforts) if folds.start else sum(efforts) * total / first
        for index, trial in enumerate(trials):
            trial.advance(folds, part_of(tick, spent + sum(efforts[:index]), efforts[index], whole))
    return {model: trial.result(model) for model, trial in zip(validators, trials, strict=True)}


@dataclass(eq=False)
class _Trial:
    validator: Validator
    plan: Plan
    outputs: list[Floats] = field(default_factory=list)
    fits: list[FitOutcome] = field(default_factory=list)
    failure: Message | None = None
    folds_done: int = 0
    elapsed: float = 0.0

    @property
    def seconds(self) -> float:
        """Without the wait for workers to start."""
        return sum(fit.seconds for fit in self.fits) or self.elapsed

    def effort(self, folds: int, worker_count: int) -> float:
        if self.failure:
            return 0.0
        if not self.folds_done:
            return len(self.validator.recipe.candidates)
        turns = math.ceil(folds / worker_count) if self.fits and self.validator.on_workers else folds
        return turns * self.seconds / self.folds_done

    def advance(self, folds: range, tick: Tick) -> None:
        if self.failure:
            return
        name, started = self.validator.recipe.learner.name, time.perf_counter()
        try:
            outputs, fits = self.validator.observe(self.plan, folds, tick)
        except Cancelled:
            raise
        except Exception as error:
            # Whatever a library raises on an odd table, the other models' results still stand.
            cause = error.message if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            self.failure = msg("{name} could not be fitted. {cause}", name=name, cause=cause)
            return
        if np.isnan(outputs).any() or np.isposinf(outputs).any():
            self.failure = msg("{name} gave predictions that are not numbers. Turn scaling on.", name=name)
        self.outputs.append(outputs)
        self.fits += fits
        self.folds_done += len(folds)
        self.elapsed += time.perf_counter() - started

    def result(self, model: ModelSpec) -> ModelResult:
        design, recipe = self.validator.design, self.validator.recipe
        if self.failure:
            return ModelResult(model, recipe.settings, None, self.failure)
        return ModelResult(
            model,
            recipe.settings,
            predictions_of(design, self.plan, design.labels, np.concatenate(self.outputs), recipe.has_probabilities),
            tuning=_tuning(design, recipe, self.plan, self.fits) if recipe.grid else None,
            converged=all(fit.converged for fit in self.fits),
            batched=recipe.batched is not None,
            seconds=self.seconds,
        )


def _tuning(design: Design, recipe: Recipe, plan: Plan, fits: list[FitOutcome]) -> Tuning:
    candidates = [tuple(settings[name] for name in recipe.grid) for settings in recipe.candidates]
    chosen = [tuple(fit.settings[name] for name in recipe.grid) for fit in fits]
    outputs = np.concatenate([fit.candidate_outputs for fit in fits if fit.candidate_outputs is not None], axis=1)
    probabilities = recipe.learner.gives_probabilities
    predictions = predictions_of(design, plan, design.labels, outputs, probabilities)
    return Tuning(
        names=tuple(recipe.grid),
        candidates=tuple(candidates),
        metric=tuning_metric(recipe).key,
        scores={metric.key: metric.compute(predictions) for metric in metrics_for(len(design.classes), probabilities)},
        chosen=np.array([candidates.index(values) for values in chosen if values in candidates], dtype=np.int64),
    )
