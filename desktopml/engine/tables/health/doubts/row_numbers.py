"""A predictor that only numbers the rows, in a table whose order goes with the target."""

from collections.abc import Iterator

import numpy as np

from desktopml.engine.arrays import Floats
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.roles import IGNORED
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.doubts.likeness import Likeness, standard_ranks
from desktopml.engine.tables.health.doubts.survey import Survey, at_the_ends
from desktopml.engine.tables.reading.columns.column_names import Naming, naming
from desktopml.text import msg

FEWEST_ROWS = 10


def _find(dataset: Dataset, columns: Columns, tick: Tick) -> Iterator[Doubt]:
    survey = Survey(dataset, columns)
    if columns.target is None or len(survey.rows) < FEWEST_ROWS:
        return
    positions = at_the_ends(survey.measured)
    probe = np.sort(dataset.values[np.ix_(survey.rows[:200], positions)], axis=0)
    for position in positions[((probe == np.floor(probe)).all(axis=0)) & np.diff(probe, axis=0).all(axis=0)]:
        tick(position, len(dataset.names))
        name, numbers = dataset.names[position], dataset.values[survey.rows, position]
        # A year or a dose may rise by one in each row, and still mean something.
        if naming(name) is Naming.AXIS or not _counts_rows(dataset.values[survey.all_rows, position]):
            continue
        ranks = standard_ranks(np.column_stack([numbers, survey.outcome]))
        steps = survey.classes if survey.has_classes else np.digitize(ranks[:, 1], [-0.6, 0.6])
        if Likeness(ranks[:, :1]).chance(steps) < 0.003:
            message = msg(
                "“{name}” looks like a row or record number, yet it goes with “{target}”, as happens when a table is "
                "sorted before it is numbered. A model could score well from that number alone, and fail on new rows.",
                name=name,
                target=survey.target,
            )
            yield Doubt(ROW_NUMBERS.code, name, message)


def _counts_rows(numbers: Floats) -> bool:
    """Return whether they are all different and nearly consecutive, or rise down the table in small steps."""
    steps = np.diff(np.sort(numbers))
    rising = (np.diff(numbers) > 0).all()
    return bool((steps >= 1).all() and ((steps == 1).mean() >= 0.85 or (rising and np.median(steps) <= 3)))


ROW_NUMBERS = DoubtKind("row-numbers", _find, IGNORED, msg("Leave it out"), msg("It is a real measurement"))
