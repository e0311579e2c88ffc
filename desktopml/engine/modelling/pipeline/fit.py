"""The plain path: one complete fit, with tuning and recalibration in loops of their own."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.learners.contract import Context, Family
from desktopml.engine.modelling.learners.logistic import strength
from desktopml.engine.modelling.learners.registry import models_of
from desktopml.engine.modelling.pipeline.imbalance import class_weights, resampled_rows
from desktopml.engine.modelling.pipeline.pipeline import Recipe, make_recipe, training_shape
from desktopml.engine.modelling.resampling.plan import Plan, make_plan
from desktopml.engine.modelling.resampling.splits import inner_folds
from desktopml.engine.modelling.scores.metrics import METRICS, Metric
from desktopml.engine.modelling.scores.predictions import single_predictions
from desktopml.engine.modelling.steps.chain import Transform, fit_transform
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse, no_pulse
from desktopml.engine.seeds import Stream, generator
from desktopml.engine.spec import Preparation, Scheme, StudySpec

# Above this many rows, three inner folds choose as well as five.
FEW_INNER_FOLDS_ROWS = 1000
# With this many samples, and this many in each class, the first of the three holds enough to choose by.
ONE_SPLIT_SAMPLES = 3000
ONE_SPLIT_CLASS_SAMPLES = 600


@dataclass(frozen=True, eq=False)
class FittedModel:
    settings: Settings
    transform: Transform
    # None when the training rows held a single class.
    estimator: Any
    class_count: int
    # The classes that the estimator saw; it knows them as 0, 1, ...
    present: Ints
    gives_probabilities: bool
    # Class weights for an estimator that takes none: they shift its probabilities as a prior would.
    prior_shift: Floats | None = None
    calibrator: Any = None
    converged: bool = True

    def predict(self, values: Floats) -> Floats:
        """Rows × classes, or rows × 1 for regression, from values laid out as in the training `Design`."""
        return self.predict_terms(self.transform.apply(values))

    def predict_terms(self, terms: Floats) -> Floats:
        return self.completed(self._own_outputs(terms))

    def completed(self, own: Floats) -> Floats:
        """From the estimator's own outputs."""
        if not self.class_count:
            return own
        if self.prior_shift is not None and self.gives_probabilities:
            own = own * self.prior_shift / (own @ self.prior_shift)[:, None]
        if self.calibrator is not None:
            own = self.calibrator.predict_proba(_evidence(own, self.gives_probabilities))
        absent = 0.0 if self.gives_probabilities or self.calibrator is not None else -np.inf
        outputs = np.full((len(own), self.class_count), absent)
        outputs[:, self.present] = own
        return outputs

    def _own_outputs(self, terms: Floats) -> Floats:
        if not self.class_count:
            return np.asarray(self.estimator.predict(terms), dtype=np.float64).reshape(-1, 1)
        if self.estimator is None:
            return np.ones((len(terms), 1))
        if not self.gives_probabilities:
            scores: Floats = self.estimator.decision_function(terms)
            return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return np.asarray(self.estimator.predict_proba(terms), dtype=np.float64)


def fit_seed(seed: int, fold: int = 0, rerun: int = 0) -> int:
    """The same for every labeling, so that reruns on real and shuffled labels are alike."""
    return int(generator(seed, Stream.FIT, fold, rerun).integers(2**31))


def fold_seed(seed: int, plan: Plan, fold: int, rerun: int = 0) -> int:
    # Pairs are numbered differently for real and shuffled labels, so they go by their rows.
    first, *_, last = plan.test_rows(fold) if plan.scheme is Scheme.PAIR else (0, fold)
    return fit_seed(seed, int(first * plan.row_count + last), rerun)


def tuning_metric(recipe: Recipe) -> Metric:
    """A proper score where there is one: it rewards honest risks, and moves even when no decision changes."""
    if not recipe.shape.class_count:
        return METRICS["rmse"]
    return METRICS["brier" if recipe.learner.gives_probabilities else "auroc"]


