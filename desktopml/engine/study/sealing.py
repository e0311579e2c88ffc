"""Keeps the sealed test part out of whatever is looked at before the final test."""

from dataclasses import replace

import numpy as np

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.spec import StudySpec
from desktopml.engine.study.design import feature_names, sealed_design
from desktopml.text import UserError, msg


def without_sealed_rows(dataset: Dataset, spec: StudySpec) -> tuple[Dataset, tuple[Finding, ...]]:
    """With a note that says so. Choices made while looking at those rows would spoil the test."""
    features = feature_names(dataset, spec.columns, spec.validation.order_by) if spec.validation.sealed_share else ()
    if not features or spec.columns.target is None:
        return dataset, ()
    try:
        # Which rows are sealed does not depend on the predictors, and one is quicker to copy than all.
        sealed = sealed_design(dataset, replace(spec, columns=replace(spec.columns, features=features[:1]))).row_ids
    except UserError:
        # A study that cannot be set up has no test part yet.
        return dataset, ()
    note = msg("The rows of the sealed test part ({count}) are left out here.", count=len(sealed))
    return dataset.take_rows(~np.isin(dataset.row_ids, sealed)), (Finding("rows-left-out", Severity.NOTE, note),)
