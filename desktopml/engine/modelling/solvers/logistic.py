"""Logistic regression with a round penalty or none, by Newton's method with conjugate gradients.

Arrays are labelings × logits × (rows or unknowns). There is one logit for two classes, and otherwise one for each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Labels
from desktopml.engine.modelling.solvers.algebra import memberships, softmax
from desktopml.engine.modelling.solvers.bases import principal_axes, row_span
from desktopml.engine.modelling.solvers.contract import (
    Algorithm,
    Fitted,
    Prepared,
    TrainingSet,
    Weights,
)
from desktopml.engine.modelling.solvers.linear import Linear, Output
from desktopml.engine.modelling.solvers.logistic_spaces import ColumnSpace, RowSpace, Space
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse

NEWTON_STEPS = 100
GRADIENT_STEPS = 200
HALVINGS = 30
LONGER_FIRST_STEPS = (2.0, 3.0, 4.0, 5.0)
# A fit stops after the step that was expected to lower its loss by less than this share.
CONVERGED = 1e-11
# Without a penalty, classes that separate have no optimum, so a fit also stops at this loss per row.
SEPARATED = 1e-9
TINY = 1e-30
# The most that one row's loss bends.
STEEPEST_CURVATURE = 0.25
# Rows that nearly repeat leave an axis under this share of the longest one's square, and tie their logits together.
FLATTEST_AXIS = 1e-4
# Up to this C, on scaled columns, directions can be found in single precision. The gradient alone decides the answer.
ROUGH_FREEDOM = 100


class _Logistic:
    def __init__(self, values: Floats, training: TrainingSet) -> None:
        """`values` are centred and, on a wide table, on their principal axes."""
        self._class_count, self._pulse, self._scaled = training.class_count, training.pulse, training.scaled
        self._wide = training.column_count > training.row_count
        self._values = np.concatenate([values, np.ones((*values.shape[:2], 1))], axis=2)
        self._columns: dict[type, tuple[Floats, Floats]] = {}
        self._spaces: dict[float, tuple[Space, Space]] = {}

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        members = memberships(targets, self._class_count)
        by_row = None if weights is None else weights[:, None].astype(np.float64)
        if by_row is not None:
            members *= by_row
        present = members.sum(axis=2, keepdims=True) > 0
        offset = np.where(present, 0.0, -np.inf)
        if self._class_count == 2:
            members, offset = members[:, 1:], offset[:, 1:] - offset[:, :1]
        for settings in candidates:
            freedom = np.inf if settings["penalty"] == "none" else settings["C"]
            space, rough = self._spaces_for(freedom)
            unknowns, converged = _Newton(space, rough, members, by_row, present, self._pulse).solve(freedom == np.inf)
            coefficients, intercepts = space.coefficients(unknowns)
            yield Fitted(Linear(coefficients, intercepts + offset, Output.PROBABILITIES), converged=converged)

    def _spaces_for(self, freedom: float) -> tuple[Space, Space]:
        """Return the space of the fit, and the one in which it finds directions. `freedom` is C."""
        if freedom not in self._spaces:
            kind = np.float32 if self._scaled and freedom <= ROUGH_FREEDOM else np.float64
            self._spaces[freedom] = self._row_spaces(freedom, kind) or self._column_spaces(freedom, kind)
        return self._spaces[freedom]

    def _row_spaces(self, freedom: float, kind: type) -> tuple[Space, Space] | None:
        if not (self._wide and self._scaled and freedom < np.inf):
            return None
        # The axes come shortest first, and centring has emptied the first.
        axes = self._values[..., :-1]
        squares = (axes**2).sum(axis=1, keepdims=True)
        distinct_rows = squares.shape[2] > 1 and (squares[..., 1] > FLATTEST_AXIS * squares[..., -1]).all()
        if not (distinct_rows and freedom * np.median(squares[..., 1:]) * STEEPEST_CURVATURE > 1):
            return None
        squares[..., 0] = np.inf
        inverse = axes / squares
        penalty = inverse @ inverse.mT / freedom
        return RowSpace(inverse, penalty), RowSpace(inverse, penalty.astype(kind))

    def _column_spaces(self, freedom: float, kind: type) -> tuple[Space, Space]:
        if kind not in self._columns:
            values: Floats = self._values.astype(kind, copy=False)
            self._columns[kind] = values, values**2
        rough, squares = self._columns[kind]
        penalty = np.append(np.full(rough.shape[2] - 1, 1 / freedom), 0.0)
        return ColumnSpace(self._values, squares, penalty), ColumnSpace(rough, squares, penalty.astype(kind))


def _dot(first: Floats, second: Floats) -> Floats:
    product: Floats = np.vecdot(first.reshape(len(first), -1), second.reshape(len(second), -1))[:, None, None]
    return product


@dataclass
class _Newton:
    space: Space
    rough: Space
    # Already multiplied by the rows' weights.
    members: Floats
    weights: Floats | None
    # Labelings × classes × 1.
    present: Bools
    pulse: Pulse

    def __post_init__(self) -> None:
        self._binary, self._classes = self.members.shape[1] == 1, self.present.sum(axis=1, keepdims=True)
        self._offset = np.where(self.present, 0.0, -1e30)
        # Left with two classes, scikit-learn fits one vector in place of two opposite ones, which doubles the penalty.
        self._doubled = not self._binary and self._classes == 2
        self._any_doubled = np.any(self._doubled)

    def solve(self, unpenalised: bool) -> tuple[Floats, bool]:
        """Return the unknowns, and whether every labeling converged."""
        unknowns, logits = np.zeros((*self.members.shape[:2], self.space.width)), np.zeros_like(self.members)
        loss, chances = self._loss(unknowns, logits)
        unfinished, least = self._classes > 1, SEPARATED * logits.shape[2] * unpenalised
        for number in range(NEWTON_STEPS):
            weighted = chances if self.weights is None else chances * self.weights
            gradient = self.space.gathered(weighted - self.members) + self._shrinkage(self.space, unknowns)
            gradient *= unfinished
            step = self._step(gradient, chances, weighted, loss)
            slope = _dot(gradient, step)
            unfinished &= (-slope > CONVERGED * loss) & (loss > least)
            if not unfinished.any():
                return unknowns + step, True
            moved = self.space.logits(step)
            size = np.ones_like(loss) if number else self._first_size(step, moved, -slope / (loss + TINY))
            for _ in range(HALVINGS):
                new_unknowns, new_logits = unknowns + size * step, logits + size * moved
                new_loss, chances = self._loss(new_unknowns, new_logits)
                too_far = new_loss > loss + 1e-4 * size * slope + CONVERGED * (1 + loss)
                if not too_far.any():
                    break
                size = np.where(too_far, size / 2, size)
            unknowns, logits, loss = new_unknowns, new_logits, new_loss
        return unknowns, False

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

    def _loss(self, unknowns: Floats, logits: Floats) -> tuple[Floats, Floats]:
        if self._binary:
            odds_against = np.exp(np.minimum(-logits, 700.0))
            odds_against += 1
            normaliser = np.log(odds_against) + np.maximum(logits, -700.0)
            chances = np.reciprocal(odds_against, out=odds_against)
        else:
            shifted = logits + self._offset
            chances = softmax(shifted)
            normaliser = shifted.max(axis=1, keepdims=True) - np.log(chances.max(axis=1, keepdims=True))
        total = normaliser.sum(axis=2, keepdims=True) if self.weights is None else _dot(normaliser, self.weights)
        misfit = np.maximum(total - _dot(self.members, logits), 0.0)
        return misfit + _dot(self._shrinkage(self.space, unknowns), unknowns) / 2, chances

    def _shrinkage(self, space: Space, unknowns: Floats) -> Floats:
        pull = space.shrinkage(unknowns)
        return np.where(self._doubled, 2 * pull, pull) if self._any_doubled else pull

    def _step(self, gradient: Floats, chances: Floats, weighted: Floats, loss: Floats) -> Floats:
        space, kind = self.rough, self.rough.penalty.dtype
        chances, residual = chances.astype(kind), (-gradient).astype(kind)
        weighted = chances if self.weights is None else weighted.astype(kind)
        curvature = weighted * (1 - chances)
        precondition = space.preconditioner(chances, weighted, self.present)
        step, direction = np.zeros_like(residual), precondition(residual)
        error = _dot(residual, direction)
        # Far from the optimum a rough step does as well as an exact one.
        enough = np.maximum(error * np.clip(np.sqrt(np.abs(error) / (loss + TINY)), 1e-6, 0.05), 1e-20 * loss)
        for _ in range(GRADIENT_STEPS):
            self.pulse()
            unsolved = error > enough
            if not unsolved.any():
                break
            moved = space.logits(direction)
            if self._binary:
                moved = moved * curvature
            else:
                moved = weighted * (moved - (chances * moved).sum(axis=1, keepdims=True))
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


def _prepare(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    # Orthogonal columns speed up the solver, which repays the rotation only when many labelings can share it.
    transformers, values = (principal_axes if len(training.values) == 1 else row_span)(training)
    return Prepared(_Logistic(values, training), transformers)


NEWTON = Algorithm(_prepare)
