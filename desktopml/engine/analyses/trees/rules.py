"""What a row must satisfy to reach a node, as one condition for each column."""

import math
from dataclasses import dataclass

from desktopml.engine.modelling.cart.model import Split, Tree


@dataclass(frozen=True)
class Condition:
    """`low < value <= high`, or one of `levels`. With neither possible, only a missing value will do."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    # None for a numeric column.
    levels: tuple[int, ...] | None = None
    # Whether training rows with no value came this way.
    missing: bool = False

    @property
    def only_missing(self) -> bool:
        return self.levels == () or self.low >= self.high

    def narrowed(self, other: "Condition") -> "Condition":
        allowed = set(other.levels or ())
        levels = None if self.levels is None else tuple(code for code in self.levels if code in allowed)
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Condition(self.column, low, high, levels, self.missing and other.missing)


def side_condition(split: Split, side: str) -> Condition:
    left = side == "L"
    missing = split.missing_left is left
    if split.categorical:
        return Condition(split.column, levels=split.left_levels if left else split.right_levels, missing=missing)
    if left:
        return Condition(split.column, high=split.shown_threshold, missing=missing)
    return Condition(split.column, low=split.shown_threshold, missing=missing)


def conditions(tree: Tree, path: str) -> tuple[Condition, ...]:
    merged: dict[int, Condition] = {}
    for depth, side in enumerate(path):
        new = side_condition(tree.splits[path[:depth]], side)
        merged[new.column] = merged[new.column].narrowed(new) if new.column in merged else new
    return tuple(merged.values())
