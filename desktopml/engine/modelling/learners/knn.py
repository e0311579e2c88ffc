"""k nearest neighbours. Rows tied for the last place share its vote, so the order of the file never matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, BatchedPath, Context, Family, Grid, Learner
from desktopml.engine.modelling.solvers.algebra import centred, targets, times
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.modelling.solvers.distances import DEFAULT_POWER, DISTANCES, POWER_LIMITS, pairwise_distances
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import UserError, msg

DEFAULT_NEIGHBOURS = 5
# The time of a study grows with the square of the rows.
MOST_ROWS = 100_000
DISTANCES_AT_ONCE = 1_000_000
# SciPy's distances cannot be interrupted, so each call compares at most this many cells.
CELLS_AT_ONCE = 50_000_000
TIE_SHARE = 1e-12


def vote_shares(distances: Floats, k: int, tolerance: Floats | float = 0.0) -> Floats:
    """Each training row's share of the vote, along the last axis."""
    k = min(k, distances.shape[-1])
    last = np.partition(distances, k - 1, axis=-1)[..., k - 1 : k]
    margin = _margin(last, tolerance)
    closer = distances < last - margin
    tied = (distances <= last + margin) & ~closer
    places_left = k - closer.sum(axis=-1, keepdims=True)
    shares: Floats = (closer + tied * (places_left / tied.sum(axis=-1, keepdims=True))) / k
    return shares


def _margin(last: Floats, tolerance: Floats | float) -> Floats:
    return tolerance + TIE_SHARE * np.abs(last)


