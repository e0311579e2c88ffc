"""Where a sampled surface crosses zero."""

import numpy as np

from desktopml.engine.arrays import Floats


def zero_line(heights: Floats, x: Floats, y: Floats) -> Floats:
    """Marching squares over `heights[row, column]`, as points of a line broken by NaN. NaN heights are passed over."""
    nodes = np.dstack([*np.meshgrid(x, y), heights])
    corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2).reshape(-1, 4, 3)
    starts = corners[np.isfinite(corners[..., 2]).all(axis=1)]
    ends = np.roll(starts, -1, axis=1)
    # Going round a cell, the sign changes an even number of times, so the crossings pair up in order.
    crossed = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    starts, ends = starts[crossed], ends[crossed]
    crossings = starts[:, :2] + (ends - starts)[:, :2] * starts[:, 2:] / (starts[:, 2:] - ends[:, 2:])
    segments = crossings.reshape(-1, 2, 2)
    return np.concatenate([segments, np.full((len(segments), 1, 2), np.nan)], axis=1).reshape(-1, 2)
