"""Where the risks lie: the range worth drawing, and each class's share in each part of it."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.decisions.sweep import Sweep
from desktopml.engine.arrays import Floats
from desktopml.engine.tables.data.summary import bin_edges

THRESHOLDS_DRAWN = 200
# Nearer to 1, a single false alarm outweighs hundreds of events, and net benefit swings wildly.
HIGHEST_DRAWN = 0.99
FEWEST_BINS, MOST_BINS = 10, 25
# Events rarer than this get a logarithmic scale, if most other rows would share the first bar of an even one.
RARE = 0.05
LOWEST_DRAWN = 1e-6


@dataclass(frozen=True, eq=False)
class Spread:
    # The first and the last bin also hold whatever lies beyond them.
    edges: Floats
    of_events: Floats
    of_others: Floats
    logarithmic: bool

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.edges[0]), float(self.edges[-1])

    @property
    def thresholds(self) -> Floats:
        """Closely spaced within the limits, and going on towards 1."""
        low, high = self.limits
        within = (
            np.geomspace(low, high, THRESHOLDS_DRAWN) if self.logarithmic else np.linspace(low, high, THRESHOLDS_DRAWN)
        )
        return np.unique(np.append(within, np.linspace(high, 1, THRESHOLDS_DRAWN // 4)).clip(max=HIGHEST_DRAWN))

    def limits_with(self, threshold: float) -> tuple[float, float]:
        """Wide enough to show the threshold, with room to drag it further."""
        low, high = self.limits
        return min(low, threshold / 2) or low, min(1.0, max(high, 1.1 * threshold))


def spread_of(sweep: Sweep, are_risks: bool) -> Spread:
    levels, events, others = sweep.levels, -np.diff(sweep.true_positives), -np.diff(sweep.false_positives)
    # Both classes count equally, or the few events would be cut off as outliers.
    below = np.cumsum(events / sweep.events + others / sweep.others) / 2
    low, high = levels[np.searchsorted(below, [0.005, 0.995]).clip(max=len(levels) - 1)].tolist()
    count = int(np.clip(2 * np.sqrt(min(sweep.events, sweep.others)), FEWEST_BINS, MOST_BINS))
    crowded = others[levels < high / count].sum() > 0.6 * sweep.others
    logarithmic = bool(are_risks and sweep.prevalence < RARE and crowded and high > 10 * LOWEST_DRAWN)
    if logarithmic:
        lowest = max(low, float(levels[levels > 0][0]), LOWEST_DRAWN)
        edges = np.geomspace(min(lowest, sweep.prevalence / 10), min(1.0, 1.5 * high), count + 1)
    elif are_risks:
        edges = np.linspace(0, min(1.0, max(1.1 * high, 2 * sweep.prevalence)), count + 1)
    else:
        edges = bin_edges(levels.clip(low, high), count)
    bins = np.searchsorted(edges[1:-1], levels, side="right")
    shares = (
        np.bincount(bins, amounts / amounts.sum(), len(edges) - 1).astype(np.float64) for amounts in (events, others)
    )
    return Spread(edges, next(shares), next(shares), logarithmic)
