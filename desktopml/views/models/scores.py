"""One model's scores beside the baselines."""

from dataclasses import replace

from desktopml.engine.decisions.held_out import under_rule
from desktopml.engine.learners.table import model_name
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.study.baselines import Baseline, baselines
from desktopml.engine.study.intervals import Estimate, estimates_of
from desktopml.engine.study.metrics import Metric, metrics_for
from desktopml.engine.study.predictions import Predictions
from desktopml.engine.study.result import StudyResult
from desktopml.project.model import Project
from desktopml.text import UNDEFINED, Text, msg
from desktopml.views.blocks import Cell, Table
from desktopml.views.chart import Chart, Role
from desktopml.views.confusion.matrix import confusion_chart
from desktopml.views.confusion.regression import predicted_against_observed

INTERVAL = msg("95% interval")
MAIN_SCORES = ("auroc", "brier", "accuracy", "balanced_accuracy", "sensitivity", "specificity", "r2", "rmse", "mae")


def ruled_result(project: Project, result: StudyResult) -> StudyResult:
    """Every model's classes as the project's threshold or costs decide them."""
    models = (
        replace(model, predictions=under_rule(model.predictions, result, project.dataset, project.decision))
        if model.predictions
        else model
        for model in result.models
    )
    return replace(result, models=tuple(models))


def interval_text(low: float | None, high: float | None, style: str = "") -> Text:
    if low is None or high is None or not low <= high:
        return UNDEFINED
    if style == ".2f":
        return msg("{low:.2f} to {high:.2f}", low=low, high=high)
    if style == ".3f":
        return msg("{low:.3f} to {high:.3f}", low=low, high=high)
    return msg("{low} to {high}", low=low, high=high)


def scores_table(
    project: Project, result: StudyResult, tick: Tick = no_tick, place: int = 0, brief: bool = False
) -> Table:
    """For the working model at that place. With `brief`, only the main scores."""
    model, predictions = result.working_models[place]
    ruled = under_rule(predictions, result, project.dataset, project.decision)
    title = msg("{name}: scores on held-out rows", name=model_name(model.spec))
    return predictions_table(title, ruled, result.spec.seed, tick, brief)


def predictions_table(title: Text, predictions: Predictions, seed: int, tick: Tick, brief: bool) -> Table:
    metrics = metrics_for(len(predictions.classes), predictions.has_probabilities)
    metrics = [metric for metric in metrics if metric.key in MAIN_SCORES or not brief]
    found, rules = estimates_of(predictions, metrics, seed, tick), baselines(predictions, seed)
    rows = tuple(_score_row(metric, found[metric.key], rules) for metric in metrics)
    caption = msg("Intervals are approximate. The grey columns are baselines: what guessing would score.")
    if predictions.positive is not None:
        event = predictions.classes[predictions.positive]
        caption = msg("{caption} The event is “{event}”.", caption=caption, event=event)
    return Table(title, (msg("Score"), msg("Model"), INTERVAL, *(rule.name for rule in rules)), rows, caption)


def errors_chart(predictions: Predictions, result: StudyResult) -> Chart:
    return confusion_chart(predictions) if result.classes else predicted_against_observed(predictions, result.row_ids)


def _score_row(metric: Metric, estimate: Estimate, rules: tuple[Baseline, ...]) -> tuple[Cell | Text, ...]:
    def guessed(rule: Baseline) -> Cell:
        lucky = rule.percentile_95(metric.key)
        tip = None if lucky is None else msg("One lucky run in twenty reaches {score:.2f}.", score=lucky)
        return Cell(rule.scores[metric.key], metric.style, tip, tone=Role.MUTED)

    return (
        Cell(metric.name, tip=metric.meaning),
        Cell(estimate.value, metric.style, bold=True),
        interval_text(estimate.low, estimate.high, metric.style),
        *map(guessed, rules),
    )
