"""Runs a native reader in a process of its own.

Those libraries read a whole file in one call, and a damaged file can crash them. Apart, Cancel still acts at once and
a crash costs no unsaved work.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar, cast

from desktopml.engine.progress import OUT_OF_MEMORY, Tick
from desktopml.engine.tables.reading.journal import Journal
from desktopml.text import UserError, msg

Result = TypeVar("Result")
SECONDS_PER_TICK = 0.03
DAMAGED = msg(
    "The file is damaged or cut short, or is not the kind of file it seems. Save it again from its own program, "
    "or save it as CSV."
)
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as module; module.serve()"


def read_apart(reader: Callable[[bytes, Journal], Result], content: bytes, journal: Journal, tick: Tick) -> Result:
    # Pickles pass only between these two processes; the user's file travels inside them as plain bytes.
    outcome, written = pickle.loads(_ask_child(pickle.dumps((reader, content, journal)), tick))
    vars(journal).update(vars(written))
    if isinstance(outcome, UserError):
        raise outcome
    return cast(Result, outcome)


def _ask_child(request: bytes, tick: Tick) -> bytes:
    child = subprocess.Popen(
        [sys.executable, "-I", "-c", _CHILD, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with child, ThreadPoolExecutor(1) as pool:
        exchange = pool.submit(child.communicate, request)
        try:
            while wait([exchange], SECONDS_PER_TICK).not_done:
                tick(0, 1)
        finally:
            child.kill()
    if child.returncode:
        raise UserError(DAMAGED)
    return exchange.result()[0]


def serve() -> None:
    """The other process. Any failure but a `UserError` ends it, which the caller reports as a damaged file."""
    with os.fdopen(os.dup(1), "wb") as answer:
        # Whatever a library prints must not get into the answer.
        os.dup2(2, 1)
        reader, content, journal = pickle.load(sys.stdin.buffer)
        try:
            outcome = reader(content, journal)
        except UserError as error:
            outcome = error
        except MemoryError:
            outcome = UserError(OUT_OF_MEMORY)
        pickle.dump((outcome, journal), answer)
