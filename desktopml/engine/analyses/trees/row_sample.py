"""The rows drawn at random that stand in for a table on which a tree would take minutes to grow."""

from dataclasses import replace

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.design.design import (
    Design,
    feature_names,
    for_rows_of,
    study_design,
    with_one_predictor,
)
from desktopml.engine.spec import StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import msg

MOST_CELLS = 4_000_000
ROW_LIMITS = (500, 100_000)
# Enough of a very rare class for it to reach every fold.
FEWEST_OF_A_CLASS = 10


def drawn_design(dataset: Dataset, spec: StudySpec) -> Design:
    """The study's design or, of a very large table, a draw from it that keeps the classes in proportion."""
    features = feature_names(dataset, spec.columns)
    most = int(np.clip(MOST_CELLS // max(1, len(features)) // 100 * 100, *ROW_LIMITS))
    if dataset.row_count <= most:
        return study_design(dataset, spec)
    whole = study_design(dataset, with_one_predictor(dataset, spec))
    if whole.row_count <= most:
        return study_design(dataset, spec)
    rows = dataset.rows_with(whole.row_ids[_drawn_rows(whole, most / whole.row_count, spec.seed)])
    design = study_design(dataset.take_rows(rows), for_rows_of(whole, spec))
    note = msg(
        "To be quick, the tree is grown on {count} of the {total} rows, drawn at random. Its counts are of those.",
        count=design.row_count,
        total=whole.row_count,
    )
    return replace(design, findings=(*whole.findings, Finding("rows-sampled", Severity.NOTE, note)))


def is_drawn(design: Design) -> bool:
    return any(finding.code == "rows-sampled" for finding in design.findings)


def _drawn_rows(design: Design, share: float, seed: int) -> Ints:
    random = np.random.default_rng(seed)
    strata = [np.flatnonzero(design.labels == code) for code in range(len(design.classes))]
    parts = (
        random.permutation(rows)[: max(FEWEST_OF_A_CLASS, round(share * len(rows)))]
        for rows in strata or [np.arange(design.row_count)]
    )
    return np.sort(np.concatenate(list(parts)))