def fit_on_all_rows(design: Design, spec: StudySpec, model: int = 0, pulse: Pulse = no_pulse) -> FittedModel:
    """The study's model of that index, with the very settings that were validated."""
    shape = training_shape(design, spec.preparation, make_plan(design, spec.validation, spec.seed))
    recipe = make_recipe(design, spec, models_of(spec, design.task)[model], shape)
    return fit_model(design, recipe, fit_seed(spec.seed), pulse)


def fit_model(
    training: Design, recipe: Recipe, seed: int, pulse: Pulse = no_pulse, gaps: Ints | None = None
) -> FittedModel:
    """For `gaps`, see `fit_encoder`."""
    settings, inner = recipe.settings, None
    if splits := _inner_splits(training, recipe, seed):
        outputs = np.empty((len(recipe.candidates), training.row_count, max(1, len(training.classes))))
        for train, test in splits:
            outputs[:, test] = predict_candidates(
                training.take(train), training.values[test], recipe, seed, pulse, gaps
            )
        best = _best_candidate(training, recipe, outputs, [test for _, test in splits])
        rows = np.sort(np.concatenate([test for _, test in splits]))
        settings, inner = recipe.candidates[best], (outputs[best, rows], training.labels[rows])
    fitted = next(_fit_each(training, recipe, [settings], seed, pulse, gaps))
    if recipe.preparation.recalibrate:
        return replace(fitted, calibrator=_calibrator(training, fitted, inner))
    return fitted


def most_inner_folds(training: Design) -> int:
    return 3 if training.row_count > FEW_INNER_FOLDS_ROWS else 5


def tunes_on_one_split(training: Design, preparation: Preparation) -> bool:
    """Recalibration learns from every row, so it keeps all the inner folds."""
    units = training.units
    rarest = units.class_counts[units.class_counts > 0].min(initial=units.count)
    return bool(units.count >= ONE_SPLIT_SAMPLES and rarest >= ONE_SPLIT_CLASS_SAMPLES and not preparation.recalibrate)


def _inner_splits(training: Design, recipe: Recipe, seed: int) -> list[tuple[Ints, Ints]]:
    if not (recipe.grid or recipe.preparation.recalibrate):
        return []
    folds = inner_folds(
        training.labels, training.groups, len(training.classes), seed, most_inner_folds(training), training.order
    )
    return folds[:1] if tunes_on_one_split(training, recipe.preparation) else folds


def predict_candidates(
    training: Design,
    values: Floats,
    recipe: Recipe,
    seed: int,
    pulse: Pulse,
    gaps: Ints | None,
    chosen: FittedModel | None = None,
) -> Floats:
    """Candidates × rows × outputs, before any recalibration. `chosen` is one that is already fitted to these rows."""
    known = replace(chosen, calibrator=None) if chosen else None
    others = [each for each in recipe.candidates if not known or each != known.settings]
    fits = _fit_each(training, recipe, others, seed, pulse, gaps)
    # One at a time, as a forest can be large.
    models = (known if known and each == known.settings else next(fits) for each in recipe.candidates)
    first = next(models)
    terms, every = first.transform.apply(values), chain([first], models)
    if recipe.learner.predict_together and first.estimator is not None:
        return np.stack(
            list(map(first.completed, recipe.learner.predict_together([each.estimator for each in every], terms)))
        )
    return np.stack([each.predict_terms(terms) for each in every])


