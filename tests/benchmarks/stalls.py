"""How long the window goes without a turn of its event loop."""

import time

import numpy as np
from PySide6.QtCore import QTimer


class Stalls:
    """The longest wait between ticks of a fast timer, and the most CPU that the GUI thread used in one."""

    def __init__(self, window):
        self._timer = QTimer(window, interval=4)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._longest, self._last = np.zeros(2), _clocks()

    def take(self):
        """Both, in milliseconds, since they were last taken."""
        self._tick()
        longest, self._longest = 1000 * self._longest, np.zeros(2)
        return longest

    def _tick(self):
        now = _clocks()
        self._longest, self._last = np.maximum(self._longest, now - self._last), now


def _clocks():
    return np.array([time.perf_counter(), time.thread_time()])
