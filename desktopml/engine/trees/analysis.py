"""One tree on all the rows of a study, with its pruning path and its honest score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.learners.contract import Shape
from desktopml.engine.learners.tree import TREE, growth_of
from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.spec import Imbalance, Preparation, StudySpec
from desktopml.engine.study.baselines import Baseline, baselines
from desktopml.engine.study.design import Design
from desktopml.engine.study.fitting import fit_seed
from desktopml.engine.study.imbalance import class_weights
from desktopml.engine.study.intervals import Estimate, estimates_of
from desktopml.engine.study.metrics import METRICS
from desktopml.engine.study.plan import Plan, make_plan
from desktopml.engine.study.predictions import single_predictions
from desktopml.engine.study.preparation import level_counts_of
from desktopml.engine.study.recipe import training_shape
from desktopml.engine.study.validation import predictions_of
from desktopml.engine.trees.growing import Growth, grow
from desktopml.engine.trees.hand import fixed_splits
from desktopml.engine.trees.model import Tree
from desktopml.engine.trees.options import TreeOptions
from desktopml.engine.trees.pruning import (
    CrossValidation,
    PruningPath,
    chosen_penalty,
    cross_validate,
    fit_tree,
    loss_for,
)
from desktopml.engine.trees.sample import Sample

CLASS_SCORES = ("accuracy", "balanced_accuracy", "auroc", "brier")
NUMBER_SCORES = ("rmse", "mae", "r2")


@dataclass(frozen=True, eq=False)
class Analysis:
    """The slow part, which serves every λ."""

    design: Design
    plan: Plan
    shape: Shape
    seed: int
    weighing: Preparation
    growth: Growth
    options: TreeOptions
    sample: Sample
    path: PruningPath
    validation: CrossValidation | None
    # For each subtree of the path, by the loss that validation uses.
    training_errors: Floats

    def serves(self, spec: StudySpec, options: TreeOptions) -> bool:
        """Whether these options grow the same full tree from the same table."""
        same_limits = growth_of(TREE.settings(options.parameters, self.shape)) == replace(self.growth, fixed={})
        return same_limits and options.hand == self.options.hand and _weighing(spec, options) == self.weighing

    def pruned(self, options: TreeOptions) -> "Pruned":
        rule = TREE.settings(options.parameters, self.shape)["prune"]
        return Pruned(self, rule, chosen_penalty(rule, self.validation))


@dataclass(frozen=True)
class Pruned:
    analysis: Analysis
    # A key of `RULES`, or the λ that was given.
    rule: str | float
    penalty: float

    @property
    def design(self) -> Design:
        return self.analysis.design

    @cached_property
    def tree(self) -> Tree:
        return self.analysis.path.pruned(self.penalty)

    @cached_property
    def by_hand(self) -> frozenset[str]:
        chosen = {split.path for split in self.analysis.options.hand if split.chosen}
        return self.tree.fixed & chosen

    @property
    def optimistic(self) -> bool:
        """Whether the user shaped the tree with all the rows in view, which no validation can undo."""
        return bool(self.by_hand) or (not isinstance(self.rule, str) and self.rule > 0)

    @cached_property
    def members(self) -> dict[str, Ints]:
        """Each node's rows, as positions in the design."""
        return dict(self.tree.route(self.design.values))

    def reached_by(self, row_ids: Ints) -> frozenset[str]:
        """The nodes on the paths of these rows."""
        values = self.design.values[np.isin(self.design.row_ids, row_ids)]
        return frozenset(path for path, _ in self.tree.route(values))

    def lit_by(self, row_ids: Ints, selected: str | None) -> frozenset[str]:
        """The same, except that the rows of the selected node light only the way down to it."""
        if selected is not None and np.array_equal(row_ids, np.sort(self.design.row_ids[self.members[selected]])):
            return frozenset(selected[: depth + 1] for depth in range(len(selected)))
        return self.reached_by(row_ids)


@dataclass(frozen=True, eq=False)
class TreeScore:
    held_out: Mapping[str, Estimate]
    training: Mapping[str, float]
    baseline: Baseline


def analyse(design: Design, spec: StudySpec, options: TreeOptions, tick: Tick = no_tick) -> Analysis:
    """Defaults and seed are the study's, so that its `tree` model, fitted on all rows, is this tree."""
    plan = make_plan(design, spec.validation, spec.seed)
    shape = training_shape(design, Preparation(), plan)
    growth = replace(growth_of(TREE.settings(options.parameters, shape)), fixed=fixed_splits(options.hand, design))
    weighing = _weighing(spec, options)
    sample = _sample_of(design, weighing)
    path = PruningPath(grow(sample, growth, partial(tick, 0, 5)))
    validation = cross_validate(path, sample, growth, fit_seed(spec.seed), part_of(tick, 1, 4, 5))
    if validation:
        # Worked out here, so that choosing a λ later takes no time.
        _ = validation.errors
        tick(1, 1)
        _ = validation.standard_error
        tick(1, 1)
    errors = path.losses(sample, loss_for(growth.criterion), path.penalties) / sample.weights.sum()
    return Analysis(design, plan, shape, spec.seed, weighing, growth, options, sample, path, validation, errors)


def outer_score(pruned: Pruned, tick: Tick = no_tick) -> TreeScore:
    """The study's validation, around the whole of growing and choosing λ."""
    analysis, design, plan = pruned.analysis, pruned.design, pruned.analysis.plan
    outputs = []
    for fold in range(plan.fold_count):
        sample = _sample_of(design.take(plan.train_rows(fold)), analysis.weighing)
        seed, pulse = fit_seed(analysis.seed, fold), partial(tick, fold, plan.fold_count)
        tree = fit_tree(sample, analysis.growth, pruned.rule, seed, pulse)
        outputs.append(tree.predict(design.values[plan.test_rows(fold)]))
    classified = bool(design.classes)
    held_out = predictions_of(design, plan, design.labels, np.concatenate(outputs), classified)
    own_outputs = pruned.tree.predict(design.values)
    own = single_predictions(design.labels, own_outputs, design.classes, design.positive, classified)
    wanted = (METRICS[key] for key in (CLASS_SCORES if classified else NUMBER_SCORES))
    metrics = [metric for metric in wanted if metric.applies(len(design.classes), classified)]
    return TreeScore(
        estimates_of(held_out, metrics, analysis.seed, part_of(tick, 1, 0, 1)),
        {metric.key: float(metric.compute(own)) for metric in metrics},
        baselines(held_out, analysis.seed)[0],
    )


def _weighing(spec: StudySpec, options: TreeOptions) -> Preparation:
    """Equal weights stand in for the study's resampling, so that the counts in the drawing are of real rows."""
    steps = spec.preparation
    if options.balanced or steps.imbalance in (Imbalance.OVERSAMPLE, Imbalance.UNDERSAMPLE):
        return Preparation(imbalance=Imbalance.BALANCED)
    return Preparation(imbalance=steps.imbalance, class_weights=steps.class_weights)


def _sample_of(design: Design, weighing: Preparation) -> Sample:
    weights = class_weights(weighing, design.classes, design.labels) if design.classes else None
    weights = np.ones(len(design.classes)) if weights is None else weights
    return Sample(design.values, design.labels, weights, level_counts_of(design), design.groups)
