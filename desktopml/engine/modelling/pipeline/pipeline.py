"""A model's request, checked against the table and completed with defaults that fit it."""

import math
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners.contract import BatchedPath, Grid, Learner
from desktopml.engine.modelling.learners.registry import LEARNERS, learner_for, models_of
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.steps.chain import level_counts_of
from desktopml.engine.modelling.steps.encode import term_count
from desktopml.engine.parameters import Settings
from desktopml.engine.spec import Imbalance, ModelSpec, Preparation, StudySpec
from desktopml.text import UserError, msg

MOST_ENCODED_CELLS = 300_000_000
MOST_CANDIDATES = 200
# An inner split needs this many samples of the smallest class, or twice as many in all for regression.
FEWEST_TO_TUNE = 4


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a fit needs besides its rows. It is plain data, so it can travel to another process."""

    learner_key: str
    settings: Settings
    preparation: Preparation
    shape: Shape
    # Empty unless the model is tuned.
    grid: Grid = field(default_factory=dict)
    tuning_skipped: bool = False

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.learner_key]

    @property
    def has_probabilities(self) -> bool:
        return self.shape.class_count > 0 and (self.learner.gives_probabilities or self.preparation.recalibrate)

    @property
    def random(self) -> bool:
        return is_random(self.learner, self.preparation)

    @property
    def candidates(self) -> list[Settings]:
        return [{**self.settings, **dict(zip(self.grid, row, strict=True))} for row in product(*self.grid.values())]

    @property
    def batched(self) -> BatchedPath | None:
        path, steps = self.learner.batched, self.preparation
        needs_plain_path = (
            self.grid
            or steps.recalibrate
            or steps.imbalance is not Imbalance.NONE
            or (steps.select and steps.components)
        )
        return path if path and not needs_plain_path and path.suits(self.settings, self.shape) else None


def is_random(learner: Learner, preparation: Preparation) -> bool:
    return learner.random or preparation.imbalance in (Imbalance.OVERSAMPLE, Imbalance.UNDERSAMPLE)


def recipes_of(design: Design, spec: StudySpec, plan: Plan) -> list[Recipe]:
    """One for each model of the study."""
    shape = training_shape(design, spec.preparation, plan)
    return [make_recipe(design, spec, model, shape) for model in models_of(spec, design.task)]


def make_recipe(design: Design, spec: StudySpec, model: ModelSpec, shape: Shape) -> Recipe:
    learner = learner_for(model.learner, design.task)
    if learner.most_rows and shape.rows > learner.most_rows:
        raise UserError(
            msg(
                "{name} can train on at most {most} rows, and here there are {rows}. "
                "Use a linear model, a forest or boosting.",
                name=learner.name,
                most=learner.most_rows,
                rows=shape.rows,
            )
        )
    settings = learner.settings(model.parameters, shape)
    preparation = spec.preparation
    if learner.ignores_units(settings, shape) and not preparation.components:
        preparation = replace(preparation, scale=True)
    if not learner.takes_scaling(settings) or (learner.raw_columns and not preparation.components):
        preparation = replace(preparation, scale=False)
    if not design.classes:
        preparation = replace(preparation, imbalance=Imbalance.NONE, recalibrate=False)
    recipe = Recipe(learner.key, settings, preparation, shape)
    if not spec.tune or not (grid := tuning_grid(learner, model, settings, shape)):
        return recipe
    counts = design.units.class_counts
    if (counts.min() if design.classes else design.units.count // 2) <= FEWEST_TO_TUNE:
        return replace(recipe, tuning_skipped=True)
    return replace(recipe, grid=grid)


def tuning_grid(learner: Learner, model: ModelSpec, settings: Settings, shape: Shape) -> Grid:
    """The user's own grid, or else the learner's for the parameters that the user left alone."""
    if not model.grid:
        fixed = {name.lower() for name, value in model.parameters if value is not None}
        return {name: values for name, values in learner.grid(settings, shape).items() if name.lower() not in fixed}
    names = {parameter.name.lower(): parameter.name for parameter in learner.parameters}
    grid = {}
    for name, values in model.grid:
        tried = [learner.settings((*model.parameters, (name, value)), shape) for value in values]
        if tried:
            grid[names[name.lower()]] = tuple(dict.fromkeys(each[names[name.lower()]] for each in tried))
    if (size := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
        raise UserError(
            msg("This grid has {size} combinations, and the limit is {most}.", size=size, most=MOST_CANDIDATES)
        )
    return grid


def training_shape(design: Design, preparation: Preparation, plan: Plan | None = None) -> Shape:
    """The smallest training set of the plan or, without one, the whole design."""
    terms = _checked_term_count(design, preparation)
    class_count = len(design.classes)
    rows, class_sizes = design.row_count, np.bincount(design.labels) if class_count else np.zeros(1, dtype=np.int64)
    if plan is not None:
        rows -= int(np.diff(plan.starts).max())
    if plan is not None and class_count:
        cells = plan.folds * class_count + design.labels[plan.rows]
        class_sizes = class_sizes - np.bincount(cells, minlength=plan.fold_count * class_count).reshape(-1, class_count)
    return Shape(
        rows=rows,
        columns=min(terms, preparation.select or terms, preparation.components or terms),
        class_count=class_count,
        smallest_class=max(int(class_sizes.min()), 1) if class_count else 0,
        plain_numbers=terms == len(design.features) and not len(design.columns_with_gaps),
        binary=not preparation.components and _is_binary(design),
    )


def _is_binary(design: Design) -> bool:
    numbers = np.delete(np.arange(len(design.features)), list(design.levels))
    # Nearly every table that is not binary shows it in its first rows.
    parts = (values[:, numbers] for values in (design.values[:2], design.values))
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in parts)


def _checked_term_count(design: Design, preparation: Preparation) -> int:
    level_counts = level_counts_of(design)
    terms = term_count(len(design.features), level_counts)
    if terms * design.row_count > MOST_ENCODED_CELLS and level_counts:
        widest = max(level_counts, key=level_counts.__getitem__)
        raise UserError(
            msg(
                "“{name}” has {count} categories, too many for this many rows. Lump the rare ones, or ignore it.",
                name=design.features[widest],
                count=level_counts[widest],
            )
        )
    if preparation.select is not None and not 1 <= preparation.select <= terms:
        raise UserError(
            msg("The best {count} columns cannot be chosen: use 1 to {most}.", count=preparation.select, most=terms)
        )
    most = min(preparation.select or terms, design.row_count - 1)
    if preparation.components is not None and not 1 <= preparation.components <= most:
        raise UserError(
            msg("{count} components cannot be found: use 1 to {most}.", count=preparation.components, most=most)
        )
    return terms
