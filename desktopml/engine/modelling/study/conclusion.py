"""What a study concludes. The verdict puts it into words, and the simulations count it."""

from collections.abc import Iterable
from enum import StrEnum

from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.scores.metrics import headline_metric
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.modelling.study.result import SIGNIFICANCE, ModelResult, StudyResult
from desktopml.engine.tables.health.doubts.registry import DOUBTS

CONFOUNDED = "confounded-batch"


class Conclusion(StrEnum):
    """The values are the verdict's codes in JSON, so they never change."""

    BETTER_THAN_CHANCE = "better-than-chance"
    IN_DOUBT = "in-doubt"
    NOT_SHOWN = "not-shown"
    TOO_FEW_SAMPLES = "too-few-samples"
    NO_BETTER_THAN_BASELINE = "no-better-than-baseline"
    NOT_TESTED = "not-tested"


def judged_model(result: StudyResult) -> tuple[ModelResult, Predictions]:
    """Return the model that the verdict is about."""
    metric = headline_metric(len(result.classes))
    return max(result.tested_models, key=lambda pair: float(metric.compute(pair[1])))


def beats_baseline(result: StudyResult) -> bool:
    score = float(headline_metric(len(result.classes)).compute(judged_model(result)[1]))
    return score > (0.5 if result.classes else 0.0)


def doubts_of(result: StudyResult, looks: Iterable[Finding] = ()) -> tuple[Finding, ...]:
    """Return the open doubts: those about the table, and those that earlier looks at it raise."""
    own = (each for each in result.findings if each.code in DOUBTS or each.code == CONFOUNDED)
    return tuple(each for each in without_moot((*own, *looks)) if each.severity is not Severity.NOTE)


def without_moot(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """Where the record shows that the predictors were picked, there is no need to ask whether they were."""
    known = any(each.code == "hand-picked" for each in findings)
    return tuple(each for each in findings if not (known and each.code == "picked-columns"))


def conclusion_of(result: StudyResult, looks: Iterable[Finding] = ()) -> Conclusion:
    """Return the conclusion. A doubt explains a good score, so it does not displace a finding of no effect."""
    test, doubts = result.permutation, doubts_of(result, looks)
    if any(doubt.code == CONFOUNDED for doubt in doubts):
        return Conclusion.IN_DOUBT
    if test is None or not test.done:
        return Conclusion.IN_DOUBT if doubts and beats_baseline(result) else Conclusion.NOT_TESTED
    if test.outlook.floor(test.statistic) > SIGNIFICANCE:
        return Conclusion.TOO_FEW_SAMPLES
    if test.p > SIGNIFICANCE:
        return Conclusion.NOT_SHOWN
    if doubts:
        return Conclusion.IN_DOUBT
    return Conclusion.BETTER_THAN_CHANCE if beats_baseline(result) else Conclusion.NO_BETTER_THAN_BASELINE
