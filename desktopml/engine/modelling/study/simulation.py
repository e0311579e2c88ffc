"""Simulated studies with a known truth, to measure false positives, power and the coverage of intervals."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels
from desktopml.engine.modelling.compute.workers import Workers
from desktopml.engine.modelling.pipeline.fit import fit_on_all_rows
from desktopml.engine.modelling.pipeline.setup import set_up
from desktopml.engine.modelling.scores.intervals import estimates
from desktopml.engine.modelling.scores.metrics import METRICS
from desktopml.engine.modelling.scores.predictions import single_predictions
from desktopml.engine.modelling.study.result import SIGNIFICANCE, StudyResult
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.spec import Chance, Columns, Computing, ModelSpec, Preparation, StudySpec, Validation, roles_of
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import Message, msg

FRESH_ROWS = 3000
TABLES_PER_CALL = 10
CLASS_NAMES = np.array(list("abcdefghijklmnopqrstuvwxyz"))


@dataclass(frozen=True)
class Population:
    """Independent Gaussian columns. In the first few, each class lies `effect` standard deviations from the next."""

    # Subjects in each class. A single number means a numeric target, or with `paired` subjects seen in both classes.
    sizes: tuple[int, ...]
    columns: int
    informative: int
    effect: float
    rows_per_subject: int = 1
    paired: bool = False

    def draw(self, rng: np.random.Generator, times: int = 1) -> tuple[Floats, Labels, Ints | None]:
        """Values, labels and subjects, for `times` as many subjects."""
        subjects = np.repeat(np.arange(sum(self.sizes) * times), 2 if self.paired else self.rows_per_subject)
        labels: Labels
        if self.paired:
            labels = np.arange(len(subjects)) % 2
        elif len(self.sizes) == 1:
            labels = rng.normal(size=len(subjects))
        else:
            labels = np.repeat(np.arange(len(self.sizes)), np.multiply(self.sizes, times))[subjects]
        values = rng.normal(size=(len(subjects), self.columns))
        grouped = self.paired or self.rows_per_subject > 1
        if grouped:
            values = (values + rng.normal(size=(subjects[-1] + 1, self.columns))[subjects]) / math.sqrt(2)
        values[:, : self.informative] += self.effect * labels[:, None]
        return values, labels, subjects if grouped else None


@dataclass(frozen=True)
class Scenario:
    key: str
    description: Message
    population: Population
    spec: StudySpec = StudySpec()


@dataclass(frozen=True)
class Replication:
    significant: bool
    # For each score that was given an interval: whether it held the score of the final model on fresh rows.
    covered: Mapping[str, bool]


@dataclass(frozen=True)
class Rate:
    hits: int
    trials: int

    @property
    def share(self) -> float:
        return self.hits / self.trials

    @property
    def exceeds_significance(self) -> bool:
        """Above 5% by more than twice the Monte Carlo error."""
        return self.share > SIGNIFICANCE + 2 * math.sqrt(SIGNIFICANCE * (1 - SIGNIFICANCE) / self.trials)


@dataclass(frozen=True)
class ErrorRates:
    scenario: Scenario
    false_positives: Rate
    power: Rate
    coverage: Mapping[str, Rate]


_FIVE_MODELS = tuple(map(ModelSpec, ("logistic", "knn", "centroid", "lda", "naive-bayes")))
SCENARIOS = {
    scenario.key: scenario
    for scenario in (
        Scenario("tiny", msg("4 against 4, 200 columns"), Population((4, 4), 200, 20, 2.0)),
        Scenario("tiny-unequal", msg("3 against 7, 200 columns"), Population((3, 7), 200, 20, 2.0)),
        Scenario(
            "wide",
            msg("15 against 15, the best 10 of 500 columns"),
            Population((15, 15), 500, 10, 1.3),
            StudySpec(preparation=Preparation().with_steps(select=10)),
        ),
        Scenario("imbalanced", msg("25 events in 500 rows, 5 columns"), Population((475, 25), 5, 2, 0.6)),
        Scenario(
            "grouped", msg("4 against 4 subjects, 4 rows each"), Population((4, 4), 20, 5, 1.6, rows_per_subject=4)
        ),
        Scenario("paired", msg("12 subjects, each in both classes"), Population((12,), 10, 3, 0.9, paired=True)),
        Scenario(
            "best-of",
            msg("The best of five models, 15 against 15"),
            Population((15, 15), 20, 5, 0.9),
            StudySpec(models=_FIVE_MODELS, chance=Chance(best_of_models=True)),
        ),
        # At its defaults a forest needs hours for each table, so this one is made as small as a test can be.
        Scenario(
            "reruns",
            msg("A forest of 3 trees, 2 reruns, hold-out, 19 permutations"),
            Population((30, 30), 5, 3, 1.2),
            StudySpec(
                models=(ModelSpec("forest", (("trees", 3),)),),
                validation=Validation("holdout"),
                chance=Chance(permutations=19, reruns=2),
            ),
        ),
        Scenario("three-classes", msg("Three classes of 3 rows, 10 columns"), Population((3, 3, 3), 10, 5, 1.5)),
        Scenario("regression", msg("A numeric target, 30 rows, 5 columns"), Population((30,), 5, 3, 0.6)),
    )
}


def error_rates(scenario: Scenario, tables: int, seed: int, workers: Workers, tick: Tick = no_tick) -> ErrorRates:
    """On `tables` tables of pure noise, and half as many with the scenario's effect."""
    population, spec, with_effect = scenario.population, scenario.spec, math.ceil(tables / 2)
    whole = tables + with_effect
    false = run_replications(
        replace(population, effect=0.0), spec, tables, seed, workers, part_of(tick, 0, tables, whole)
    )
    real = run_replications(
        population, spec, with_effect, seed, workers, part_of(tick, tables, with_effect, whole), True
    )
    shown = {key: [replication.covered[key] for replication in real if key in replication.covered] for key in METRICS}
    coverage = {key: Rate(sum(covered), len(covered)) for key, covered in shown.items() if covered}
    return ErrorRates(scenario, significant_rate(false), significant_rate(real), coverage)


