import numpy as np
import pytest

from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.edits.counts import count_columns

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.poisson(RANDOM.lognormal(2, 2, (300, 1)) * RANDOM.uniform(0.5, 2, 24))
SYMBOLS = ["".join(letters) for letters in RANDOM.choice(list("BCDFGHJKLMPQRSVWZ"), (300, 6))]
NUMBERED = [f"X{number}" for number in range(1, 301)]


@pytest.mark.parametrize("names", [SYMBOLS, NUMBERED])
def test_numbers_that_describe_the_samples_are_no_counts(names):
    before = {"cutoff": np.full(24, 0.03), "tube": RANDOM.integers(2e6, 4e6, 24), "numOtus": np.full(24, 300)}
    after = {"Age": RANDOM.integers(20, 80, 24), "rin": RANDOM.uniform(6, 9, 24), "total_reads": COUNTS.sum(axis=0)}
    table = Dataset.from_columns(before | dict(zip(names, COUNTS, strict=True)) | after | {"run": np.arange(101, 125)})
    assert count_columns(table, table.names) == tuple(names)


@pytest.mark.parametrize("counts", [COUNTS, COUNTS * 1.01, np.vstack([100 * COUNTS.sum(axis=0), COUNTS[1:]])])
def test_estimated_counts_and_a_dominant_taxon_are_counts(counts):
    table = Dataset.from_columns(dict(zip(NUMBERED, counts, strict=True)))
    assert count_columns(table, table.names) == table.names


def test_taxa_with_ordinary_words_in_their_names_are_counts():
    table = Dataset.from_columns(dict(zip(["Ruminococcus gnavus group", *SYMBOLS[1:]], COUNTS, strict=True)))
    assert count_columns(table, table.names) == table.names
