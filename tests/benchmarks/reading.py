"""Opening a tall and a wide simulated table, beside pandas.read_csv. Run as `python -m tests.benchmarks.reading`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from desktopml.engine.tables.reading.read import read_table


def write_table(path, rows, numbers, labels, identifiers=False):
    """Repeats a block of rows, since formatting 20 million numbers takes longer than reading them."""
    generator = np.random.default_rng(0)
    block = min(rows, 20_000)
    frame = np.round(generator.normal(100, 30, (block, numbers)), 4).astype(str)
    frame = np.hstack([frame, generator.choice(["north", "south", "east", "west"], (block, labels))])
    lines = [",".join(row) for row in frame.tolist()]
    with path.open("w") as file:
        file.write(",".join(["id"] * identifiers + [f"v{column}" for column in range(numbers + labels)]) + "\n")
        file.writelines(f"{f'P{row:07d},' * identifiers}{lines[row % block]}\n" for row in range(rows))


def measure(path):
    ticks = [start := time.process_time()]
    read_table(path, tick=lambda done, total: ticks.append(time.process_time()))
    ours = time.process_time() - start
    start = time.process_time()
    pd.read_csv(path, low_memory=False)
    return ours, time.process_time() - start, np.diff(ticks).max()


def main():
    print(f"{'table (CPU seconds)':<42}{'DesktopML':>10}{'pandas':>8}{'ratio':>7}{'longest step':>14}  target")
    with tempfile.TemporaryDirectory() as folder:
        for title, shape, target in [
            ("1,000,000 × 20, numbers", (1_000_000, 20, 0), "ratio 3"),
            ("1,000,000 × 20, an identifier, 4 of labels", (1_000_000, 15, 4, True), "ratio 3"),
            ("60 × 50,000", (60, 49_999, 1), "3 s"),
        ]:
            write_table(Path(folder) / "table.csv", *shape)
            # The least of three for each, since the first touch of new memory varies more than the work does.
            ours, peer, step = np.min([measure(Path(folder) / "table.csv") for _ in range(3)], axis=0)
            print(f"{title:<42}{ours:>10.2f}{peer:>8.2f}{ours / peer:>7.2f}{step:>14.2f}  {target}")


if __name__ == "__main__":
    main()
