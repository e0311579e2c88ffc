"""What a solver receives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.progress import Pulse, no_pulse


@dataclass(frozen=True, eq=False)
class Stack:
    """One fold's prepared rows, in S sets of columns.

    Without selection there is one set, which serves all L labelings. With it, each labeling has its own set and L is 1.
    """

    train: Floats  # S × training rows × columns
    test: Floats  # S × held-out rows × columns
    class_count: int
    pulse: Pulse = no_pulse
    # Whether the training columns are known to have mean 0, and spreads of a like size.
    centred: bool = False
    # As in `Context`.
    indicators: int = 0


# From training labels (S × L × training rows) to outputs (S × L × held-out rows × classes, or 1 for regression).
# Every labeling has at least two classes. A class that is absent gets probability 0, or the score -inf.
Predictor: TypeAlias = Callable[[Labels], Floats]
