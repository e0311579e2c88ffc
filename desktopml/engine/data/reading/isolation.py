"""Runs a native reader in a process of its own.

Those libraries read a whole file in one call, and a damaged file can crash them. Apart, Cancel still acts at once and
a crash costs no unsaved work.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from desktopml.engine.data.reading.journal import Journal
from desktopml.engine.progress import Tick
from desktopml.text import UserError, msg

Result = TypeVar("Result")
SECONDS_PER_TICK = 0.03
DAMAGED = msg(
    "The file is damaged or cut short, or is not the kind of file it seems. Save it again from its own program, "
    "or save it as CSV."
)
_CHILD = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as module; module.serve(sys.argv[1])"


def read_apart(reader: Callable[[bytes, Journal], Result], content: bytes, journal: Journal, tick: Tick) -> Result:
    with tempfile.TemporaryDirectory(prefix="desktopml-") as folder:
        # The folder is private to this user, so what is unpickled from it is only ever our own.
        (Path(folder) / "request").write_bytes(pickle.dumps((reader, content, journal)))
        command = [sys.executable, "-I", "-c", _CHILD, folder, *sys.path]
        silent, no_window = subprocess.DEVNULL, getattr(subprocess, "CREATE_NO_WINDOW", 0)
        with subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, creationflags=no_window) as child:
            try:
                _wait(child, tick)
            finally:
                child.kill()
        if child.returncode:
            raise UserError(DAMAGED)
        outcome: Result | UserError
        outcome, written = pickle.loads((Path(folder) / "answer").read_bytes())
    vars(journal).update(vars(written))
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def _wait(child: "subprocess.Popen[bytes]", tick: Tick) -> None:
    while child.returncode is None:
        tick(0, 1)
        try:
            child.wait(SECONDS_PER_TICK)
        except subprocess.TimeoutExpired:
            continue


def serve(folder: str) -> None:
    """The other process. Any failure but a `UserError` ends it, which the caller reports as a damaged file."""
    reader, content, journal = pickle.loads((Path(folder) / "request").read_bytes())
    try:
        outcome = reader(content, journal)
    except UserError as error:
        outcome = error
    (Path(folder) / "answer").write_bytes(pickle.dumps((outcome, journal)))
