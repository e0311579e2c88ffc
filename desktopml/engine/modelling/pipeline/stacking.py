"""A stack: the weighted average of several learners that best predicts rows they did not see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import Learner
from desktopml.engine.modelling.resampling.splits import inner_folds
from desktopml.engine.modelling.solvers.algebra import memberships
from desktopml.engine.modelling.solvers.contract import (
    Fitted,
    Prepare,
    TrainingSet,
    Weights,
)
from desktopml.engine.parameters import Settings

INNER_FOLDS = 3


def convex_weights(errors: Floats) -> Floats:
    """Return, from cases × members, the weights, non-negative and summing to 1, with the least squared error."""
    scaled = errors / (np.linalg.norm(errors, axis=0).min() or 1.0)
    # With a row that asks for a sum of 1, the non-negative solution is a multiple of the constrained one.
    weights: Floats = nnls(np.vstack([scaled, np.ones(errors.shape[1])]), np.r_[np.zeros(len(errors)), 1.0])[0]
    return weights / float(weights.sum())


@dataclass(frozen=True, eq=False)
class Blend:
    learners: tuple[Learner, ...]
    weights: Floats
    # Those of the learners whose weight is not 0.
    fits: tuple[Fitted, ...]

    def predict(self, values: Floats) -> Floats:
        shares = self.weights[self.weights > 0]
        return np.asarray(sum(share * fit.predict(values) for share, fit in zip(shares, self.fits, strict=True)))


@dataclass(frozen=True, eq=False)
class Stacking:
    """A solver of one labeling that wraps its members' solvers."""

    training: TrainingSet
    stack: Learner
    # It includes any step that reads the labels, so that members are judged on rows that did not choose their columns.
    prepare_member: Callable[[Learner], Prepare]

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        training, (labels,) = self.training, targets
        folds = inner_folds(labels, training.groups, training.class_count, seed, INNER_FOLDS, training.order)
        known = memberships(targets, training.class_count)[0].T

        def fitted(learner: Learner, rows: Ints) -> Fitted:
            part = replace(training.take(rows), indicators=0)
            return next(self.prepare_member(learner)(part, [{}]).fit(targets[:, rows], None, [{}], seed))

        for settings in candidates:
            learners = self.stack.members(settings, training.class_count)
            # Rows that no fold holds out add nothing.
            errors = np.zeros((*known.shape, len(learners)))
            for train, test in folds:
                for place, learner in enumerate(learners):
                    errors[test, :, place] = fitted(learner, train).predict(training.values[:, test])[0] - known[test]
            shares = (
                convex_weights(errors.reshape(-1, len(learners)))
                if folds
                else np.full(len(learners), 1 / len(learners))
            )
            every = np.arange(len(labels))
            fits = tuple(fitted(learner, every) for learner, share in zip(learners, shares, strict=True) if share > 0)
            yield Fitted(Blend(learners, shares, fits), converged=all(fit.converged for fit in fits))


@dataclass(frozen=True, eq=False)
class Member:
    """A solver of one labeling that gives a learner the defaults that suit its own training rows."""

    training: TrainingSet
    learner: Learner
    prepare: Callable[[Settings, Shape], Prepare]

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        training = self.training
        sizes = np.unique(targets, return_counts=True)[1] if training.class_count else np.zeros(1)
        shape = Shape(training.row_count, training.column_count, training.class_count, int(sizes.min()))
        own = [self.learner.settings((), shape)]
        return self.prepare(own[0], shape)(training, own).fit(targets, weights, own, seed)
