"""What a learner declares, and what its two paths receive."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.solvers.contract import Predictor, Stack
from desktopml.engine.parameters import Parameter, Settings
from desktopml.engine.progress import Pulse, no_pulse
from desktopml.engine.spec import Task, Value
from desktopml.text import Message, UserError, msg

Grid: TypeAlias = Mapping[str, tuple[Value, ...]]
BOTH_TASKS = (Task.CLASSIFICATION, Task.REGRESSION)


class Family(StrEnum):
    LINEAR = "linear"
    PROBABILISTIC = "probabilistic"
    DISTANCE = "distance"
    MARGIN = "margin"
    TREE = "tree"
    NETWORK = "network"
    STACK = "stack"


@dataclass(frozen=True, eq=False)
class Context:
    """What an estimator may need to know about the rows it is about to fit."""

    rows: int
    columns: int
    # The classes among these rows, coded from 0; 0 for regression.
    class_count: int
    seed: int
    # An estimator that cross-validates inside keeps these whole; see `engine.study.splits.inner_folds`.
    groups: Ints | None = None
    # For a learner with `raw_columns`: the number of levels of each categorical column, by position.
    level_counts: Mapping[int, int] = field(default_factory=dict)
    pulse: Pulse = no_pulse
    # How many of the last columns are the indicators of whole categorical columns.
    indicators: int = 0
    # Each row's date. An estimator that cross-validates inside predicts only later rows from earlier ones.
    order: Floats | None = None
    # For a stack, when the labels chose the columns: from an inner split to its two parts, with the choice made anew.
    reselect: Callable[[Ints, Ints], tuple[Floats, Floats]] | None = None


@dataclass(frozen=True)
class BatchedPath:
    """Does a fold's label-free work once, and returns what turns many labelings into predictions."""

    prepare: Callable[[Stack, Settings], Predictor]
    suits: Callable[[Settings, Shape], bool] = lambda settings, shape: True
    # Whether the predictor holds on to every column, which limits how many folds stay in memory.
    keeps_columns: bool = False


@dataclass(frozen=True)
class Learner:
    key: str
    name: Message
    family: Family
    # One line on when it fits.
    when: Message
    tasks: tuple[Task, ...]
    parameters: tuple[Parameter, ...]
    # The plain path: an object with scikit-learn's `fit`, and `predict`, `predict_proba` or `decision_function`.
    estimator: Callable[[Settings, Context], Any]
    # Fills in the automatic (None) values, and raises `UserError` for a value that this table makes impossible.
    fit_to_table: Callable[[Settings, Shape], Settings] = lambda settings, shape: settings
    # The values to tune over, simplest model first.
    grid: Callable[[Settings, Shape], Grid] = lambda settings, shape: {}
    # For tuning, where that saves work: the outputs of several estimators that were fitted to the same rows.
    predict_together: Callable[[Sequence[Any], Floats], list[Floats]] | None = None
    batched: BatchedPath | None = None
    # Otherwise its outputs are scores without units, higher for the likelier class.
    gives_probabilities: bool = True
    # Whether two fits with different seeds differ.
    random: bool = False
    # Whether one fit takes long enough, even on a small table, to be worth another process.
    slow: bool = False
    # Whether it takes the columns as they are: level codes, missing cells and the original units.
    raw_columns: bool = False
    takes_scaling: Callable[[Settings], bool] = lambda settings: True
    # Whether its answer is the same in any units. It is then always given scaled columns, on which solvers are exact.
    ignores_units: Callable[[Settings, Shape], bool] = lambda settings, shape: False
    # Beyond this many training rows a study would take too long, and is refused.
    most_rows: int | None = None
    # From 1, for a model that can be read off a page, to 5.
    complexity: int = 1

    def checked(self, name: str, value: Value) -> Value:
        declared = {parameter.name.lower(): parameter for parameter in self.parameters}
        if name.lower() not in declared:
            raise UserError(
                msg(
                    "The model {key} has no parameter “{name}”. It has: {names}.",
                    key=self.key,
                    name=name,
                    names=tuple(parameter.name for parameter in self.parameters) or msg("none"),
                )
            )
        return declared[name.lower()].check(value)

    def settings(self, given: tuple[tuple[str, Value], ...], shape: Shape) -> Settings:
        """A value for every parameter."""
        checked = {name.lower(): self.checked(name, value) for name, value in given}
        return self.fit_to_table(
            {parameter.name: checked.get(parameter.name.lower(), parameter.default) for parameter in self.parameters},
            shape,
        )
