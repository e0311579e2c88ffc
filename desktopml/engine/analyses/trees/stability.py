"""Regrows the tree on resamples, to see how much of it is an accident of these rows."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from desktopml.engine.analyses.trees.analysis import Pruned
from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.cart.growing import grow
from desktopml.engine.modelling.cart.model import ROOT, Split
from desktopml.engine.modelling.scores.predictions import likeliest, ratio
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.seeds import Stream, generator

MOST_RESAMPLES = 100
FEWEST_RESAMPLES = 20
# In the units of `Analysis.effort`.
MOST_EFFORT = 100_000_000


@dataclass(frozen=True, eq=False)
class Stability:
    resamples: int
    # The first split of each tree that has one.
    roots: tuple[Split, ...]
    # By column, the number of trees that use it anywhere.
    used: Counter[int]
    # For each row, among the trees that did not see it: the share that give another class than the tree in view
    # does, or the root mean square of the difference in the predicted number. NaN for a row that every tree saw.
    changes: Floats
    # The same over all rows.
    change: float

    @property
    def root_counts(self) -> Counter[int]:
        return Counter(split.column for split in self.roots)

    def thresholds(self, column: int) -> Floats:
        found: Floats = np.array([split.threshold for split in self.roots if split.column == column])
        return found.compress(np.isfinite(found))


def stability(pruned: Pruned, tick: Tick = no_tick) -> Stability:
    """Each tree is grown freely to the same number of leaves; the same λ would keep more, since rows are repeated."""
    analysis, design = pruned.analysis, pruned.design
    growth = replace(analysis.growth, fixed={}, max_leaves=max(2, len(pruned.tree.leaves)))
    total = min(MOST_RESAMPLES, max(FEWEST_RESAMPLES, MOST_EFFORT // analysis.effort(pruned.tree)))
    own = pruned.tree.predict(design.values)
    roots, used = [], Counter[int]()
    changes, times_out = np.zeros((2, design.row_count))
    for index in range(total):
        copies = _copies(design.units.of_row, generator(analysis.seed, Stream.BOOTSTRAP, 2, index))
        drawn = analysis.sample.take(np.repeat(np.arange(design.row_count), copies))
        tree = grow(drawn, growth, partial(tick, index, total))
        roots += [tree.splits[ROOT]] if tree.splits else []
        used.update({split.column for split in tree.splits.values()})
        out = copies == 0
        outputs = tree.predict(design.values[out])
        changes[out] += likeliest(outputs) != likeliest(own[out]) if design.classes else (outputs - own[out])[:, 0] ** 2
        times_out += out
    power = 1.0 if design.classes else 0.5
    overall = float(ratio(changes.sum(), times_out.sum())) ** power
    return Stability(total, tuple(roots), used, ratio(changes, times_out) ** power, overall)


def _copies(unit_of_row: Ints, rng: np.random.Generator) -> Ints:
    """How often each row is drawn, when groups are drawn whole."""
    count = int(unit_of_row.max()) + 1
    return np.bincount(rng.integers(count, size=count), minlength=count)[unit_of_row]
