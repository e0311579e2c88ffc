"""Nearest neighbours. Rows tied for the last place share its vote, so the order of the file never matters."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.solvers.algebra import parts
from desktopml.engine.modelling.solvers.bases import centred
from desktopml.engine.modelling.solvers.contract import (
    Algorithm,
    Fitted,
    Prepared,
    TrainingSet,
    Transformer,
    Weights,
    sets_of,
    transform,
)
from desktopml.engine.modelling.solvers.distances import pairwise_distances
from desktopml.engine.parameters import Settings

DISTANCES_AT_ONCE = 1_000_000
# SciPy's distances cannot be interrupted, so each call compares at most this many cells.
CELLS_AT_ONCE = 50_000_000
# Where so many rows tie that more neighbours than this would be kept, they are searched for again at each use.
MOST_KEPT = 10_000_000
TIE_SHARE = 1e-12

# A distance and its power.
Measure: TypeAlias = tuple[str, float]


def vote_shares(distances: Floats, k: int, tolerance: Floats | float = 0.0) -> Floats:
    """Return each training row's share of the vote, along the last axis."""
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


@dataclass(frozen=True, eq=False)
class _Nearest:
    """For some new rows, enough of the nearest training rows to include all that have a share of the vote."""

    # Sets × new rows × neighbours.
    rows: Ints
    distances: Floats
    tolerance: Floats | float
    # Of the vote, for the last k that was asked for.
    shares: dict[int, Floats] = field(default_factory=dict)

    @classmethod
    def among(cls, distances: Floats, k: int, tolerance: Floats | float) -> "_Nearest":
        k = min(k, distances.shape[-1])
        order = np.argpartition(distances, k - 1, axis=-1)
        last = np.take_along_axis(distances, order[..., k - 1 : k], axis=-1)
        most = int(np.count_nonzero(distances <= last + _margin(last, tolerance), axis=-1).max())
        rows = order[..., :k] if most <= k else np.argpartition(distances, most - 1, axis=-1)[..., :most]
        return cls(rows.copy(), np.take_along_axis(distances, rows, axis=-1), tolerance)


Neighbours: TypeAlias = Mapping[Measure, Callable[[], Iterable[_Nearest]]]


@dataclass(frozen=True, eq=False)
class _Search(Transformer):
    training: TrainingSet
    # The largest k that each measure has to serve.
    counts: Mapping[Measure, int]

    def apply(self, values: Floats) -> Neighbours:
        return {measure: _kept(partial(self._nearest, values, measure)) for measure in self.counts}

    @cached_property
    def _centred(self) -> tuple[tuple[Transformer, ...], Floats, Floats]:
        shift, values = centred(self.training)
        return shift, values, np.vecdot(values, values)[:, None, :]

    def _nearest(self, values: Floats, measure: Measure) -> Iterator[_Nearest]:
        training, (distance, power), k = self.training, measure, self.counts[measure]
        most = min(DISTANCES_AT_ONCE, CELLS_AT_ONCE // training.column_count)
        for run in parts(values.shape[1], len(training.values) * training.row_count, most):
            training.pulse()
            if distance == "euclidean":
                shift, known, squares = self._centred
                # The new row's own length is the same towards every training row, so it is left out.
                distances = squares - 2 * (transform(shift, values[:, run]) @ known.mT)
                yield _Nearest.among(distances, k, TIE_SHARE * squares.mean(axis=2, keepdims=True))
            else:
                measured = partial(pairwise_distances, distance=distance, p=power, indicators=training.indicators)
                distances = np.stack(list(map(measured, values[:, run], training.values)))
                yield _Nearest.among(distances, k, TIE_SHARE if distance == "cosine" else 0.0)


def _kept(search: Callable[[], Iterator[_Nearest]]) -> Callable[[], Iterable[_Nearest]]:
    found, size = [], 0
    for nearest in search():
        found.append(nearest)
        if (size := size + nearest.rows.size) > MOST_KEPT:
            return search
    return found.copy


@dataclass(frozen=True, eq=False)
class _Votes:
    targets: Labels
    class_count: int
    settings: Settings

    def predict(self, neighbours: Neighbours) -> Floats:
        return np.concatenate(list(map(self._counted, neighbours[_measure(self.settings)]())), axis=1)

    def _counted(self, nearest: _Nearest) -> Floats:
        if (k := self.settings["k"]) not in nearest.shares:
            nearest.shares.clear()
            nearest.shares[k] = vote_shares(nearest.distances, k, nearest.tolerance)
        shares, (_, rows, width) = nearest.shares[k], nearest.rows.shape
        outputs = np.empty((len(self.targets), rows, max(1, self.class_count)))
        for run in parts(len(outputs), rows * width):
            targets, places, own = self.targets[run], sets_of(nearest.rows, run), sets_of(shares, run)
            voters = targets.take(places + targets.shape[1] * np.arange(len(targets))[:, None, None])
            if not self.class_count:
                outputs[run, :, 0] = np.vecdot(voters, own)
                continue
            cells = voters + self.class_count * np.arange(len(targets) * rows).reshape(-1, rows, 1)
            totals = np.bincount(cells.ravel(), np.broadcast_to(own, cells.shape).ravel(), outputs[run].size)
            outputs[run] = totals.reshape(outputs[run].shape)
        return outputs


@dataclass(frozen=True)
class _Voting:
    class_count: int

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        return (Fitted(_Votes(targets, self.class_count, settings)) for settings in candidates)


def _measure(settings: Settings) -> Measure:
    return settings["distance"], settings["p"]


def _prepare(training: TrainingSet, candidates: Sequence[Settings]) -> Prepared:
    counts = {_measure(each): each["k"] for each in sorted(candidates, key=lambda each: each["k"])}
    return Prepared(_Voting(training.class_count), (_Search(training, counts),))


NEIGHBOURS = Algorithm(_prepare, weighted=False)
