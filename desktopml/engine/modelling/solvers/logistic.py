"""Penalised logistic regression for many labelings at once, by Newton's method with conjugate gradients.

Arrays are S × L × D × (rows or unknowns), where D is 1 for two classes and the number of classes otherwise.
"""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Labels
from desktopml.engine.modelling.solvers.algebra import softmax, targets, times
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.modelling.solvers.logistic_spaces import Space, space_of
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse

NEWTON_STEPS = 100
GRADIENT_STEPS = 200
HALVINGS = 30
LONGER_FIRST_STEPS = (2.0, 3.0, 4.0, 5.0)
# A fit stops after the step that was expected to lower its loss by less than this share.
CONVERGED = 1e-11
TINY = 1e-30


def prepare_logistic(stack: Stack, settings: Settings) -> Predictor:
    space = space_of(stack, settings["C"])
    # The gradient alone decides the answer, so on scaled columns the direction can be found in single precision.
    rough = space.astype(np.float32 if stack.centred and settings["C"] <= 100 else np.float64)
    class_count, pulse = stack.class_count, stack.pulse

    def predict(labels: Labels) -> Floats:
        members = targets(labels, class_count)
        if class_count == 2:
            fit = _Fit(space, rough, members[:, :, 1:], np.ones(1, dtype=bool), pulse)
            logits = times(fit.solve(), space.test.mT)
            return _sigmoid(np.concatenate([-logits, logits], axis=2)).mT
        fit = _Fit(space, rough, members, members.sum(axis=-1, keepdims=True) > 0, pulse)
        return softmax(times(fit.solve(), space.test.mT) + fit.offset).mT

    return predict


def _sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-logits, 700.0)))
    return chances


def _dot(first: Floats, second: Floats) -> Floats:
    flat = (*first.shape[:2], -1)
    product: Floats = np.vecdot(first.reshape(flat), second.reshape(flat))[:, :, None, None]
    return product


@dataclass
class _Fit:
    space: Space
    rough: Space
    members: Floats
    # Which classes each labeling has.
    present: Bools
    pulse: Pulse

    def __post_init__(self) -> None:
        self.offset = np.where(self.present, 0.0, -1e30)
        # Left with two classes, scikit-learn fits one vector in place of two opposite ones, which doubles the penalty.
        self._doubled = not self.binary and self.present.sum(axis=2, keepdims=True) == 2
        self._any_doubled = np.any(self._doubled)

    @property
    def binary(self) -> bool:
        return bool(self.members.shape[2] == 1)

    def solve(self) -> Floats:
        weights = np.zeros((*self.members.shape[:3], self.space.test.shape[2]))
        logits = np.zeros_like(self.members)
        loss, chances = self._loss(weights, logits)
        unfinished = np.ones_like(loss, dtype=bool)
        for number in range(NEWTON_STEPS):
            gradient = self.space.gathered(chances - self.members) + self._shrinkage(self.space, weights)
            gradient *= unfinished
            step = self._newton_step(gradient, chances, loss)
            slope = _dot(gradient, step)
            unfinished &= -slope > CONVERGED * loss
            if not unfinished.any():
                return weights + step
            moved = self.space.logits(step)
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
        return misfit + _dot(self._shrinkage(self.space, weights), weights) / 2, chances

    def _shrinkage(self, space: Space, weights: Floats) -> Floats:
        pull = space.shrinkage(weights)
        return np.where(self._doubled, 2 * pull, pull) if self._any_doubled else pull

    def _newton_step(self, gradient: Floats, chances: Floats, loss: Floats) -> Floats:
        space = self.rough
        chances, residual = (each.astype(space.penalty.dtype) for each in (chances, -gradient))
        curvature = chances * (1 - chances)
        precondition = space.preconditioner(chances, self.present)
        step, direction = np.zeros_like(residual), precondition(residual)
        error = _dot(residual, direction)
        # Far from the optimum a rough step does as well as an exact one.
        enough = np.maximum(error * np.clip(np.sqrt(error / (loss + TINY)), 1e-6, 0.05), 1e-20 * loss)
        for _ in range(GRADIENT_STEPS):
            self.pulse()
            unsolved = error > enough
            if not unsolved.any():
                break
            moved = space.logits(direction)
            if self.binary:
                moved = moved * curvature
            else:
                moved = chances * (moved - (chances * moved).sum(axis=2, keepdims=True))
            bent = space.gathered(moved)
            bent += self._shrinkage(space, direction)
            bend = _dot(direction, bent)
            length = (unsolved & (bend > 0)) * error / np.maximum(bend, TINY)
            step += length * direction
            residual -= length * bent
            scaled = precondition(residual)
            previous, error = error, _dot(residual, scaled)
            direction *= unsolved * error / (previous + TINY)
            direction += scaled
        return step.astype(np.float64)
