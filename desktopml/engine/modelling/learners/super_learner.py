"""The Super Learner: the weighted average of several learners that best predicts rows they did not see."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.boosting import BOOSTING
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Context, Family, Learner
from desktopml.engine.modelling.learners.forest import FOREST
from desktopml.engine.modelling.learners.knn import KNN
from desktopml.engine.modelling.learners.lasso import LASSO
from desktopml.engine.modelling.learners.least_squares import RIDGE
from desktopml.engine.modelling.learners.logistic import LOGISTIC
from desktopml.engine.modelling.learners.neural_net import NEURAL_NET
from desktopml.engine.modelling.resampling.splits import inner_folds
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import UserError, msg

INNER_FOLDS = 3
# Each optional member, and whether it takes part by default. The linear model always does.
MEMBERS = ((LASSO, True), (KNN, True), (FOREST, True), (BOOSTING, False), (NEURAL_NET, False))


def convex_weights(errors: Floats) -> Floats:
    """From cases × members: the weights, non-negative and summing to 1, with the least squared error."""
    scaled = errors / (np.linalg.norm(errors, axis=0).min() or 1.0)
    # With a row that asks for a sum of 1, the non-negative solution is a multiple of the constrained one.
    weights: Floats = nnls(np.vstack([scaled, np.ones(errors.shape[1])]), np.r_[np.zeros(len(errors)), 1.0])[0]
    return weights / float(weights.sum())


@dataclass(frozen=True, eq=False)
class _Member:
    # None when the rows held a single class.
    estimator: Any
    present: Ints
    class_count: int

    def outputs(self, values: Floats) -> Floats:
        if not self.class_count:
            return np.reshape(self.estimator.predict(values), (-1, 1))
        shares = np.zeros((len(values), self.class_count))
        shares[:, self.present] = 1.0 if self.estimator is None else self.estimator.predict_proba(values)
        return shares


@dataclass
class SuperLearner:
    learners: tuple[Learner, ...]
    context: Context

    def fit(self, values: Floats, labels: Labels) -> Self:
        context, count = self.context, len(self.learners)
        folds = inner_folds(labels, context.groups, context.class_count, context.seed, INNER_FOLDS, context.order)
        known = np.eye(context.class_count)[labels] if context.class_count else labels[:, None]
        # Rows that no fold holds out add nothing.
        errors = np.zeros((*known.shape, count))
        for train, test in folds:
            seen, unseen = context.reselect(train, test) if context.reselect else (values[train], values[test])
            for index, learner in enumerate(self.learners):
                errors[test, :, index] = self._fit_member(learner, seen, labels[train]).outputs(unseen) - known[test]
        self.weights = convex_weights(errors.reshape(-1, count)) if folds else np.full(count, 1 / count)
        self._members = [
            (weight, self._fit_member(learner, values, labels))
            for weight, learner in zip(self.weights, self.learners, strict=True)
            if weight > 0
        ]
        return self

    def predict_proba(self, values: Floats) -> Floats:
        return np.asarray(sum(weight * member.outputs(values) for weight, member in self._members))

    def predict(self, values: Floats) -> Floats:
        return self.predict_proba(values)[:, 0]

    def _fit_member(self, learner: Learner, values: Floats, labels: Labels) -> _Member:
        self.context.pulse()
        class_count, present, smallest = self.context.class_count, np.zeros(0, dtype=np.int64), 0
        if class_count:
            present, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
            smallest = int(sizes.min())
        if len(present) == 1:
            return _Member(None, present, class_count)
        settings = learner.settings((), Shape(len(values), values.shape[1], len(present), smallest))
        context = Context(len(values), values.shape[1], len(present), self.context.seed, pulse=self.context.pulse)
        estimator = learner.estimator(settings, context)
        estimator.fit(values, labels)
        return _Member(estimator, present, class_count)


def _estimator(settings: Settings, context: Context) -> SuperLearner:
    optional = (learner for learner, _ in MEMBERS if settings[learner.key])
    return SuperLearner((LOGISTIC if context.class_count else RIDGE, *optional), context)


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    if not any(settings.values()):
        raise UserError(msg("The Super Learner needs at least one member besides its linear model. Turn one on."))
    return settings


SUPER_LEARNER = Learner(
    key="superlearner",
    name=msg("Super Learner"),
    family=Family.STACK,
    when=msg("Blends a linear model with others, by how well each predicts unseen rows. Slow, but seldom beaten."),
    tasks=BOTH_TASKS,
    parameters=tuple(Parameter(learner.key, learner.name, learner.when, default) for learner, default in MEMBERS),
    estimator=_estimator,
    fit_to_table=_fit_to_table,
    random=True,
    slow=True,
    most_rows=KNN.most_rows,
    complexity=5,
)
