"""Finds rows that repeat an earlier row."""

import numpy as np

from desktopml.engine.arrays import Bools, Floats, Ints, column_blocks
from desktopml.engine.progress import Tick, no_tick


def repeated_rows(values: Floats, positions: Ints, tick: Tick = no_tick) -> Bools:
    """Whether each row equals an earlier one in the columns at `positions`. Missing equals missing."""
    repeated: Bools = first_equal_rows(values, positions, tick) != np.arange(len(values))
    return repeated


def first_equal_rows(values: Floats, positions: Ints, tick: Tick = no_tick) -> Ints:
    """For each row, the first row that it equals in the columns at `positions`, which may be itself."""
    firsts = np.arange(len(values))
    if not len(positions):
        return firsts
    hashes = _row_hashes(values, positions, tick)
    order = np.argsort(hashes)
    tick(1, 1)
    starts = np.flatnonzero(np.append(True, np.diff(hashes[order]) != 0))
    earliest = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)))
    copies, originals = order[order != earliest], earliest[order != earliest]
    equal = np.ones(len(copies), dtype=np.bool_)
    # Hashes only propose the pairs; the cells decide.
    for block in column_blocks(positions, len(copies), lambda *_: tick(1, 1)):
        copy, original = values[np.ix_(copies, block)], values[np.ix_(originals, block)]
        equal &= ((copy == original) | (np.isnan(copy) & np.isnan(original))).all(axis=1)
    firsts[copies[equal]] = originals[equal]
    return firsts


def _row_hashes(values: Floats, positions: Ints, tick: Tick) -> Ints:
    hashes = np.zeros(len(values), dtype=np.uint64)
    generator = np.random.default_rng(0)
    for block in column_blocks(positions, len(values), tick):
        # NaN has many bit patterns, and zero has two.
        cells = values[:, block] + 0.0
        cells[np.isnan(cells)] = np.nan
        bits = cells.view(np.uint64)
        # Round numbers differ only in their top bits, which a product alone would shift out.
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= generator.integers(2**63, size=len(block), dtype=np.uint64) * np.uint64(2) + np.uint64(1)
        hashes += bits.sum(axis=1, dtype=np.uint64)
    return hashes.view(np.int64)
