"""The time for which each subject was followed, used to predict the event that ended it."""

from collections.abc import Iterator

import numpy as np

from desktopml.engine.progress import Tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset, shortest
from desktopml.engine.tables.data.roles import IGNORED
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.doubts.likeness import standard_ranks
from desktopml.engine.tables.health.doubts.survey import Survey, at_the_ends
from desktopml.engine.tables.health.names import is_named, mentions
from desktopml.text import msg


def _find(dataset: Dataset, columns: Columns, tick: Tick) -> Iterator[Doubt]:
    survey = Survey(dataset, columns)
    if survey.classes.max(initial=0) != 1:
        return
    for position in at_the_ends(survey.measured):
        name = dataset.names[position]
        if not is_named(name, "follow_up", "follow_up_fillers", "duration", "ending") and not is_named(
            name, "duration", "follow_up_fillers", "ending"
        ):
            continue
        times = dataset.values[survey.rows, position]
        if len(np.unique(times)) <= 5 or (times < 0).any():
            continue
        # The correlation with the second class, in standard errors.
        lean = float(standard_ranks(np.column_stack([times, survey.outcome])).prod(axis=1).sum() / len(times) ** 0.5)
        if is_named(name, "duration"):
            # A bare "time" may be anything, unless the target is an event and comes with shorter ones.
            ended = _ended(survey)
            if ended is None or (-lean if ended else lean) < 2.58:
                continue
        elif not mentions(name, "duration") and abs(lean) < 1:
            continue
        message = msg(
            "“{name}” looks like a follow-up time. It ends when the event happens, so it is not known beforehand and "
            "gives part of “{target}” away. DesktopML does not model time to event: it only predicts whether the event "
            "was recorded, however long each row was followed.",
            name=name,
            target=survey.target,
        )
        yield Doubt(FOLLOW_UP.code, name, message)


def _ended(survey: Survey) -> int | None:
    """Return the class that marks the end of a follow-up, if the target's words suggest one."""
    levels = survey.dataset.levels.get(survey.target)
    labels = [levels[int(value)] if levels else shortest(value) for value in np.unique(survey.outcome).tolist()]
    if mentions(survey.target, "ending") or mentions(survey.target, "status"):
        if labels == ["1", "2"]:
            return 1
        if found := [code for code, label in enumerate(labels) if mentions(label, "ended")]:
            return found[-1]
    return next((code for code, label in enumerate(labels) if is_named(label, "ending")), None)


FOLLOW_UP = DoubtKind("follow-up-time", _find, IGNORED, msg("Leave it out"), msg("It is known before the outcome"))
