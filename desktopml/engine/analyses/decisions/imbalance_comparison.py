"""Sets the corrections for unequal classes beside leaving the model alone and moving its threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from desktopml.engine.analyses.decisions.assessment import RiskAssessment, assess_risks
from desktopml.engine.analyses.decisions.costs import balanced_costs, cost_weights, costs_of
from desktopml.engine.analyses.decisions.rule import has_costs, miss_costs_of, with_rule
from desktopml.engine.arrays import Ints, spread_rows
from desktopml.engine.modelling.design.design import for_rows_of, study_design, with_one_predictor
from desktopml.engine.modelling.learners.registry import LEARNERS
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.modelling.study.run import THIS_MACHINE, run_study
from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.spec import Chance, Computing, Decision, Imbalance, ModelSpec, StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.summary import present_levels
from desktopml.text import Message, msg

IMBALANCE_NAMES = {
    Imbalance.NONE: msg("No correction"),
    Imbalance.BALANCED: msg("Balanced weights"),
    Imbalance.CUSTOM: msg("Custom weights"),
    Imbalance.COSTS: msg("Weights from the costs"),
    Imbalance.OVERSAMPLE: msg("Random oversampling"),
    Imbalance.UNDERSAMPLE: msg("Random undersampling"),
}
# A longer table is compared on a sample, which is large enough to hold this many rows of the rarest class.
MOST_ROWS, FEWEST_OF_RAREST = 100_000, 2000
# Classes whose sizes are within this factor count as equal.
EVEN_WITHIN = 1.1


@dataclass(frozen=True, eq=False)
class RemedyStudies:
    """One model on the same folds, trained in each way."""

    row_ids: Ints
    assessment: Mapping[Imbalance, RiskAssessment]
    # The uncorrected model with probabilities, whose threshold can move: recalibrated, if it has none of its own.
    movable: RiskAssessment
    sampled: bool


@dataclass(frozen=True, eq=False)
class Remedy:
    name: Message
    assessment: RiskAssessment
    ruled: Predictions
    total_cost: float


@dataclass(frozen=True, eq=False)
class Comparison:
    untouched: Remedy
    moved: Remedy
    corrections: tuple[Remedy, ...]
    # The user's costs, or else those that balancing assumes.
    decision: Decision
    costs_given: bool
    # None when every row was used.
    sample_size: int | None


def needs_no_remedy(dataset: Dataset, spec: StudySpec, decision: Decision) -> bool:
    """With equal classes and equal costs, every correction would train the same model again."""
    counts = present_levels(dataset, spec.columns.target or "")
    weighted = has_costs(decision, tuple(counts)) or spec.preparation.imbalance is Imbalance.CUSTOM
    return not weighted and len(counts) > 1 and max(counts.values()) <= EVEN_WITHIN * min(counts.values())


def remedy_specs(
    spec: StudySpec, model: ModelSpec, decision: Decision, classes: tuple[str, ...]
) -> tuple[StudySpec, ...]:
    """The studies to run, the uncorrected one first. None is recalibrated, which would hide what a correction does."""
    weights: dict[Imbalance, tuple[tuple[str, float], ...]] = {Imbalance.NONE: (), Imbalance.BALANCED: ()}
    if spec.preparation.imbalance is Imbalance.CUSTOM:
        weights[Imbalance.CUSTOM] = spec.preparation.class_weights
    if has_costs(decision, classes) and decision.miss_cost_column is None:
        weights[Imbalance.COSTS] = cost_weights(decision, classes)
    weights |= {Imbalance.OVERSAMPLE: (), Imbalance.UNDERSAMPLE: ()}
    plain = replace(spec.preparation, recalibrate=False)
    return tuple(
        replace(
            spec,
            models=(model,),
            chance=Chance(permutations=0),
            preparation=replace(plain, imbalance=imbalance, class_weights=given),
        )
        for imbalance, given in weights.items()
    )


def run_remedies(
    dataset: Dataset, specs: tuple[StudySpec, ...], tick: Tick = no_tick, computing: Computing = THIS_MACHINE
) -> RemedyStudies:
    whole = study_design(dataset, with_one_predictor(dataset, specs[0]))
    size = max(MOST_ROWS, whole.row_count * FEWEST_OF_RAREST // int(np.bincount(whole.labels).min()))
    if sampled := size < whole.row_count:
        dataset = dataset.take_rows(dataset.rows_with(whole.row_ids[spread_rows(whole.row_count, size)]))
        specs = tuple(for_rows_of(whole, spec) for spec in specs)
    first = specs[0]
    needs_risks = not LEARNERS[first.models[0].learner].gives_probabilities
    recalibrated = replace(first, preparation=replace(first.preparation, recalibrate=True))
    all_specs = (*specs, recalibrated) if needs_risks else specs
    found = []
    for done, spec in enumerate(all_specs):
        result = run_study(dataset, spec, part_of(tick, done, 0.9, len(all_specs)), computing)
        scoring = part_of(tick, done + 0.9, 0, len(all_specs))
        found.append(assess_risks(result.working_models[0][1], False, spec.seed, scoring))
    by_imbalance = {spec.preparation.imbalance: assessment for spec, assessment in zip(specs, found, strict=False)}
    return RemedyStudies(result.row_ids, by_imbalance, found[-1 if needs_risks else 0], sampled)


def compare_remedies(studies: RemedyStudies, dataset: Dataset, decision: Decision) -> Comparison:
    """A correction is used in place of a moved threshold, never with one, so it takes the likeliest class."""
    plain = studies.assessment[Imbalance.NONE].predictions
    classes = plain.classes
    given = has_costs(decision, classes)
    counts = np.bincount(plain.truth, plain.weights, len(classes)).astype(np.float64)
    decision = replace(decision, threshold=None) if given else balanced_costs(classes, counts)
    by_row = miss_costs_of(dataset, decision, studies.row_ids[plain.rows]) if len(classes) == 2 else None
    costs = costs_of(decision, classes, by_row)

    def remedy(name: Message, assessment: RiskAssessment, rule: Decision) -> Remedy:
        ruled = with_rule(assessment.predictions, rule, by_row)
        return Remedy(name, assessment, ruled, costs.total(ruled))

    untouched, *corrections = (
        remedy(IMBALANCE_NAMES[key], each, Decision()) for key, each in studies.assessment.items()
    )
    moved = remedy(msg("Moving the threshold"), studies.movable, decision)
    return Comparison(
        untouched, moved, tuple(corrections), decision, given, len(studies.row_ids) if studies.sampled else None
    )
