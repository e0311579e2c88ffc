"""Penalised logistic regression for many labelings at once, by Newton's method with conjugate gradients.

Arrays are S × L × D × (rows or columns), where D is 1 for two classes and the number of classes otherwise.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.learners.algebra import centred, principal_axes, softmax, targets, times
from desktopml.engine.learners.contract import Predictor, Pulse, Stack
from desktopml.engine.parameters import Settings

NEWTON_STEPS = 100
GRADIENT_STEPS = 200
HALVINGS = 30
LONGER_FIRST_STEPS = (2.0, 3.0, 4.0, 5.0)
# A fit stops after the step that was expected to lower its loss by less than this share.
CONVERGED = 1e-11
TINY = 1e-30


def prepare_logistic(stack: Stack, settings: Settings) -> Predictor:
    sets, rows, columns = stack.train.shape
    # Orthogonal columns speed up the solver, which repays the rotation only when many labelings share it.
    train, test = map(_with_intercept, principal_axes(stack) if sets == 1 or columns > rows else centred(stack))
    # The gradient alone decides the answer, so on scaled columns the direction can be found in single precision.
    rough: NDArray[Any] = train.astype(np.float32) if stack.centred and settings["C"] <= 100 else train
    class_count, pulse = stack.class_count, stack.pulse
    penalty = np.append(np.full(train.shape[2] - 1, 1 / settings["C"]), 0.0)

    def predict(labels: Labels) -> Floats:
        members = targets(labels, class_count)
        if class_count == 2:
            logits = times(_Fit(train, rough, members[:, :, 1:], penalty, np.zeros(1), pulse).solve(), test.mT)
            return _sigmoid(np.concatenate([-logits, logits], axis=2)).mT
        present = members.any(axis=-1, keepdims=True)
        # Left with two classes, scikit-learn fits one vector in place of two opposite ones, which doubles the penalty.
        own_penalty = penalty * np.where(present.sum(axis=2, keepdims=True) == 2, 2.0, 1.0)
        offset = np.where(present, 0.0, -1e30)
        weights = _Fit(train, rough, members, own_penalty, offset, pulse).solve()
        return softmax(times(weights, test.mT) + offset).mT

    return predict


def _with_intercept(values: Floats) -> Floats:
    return np.concatenate([values, np.ones((*values.shape[:2], 1))], axis=2)


def _sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-logits, 700.0)))
    return chances


def _dot(first: Floats, second: Floats) -> Floats:
    flat = (*first.shape[:2], -1)
    product: Floats = np.vecdot(first.reshape(flat), second.reshape(flat))[:, :, None, None]
    return product


@dataclass
class _Fit:
    train: Floats
    rough_train: Floats
    members: Floats
    penalty: Floats
    # Rules out the classes that a labeling lacks.
    offset: Floats
    pulse: Pulse

    @property
    def binary(self) -> bool:
        return bool(self.members.shape[2] == 1)

    def solve(self) -> Floats:
        weights = np.zeros((*self.members.shape[:3], self.train.shape[2]))
        logits = np.zeros_like(self.members)
        squares = self.rough_train**2
        loss, chances = self._loss(weights, logits)
        unfinished = np.ones_like(loss, dtype=bool)
        for number in range(NEWTON_STEPS):
            gradient = (times(chances - self.members, self.train) + self.penalty * weights) * unfinished
            step = self._newton_step(gradient, chances, squares, loss)
            slope = _dot(gradient, step)
            unfinished &= -slope > CONVERGED * loss
            if not unfinished.any():
                return weights + step
            moved = times(step, self.train.mT)
            size = np.ones_like(loss) if number else self._first_size(step, moved, -slope / loss)
            for _ in range(HALVINGS):
                new_weights, new_logits = weights + size * step, logits + size * moved
                new_loss, chances = self._loss(new_weights, new_logits)
                too_far = new_loss > loss + 1e-4 * size * slope + CONVERGED * (1 + loss)
                if not too_far.any():
                    break
                size = np.where(too_far, size / 2, size)
            weights, logits, loss = new_weights, new_logits, new_loss
        return weights

    def _first_size(self, step: Floats, moved: Floats, promise: Floats) -> Floats:
        """Where the classes separate, Newton's steps creep outwards; a longer first step saves half of them."""
        size = np.ones_like(promise)
        if np.median(promise) < 0.5:
            return size
        best = self._loss(step, moved)[0]
        for longer in LONGER_FIRST_STEPS:
            loss = self._loss(longer * step, longer * moved)[0]
            if not (better := loss < best).any():
                break
            size, best = np.where(better, longer, size), np.minimum(loss, best)
        return size

    def _loss(self, weights: Floats, logits: Floats) -> tuple[Floats, Floats]:
        if self.binary:
            odds_against = np.exp(np.minimum(-logits, 700.0))
            odds_against += 1
            normaliser = np.log(odds_against) + np.maximum(logits, -700.0)
            chances = np.reciprocal(odds_against, out=odds_against)
        else:
            shifted = logits + self.offset
            chances = softmax(shifted)
            normaliser = shifted.max(axis=2, keepdims=True) - np.log(chances.max(axis=2, keepdims=True))
        misfit = normaliser.sum(axis=3, keepdims=True) - _dot(self.members, logits)
        return misfit + _dot(self.penalty * weights, weights) / 2, chances

    def _newton_step(self, gradient: Floats, chances: Floats, squares: Floats, loss: Floats) -> Floats:
        train = self.rough_train
        curvature, penalty, residual = (
            each.astype(train.dtype) for each in (chances * (1 - chances), self.penalty, -gradient)
        )
        chances = chances if self.binary else chances.astype(train.dtype)
        inverse_diagonal = 1 / (times(curvature, squares) + (penalty + 1e-12))
        step, direction = np.zeros_like(residual), residual * inverse_diagonal
        error = _dot(residual, direction)
        # Far from the optimum a rough step does as well as an exact one.
        enough = np.maximum(error * np.clip(np.sqrt(error / (loss + TINY)), 1e-6, 0.05), 1e-20 * loss)
        for _ in range(GRADIENT_STEPS):
            self.pulse()
            unsolved = error > enough
            if not unsolved.any():
                break
            moved = times(direction, train.mT)
            if self.binary:
                moved *= curvature
            else:
                moved = chances * (moved - (chances * moved).sum(axis=2, keepdims=True))
            bent = times(moved, train)
            bent += penalty * direction
            bend = _dot(direction, bent)
            length = (unsolved & (bend > 0)) * error / np.maximum(bend, TINY)
            step += length * direction
            residual -= length * bent
            scaled = residual * inverse_diagonal
            previous, error = error, _dot(residual, scaled)
            direction *= unsolved * error / (previous + TINY)
            direction += scaled
        return step.astype(np.float64)
