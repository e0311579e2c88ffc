"""Sets of replicates that a table's labels suggest, and whether the measurements bear them out."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.health.doubts.likeness import Likeness, indicators
from desktopml.engine.tables.health.doubts.survey import Survey
from desktopml.engine.tables.health.names import is_named

# The ends of M01_r2, M01-b, M01 (2), M01rep2 and M01b.
_SUFFIX = re.compile(r"[\W_]+[^\W_]+\W*$|(?<=\d)[^\W\d_]+\d*$")
LARGEST_SET = 12
FEWEST_SETS = 4
MOST_ROWS = 500


def labelled_sets(survey: Survey) -> Iterator[tuple[str, Ints]]:
    """Yield each column that labels rows as replicates, with the first row of each row's set."""
    for name, keys in (*_by_suffix(survey), *_by_counter(survey)):
        _, firsts, codes, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        if (sizes > 1).sum() >= FEWEST_SETS and sizes.max() <= LARGEST_SET:
            yield name, firsts[codes]


def _by_suffix(survey: Survey) -> Iterator[tuple[str, Ints]]:
    dataset = survey.dataset
    for name, levels in dataset.levels.items():
        if dataset.kind(name) is not Kind.IDENTIFIER:
            continue
        cells = np.nan_to_num(dataset.column(name)[survey.rows], nan=-1).astype(int).tolist()
        ends = {cell: found for cell in set(cells) - {-1} if (found := _SUFFIX.search(levels[cell]))}
        # A replicate's suffix comes again in other sets. A serial number does not.
        uses = Counter(end[0] for end in ends.values())
        stems = {cell: levels[cell][: end.start()] for cell, end in ends.items() if uses[end[0]] >= FEWEST_SETS}
        firsts: dict[str | int, int] = {}
        yield name, np.array([firsts.setdefault(stems.get(cell) or row, row) for row, cell in enumerate(cells)])


def _by_counter(survey: Survey) -> Iterator[tuple[str, Ints]]:
    for factor in survey.factors:
        codes, count = factor.codes, len(factor.sizes)
        named = is_named(factor.name, "replicate", "replicate_fillers")
        if count > LARGEST_SET or not (named or np.array_equal(codes, np.arange(len(codes)) % count)):
            continue
        # In 1, 2, 3, 1, 2, 3 a set starts wherever the count does not rise.
        runs = np.cumsum(np.diff(codes, prepend=count + 1) <= 0, dtype=np.int64)
        if runs[-1] <= 0.75 * len(codes):
            yield factor.name, runs
        elif np.ptp(np.bincount(codes)) == 0:
            # In 1, 1, 1, 2, 2, 2 each round lists the samples in the same order.
            yield factor.name, np.argsort(np.argsort(codes, kind="stable")) % factor.sizes[0]


def chance_alike(survey: Survey, name: str, firsts: Ints) -> float:
    """Return the p value of the sets' likeness, beyond that of rows with the same outcome and batch."""
    places = np.flatnonzero(np.bincount(firsts)[firsts] > 1)
    lots = np.random.default_rng(0).permutation(len(firsts))[firsts[places]]
    places = places[np.argsort(lots, kind="stable")[:MOST_ROWS]]
    # The rows of a cell in a factorial design are alike through their factors.
    factors = [
        indicators(each.codes[places])
        for each in survey.factors
        if each.name != name and 2 * len(each.sizes) <= min(len(np.unique(firsts[places])), 2 * LARGEST_SET)
    ]
    coded = [each.name for each in survey.factors if len(each.sizes) <= LARGEST_SET]
    given = survey.arm_columns(places), survey.batch_columns(places), *factors[:3]
    return Likeness(survey.ranks(places, name, *coded), *given).chance(firsts[places])
