"""Writes an exported file on the worker."""

from collections.abc import Callable
from pathlib import Path

from desktopml.engine.progress import Tick
from desktopml.gui.session import Session
from desktopml.text import msg


def write_file(session: Session, path: Path, write: Callable[[Tick], None]) -> None:
    """No widget owns the job: a change of theme or language rebuilds the widgets, and must not cancel it."""
    saved = msg("Saved “{name}”.", name=path.name)
    session.run_task(msg("Saving “{name}”", name=path.name), write, lambda _: session.noted.emit(saved))
