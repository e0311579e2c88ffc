"""How long work reports its progress and learns that it was cancelled."""

from collections.abc import Callable
from typing import TypeAlias


class Cancelled(Exception):
    """Raised by a `Tick` once the user has cancelled."""


# Called with (done, total) at least every 100 ms of work.
Tick: TypeAlias = Callable[[float, float], None]


def no_tick(done: float, total: float) -> None:
    """For callers that show no progress and never cancel."""


def part_of(tick: Tick, start: float, size: float, whole: float) -> Tick:
    """A tick for one step that covers `start` to `start + size` of `whole`."""
    return lambda done, total: tick(start + size * (done / total if total else 0.0), whole)
