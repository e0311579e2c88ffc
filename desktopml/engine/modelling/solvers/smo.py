"""Sequential minimal optimisation on one kernel matrix, for many labelings at once."""

from itertools import combinations

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.solvers.algebra import centred, targets
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.parameters import Settings
from desktopml.engine.progress import Pulse

TOLERANCE = 1e-6
MOST_STEPS = 100_000
NUMBERS_AT_ONCE = 25_000


def prepare_svm(stack: Stack, settings: Settings) -> Predictor:
    kernel, test_kernel = _kernels(stack, settings)
    own = np.diagonal(kernel, axis1=1, axis2=2)
    flatness = 1 / np.maximum(own[:, :, None] + own[:, None, :] - 2 * kernel, 1e-12)
    class_count, pulse = stack.class_count, stack.pulse
    earlier, later = np.array(list(combinations(range(class_count), 2))).T

    def predict(labels: Labels) -> Floats:
        members = targets(labels, class_count)
        present = members.sum(axis=-1) > 0
        # One problem for each labeling and pair of classes. Rows of other classes have the sign 0.
        solvable = present[:, :, earlier] & present[:, :, later]
        signs = (members[:, :, later] - members[:, :, earlier])[solvable]
        sets = np.nonzero(solvable)[0]
        margins = np.zeros((*solvable.shape, test_kernel.shape[1]))
        step = max(1, NUMBERS_AT_ONCE // signs.shape[1])
        solved = []
        for start in range(0, len(signs), step):
            some = slice(start, start + step)
            weights, offsets = _solve(kernel, flatness, sets[some], signs[some], settings["C"], pulse)
            solved.append(np.vecdot(test_kernel[sets[some]], weights[:, None]) + offsets[:, None])
        margins[solvable] = np.concatenate(solved)
        sides = (later == np.arange(class_count)[:, None]) * 1.0 - (earlier == np.arange(class_count)[:, None])
        confidence = sides @ margins
        wins = (sides > 0) @ (margins > 0).astype(float) + (sides < 0) @ ((margins <= 0) * solvable[..., None] * 1.0)
        # scikit-learn's scores: the margin for two classes, and otherwise votes with the margins breaking ties.
        two = present.sum(axis=-1)[..., None, None] == 2
        scores = np.where(two, confidence, wins + confidence / (3 * (np.abs(confidence) + 1)))
        return np.where(present[..., None], scores, -np.inf).mT

    return predict


def _kernels(stack: Stack, settings: Settings) -> tuple[Floats, Floats]:
    train, test = centred(stack)
    products, test_products = train @ train.mT, test @ train.mT
    if settings["kernel"] == "linear":
        return products, test_products
    spread = stack.train.var(axis=(1, 2), keepdims=True) * train.shape[2]
    gamma = settings["gamma"] or 1 / np.where(spread > 0, spread, 1.0)
    squares = np.diagonal(products, axis1=1, axis2=2)[:, None, :]
    return (
        np.exp(-gamma * (squares + squares.mT - 2 * products)),
        np.exp(-gamma * (squares + np.vecdot(test, test)[..., None] - 2 * test_products)),
    )


def _solve(
    kernel: Floats, flatness: Floats, sets: Ints, signs: Floats, cost: float, pulse: Pulse
) -> tuple[Floats, Floats]:
    """Each problem's signed weights and offset. Every step moves weight between the pair that libsvm would choose."""
    size = signs.shape[1]
    kernel, flatness = kernel.reshape(-1, size), flatness.reshape(-1, size)
    solution, offsets = np.zeros_like(signs), np.zeros(len(signs))
    problems, base = np.arange(len(signs)), sets * size
    # How far each weight may still rise and fall; the bars shut a row out of the choice when it may not.
    rise, fall, slack = cost * (signs > 0), cost * (signs < 0), signs.copy()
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
                free = (rise[done] > 1e-12 * cost) & (fall[done] > 1e-12 * cost)
                on_margin = (slack[done] * free).sum(axis=1) / np.maximum(free.sum(axis=1), 1)
                offsets[problems[done]] = np.where(free.any(axis=1), on_margin, (top - widest / 2)[done])
                solution[problems[done]] = cost * (signs[problems[done]] > 0) - rise[done]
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
