"""A study's held-out predictions under the project's rule."""

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.decisions.rule import miss_costs_of, rule_for, with_rule
from desktopml.engine.spec import Decision
from desktopml.engine.study.predictions import Predictions
from desktopml.engine.study.result import StudyResult


def under_rule(predictions: Predictions, result: StudyResult, dataset: Dataset, decision: Decision) -> Predictions:
    """`predictions` are those of one of the result's models."""
    rule = rule_for(decision, result.spec.preparation)
    miss_costs = None if result.positive is None else miss_costs_of(dataset, rule, result.row_ids[predictions.rows])
    return with_rule(predictions, rule, miss_costs)
