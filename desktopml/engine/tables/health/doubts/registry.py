"""The table of doubts, and those that a table leaves open."""

from collections.abc import Iterator

from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.spec import Columns, Reply
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.health.doubts.contract import Doubt, DoubtKind
from desktopml.engine.tables.health.doubts.drift import DRIFT
from desktopml.engine.tables.health.doubts.subjects import SUBJECTS

# Where two kinds doubt one column, the earlier speaks.
DOUBTS: dict[str, DoubtKind] = {kind.code: kind for kind in (SUBJECTS, DRIFT)}


def open_doubts(dataset: Dataset, columns: Columns, tick: Tick = no_tick) -> Iterator[Doubt]:
    """Yield the doubts that no role meets and no answer dismisses."""
    denied = (each for each in columns.answers if each.reply is Reply.NO and each.target == columns.target)
    closed = {(each.column, each.code if each.column is None else None) for each in denied}
    for place, kind in enumerate(DOUBTS.values()):
        for doubt in kind.find(dataset, columns, part_of(tick, place, 1, len(DOUBTS))):
            if (subject := (doubt.column, doubt.code if doubt.column is None else None)) not in closed:
                closed.add(subject)
                yield doubt
