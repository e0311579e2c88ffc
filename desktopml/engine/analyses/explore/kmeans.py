"""k-means, with many starts side by side in one array.

scikit-learn's cannot be cancelled or shown step by step, lacks the single moves that wide tables need, and takes
several times as long over the hundreds of small runs of a gap statistic.
"""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Floats, Ints, spread_rows
from desktopml.engine.progress import Tick, no_tick, part_of

MOST_ROUNDS = 100
# Up to this many rows, one row moves its centre enough for single moves to pay. In wide tables only they make headway.
SINGLE_MOVE_ROWS = 300
CELLS_AT_ONCE = 400_000
# More rows than this would hardly move the centres.
SETTLING_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Iteration:
    """One picture of the algorithm. Before the first assignment there are no labels."""

    centres: Floats
    labels: Ints | None
    # The sum of squared distances from the rows to their centres.
    within: float
    # How many rows changed cluster; None when it was the centres that moved.
    changed: int | None


def kmeans(points: Floats, k: int, starts: int = 100, seed: int = 0, tick: Tick = no_tick) -> tuple[Ints, float]:
    """The best labels found, and their within-cluster sum of squares."""
    labels, within = kmeans_of_each(points[None], k, starts, np.random.default_rng([seed, k]), tick)
    return labels[0], float(within[0])