def _distances(stack: Stack, settings: Settings) -> Iterator[tuple[Floats, Floats | float]]:
    """S × held-out rows × training rows, a few held-out rows at a time, with the tolerance for a tie."""
    sets, rows, columns = stack.train.shape
    step = max(1, min(DISTANCES_AT_ONCE, CELLS_AT_ONCE // columns) // (sets * rows))
    euclidean = settings["distance"] == "euclidean"
    train, test = centred(stack) if euclidean else (stack.train, stack.test)
    squares = np.vecdot(train, train)[:, None, :]
    for start in range(0, test.shape[1], step):
        stack.pulse()
        some = test[:, start : start + step]
        if euclidean:
            # The held-out row's own length is the same towards every training row, so it is left out.
            yield squares - 2 * (some @ train.mT), TIE_SHARE * squares.mean(2, keepdims=True)
        else:
            measure = partial(
                pairwise_distances, distance=settings["distance"], p=settings["p"], indicators=stack.indicators
            )
            yield np.stack(list(map(measure, some, train))), TIE_SHARE if settings["distance"] == "cosine" else 0.0


def _votes(stack: Stack, settings: Settings) -> Iterator[Floats]:
    return (vote_shares(distances, settings["k"], tolerance) for distances, tolerance in _distances(stack, settings))


def _prepare(stack: Stack, settings: Settings) -> Predictor:
    class_count = stack.class_count
    if stack.train.shape[1] * stack.test.shape[1] > DISTANCES_AT_ONCE:
        return lambda labels: _count_votes(targets(labels, class_count), _votes(stack, settings))
    votes = list(_votes(stack, settings))
    return lambda labels: _count_votes(targets(labels, class_count), iter(votes))


def _count_votes(known: Floats, votes: Iterator[Floats]) -> Floats:
    return np.concatenate([times(known, shares.mT) for shares in votes], axis=-1).mT


@dataclass
class NearestNeighbours:
    """scikit-learn's kNN leaves ties to the order of the rows, so the plain path counts its own votes."""

    settings: Settings
    context: Context

    def fit(self, values: Floats, labels: Labels) -> Self:
        self.values, self.labels = values, labels
        return self

    def predict_proba(self, values: Floats) -> Floats:
        outputs: Floats = self.predict_for_each((self.settings["k"],), values)[0]
        return outputs

    def predict_for_each(self, counts: Sequence[int], values: Floats) -> Floats:
        """Values of k × rows × outputs. The distances are measured once, and only the nearest rows go on to a vote."""
        classes, parts = self.context.class_count, []
        known = np.eye(classes)[self.labels] if classes else self.labels[:, None]
        stack = Stack(self.values[None], values[None], classes, self.context.pulse, indicators=self.context.indicators)
        for distances, tolerance in _distances(stack, self.settings):
            nearest = _contenders(distances, max(counts), tolerance)
            close = np.take_along_axis(distances, nearest, axis=-1)
            layout = nearest.ravel(), np.arange(0, nearest.size + 1, nearest.shape[-1])
            shares = (vote_shares(close, k, tolerance).ravel() for k in counts)
            parts.append([csr_array((each, *layout), distances.shape[1:]) @ known for each in shares])
        return np.concatenate(parts, axis=1)

    def predict(self, values: Floats) -> Floats:
        return self.predict_proba(values)[:, 0]


def _contenders(distances: Floats, k: int, tolerance: Floats | float) -> Ints:
    """Along the last axis, enough of the nearest rows to include all that have a share of the vote."""
    k = min(k, distances.shape[-1])
    order = np.argpartition(distances, k - 1, axis=-1)
    last = np.take_along_axis(distances, order[..., k - 1 : k], axis=-1)
    most = int(np.count_nonzero(distances <= last + _margin(last, tolerance), axis=-1).max())
    return order[..., :k] if most <= k else np.argpartition(distances, most - 1, axis=-1)[..., :most]


def _predict_together(estimators: Sequence[NearestNeighbours], values: Floats) -> list[Floats]:
    outputs: dict[int, Floats] = {}
    measures = [(each.settings["distance"], each.settings["p"]) for each in estimators]
    for measure in dict.fromkeys(measures):
        places = [place for place, own in enumerate(measures) if own == measure]
        counts = [estimators[place].settings["k"] for place in places]
        outputs.update(zip(places, estimators[places[0]].predict_for_each(counts, values), strict=True))
    return [outputs[place] for place in range(len(estimators))]


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    if settings["distance"] == "jaccard" and not shape.binary:
        raise UserError(
            msg("The Jaccard distance compares sets, so it needs yes-or-no or categorical columns. Choose another.")
        )
    k = settings["k"] or max(1, min(DEFAULT_NEIGHBOURS, shape.smallest_class or shape.rows // 2))
    if k > shape.rows:
        raise UserError(
            msg("k = {k} needs more rows than the {rows} that a fold trains on. Lower k.", k=k, rows=shape.rows)
        )
    return {**settings, "k": k}


def _grid(settings: Settings, shape: Shape) -> Grid:
    return {"k": tuple(k for k in (51, 25, 15, 9, 5, 3, 1) if k <= max(1, shape.smallest_class or shape.rows // 2))}


KNN = Learner(
    key="knn",
    name=msg("Nearest neighbours"),
    family=Family.DISTANCE,
    when=msg("Assumes only that similar rows have similar outcomes. Best with few, relevant columns."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "k",
            msg("Neighbours (k)"),
            msg("How many of the nearest rows vote. More gives a smoother model."),
            limits=(1, 1000),
            whole=True,
            log=True,
        ),
        Parameter(
            "distance",
            msg("Distance"),
            msg("What “near” means."),
            default="euclidean",
            choices=tuple((key, distance.name) for key, distance in DISTANCES.items()),
        ),
        Parameter(
            "p",
            msg("Power (p)"),
            msg("1 is Manhattan and 2 is Euclidean; higher powers heed mostly the largest difference."),
            default=DEFAULT_POWER,
            limits=POWER_LIMITS,
            log=True,
            only_with=("distance", ("minkowski",)),
        ),
    ),
    estimator=NearestNeighbours,
    fit_to_table=_fit_to_table,
    grid=_grid,
    predict_together=_predict_together,
    batched=BatchedPath(_prepare),
    takes_scaling=lambda settings: settings["distance"] != "jaccard",
    most_rows=MOST_ROWS,
    complexity=2,
)
