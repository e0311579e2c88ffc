"""A batch or site that goes with the target, so that a model can score by recognising it."""

from collections.abc import Iterator

import numpy as np

from desktopml.engine.progress import Tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset, shortest
from desktopml.engine.tables.data.roles.batch import BATCH
from desktopml.engine.tables.health.cells import NARROW
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.doubts.likeness import Likeness, curve, indicators
from desktopml.engine.tables.health.doubts.survey import RELATED, WIDE, Factor, Survey
from desktopml.engine.tables.health.names import mentions, names_batch, names_subject
from desktopml.text import Message, msg, sentences

MOST_BATCHES = 200
# From this many levels of one class each, holding whole levels out can test the model.
ENOUGH_GROUPS = 6
FEWEST_MEASUREMENTS = 10


def could_be_batch(survey: Survey, factor: Factor) -> bool:
    """Return whether the column is to be judged as a batch, and not as a list of subjects."""
    count, rows = len(factor.sizes), int(factor.sizes.sum())
    if count > min(MOST_BATCHES, rows / 2) or names_subject(factor.name):
        return False
    if count >= ENOUGH_GROUPS and survey.columns.group is None and survey.mixed_share(factor) < 0.1:
        return False
    return names_batch(factor.name) or (len(survey.measured) >= WIDE and (count < 10 or rows >= 12 * count))


def _find(dataset: Dataset, columns: Columns, tick: Tick) -> Iterator[Doubt]:
    if columns.target is None or columns.batch is not None:
        return
    survey = Survey(dataset, columns, by_sample=True)
    candidates = [each for each in survey.factors if _is_candidate(survey, each)]
    chances = {each: survey.chance_with_target(each.codes) for each in candidates}
    for place, factor in enumerate(sorted(candidates, key=lambda each: (not names_batch(each.name), chances[each]))):
        tick(place, len(candidates))
        if chances[factor] < RELATED and (doubt := _judge(survey, factor, chances[factor], len(candidates))):
            yield doubt


def _is_candidate(survey: Survey, factor: Factor) -> bool:
    name, measurements = factor.name, len(survey.measured)
    if mentions(name, "diagnosis") or (mentions(name, "trait") and measurements <= NARROW):
        return False
    # One of many scores or counts is a measurement like the others.
    if factor.is_amount and not names_batch(name) and sum(each.is_amount for each in survey.factors) > measurements / 8:
        return False
    # A table of a few dozen measurements and little else is one of assays too.
    assays = measurements >= max(FEWEST_MEASUREMENTS, 3 * len(survey.factors)) and not names_subject(name)
    return could_be_batch(survey, factor) or (assays and len(factor.sizes) < ENOUGH_GROUPS)


def _judge(survey: Survey, factor: Factor, related: float, tried: int) -> Doubt | None:
    named, wide = names_batch(factor.name), len(survey.measured) >= WIDE
    described = mentions(factor.name, "trait") or mentions(factor.name, "experiment")
    if described and related > 0.005:
        return None
    if survey.mixed_share(factor) == 0:
        # In a handful of rows, some column or other matches the classes by chance.
        return _doubt(survey, factor, _INSEPARABLE) if named or (wide and related * tried < 0.002) else None
    if named and related < 0.003:
        return _doubt(survey, factor, _NAMED, clear=True)

    places = survey.affordable(np.arange(len(survey.rows)))
    ranks, codes, outcome = survey.ranks(places, factor.name), factor.codes[places], survey.outcome_columns(places)
    # A count or a grade that rises with the measurements is one of them.
    amount = not named and factor.is_amount and len(factor.sizes) >= ENOUGH_GROUPS
    likeness = Likeness(ranks, outcome, *([curve(factor.values[places])] if amount else []))
    shifted = likeness.chance(codes)
    if named:
        return _doubt(survey, factor, _SHIFTED, clear=True) if shifted < 0.005 else None
    if shifted < 0.01 and shifted * related * tried < 2e-4 and (wide or likeness.typical_share(codes) >= 0.01):
        return _doubt(survey, factor, _SHIFTED, clear=wide and not described and not amount and shifted < 1e-4)
    if wide and Likeness(outcome[:, :1]).typical_share(codes) > 0.5 and related * tried < 0.002:
        # It nearly repeats the target. All is well if the target still shows in the measurements within its levels.
        levels = survey.classes[places] if survey.has_classes else (outcome[:, 0] > 0).astype(np.int64)
        if Likeness(ranks).chance(codes) < 0.05 and Likeness(ranks, indicators(codes)).chance(levels) > 0.01:
            return _doubt(survey, factor, _INSEPARABLE)
    return None


_NAMED = msg("It is named like a batch or site, so a model could score well just by recognising where a row came from.")
_SHIFTED = msg(
    "The measurements also differ between its values, even in rows with the same outcome. If it is a batch, run or "
    "site, a model could score well just by recognising it."
)
_INSEPARABLE = msg(
    "The two go together so closely that their effects cannot be told apart. If it is a batch, run or site, that "
    "alone could explain the score."
)


def _doubt(survey: Survey, factor: Factor, reason: Message, clear: bool = False) -> Doubt:
    clear = clear and factor.complete and survey.mixed_share(factor) >= 0.25
    return Doubt(BATCHES.code, factor.name, sentences(_contrast(survey, factor), reason), clear)


def _contrast(survey: Survey, factor: Factor) -> Message:
    """Set the two levels that differ most in the target side by side."""
    dataset, sizes = survey.dataset, np.bincount(factor.codes)
    outcomes = survey.outcome[:, None]
    if survey.has_classes:
        outcomes = survey.outcome_columns(np.arange(len(survey.rows)))
    means = indicators(factor.codes).T @ outcomes / sizes[:, None]
    large = np.flatnonzero(sizes >= min(5, np.sort(sizes)[-2]))
    shown = int(np.ptp(means[large], axis=0).round(9)[::-1].argmax())
    column = means[:, -1 - shown]
    high, low = large[column[large].argmax()], large[column[large].argmin()]
    first, last = (_level_name(survey, factor, level) for level in (high, low))
    if not survey.has_classes:
        return msg(
            "“{name}” goes with “{target}”, which averages {high} where it is “{first}” and {low} where it is "
            "“{last}”.",
            name=factor.name,
            target=survey.target,
            high=float(column[high]),
            low=float(column[low]),
            first=first,
            last=last,
        )
    return msg(
        "“{name}” goes with “{target}”: {high:.0%} of the samples are “{label}” where it is “{first}”, and {low:.0%} "
        "where it is “{last}”.",
        name=factor.name,
        target=survey.target,
        label=dataset.cell(int(survey.rows[outcomes[:, -1 - shown].argmax()]), dataset.position(survey.target)),
        high=float(column[high]),
        low=float(column[low]),
        first=first,
        last=last,
    )


def _level_name(survey: Survey, factor: Factor, level: int) -> str:
    cell = survey.dataset.cell(int(survey.rows[(factor.codes == level).argmax()]), survey.dataset.position(factor.name))
    return shortest(cell) if isinstance(cell, float) else cell or ""


def _assumed(name: str | None) -> Message:
    return msg(
        "“{name}” was taken for a batch or site, because it goes with the target and could pass for an effect. "
        "Rows were compared only within each of its values.",
        name=name,
    )


BATCHES = DoubtKind(
    "likely-batch", _find, BATCH, msg("Compare within each batch"), msg("It is not a batch or site"), _assumed
)
