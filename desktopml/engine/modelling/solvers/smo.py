"""Sequential minimal optimisation on one kernel matrix, for many labelings at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints, Labels
from desktopml.engine.modelling.solvers.algebra import memberships, parts, times
from desktopml.engine.modelling.solvers.bases import centred
from desktopml.engine.modelling.solvers.contract import (
    Algorithm,
    Fitted,
    Prepared,
    TrainingSet,
    Transformer,
    Weights,
)
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse

TOLERANCE = 1e-6
MOST_STEPS = 100_000
NUMBERS_AT_ONCE = 25_000


@dataclass(frozen=True, eq=False)
class _Products(Transformer):
    """Views a row as its inner products with the training rows, followed by its own squared length."""

    values: Floats

    def apply(self, values: Floats) -> Floats:
        return np.concatenate([values @ self.values.mT, np.vecdot(values, values)[..., None]], axis=2)


@dataclass(frozen=True, eq=False)
class _Kernel:
    # Of the training rows, as sets × 1 × rows.
    squares: Floats
    # None for the linear kernel.
    gamma: Floats | float | None

    def of(self, products: Floats) -> Floats:
        inner, own = products[..., :-1], products[..., -1:]
        return inner if self.gamma is None else np.exp(-self.gamma * (self.squares + own - 2 * inner))


@dataclass(frozen=True, eq=False)
class _Margins:
    """One machine for each labeling and pair of classes."""

    kernel: _Kernel
    # Labelings × pairs × training rows, and labelings × pairs × 1.
    duals: Floats
    offsets: Floats
    # Labelings × classes × 1.
    present: Bools

    def predict(self, products: Floats) -> Floats:
        margins, sides = times(self.duals, self.kernel.of(products).mT) + self.offsets, _sides(self.present.shape[1])
        solvable = np.abs(sides.T) @ self.present == 2
        wins = (sides > 0) @ (margins > 0).astype(float) + (sides < 0) @ ((margins <= 0) * solvable * 1.0)
        # scikit-learn's scores: the margin for two classes, and otherwise votes with the margins breaking ties.
        two, confidence = self.present.sum(axis=1, keepdims=True) == 2, sides @ margins
        scores = np.where(two, confidence, wins + confidence / (3 * (np.abs(confidence) + 1)))
        return np.where(self.present, scores, -np.inf).mT


def _sides(class_count: int) -> Floats:
    """Classes × pairs: 1 for the later class of each pair, and -1 for the earlier."""
    classes = np.eye(class_count)
    return np.stack([later - earlier for earlier, later in combinations(classes, 2)], axis=1)


@dataclass(frozen=True, eq=False)
class _Machines:
    products: Floats
    # scikit-learn's "scale", as sets × 1 × 1.
    usual_gamma: Floats
    class_count: int
    pulse: Pulse
    _matrices: dict[tuple[str, float | None], tuple[_Kernel, Floats, Floats]] = field(default_factory=dict)

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        members = memberships(targets, self.class_count)
        if weights is not None:
            members *= weights[:, None]
        present, sides = members.sum(axis=2, keepdims=True) > 0, _sides(self.class_count)
        solvable = (np.abs(sides.T) @ present == 2)[..., 0]
        # A row's weight, signed by its side of the problem. Rows of other classes have 0.
        signed = (sides.T @ members)[solvable]
        sets = np.nonzero(solvable)[0] % len(self.products)
        # Candidates that differ only in C are more problems on the same matrix.
        for key, alike in groupby(candidates, lambda each: (each["kernel"], each["gamma"])):
            costs, (kernel, *matrices) = np.array([each["C"] for each in alike]), self._matrices_of(*key)
            bounds, of_set = np.concatenate(costs[:, None, None] * signed), np.tile(sets, len(costs))
            solved = np.empty((len(bounds), bounds.shape[1] + 1))
            for run in parts(len(bounds), bounds.shape[1], NUMBERS_AT_ONCE):
                solved[run, :-1], solved[run, -1] = _solve(
                    matrices[0], matrices[1], of_set[run], bounds[run], self.pulse
                )
            for own in np.split(solved, len(costs)):
                whole = np.zeros((*solvable.shape, solved.shape[1]))
                whole[solvable] = own
                yield Fitted(_Margins(kernel, whole[..., :-1], whole[..., -1:], present))

    def _matrices_of(self, name: str, gamma: float | None) -> tuple[_Kernel, Floats, Floats]:
        """Return the kernel, its matrix on the training rows, and the inverse curvature between each two of them."""
        if (name, gamma) not in self._matrices:
            kernel = _Kernel(self.products[..., -1:].mT, None if name == "linear" else gamma or self.usual_gamma)
            matrix = np.ascontiguousarray(kernel.of(self.products))
            own = np.diagonal(matrix, axis1=1, axis2=2)
            flatness = 1 / np.maximum(own[:, :, None] + own[:, None, :] - 2 * matrix, 1e-12)
            self._matrices[name, gamma] = kernel, matrix, flatness
        return self._matrices[name, gamma]


def _prepare(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    shift, values = centred(training)
    view = _Products(values)
    products = view.apply(values)
    # The variance of all the cells, times the number of columns.
    spread = products[..., -1:].mean(axis=1, keepdims=True)
    if not training.centred:
        spread = spread + training.column_count * training.values.mean(axis=1, keepdims=True).var(axis=2, keepdims=True)
    machines = _Machines(products, 1 / np.where(spread > 0, spread, 1.0), training.class_count, training.pulse)
    return Prepared(machines, (*shift, view))


SMO = Algorithm(_prepare)


def _solve(kernel: Floats, flatness: Floats, sets: Ints, bounds: Floats, pulse: Pulse) -> tuple[Floats, Floats]:
    """Return each problem's signed weights and offset. `bounds` holds each row's cost, signed by its side.

    Every step moves weight between the pair that libsvm would choose.
    """
    signs = np.sign(bounds)
    size = signs.shape[1]
    kernel, flatness = kernel.reshape(-1, size), flatness.reshape(-1, size)
    solution, offsets = np.zeros_like(signs), np.zeros(len(signs))
    problems, base = np.arange(len(signs)), sets * size
    # How far each weight may still rise and fall; the bars shut a row out of the choice when it may not.
    rise, fall, slack = bounds.clip(0), (-bounds).clip(0), signs.copy()
    rise_bar, fall_bar = np.where(rise > 0, 0.0, -np.inf), np.where(fall > 0, 0.0, -np.inf)
    for steps in range(MOST_STEPS + 1):
        starts = np.arange(len(problems)) * size
        up = (slack + rise_bar).argmax(axis=1)
        top = slack.take(starts + up)
        gaps = fall_bar - slack
        gaps += top[:, None]
        if steps % 8 == 0:
            pulse()
            widest = gaps.max(axis=1)
            done = (widest < TOLERANCE) | (steps == MOST_STEPS)
            if done.sum() * 4 >= len(done):
                own = bounds[problems[done]]
                free = np.minimum(rise[done], fall[done]) > 1e-12 * np.abs(own)
                on_margin = (slack[done] * free).sum(axis=1) / np.maximum(free.sum(axis=1), 1)
                offsets[problems[done]] = np.where(free.any(axis=1), on_margin, (top - widest / 2)[done])
                solution[problems[done]] = own.clip(0) - rise[done]
                if done.all():
                    break
                state = (problems, base, rise, fall, slack, rise_bar, fall_bar, up, gaps)
                problems, base, rise, fall, slack, rise_bar, fall_bar, up, gaps = (each[~done] for each in state)
                starts = starts[: len(problems)]
        np.maximum(gaps, 0, out=gaps)
        amounts = gaps * flatness.take(base + up, axis=0)
        gaps *= amounts
        down = gaps.argmax(axis=1)
        rising, falling = starts + up, starts + down
        amount = np.minimum(amounts.take(falling), np.minimum(rise.take(rising), fall.take(falling)))
        for place, change in ((rising, amount), (falling, -amount)):
            for room, bar, used in ((rise, rise_bar, change), (fall, fall_bar, -change)):
                left = room.take(place) - used
                room.put(place, left)
                bar.put(place, np.where(left > 0, 0.0, -np.inf))
        pull = kernel.take(base + up, axis=0)
        pull -= kernel.take(base + down, axis=0)
        pull *= amount[:, None]
        slack -= pull
    return solution, offsets
