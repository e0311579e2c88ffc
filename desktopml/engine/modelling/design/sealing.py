"""Keeps the sealed test part out of whatever is looked at before the final test."""

from contextlib import suppress

import numpy as np

from desktopml.engine.arrays import Ints
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.design.design import sealed_design, with_one_predictor
from desktopml.engine.spec import StudySpec
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import UserError, msg


def sealed_ids(dataset: Dataset, spec: StudySpec) -> Ints:
    """A study that cannot be set up has no test part yet."""
    if spec.validation.sealed_share:
        with suppress(UserError):
            return sealed_design(dataset, with_one_predictor(dataset, spec)).row_ids
    return np.arange(0)


def without_sealed_rows(dataset: Dataset, spec: StudySpec) -> tuple[Dataset, tuple[Finding, ...]]:
    """Return the table less its sealed rows, with a note that says so. Choices made in sight of them spoil the test."""
    if not len(sealed := sealed_ids(dataset, spec)):
        return dataset, ()
    note = msg("The rows of the sealed test part ({count}) are left out here.", count=len(sealed))
    return dataset.take_rows(~np.isin(dataset.row_ids, sealed)), (Finding("rows-left-out", Severity.NOTE, note),)
