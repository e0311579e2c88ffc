"""Puts another reading of its file under a project."""

from contextlib import suppress
from dataclasses import replace

from desktopml.engine.data.edits import apply_edits
from desktopml.engine.data.reading.options import Reading
from desktopml.engine.progress import Tick
from desktopml.project.editing import adopt_edits
from desktopml.project.model import Project
from desktopml.text import UserError


def with_reading(project: Project, reading: Reading, origin: tuple[str, ...], same_rows: bool, tick: Tick) -> Project:
    """Edits may name rows by their place, so they are kept only over the same rows, and only those that still fit."""
    dataset, kept = reading.dataset, []
    if same_rows and dataset.row_count == project.source.row_count:
        for edit in project.edits:
            with suppress(UserError):
                dataset = apply_edits(dataset, (edit,), tick)
                kept.append(edit)
    reread = replace(project, source=reading.dataset, reading_findings=reading.findings, origin=origin)
    return adopt_edits(reread, tuple(kept), dataset)
