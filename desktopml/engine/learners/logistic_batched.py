"""Penalised logistic regression for many labelings at once, by Newton's method with conjugate gradients.

Arrays are S × L × D × (rows or columns), where D is 1 for two classes and the number of classes otherwise.
"""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.learners.algebra import centred, principal_axes, targets, times
from desktopml.engine.learners.contract import Predictor, Pulse, Stack
from desktopml.engine.parameters import Settings

NEWTON_STEPS = 100
GRADIENT_STEPS = 200
HALVINGS = 30
# A fit stops after the step that was expected to lower its loss by less than this share.
CONVERGED = 1e-12
TINY = 1e-300


def prepare_logistic(stack: Stack, settings: Settings) -> Predictor:
    sets, rows, columns = stack.train.shape
    # Orthogonal columns speed up the solver, which repays the rotation only when many labelings share it.
    train, test = map(_with_intercept, principal_axes(stack) if sets == 1 or columns > rows else centred(stack))
    class_count, pulse = stack.class_count, stack.pulse

    def predict(labels: Labels) -> Floats:
        members = targets(labels, class_count)
        present = members.any(axis=-1, keepdims=True)
        penalty = np.append(np.full(train.shape[2] - 1, 1 / settings["C"]), 0.0)
        if class_count == 2:
            weights = _Fit(train, members[:, :, 1:], penalty, np.zeros(1), pulse).solve()
            logits = times(weights, test.mT)
            return _sigmoid(np.concatenate([-logits, logits], axis=2)).mT
        # Left with two classes, scikit-learn fits one vector in place of two opposite ones, which doubles the penalty.
        penalty = penalty * np.where(present.sum(axis=2, keepdims=True) == 2, 2.0, 1.0)
        offset = np.where(present, 0.0, -1e30)
        weights = _Fit(train, members, penalty, offset, pulse).solve()
        return _softmax(times(weights, test.mT) + offset)[0].mT

    return predict


def _with_intercept(values: Floats) -> Floats:
    return np.concatenate([values, np.ones((*values.shape[:2], 1))], axis=2)


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-logits, 700.0)))


def _softmax(logits: Floats) -> tuple[Floats, Floats]:
    """The probabilities, and the logarithm of what they were divided by."""
    top = logits.max(axis=2, keepdims=True)
    powers = np.exp(logits - top)
    total = powers.sum(axis=2, keepdims=True)
    return powers / total, top + np.log(total)


def _dot(first: Floats, second: Floats) -> Floats:
    product: Floats = np.einsum("sldn,sldn->sl", first, second)[:, :, None, None]
    return product


@dataclass
class _Fit:
    train: Floats
    members: Floats
    penalty: Floats
    # Rules out the classes that a labeling lacks.
    offset: Floats
    pulse: Pulse

    @property
    def binary(self) -> bool:
        return self.members.shape[2] == 1

    def solve(self) -> Floats:
        weights = np.zeros((*self.members.shape[:3], self.train.shape[2]))
        logits = np.zeros_like(self.members)
        squares = self.train**2
        loss, chances = self._loss(weights, logits)
        unfinished = np.ones_like(loss, dtype=bool)
        for _ in range(NEWTON_STEPS):
            gradient = (times(chances - self.members, self.train) + self.penalty * weights) * unfinished
            step = self._newton_step(gradient, chances, squares, loss)
            moved, slope = times(step, self.train.mT), _dot(gradient, step)
            size = np.ones_like(loss)
            for _ in range(HALVINGS):
                new_loss, chances = self._loss(weights + size * step, logits + size * moved)
                too_far = new_loss > loss + 1e-4 * size * slope + CONVERGED * (1 + loss)
                if not too_far.any():
                    break
                size = np.where(too_far, size / 2, size)
            weights, logits, loss = weights + size * step, logits + size * moved, new_loss
            unfinished &= -slope > CONVERGED * loss
            if not unfinished.any():
                break
        return weights

    def _loss(self, weights: Floats, logits: Floats) -> tuple[Floats, Floats]:
        if self.binary:
            chances = _sigmoid(logits)
            normaliser = np.maximum(logits, 0) - np.log(np.maximum(chances, 1 - chances))
        else:
            chances, normaliser = _softmax(logits + self.offset)
        misfit = normaliser.sum(axis=3, keepdims=True) - _dot(self.members, logits)
        return misfit + _dot(self.penalty * weights, weights) / 2, chances

    def _newton_step(self, gradient: Floats, chances: Floats, squares: Floats, loss: Floats) -> Floats:
        curvature = chances * (1 - chances)
        inverse_diagonal = 1 / (times(curvature, squares) + self.penalty + 1e-12)
        step, residual = np.zeros_like(gradient), -gradient
        direction = residual * inverse_diagonal
        error = _dot(residual, direction)
        # Far from the optimum a rough step does as well as an exact one.
        enough = error * np.clip(np.sqrt(error / (loss + TINY)), 1e-6, 0.05)
        for _ in range(GRADIENT_STEPS):
            self.pulse()
            unsolved = error > enough
            if not unsolved.any():
                break
            moved = times(direction, self.train.mT)
            if self.binary:
                moved *= curvature
            else:
                moved = chances * (moved - (chances * moved).sum(axis=2, keepdims=True))
            bent = times(moved, self.train) + self.penalty * direction
            length = unsolved * error / np.maximum(_dot(direction, bent), TINY)
            step += length * direction
            residual -= length * bent
            scaled = residual * inverse_diagonal
            previous, error = error, _dot(residual, scaled)
            direction = scaled + unsolved * error / (previous + TINY) * direction
        return step
