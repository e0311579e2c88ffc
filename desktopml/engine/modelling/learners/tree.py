"""The decision tree as a learner. It is the very tree that the Tree panel draws."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.cart.batched import MOST_ROWS, BatchedTrees, Small, class_ranks
from desktopml.engine.modelling.cart.criteria import CRITERIA, criteria_for
from desktopml.engine.modelling.cart.growing import MOST_DEPTH, Growth
from desktopml.engine.modelling.cart.pruning import READABLE, RULES, fit_tree
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BOTH_TASKS, Family, Grid, Learner, call
from desktopml.engine.modelling.solvers.contract import Algorithm, Fitted, Prepared, TrainingSet, Weights
from desktopml.engine.modelling.solvers.estimators import Context, one_by_one
from desktopml.engine.parameters import Parameter, Settings
from desktopml.text import UserError, msg

# With fewer rows, or fewer of a class, cross-validation picks a size nearly at random; a depth limit stands in.
FEWEST_TO_PRUNE = 100
FEWEST_OF_A_CLASS_TO_PRUNE = 5
UNPRUNED_DEPTH = 3
MOST_ROWS_IN_A_LIMIT = 1_000_000


def growth_of(settings: Settings) -> Growth:
    names = ("criterion", "max_depth", "min_split", "min_leaf", "min_gain", "max_leaves")
    return Growth(**{name: settings[name] for name in names})


@dataclass
class DecisionTree:
    settings: Settings
    context: Context

    def fit(self, values: Floats, labels: Labels, sample_weight: Floats | None = None) -> Self:
        """Rows of one class weigh the same."""
        context = self.context
        weights = np.ones(context.class_count)
        if sample_weight is not None:
            weights[labels] = sample_weight
        sample = TreeRows(values, labels, weights, context.level_counts, context.groups, context.order)
        self.tree = fit_tree(sample, growth_of(self.settings), self.settings["prune"], context.seed, context.pulse)
        return self

    def predict_proba(self, values: Floats) -> Floats:
        return self.tree.predict(values)

    def predict(self, values: Floats) -> Floats:
        return self.tree.predict(values)[:, 0]


_GROWN = one_by_one(DecisionTree, own_units=True)


@dataclass(frozen=True, eq=False)
class _SmallTrees:
    """A batch of unpruned trees on few rows. Only the branches that new rows go down are grown, when those come."""

    training: TrainingSet

    def fit(self, targets: Labels, weights: Weights, candidates: Sequence[Settings], seed: int) -> Iterator[Fitted]:
        # Only a whole tree can place a missing cell, or weigh its classes. Both come one labeling at a time.
        if self.training.gaps is None or weights is not None:
            return _GROWN.prepare(self.training, candidates).fit(targets, weights, candidates, seed)
        return (Fitted(BatchedTrees(self.training, self._ranks, targets, growth_of(each))) for each in candidates)

    @cached_property
    def _ranks(self) -> Small:
        return class_ranks(self.training)


_BATCHED = Algorithm(lambda training, candidates: Prepared(_SmallTrees(training)), weighted=False, keeps_columns=True)


def _fit_to_table(settings: Settings, shape: Shape) -> Settings:
    suitable = criteria_for(shape.class_count)
    criterion = settings["criterion"] or suitable[0]
    if criterion not in suitable:
        raise UserError(
            msg("The criterion {name} does not suit this target. Use one of: {keys}.", name=criterion, keys=suitable)
        )
    smallest = shape.smallest_class or shape.rows
    prune, depth = settings["prune"], MOST_DEPTH
    if prune is None and shape.rows >= FEWEST_TO_PRUNE and smallest >= FEWEST_OF_A_CLASS_TO_PRUNE:
        prune = READABLE
    elif prune is None:
        prune = 0.0
        if settings["max_leaves"] is None:
            depth = max(UNPRUNED_DEPTH, shape.class_count - 1, int(math.log2(shape.rows)) - 3)
    min_leaf = settings["min_leaf"] or max(1, min(round(math.sqrt(shape.rows) / 2), smallest // 2))
    return {
        **settings,
        "criterion": criterion,
        "max_depth": settings["max_depth"] or depth,
        "min_leaf": min_leaf,
        "min_split": settings["min_split"] or 2 * min_leaf,
        "prune": prune,
    }


def _grid(settings: Settings, shape: Shape) -> Grid:
    depths = tuple(depth for depth in (1, 2, 3, 4, 6, 8, 12) if depth <= max(2, math.log2(shape.rows)))
    return {"max_depth": depths}


def _algorithm(settings: Settings, shape: Shape) -> Algorithm:
    scorable = shape.class_count == 2 or settings["criterion"] == "gini"
    branches_are_independent = settings["prune"] == 0 and settings["max_leaves"] is None
    small = shape.plain_numbers and shape.rows <= MOST_ROWS
    return _BATCHED if scorable and branches_are_independent and small else _GROWN


def _script(settings: Settings, shape: Shape) -> str:
    criterion = {"entropy": "entropy", "absolute": "absolute_error"}.get(settings["criterion"])
    # scikit-learn's entropy is in bits.
    unit, by_rule = math.log(2) if criterion == "entropy" else 1.0, isinstance(settings["prune"], str)
    tree = call(
        "tree.DecisionTree",
        shape,
        criterion=criterion,
        max_depth=settings["max_depth"],
        min_samples_leaf=settings["min_leaf"],
        min_samples_split=settings["min_split"],
        min_impurity_decrease=settings["min_gain"] / unit or None,
        ccp_alpha=None if by_rule else settings["prune"] / unit or None,
        max_leaf_nodes=settings["max_leaves"],
    )
    score = "neg_brier_score" if shape.class_count else "neg_mean_squared_error"
    sizes = f'{{"max_leaf_nodes": [2, 3, 4, 6, 8, 16, 32, 64]}}, scoring="{score}"'
    return f"sklearn.model_selection.GridSearchCV({tree}, {sizes})" if by_rule else tree


TREE = Learner(
    key="tree",
    name=msg("Decision tree"),
    family=Family.TREE,
    when=msg("A few yes-or-no questions that anyone can follow. Finds thresholds and interactions, but is unstable."),
    tasks=BOTH_TASKS,
    parameters=(
        Parameter(
            "criterion",
            msg("Criterion"),
            msg("How the mixture in a node is measured. Each split lowers it as much as it can."),
            choices=tuple((key, criterion.name) for key, criterion in CRITERIA.items()),
        ),
        Parameter(
            "max_depth",
            msg("Greatest depth"),
            msg("The most questions on the way from the root to a leaf."),
            limits=(1, MOST_DEPTH),
            whole=True,
            log=True,
        ),
        Parameter(
            "min_leaf",
            msg("Fewest rows in a leaf"),
            msg("No split may leave fewer rows than this on either side."),
            limits=(1, MOST_ROWS_IN_A_LIMIT),
            whole=True,
            log=True,
        ),
        Parameter(
            "min_split",
            msg("Fewest rows to split"),
            msg("A node with fewer rows than this stays a leaf."),
            limits=(2, MOST_ROWS_IN_A_LIMIT),
            whole=True,
            log=True,
        ),
        Parameter(
            "min_gain",
            msg("Least gain"),
            msg("A split must lower the impurity of the whole tree by at least this much."),
            default=0.0,
            limits=(0, math.inf),
        ),
        Parameter(
            "max_leaves",
            msg("Most leaves"),
            msg("The best splits are made first, until the tree has this many leaves."),
            limits=(2, 100_000),
            whole=True,
            log=True,
        ),
        Parameter(
            "prune",
            msg("Pruning (λ)"),
            msg("The price of a leaf; 0 prunes nothing. Type readable, cv or 1se to let cross-validation choose it."),
            limits=(0, math.inf),
            choices=tuple(RULES.items()),
        ),
    ),
    algorithm=_algorithm,
    script=_script,
    script_agrees=lambda settings, shape: False,
    fit_to_table=_fit_to_table,
    grid=_grid,
    raw_columns=True,
)
