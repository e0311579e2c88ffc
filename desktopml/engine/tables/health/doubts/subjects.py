"""A column that names subjects, each of which gave several rows."""

import re
from collections.abc import Iterator

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.data.roles.group import GROUP
from desktopml.engine.tables.health.doubts.batches import ENOUGH_GROUPS, could_be_batch
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.doubts.likeness import Likeness, curve
from desktopml.engine.tables.health.doubts.pairs import holds_pairs
from desktopml.engine.tables.health.doubts.survey import RELATED, WIDE, Factor, Survey
from desktopml.engine.tables.health.leakage import sorts_classes
from desktopml.engine.tables.health.names import mentions, names_batch, names_subject
from desktopml.text import Message, msg, sentences

MOST_ROWS = 500
_NUMBERED = re.compile(r"(\D+?)[\W_]*\d+")

_NAMED = msg("Its name or its values are like those of subjects.")
_ALIKE = msg("Rows that share a value resemble each other, as those of one subject do.")
_ONE_OUTCOME = msg("Rows that share a value have the same outcome, as those of one subject do.")


def _find(dataset: Dataset, columns: Columns, tick: Tick) -> Iterator[Doubt]:
    if GROUP.columns(columns):
        return
    survey, found = Survey(dataset, columns), []
    for place, factor in enumerate(survey.factors):
        tick(place, len(survey.factors))
        if len(factor.sizes) < 3 or holds_pairs(survey, factor) or could_be_batch(survey, factor):
            continue
        if _is_labelled(survey, factor):
            clear = len(factor.sizes) >= ENOUGH_GROUPS and factor.complete
            found.append((2.0 + names_subject(factor.name), _doubt(survey, factor, _NAMED, clear)))
        elif len(factor.sizes) >= ENOUGH_GROUPS and columns.target and not columns.replicates:
            found += _by_the_data(survey, factor)
    yield from (doubt for _, doubt in sorted(found, key=lambda each: (not each[1].clear, -each[0])))


def _is_labelled(survey: Survey, factor: Factor) -> bool:
    """Return whether it is an identifier, is named like a subject, or has levels such as P01 and P02."""
    if names_subject(factor.name) or factor.name.casefold() == "id":
        # A `family` or `plant` with a few large levels is a category.
        return factor.kind is Kind.IDENTIFIER or len(factor.sizes) >= ENOUGH_GROUPS or survey.mixed_share(factor) == 0
    if factor.kind is Kind.IDENTIFIER:
        return not mentions(factor.name, "trait")
    numbered = [_NUMBERED.fullmatch(level) for level in survey.dataset.levels.get(factor.name, ())[:50]]
    stems = {each[1].casefold() if each else "" for each in numbered}
    small = ENOUGH_GROUPS <= len(factor.sizes) >= len(survey.rows) / 30
    return small and len(stems) == 1 and (stems <= {"p", "s", "id"} or names_subject(*stems))


def _by_the_data(survey: Survey, factor: Factor) -> list[tuple[float, Doubt]]:
    """A district shifts a few measurements, and its levels are large and uneven. A subject shifts most of them."""
    places, tried = _repeated_places(survey, factor), len(survey.factors)
    if mentions(factor.name, "trait") or len(np.unique(factor.codes[places])) < 3:
        return []
    related = survey.chance_with_target(factor.codes, places)
    if related > RELATED:
        return []
    codes, sizes = factor.codes[places], factor.sizes
    amount = factor.kind is Kind.DATE or factor.is_amount
    trend = [curve(factor.values[places])] if amount else []
    given = survey.outcome_columns(places), survey.batch_columns(places)
    likeness = Likeness(survey.ranks(places, factor.name), *given, *trend)
    share, chance = likeness.typical_share(codes), likeness.chance(codes)
    planned, wide = _is_planned(factor), len(survey.measured) >= WIDE
    small = len(survey.all_rows) <= 12 * len(sizes)
    least = 0.0 if planned or (wide and small and not amount) else 0.2 if small else 0.4
    if share >= least and chance < 0.01 and chance * related * tried < 1e-4:
        clear = chance < 1e-6 and (wide or share >= 0.4) and (planned or (small and not amount))
        return [(share + planned, _doubt(survey, factor, _ALIKE, clear and factor.complete))]
    if (planned or not amount) and _has_one_outcome(survey, factor, related):
        return [(0.0, _doubt(survey, factor, _ONE_OUTCOME, names_batch(factor.name) and factor.complete))]
    return []


def _is_planned(factor: Factor) -> bool:
    """Equal sizes come from a protocol. Those of a category vary at least as counts do."""
    return bool(factor.sizes.var() < 0.3 * factor.sizes.mean() and factor.sizes.mean() >= 1.5)


def _repeated_places(survey: Survey, factor: Factor) -> Ints:
    """Return rows that share their level with another: those of some of the levels, if there are too many."""
    places = np.flatnonzero(~np.isnan(factor.values) & (np.bincount(factor.codes)[factor.codes] > 1))
    most = min(MOST_ROWS * (4 if _is_planned(factor) else 1), len(survey.affordable(places)))
    if len(places) > most and len(factor.sizes) > most / 10:
        lots = np.random.default_rng(0).permutation(len(factor.sizes))[factor.codes[places]]
        return places[np.argsort(lots, kind="stable")[:most]]
    return np.random.default_rng(0).permutation(places)[:most]


def _has_one_outcome(survey: Survey, factor: Factor, related: float) -> bool:
    if not survey.has_classes:
        return related < 1e-6 and survey.mixed_share(factor) == 0
    enough = len(factor.sizes) >= 3 * (survey.classes.max() + 1)
    return bool(enough and sorts_classes(factor.values, survey.outcome, len(survey.factors)))


def _doubt(survey: Survey, factor: Factor, evidence: Message, clear: bool) -> Doubt:
    column = survey.dataset.as_codes(factor.name)[survey.all_rows]
    present = np.sort(column[~np.isnan(column)])
    counted = msg(
        "“{name}” has {count} different values in {rows} rows.",
        name=factor.name,
        count=int(np.count_nonzero(np.diff(present))) + 1,
        rows=len(present),
    )
    risk = msg("Unless each subject's rows are kept together, a model can score well just by recognising the subject.")
    return Doubt(SUBJECTS.code, factor.name, sentences(counted, evidence, risk), bool(clear))


def _assumed(name: str | None) -> Message:
    return msg(
        "“{name}” was taken to name subjects with several rows each. Each subject's rows were held out together, so "
        "that a model cannot score by recognising the subject.",
        name=name,
    )


SUBJECTS = DoubtKind(
    "likely-subject", _find, GROUP, msg("Keep each subject's rows together"), msg("They are not subjects"), _assumed
)