def significant_rate(trials: Sequence[Replication]) -> Rate:
    return Rate(sum(replication.significant for replication in trials), len(trials))


def run_replications(
    population: Population,
    spec: StudySpec,
    tables: int,
    seed: int,
    workers: Workers,
    tick: Tick = no_tick,
    with_coverage: bool = False,
) -> list[Replication]:
    trials: list[Replication] = []

    def pulse(*_: float) -> None:
        tick(len(trials), tables)

    if workers.count == 1:
        for index in range(tables):
            trials += _trials(population, spec, seed, range(index, index + 1), with_coverage, pulse)
        return trials
    parts = [range(start, min(start + TABLES_PER_CALL, tables)) for start in range(0, tables, TABLES_PER_CALL)]
    calls: list[Callable[[], list[Replication]]] = [
        partial(_trials, population, spec, seed, p, with_coverage) for p in parts
    ]
    for _, some in workers.run(calls, pulse):
        trials += some
    return trials


def simulated_study(population: Population, spec: StudySpec, rng: np.random.Generator) -> tuple[Dataset, StudySpec]:
    values, labels, subjects = population.draw(rng)
    columns = {f"x{index}": column for index, column in enumerate(values.T)}
    columns["y"] = labels if labels.dtype.kind == "f" else CLASS_NAMES[labels]
    if subjects is not None:
        columns["subject"] = subjects.astype(np.float64)
    roles = Columns("y", roles=roles_of(group=None if subjects is None else "subject"))
    return Dataset.from_columns(columns), replace(spec, columns=roles, seed=int(rng.integers(2**31)))


def _trials(
    population: Population, spec: StudySpec, seed: int, indices: range, with_coverage: bool, tick: Tick = no_tick
) -> list[Replication]:
    trials = []
    for index in indices:
        rng = np.random.default_rng([seed, index, int(population.effect != 0)])
        dataset, own_spec = simulated_study(population, spec, rng)
        result = run_study(dataset, own_spec, tick, Computing(jobs=1))
        significant = result.permutation is not None and result.permutation.p <= SIGNIFICANCE
        trials.append(Replication(significant, _covered(population, dataset, result, rng) if with_coverage else {}))
    return trials


def _covered(
    population: Population, dataset: Dataset, result: StudyResult, rng: np.random.Generator
) -> dict[str, bool]:
    held_out = result.working_models[0][1]
    model = fit_on_all_rows(set_up(dataset, result.spec))
    values, labels, _ = population.draw(rng, math.ceil(FRESH_ROWS / dataset.row_count))
    fresh = single_predictions(
        labels, model.predict(values), result.classes, result.positive, held_out.has_probabilities
    )
    stated = estimates(held_out, result.spec.seed)
    truths = {key: float(METRICS[key].compute(fresh)) for key in stated}
    return {
        key: estimate.low - 1e-9 <= truths[key] <= estimate.high + 1e-9
        for key, estimate in stated.items()
        if estimate.low is not None and estimate.high is not None and not math.isnan(truths[key])
    }