def kmeans_of_each(
    tables: Floats, k: int, starts: int, random: np.random.Generator, tick: Tick = no_tick
) -> tuple[Ints, Floats]:
    """`kmeans` for each of several tables of one shape."""
    count, rows, columns = tables.shape
    tables = tables - tables.mean(axis=1, keepdims=True)
    owners, draws = np.repeat(np.arange(count), starts), random.random((count * starts, k))
    labels, within = np.empty((len(owners), rows), dtype=np.int64), np.empty(len(owners))
    step = max(1, CELLS_AT_ONCE // (rows * max(k, columns)))
    for first in range(0, len(owners), step):
        some = slice(first, first + step)
        points = tables[owners[some]]
        part = part_of(tick, first, len(points), len(owners))
        labels[some], within[some] = _settle(points, _spread_starts(points, draws[some]), part)
    best = within.reshape(count, starts).argmin(axis=1) + starts * np.arange(count)
    return labels[best], within[best]


def refine(points: Floats, centres: Floats, tick: Tick = no_tick) -> tuple[Ints, float]:
    """Carry on from these centres until no row moves. Past `SETTLING_ROWS`, the other rows join the nearest centre."""
    some = points[spread_rows(len(points), SETTLING_ROWS)]
    middle = some.mean(axis=0)
    some, centres = (some - middle)[None], (centres - middle)[None]
    settled, within = _settle(some, centres, tick)
    if len(points) <= SETTLING_ROWS:
        return settled[0], float(within[0])
    centres, labels, squares = _means(some, settled, centres)[0], [], 0.0
    sums = np.zeros(centres.shape[1:])
    for block in np.array_split(points, 1 + points.size // CELLS_AT_ONCE):
        tick(1, 1)
        block = block - middle
        labels.append(_relative_squares(block[None], centres)[0].argmin(axis=1))
        sums += np.eye(len(sums))[labels[-1]].T @ block
        squares += np.vdot(block, block)
    joined = np.concatenate(labels)
    sizes = np.maximum(np.bincount(joined, minlength=len(sums)), 1)
    return joined, max(0.0, float(squares - (sums**2).sum(axis=1) @ (1 / sizes)))


def cluster_means(points: Floats, labels: Ints, k: int) -> Floats:
    means: Floats = _means(points[None], labels[None], np.zeros((1, k, points.shape[1])))[0][0]
    return means


def kmeans_steps(points: Floats, k: int, seed: int = 0) -> tuple[Iteration, ...]:
    """The plain algorithm from one start on k random rows, which may well end in a poor solution."""
    distinct = np.unique(points, axis=0)
    centres = distinct[np.random.default_rng(seed).choice(len(distinct), min(k, len(distinct)), replace=False)]
    steps, labels = [Iteration(centres, None, np.nan, None)], np.full(len(points), -1)
    for _ in range(MOST_ROUNDS):
        earlier, labels = labels, _relative_squares(points[None], centres[None])[0].argmin(axis=1)
        changed = int((labels != earlier).sum())
        steps.append(Iteration(centres, labels, float(((points - centres[labels]) ** 2).sum()), changed))
        if not changed:
            break
        centres = _means(points[None], labels[None], centres[None])[0][0]
        steps.append(Iteration(centres, labels, float(((points - centres[labels]) ** 2).sum()), None))
    return tuple(steps)


def _relative_squares(points: Floats, centres: Floats) -> Floats:
    """Runs × rows × k squared distances, less each row's own squared length, which no comparison needs."""
    squares: Floats = points @ (-2 * centres.mT)
    squares += np.einsum("skd,skd->sk", centres, centres)[:, None, :]
    return squares


def _means(points: Floats, labels: Ints, earlier: Floats) -> tuple[Floats, Floats]:
    """The centres and sizes. A cluster that has lost all its rows stays where it was."""
    members = (labels[:, None, :] == np.arange(earlier.shape[1])[:, None]).astype(np.float64)
    sizes = members.sum(axis=2, keepdims=True)
    return np.where(sizes > 0, members @ points / np.maximum(sizes, 1), earlier), sizes[..., 0]


def _spread_starts(points: Floats, draws: Floats) -> Floats:
    """k-means++: each next centre is a row drawn in proportion to its squared distance from the centres so far."""
    runs, lengths = np.arange(len(points)), np.einsum("snd,snd->sn", points, points)
    weights, centres = np.ones_like(lengths), []
    for index, draw in enumerate(draws.T):
        totals = weights.cumsum(axis=1)
        centres.append(points[runs, (totals >= draw[:, None] * totals[:, -1:]).argmax(axis=1)])
        squares = (_relative_squares(points, centres[-1][:, None])[..., 0] + lengths).clip(0)
        weights = np.minimum(weights, squares) if index else squares
    return np.stack(centres, axis=1)


def _settle(points: Floats, centres: Floats, tick: Tick) -> tuple[Ints, Floats]:
    """Lloyd's rounds, and Hartigan's single moves where those stall. Runs drop out as they finish."""
    lengths = np.einsum("snd,snd->sn", points, points)
    labels = _relative_squares(points, centres).argmin(axis=2)
    active, moving = np.arange(len(points)), points
    for done in range(MOST_ROUNDS):
        tick(done, MOST_ROUNDS)
        centres[active], sizes = _means(moving, labels[active], centres[active])
        squares = _relative_squares(moving, centres[active])
        nearest = squares.argmin(axis=2)
        stalled = (nearest == labels[active]).all(axis=1)
        if points.shape[1] <= SINGLE_MOVE_ROWS and stalled.any():
            whole = squares[stalled] + lengths[active[stalled], :, None]
            nearest[stalled] = _move_one(whole, nearest[stalled], sizes[stalled])
        going = (nearest != labels[active]).any(axis=1)
        labels[active] = nearest
        if not going.all():
            active, moving = active[going], moving[going]
        if not len(active):
            break
    centres, sizes = _means(points, labels, centres)
    return labels, (lengths.sum(axis=1) - np.einsum("sk,skd,skd->s", sizes, centres, centres)).clip(0)


def _move_one(squares: Floats, labels: Ints, sizes: Floats) -> Ints:
    """Move the row that most lowers the sum of squares once both centres have followed it, if there is one."""
    runs, own = np.arange(len(labels)), np.take_along_axis(sizes, labels, axis=1)
    saved = np.take_along_axis(squares, labels[..., None], axis=2)[..., 0] * (own > 1) * own / np.maximum(own - 1, 1)
    gains = saved[..., None] - squares * (sizes / (sizes + 1))[:, None, :]
    np.put_along_axis(gains, labels[..., None], 0.0, axis=2)
    rows, clusters = np.divmod(gains.reshape(len(labels), -1).argmax(axis=1), sizes.shape[1])
    worth = gains[runs, rows, clusters] > 1e-12 * squares.mean(axis=(1, 2))
    labels[runs[worth], rows[worth]] = clusters[worth]
    return labels
