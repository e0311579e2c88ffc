"""Other processes and other machines, behind one executor that can be cancelled at once."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import ShutdownExecutorError

from desktopml.engine.progress import Pulse
from desktopml.text import UserError, msg

POLL_SECONDS = 0.05
IDLE_SECONDS = 60
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

Outcome = TypeVar("Outcome")


class _Pool:
    """Processes kept between jobs. loky's own reusable pool is left to `joblib.Parallel`, which cannot share it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._executor: Any = None

    def submit(self, call: Callable[[], object]) -> Any:
        with self._lock:
            if self._executor is not None:
                with suppress(BrokenProcessPool):
                    return self._executor.submit(call)
            self._executor = ProcessPoolExecutor(self._size, timeout=IDLE_SECONDS, env=ONE_THREAD)
            return self._executor.submit(call)

    def kill(self) -> None:
        with self._lock:
            if self._executor is not None:
                self._executor.shutdown(kill_workers=True)
            self._executor = None


_pool_of = cache(_Pool)


class Workers:
    """The processes of this machine that fits can be sent to.

    joblib's pool is used directly, because `Parallel` cannot be interrupted while it waits.
    """

    remote = False

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise UserError(msg("The number of jobs must be at least 1."))
        self.count: int = min(jobs or cpu_count(), 4 * cpu_count())

    def run(
        self, calls: Iterable[Callable[[], Outcome]], pulse: Pulse, depth: int = 2
    ) -> Iterator[tuple[int, Outcome]]:
        """Each call's index and outcome, as they finish. A call whose process dies gets one more try.

        Each worker is given `depth` calls at a time, so later ones may depend on the outcomes so far.
        """
        waiting = iter(enumerate(calls))
        running: dict[Future[Outcome], tuple[int, Callable[[], Outcome]]] = {}
        retried: set[int] = set()
        try:
            while True:
                # Every submitted call holds a copy of the table, so few are in flight.
                while len(running) < depth * self.count and (following := next(waiting, None)):
                    running[self._submit(following[1])] = following
                if not running:
                    return
                pulse()
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    index, call = running.pop(future)
                    # The pool is shared, so cancelling another job kills this one's calls too.
                    if future.cancelled() or isinstance(future.exception(), ShutdownExecutorError):
                        running[self._submit(call)] = index, call
                    elif isinstance(future.exception(), BrokenProcessPool) and index not in retried:
                        retried.add(index)
                        running[self._submit(call)] = index, call
                    else:
                        yield index, future.result()
        except BrokenProcessPool as error:
            raise UserError(msg("A worker process stopped, perhaps for lack of memory. Try fewer jobs.")) from error
        finally:
            if running:
                self._abandon(list(running))

    def _submit(self, call: Callable[[], Outcome]) -> "Future[Outcome]":
        future: Future[Outcome] = _pool_of(self.count).submit(call)
        return future

    def _abandon(self, futures: list["Future[Any]"]) -> None:
        _pool_of(self.count).kill()
