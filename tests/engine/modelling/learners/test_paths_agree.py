"""Every batched path gives the predictions of its learner's plain path, on real and on shuffled labels."""

from dataclasses import replace

import numpy as np
import pytest

from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.modelling.learners.registry import LEARNERS
from desktopml.engine.modelling.pipeline.fit import fit_model
from desktopml.engine.modelling.pipeline.folds import BatchedFolds
from desktopml.engine.modelling.pipeline.pipeline import make_recipe, training_shape
from desktopml.engine.modelling.resampling.labelings import allowed_shuffles
from desktopml.engine.modelling.resampling.plan import make_plan, permutation_plan
from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Preparation, Task
from tests.studies import request, simulated, table_of

VARIANTS = {
    "knn": [{}, {"k": 2, "distance": "manhattan"}, {"distance": "cosine"}],
    "svm": [{}, {"kernel": "rbf"}],
    "lda": [{}, {"shrinkage": 0.3}],
}
MODELS = [
    pytest.param(key, task, parameters, id=f"{key}-{task}-{'-'.join(map(str, parameters.values()))}")
    for key, learner in LEARNERS.items()
    if learner.batched
    for task in learner.tasks
    for parameters in VARIANTS.get(key, [{}])
]
# libsvm keeps its kernel in single precision.
TOLERANCES = {"svm": 2e-4}


def case(name, task):
    """(table, scheme, group column, preparation)"""
    rng = np.random.default_rng(1)

    def draw(sizes, columns):
        return simulated(sizes if task is Task.CLASSIFICATION else sum(sizes), columns, 0.5, seed=2)

    values, labels = draw((6, 5), 40)
    match name:
        case "wide":
            return table_of(values, labels), "loo", None, None
        case "tall":
            return table_of(*draw((50, 30), 4)), "kfold", None, None
        case "tied":
            return table_of(np.round(values[:, :6]), labels), "kfold", None, None
        case "constant":
            values[:, :3] = 7.0
            values[4, 0] = 9.0
            return table_of(values, labels), "loo", None, None
        case "missing":
            values[rng.random(values.shape) < 0.15] = np.nan
            return table_of(values, labels, ward=rng.choice(["p", "q", "r", None], 11)), "kfold", None, None
        case "multi-class":
            return table_of(*draw((5, 4, 4, 3), 12)), "kfold", None, None
        case "wide-multi-class":
            return table_of(*draw((3, 3, 2), 60)), "holdout", None, None
        case "repeated-row":
            values[1] = values[-1] = values[0]
            return table_of(values, labels), "holdout", None, None
        case "pairs":
            return table_of(*draw((3, 2), 30)), "pair" if task is Task.CLASSIFICATION else "loo", None, None
        case "selected":
            return table_of(*draw((5, 4, 4), 60)), "kfold", None, Preparation(select=7)
        case "selected-ties":
            return table_of(np.round(values), labels), "kfold", None, Preparation(select=15)
        case "components":
            return table_of(values, labels), "kfold", None, Preparation(components=3)
        case "unscaled":
            return table_of(values[:, :5] * [1, 3, 0.1, 1, 1] + 20, labels), "kfold", None, Preparation(scale=False)
        case "far-from-zero":
            return table_of(values + 1e7, labels), "holdout", None, None
        case "years-and-money":
            raw = values[:, :3] * [1, 3, 1] + [2020, 50_000, 0]
            return table_of(raw, labels), "holdout", None, Preparation(scale=False)
        case "class-absent":
            # Shuffled within groups, or held out by date, a fold can lack a class; here the labels are forced to.
            return table_of(*draw((4, 4, 4), 40), site=np.repeat(list("pqrs"), 3)), "loo", "site", None


CASES = ["wide", "tall", "tied", "constant", "missing", "multi-class", "pairs", "selected", "selected-ties"]
CASES += ["components", "unscaled", "far-from-zero", "years-and-money", "class-absent"]
CASES += ["wide-multi-class", "repeated-row"]


@pytest.mark.parametrize(("key", "task", "parameters"), MODELS)
def test_batched_path_equals_plain_path(key, task, parameters):
    compared, tolerance = 0, TOLERANCES.get(key, 1e-6)
    for name in CASES:
        dataset, scheme, group, steps = case(name, task)
        spec = request(key, scheme, group=group, steps=steps, **parameters)
        design = study_design(dataset, spec)
        plan = permutation_plan(design, make_plan(design, spec.validation, 0))
        recipe = make_recipe(design, spec, spec.models[0], training_shape(design, spec.preparation, plan))
        if recipe.batched is None:
            continue
        labelings = np.vstack([design.labels, allowed_shuffles(design, plan).sample(0, 0, 2)])
        if name == "class-absent" and design.classes:
            labelings[1:] = [np.repeat([0, 1, 1, 2], 3), np.repeat([0, 0, 0, 2], 3)]
        batched = BatchedFolds(design, recipe, recipe.batched).predict(plan, labelings, no_tick)
        for index, fold in np.argwhere(plan.serves(labelings)):
            training = replace(design, labels=labelings[index]).take(plan.train_rows(fold))
            plain = fit_model(training, recipe, 0).predict(design.values[plan.test_rows(fold)])
            np.testing.assert_allclose(
                batched[index, plan.entries(fold)],
                plain,
                rtol=tolerance,
                atol=tolerance,
                err_msg=f"{name} {index} {fold}",
            )
        compared += 1
    declines_task = key in ("svm", "tree") and task is Task.REGRESSION
    assert compared >= (0 if declines_task else 6)
