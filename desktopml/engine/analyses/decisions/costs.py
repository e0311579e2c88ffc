"""What the decisions cost in all, beside what other policies would."""

from dataclasses import dataclass, replace

import numpy as np

from desktopml.engine.analyses.decisions.rule import check_costs, cost_matrix, decide, has_costs, regrets
from desktopml.engine.analyses.decisions.sweep import sweep_of
from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.pipeline.imbalance import balanced_weights
from desktopml.engine.modelling.scores.predictions import Predictions, likeliest
from desktopml.engine.spec import Decision, Imbalance, Preparation
from desktopml.text import UserError, msg


@dataclass(frozen=True, eq=False)
class Costs:
    # True classes in rows.
    matrix: Floats
    # For each entry, in place of the matrix's cost of a missed event.
    of_a_miss: Floats | None
    # False when the user gave none, and every error counts as 1.
    given: bool

    def of_entries(self, predictions: Predictions, decided: Ints | int) -> Floats:
        costs: Floats = self.matrix[predictions.truth, decided]
        if self.of_a_miss is not None:
            missed = (predictions.truth == predictions.positive) & (decided != predictions.positive)
            costs = np.where(missed, self.of_a_miss, costs)
        return costs * predictions.weights

    def total(self, ruled: Predictions) -> float:
        if self.of_a_miss is None:
            return float((ruled.confusion * self.matrix).sum())
        return float(self.of_entries(ruled, ruled.decided).sum())


@dataclass(frozen=True, eq=False)
class Policies:
    """The total cost of each way to decide, whichever is in use."""

    # Always the same class, for each class.
    constant: Floats
    likeliest: float
    # Taking the least expected cost. None for a model without probabilities.
    least_expected: float | None
    # With two classes and probabilities: the total at each step of the sweep.
    by_step: Floats | None

    @property
    def cheapest_class(self) -> int:
        return int(self.constant.argmin())


def costs_of(decision: Decision, classes: tuple[str, ...], miss_costs: Floats | None = None) -> Costs:
    matrix = cost_matrix(decision, classes)
    check_costs(matrix, classes)
    return Costs(matrix, miss_costs if len(classes) == 2 else None, has_costs(decision, classes))


def policies_of(predictions: Predictions, decision: Decision, costs: Costs) -> Policies:
    """`decision` is the rule that suits the model."""

    def total(decided: Ints | int) -> float:
        return float(costs.of_entries(predictions, decided).sum())

    classes, positive, outputs = predictions.classes, predictions.positive, predictions.outputs
    by_costs = replace(decision, threshold=None)
    steered = predictions.has_probabilities
    return Policies(
        constant=np.array([total(code) for code in range(len(classes))]),
        likeliest=total(likeliest(outputs)),
        least_expected=total(decide(outputs, classes, positive, True, by_costs, costs.of_a_miss)) if steered else None,
        by_step=_by_step(predictions, costs) if steered and positive is not None else None,
    )


def _by_step(predictions: Predictions, costs: Costs) -> Floats:
    event = predictions.positive or 0
    acting, waiting = costs.of_entries(predictions, event), costs.of_entries(predictions, 1 - event)
    extra = sweep_of(predictions.risks, predictions.truth == event, acting - waiting)
    totals: Floats = waiting.sum() + extra.true_positives + extra.false_positives
    return totals


def cost_weights(decision: Decision, classes: tuple[str, ...]) -> tuple[tuple[str, float], ...]:
    """Each class weighs what an error on it costs, on average."""
    if decision.miss_cost_column is not None and len(classes) == 2:
        raise UserError(
            msg("Class weights cannot follow a cost that differs by row. Use one cost of a miss, or no weights.")
        )
    if not has_costs(decision, classes):
        raise UserError(msg("Weights from the costs need costs. Enter them first, or choose another correction."))
    weights = regrets(costs_of(decision, classes).matrix).sum(axis=1) / (len(classes) - 1)
    return tuple(zip(classes, weights.tolist(), strict=True))


def in_step_with_costs(preparation: Preparation, decision: Decision, classes: tuple[str, ...]) -> Preparation:
    """The same preparation, except that weights from the costs follow these costs."""
    if preparation.imbalance is not Imbalance.COSTS:
        return preparation
    return replace(preparation, class_weights=cost_weights(decision, classes))


def balanced_costs(classes: tuple[str, ...], counts: Floats) -> Decision:
    """The costs that balancing the classes silently assumes: an error on the commonest class costs 1."""
    weights = balanced_weights(np.rint(counts).astype(np.int64))
    pairs = ((true, other) for true in range(len(classes)) for other in range(len(classes)) if true != other)
    return Decision(
        costs=tuple((classes[true], classes[other], float(weights[true] / weights.min())) for true, other in pairs)
    )