def _fit_each(
    training: Design, recipe: Recipe, candidates: list[Settings], seed: int, pulse: Pulse, gaps: Ints | None
) -> Iterator[FittedModel]:
    learner, class_count = recipe.learner, len(training.classes)
    transform, terms = fit_transform(training, recipe.preparation, learner.raw_columns, gaps)
    labels, groups, order, weights = training.labels, training.groups, training.order, None
    present, rows = np.zeros(0, dtype=np.int64), None
    if class_count:
        weights = class_weights(recipe.preparation, training.classes, labels)
        present, labels = np.unique(labels, return_inverse=True)
        weights = None if weights is None else weights[present]
        rows = resampled_rows(recipe.preparation.imbalance, labels, generator(seed, Stream.FIT))
        if rows is not None:
            # Copies of a row form a group, so that no inner split puts them on both sides.
            terms, labels, groups = terms[rows], labels[rows], rows if groups is None else groups[rows]
            order = None if order is None else order[rows]
    context = Context(
        len(terms),
        terms.shape[1],
        len(present),
        seed,
        groups,
        transform.level_counts,
        pulse,
        transform.indicators,
        order,
    )
    if recipe.preparation.select and learner.family is Family.STACK:
        used = training if rows is None else training.take(rows)
        context = replace(context, reselect=partial(_prepared_split, used, recipe.preparation, gaps))
    for settings in candidates:
        pulse()
        fitted = FittedModel(settings, transform, None, class_count, present, learner.gives_probabilities)
        if len(present) == 1:
            yield fitted
            continue
        estimator = learner.estimator(settings, context)
        weighted = weights is not None and "sample_weight" in inspect.signature(estimator.fit).parameters
        with _library_warnings() as caught:
            estimator.fit(
                terms, labels, **({"sample_weight": weights[labels]} if weights is not None and weighted else {})
            )
        converged = not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
        yield replace(fitted, estimator=estimator, prior_shift=None if weighted else weights, converged=converged)


def _prepared_split(
    design: Design, preparation: Preparation, gaps: Ints | None, train: Ints, test: Ints
) -> tuple[Floats, Floats]:
    transform, terms = fit_transform(design.take(train), preparation, gaps=gaps)
    return terms, transform.apply(design.values[test])


@contextmanager
def _library_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Failure to converge becomes a finding. The rest report fallbacks that the library has already taken."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("always", RuntimeWarning)
        yield caught


def _best_candidate(training: Design, recipe: Recipe, outputs: Floats, held_out: list[Ints]) -> int:
    metric, rows = tuning_metric(recipe), np.concatenate(held_out)
    predictions = single_predictions(
        training.labels[rows], outputs[:, rows], training.classes, training.positive, recipe.learner.gives_probabilities
    )
    blocks = np.repeat(np.arange(len(held_out)), [len(part) for part in held_out])
    scores = metric.compute(replace(predictions, blocks=blocks))
    merits = np.nan_to_num(metric.direction * scores, nan=-np.inf)
    # Grids run from the simplest model, which therefore wins a tie.
    return int(np.argmax(merits >= merits.max() - 1e-9 * abs(merits.max())))


def _evidence(outputs: Floats, are_probabilities: bool) -> Floats:
    evidence = np.log(np.maximum(outputs, 1e-4)) if are_probabilities else np.maximum(outputs, -1e3)
    return evidence[:, 1:] - evidence[:, :1] if outputs.shape[1] == 2 else evidence


@dataclass(frozen=True, eq=False)
class _ClassShares:
    """Stands in for a calibrator when a class is too small for an inner split."""

    shares: Floats

    def predict_proba(self, evidence: Floats) -> Floats:
        return np.tile(self.shares, (len(evidence), 1))


def _calibrator(training: Design, fitted: FittedModel, inner: tuple[Floats, Ints] | None) -> Any:
    """A logistic model from the inner loop's held-out outputs to the true classes."""
    if inner is None or len(fitted.present) == 1 or len(np.unique(inner[1])) < len(fitted.present):
        shares = np.bincount(training.labels)[fitted.present] / training.row_count
        return None if fitted.gives_probabilities else _ClassShares(shares)
    evidence = _evidence(inner[0][:, fitted.present], fitted.gives_probabilities)
    # A penalty in proportion to the evidence's spread keeps separable classes from getting risks of 0 and 1.
    calibrator = LogisticRegression(**strength(10 / (evidence.var() or 1.0)), solver="newton-cg")
    with _library_warnings():
        return calibrator.fit(evidence, inner[1])
