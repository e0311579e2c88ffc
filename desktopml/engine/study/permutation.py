"""The permutation test: the whole study again on shuffled labels, a block at a time."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.data.dataset import Dataset
from desktopml.engine.learners.table import LEARNERS, models_of
from desktopml.engine.progress import Tick, part_of
from desktopml.engine.spec import DEFAULT_PERMUTATIONS, Chance, StudySpec, Task
from desktopml.engine.study.design import Design
from desktopml.engine.study.labelings import Shuffles, allowed_shuffles
from desktopml.engine.study.metrics import Metric, metric_named, metrics_for
from desktopml.engine.study.plan import Plan
from desktopml.engine.study.recipe import Recipe, is_random
from desktopml.engine.study.result import Outlook, Permutation, StudyResult
from desktopml.engine.study.validation import Validator, predictions_of
from desktopml.text import UserError, msg

MOST_PERMUTATIONS = 1_000_000
MOST_RERUNS = 100
DEFAULT_RERUNS = 5
# Beyond this many rows a random learner's score hardly moves between reruns.
RERUN_ROWS = 100
OUTPUTS_AT_ONCE = 1_000_000
# Blocks grow until one takes about this long: short enough to watch, long enough to share each fold's work.
BLOCK_SECONDS = 0.5
PLAIN_BLOCK_SECONDS = 4.0


def check_chance(chance: Chance) -> None:
    if chance.permutations is not None and not 0 <= chance.permutations <= MOST_PERMUTATIONS:
        raise UserError(msg("The number of permutations must be from 0 to {most}.", most=MOST_PERMUTATIONS))
    if chance.reruns is not None and not 1 <= chance.reruns <= MOST_RERUNS:
        raise UserError(msg("The number of reruns must be from 1 to {most}.", most=MOST_RERUNS))


def outlook_of(shuffles: Shuffles, permutations: int | None) -> Outlook:
    wanted = permutations or DEFAULT_PERMUTATIONS
    # With one labeling more than was asked for, the others are exactly as many.
    return Outlook(shuffles.count, shuffles.mirror_count, min(wanted, shuffles.count - 1))


def statistic_of(chance: Chance, recipes: Sequence[Recipe]) -> Metric:
    class_count = recipes[0].shape.class_count
    probabilities = all(recipe.has_probabilities for recipe in recipes)
    # Learners spread their probabilities differently, so the best of several is judged by ranks.
    default = "rmse" if not class_count else "probability_gap" if probabilities and len(recipes) == 1 else "auroc"
    return metric_named(chance.statistic or default, class_count, probabilities)


def possible_statistics(dataset: Dataset, spec: StudySpec) -> list[Metric]:
    """Worked out from the target alone, quickly enough for a menu."""
    target = spec.columns.target
    if target is None or target not in dataset.levels:
        return metrics_for(0, False)
    codes = dataset.column(target)
    class_count = np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.int64)))
    models = models_of(spec, Task.CLASSIFICATION)[: None if spec.chance.best_of_models else 1]
    probabilities = spec.preparation.recalibrate or all(LEARNERS[each.learner].gives_probabilities for each in models)
    return metrics_for(int(class_count), probabilities)


def reruns_of(chance: Chance, random: bool, rows: int) -> int:
    return (chance.reruns or (DEFAULT_RERUNS if rows <= RERUN_ROWS else 1)) if random else 1


def expected_seconds(result: StudyResult, cores: int) -> float:
    """The time of the permutation test, from that of the validation. Batched paths share work, so they need less."""
    total = 0.0
    for model, _ in result.tested_models:
        random = is_random(LEARNERS[model.spec.learner], result.spec.preparation)
        reruns = reruns_of(result.spec.chance, random, len(result.row_ids))
        total += model.seconds * reruns / (1 if model.batched else cores)
    return total / result.plan.repeats * (result.outlook.planned if result.outlook else 0)


class PermutationTest:
    """Tests one model or, given several, the best of them."""

    def __init__(self, design: Design, plan: Plan, spec: StudySpec, validators: Sequence[Validator]) -> None:
        self._design, self._plan, self._seed, self._validators = design, plan, spec.seed, validators
        recipes = [validator.recipe for validator in validators]
        self._shuffles = allowed_shuffles(design, plan)
        self._outlook = outlook_of(self._shuffles, spec.chance.permutations)
        self._statistic = statistic_of(spec.chance, recipes)
        self._metrics = metrics_for(len(design.classes), all(recipe.has_probabilities for recipe in recipes))
        self._reruns = reruns_of(spec.chance, any(recipe.random for recipe in recipes), design.row_count)
        self._batched = all(recipe.batched for recipe in recipes)

    def run(self, tick: Tick, watch: Callable[[Permutation], None], earlier: Permutation | None) -> Permutation:
        """`earlier` is a test of the same models on the same folds, whose labelings need not be tried again."""
        planned = self._outlook.planned
        fits = int(self._plan.serves(self._design.labels[None]).sum()) * planned * self._reruns
        for validator in self._validators:
            validator.expect(fits)
        test = self._resumed(earlier) or self._started(lambda done, total: tick(0, planned))
        watch(test)
        size = 64 if self._batched else 1
        most = max(1, OUTPUTS_AT_ONCE // (len(self._plan.rows) * max(1, len(self._design.classes)) * self._reruns))
        draw = self._shuffles.others if self._outlook.exact else self._shuffles.sample
        while test.done < planned:
            started, count = time.perf_counter(), min(size, most, planned - test.done)
            scores = self._score(
                draw(self._seed, test.done, test.done + count), part_of(tick, test.done, count, planned)
            )
            test = replace(
                test, null_reruns={key: np.concatenate([test.null_reruns[key], scores[key]]) for key in scores}
            )
            watch(test)
            aim = BLOCK_SECONDS if self._batched else PLAIN_BLOCK_SECONDS
            growth = aim / max(time.perf_counter() - started, 1e-3)
            # Where a fold's shared work is what takes long, smaller blocks would only repeat it more often.
            size = int(count * min(max(growth, 1.5 if self._batched and count < 256 else 1), 16))
        return test

    def _started(self, tick: Tick) -> Permutation:
        observed = self._score(self._design.labels[None], tick)
        return Permutation(
            self._statistic.key,
            self._outlook,
            {key: scores[0] for key, scores in observed.items()},
            {key: scores[:0] for key, scores in observed.items()},
        )

    def _resumed(self, earlier: Permutation | None) -> Permutation | None:
        if earlier is None or earlier.reruns != self._reruns or earlier.outlook.exact != self._outlook.exact:
            return None
        null = {key: scores[: self._outlook.planned] for key, scores in earlier.null_reruns.items()}
        return Permutation(self._statistic.key, self._outlook, earlier.observed_reruns, null)

    def _score(self, labelings: Labels, tick: Tick) -> Mapping[str, Floats]:
        """By score: labelings × reruns, of the model that does best on each labeling."""
        best: dict[str, Floats] = {}
        for index, validator in enumerate(self._validators):
            recipe = validator.recipe
            progress = part_of(tick, index, 1, len(self._validators))
            outputs = validator.predict(self._plan, labelings, self._reruns if recipe.random else 1, progress)
            runs = [
                predictions_of(self._design, self._plan, labelings, run, recipe.has_probabilities) for run in outputs
            ]
            for metric in self._metrics:
                scores = np.column_stack([metric.compute(run) for run in runs])
                scores = np.broadcast_to(scores, (len(labelings), self._reruns))
                leader = best.get(metric.key, scores)
                better = (metric.direction * (scores - leader).mean(axis=1) > 0) | np.isnan(leader).any(axis=1)
                best[metric.key] = np.where(better[:, None], scores, leader)
        return best
