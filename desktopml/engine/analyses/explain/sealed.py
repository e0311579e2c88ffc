"""The primary model's score on the sealed test part."""

from dataclasses import replace

from desktopml.engine.analyses.decisions.rule import miss_costs_of, rule_for, with_rule
from desktopml.engine.analyses.explain.refit import Refit
from desktopml.engine.arrays import Ints
from desktopml.engine.modelling.design.design import sealed_design
from desktopml.engine.modelling.pipeline.setup import set_up
from desktopml.engine.modelling.scores.predictions import Predictions, single_predictions
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Computing, Decision, StudySpec
from desktopml.engine.tables.data.dataset import Dataset


def sealed_predictions(
    dataset: Dataset, spec: StudySpec, decision: Decision, computing: Computing, tick: Tick
) -> tuple[Predictions, Ints]:
    """By the model fitted on all other rows, under the project's rule; and the ids of the sealed rows."""
    subject, sealed = Refit(set_up(dataset, spec), 0, computing), sealed_design(dataset, spec)
    outputs, rule = subject.fitted(tick).predict(sealed.values), rule_for(decision, spec.preparation)
    predictions = single_predictions(
        sealed.labels, outputs, sealed.classes, sealed.positive, subject.pipeline.has_probabilities, sealed.groups
    )
    miss_costs = None if sealed.positive is None else miss_costs_of(dataset, rule, sealed.row_ids)
    return with_rule(replace(predictions, batches=sealed.batches), rule, miss_costs), sealed.row_ids
