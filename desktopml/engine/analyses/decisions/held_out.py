"""A study's held-out predictions under the project's rule."""

from desktopml.engine.analyses.decisions.rule import miss_costs_of, rule_for, with_rule
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.spec import Decision
from desktopml.engine.tables.data.dataset import Dataset


def under_rule(predictions: Predictions, result: StudyResult, dataset: Dataset, decision: Decision) -> Predictions:
    """Return one model's predictions with the classes that the decision rule chooses.

    `predictions` are those of one of the result's models.
    """
    rule = rule_for(decision, result.spec.preparation)
    miss_costs = None if result.positive is None else miss_costs_of(dataset, rule, result.row_ids[predictions.rows])
    return with_rule(predictions, rule, miss_costs)
