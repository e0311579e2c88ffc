"""The parts that bar charts share: histograms, and one line for each of a few names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from desktopml.engine.arrays import Floats
from desktopml.text import Text
from desktopml.views.chart import Axis, Bars, Chart, Colour, Role


def histogram_bars(
    edges: Floats, heights: ArrayLike, width: float = 1.0, colour: Colour = Role.ACCENT, opacity: float = 1.0
) -> Bars:
    """`width` is the share of its bin that a bar fills."""
    centres, ends = edges[:-1] / 2 + edges[1:] / 2, np.asarray(heights, dtype=np.float64)
    return Bars(centres, ends, thickness=width * np.diff(edges), colour=colour, opacity=opacity)


def paired_bars(edges: Floats, *series: tuple[ArrayLike, Colour, Text]) -> tuple[Bars, ...]:
    """Two histograms side by side in the same bins, from their heights, colours and names."""
    pair = []
    for side, (heights, colour, name) in zip((-0.22, 0.22), series, strict=False):
        bars = histogram_bars(edges, heights, 0.44, colour)
        pair.append(replace(bars, position=bars.position + side * np.diff(edges), name=name))
    return tuple(pair)


def named_axis(names: Sequence[Text], title: Text = "") -> Axis:
    """One line for each name, the first on top."""
    ticks = tuple((float(place), name) for place, name in enumerate(names))
    return Axis(title, (-0.6, len(names) - 0.4), ticks, reversed=True)


def line_bars(lengths: Sequence[float] | Floats, colour: Colour = Role.ACCENT, name: Text | None = None) -> Bars:
    """One bar on each line of a `named_axis`."""
    places, ends = np.arange(len(lengths), dtype=np.float64), np.asarray(lengths, dtype=np.float64)
    return Bars(places, ends, thickness=0.65, horizontal=True, colour=colour, name=name)


def lines_height(count: int) -> int:
    return 105 + 24 * count


def share_bars(title: Text, axis: Text, names: list[Text], shares: list[float], caption: Text | None = None) -> Chart:
    return Chart(
        title,
        Axis(axis, (0.0, 1.0), percent=True),
        named_axis(names),
        (line_bars(shares),),
        caption,
        height=lines_height(len(names)),
    )
