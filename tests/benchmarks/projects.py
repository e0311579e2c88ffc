"""Saving and opening projects, beside NumPy's own compressed archive; and the rate of false drift warnings."""

import tempfile
import time
from pathlib import Path

import numpy as np

from desktopml.engine.analyses.predict.drift import DriftSample, drift_of
from desktopml.project.file import load, save
from desktopml.project.model import Project
from tests.studies import simulated, table_of

SHAPES = ((6, 50_000), (5_000, 784), (1_000_000, 20))
DRIFT_SHAPES = ((40, 8, 5), (200, 200, 10), (12, 12, 500))
DRIFT_TRIALS = 1000


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main():
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder) / "a.dml", Path(folder) / "a.npz"
        for rows, columns in SHAPES:
            table = table_of(*simulated(rows, columns))
            saving, opening = seconds(save, ours, Project("simulated", table, table)), seconds(load, ours)
            peer = seconds(np.savez_compressed, theirs, table.values)
            sizes = [path.stat().st_size / 1e6 for path in (ours, theirs)]
            print(
                f"{rows:,} x {columns:,}: save {saving:.2f} s, open {opening:.2f} s, {sizes[0]:.0f} MB; "
                f"savez_compressed {peer:.2f} s, {sizes[1]:.0f} MB"
            )
    rng = np.random.default_rng(0)
    for old, new, columns in DRIFT_SHAPES:
        samples = ([DriftSample(rng.normal(size=(rows, columns))) for rows in (old, new)] for _ in range(DRIFT_TRIALS))
        drifts = (drift_of(*pair, {}) for pair in samples)
        alarms = sum(drift.drifted.any() or drift.shifted_together for drift in drifts)
        print(f"{old} and {new} rows of one population, {columns} columns: {alarms} warnings in {DRIFT_TRIALS}")


if __name__ == "__main__":
    main()
