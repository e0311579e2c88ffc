"""What the user has set in the Tree panel. Columns and levels go by name, so settings outlive edits of the table."""

from dataclasses import dataclass, replace
from typing import ClassVar

from desktopml.engine.spec import Value


@dataclass(frozen=True)
class HandSplit:
    path: str
    column: str
    # None for a categorical column.
    threshold: float | None = None
    margin: float = 0.0
    left_levels: tuple[str, ...] = ()
    right_levels: tuple[str, ...] = ()
    missing_left: bool | None = None
    unseen_left: bool = False
    # False for a split that the search found, and that is held because a chosen one hangs from it.
    chosen: bool = True


@dataclass(frozen=True)
class TreeOptions:
    """The settings of the Tree panel."""

    KEY: ClassVar[str] = "tree"

    # Those of the `tree` learner that the user set.
    parameters: tuple[tuple[str, Value], ...] = ()
    # Otherwise the classes weigh as they do in the study.
    balanced: bool = False
    # Otherwise rows drawn at random stand in for a very large table.
    all_rows: bool = False
    # Parents before their children.
    hand: tuple[HandSplit, ...] = ()
    # The target that the settings were made for.
    target: str | None = None
    # The plot of the regions. None takes the most important columns, and "" as `up` plots `across` alone.
    across: str | None = None
    up: str | None = None
    plotted_columns_only: bool = True

    def with_parameter(self, name: str, value: Value) -> "TreeOptions":
        given = dict(self.parameters) | {name: value}
        return replace(self, parameters=tuple(sorted(pair for pair in given.items() if pair[1] is not None)))

    def for_target(self, target: str | None, criteria: tuple[str, ...]) -> "TreeOptions":
        """Without what made sense only for another target: splits, amounts in its units, its kind of criterion."""
        given = dict(self.parameters)
        options = self if given.get("criterion") in criteria else self.with_parameter("criterion", None)
        if self.target not in (None, target):
            rule = given.get("prune")
            options = options.with_parameter("prune", rule if isinstance(rule, str) or rule == 0 else None)
            options = replace(options.with_parameter("min_gain", None), hand=())
        return replace(options, target=target)
